import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { readConfig } from '../../src/notifications/config.ts';
import { configOf } from '../../src/plugins/config.ts';
import { serin } from '../cli/in-process.ts';
import { helm } from '../deploy/manifests.ts';
import { whyMissing } from '../rig/binaries.ts';
import { cannotRun } from '../rig/index.ts';
import { deployed } from '../rig/installation.ts';
import { wholeFor } from './fragments.ts';
import { blocksOf, PAGES } from './pages.ts';

const BLOCKS = PAGES.flatMap((page) =>
  blocksOf(page)
    .filter(({ language }) => language === 'yaml')
    .map(({ text }, i) => ({ name: `${page.replace('docs/', '')} ${i + 1}`, text })),
);

const NOTIFICATIONS = /^ *service\.\w+: \|$/m;
const PLUGINS = /^trafficRouterPlugins:/;
const VALUES = /^# values\.yaml/;
/** For Kustomize, Argo CD, Flux, an editor and a container. */
const FOREIGN = /^(# kustomization|spec:\n {2}ignore|# yaml-language-server|env:)/;

const blocksLike = (pattern: RegExp) => BLOCKS.filter(({ text }) => pattern.test(text));
const MANIFESTS = BLOCKS.filter(
  ({ text }) => ![NOTIFICATIONS, PLUGINS, VALUES, FOREIGN].some((each) => each.test(text)),
);

function saved(text: string) {
  const folder = mkdtempSync(join(tmpdir(), 'serin-docs-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'manifest.yaml'), text);
  return join(folder, 'manifest.yaml');
}

test.for(BLOCKS)('$name is YAML', ({ text }) => {
  expect(parseAllDocuments(text).flatMap(({ errors }) => errors)).toEqual([]);
});

test.for(MANIFESTS)('$name has nothing that lint finds', async ({ text }) => {
  const whole = /^kind:/m.test(text) ? text : stringify(wholeFor(text, parse(text)));
  expect(whole, 'give this part a place in fragments.ts').toBeDefined();
  const { code, stdout, stderr } = await serin(['lint', saved(whole)]);
  expect(stdout + stderr).not.toMatch(/manifest\.yaml:\d/);
  expect(code).toBe(0);
});

test.for(blocksLike(NOTIFICATIONS))('$name configures notifications', ({ text }) => {
  expect([...readConfig(parse(text).data ?? parse(text)).problems]).toEqual([]);
});

test.for(blocksLike(PLUGINS))('$name configures plugins', ({ name, text }) => {
  expect(configOf(parse(text), name, '.')).toMatchObject({ entries: { length: 3 }, faults: [] });
});

describe('the chart', () => {
  const reason = whyMissing(['helm']);
  if (reason) return cannotRun('the chart', reason);

  test.for(blocksLike(VALUES))('takes the values in $name', async ({ text }) => {
    expect(await helm('template', 'serin', deployed('chart'), '-f', saved(text))).toContain('kind: Deployment');
  });
});
