import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { serin } from '../cli/in-process.ts';
import { blocksOf, PAGES } from './pages.ts';

const BLOCKS = PAGES.flatMap((page) =>
  blocksOf(page)
    .filter(({ language }) => language === 'yaml')
    .map(({ text }, i) => ({ name: `${page.replace('docs/', '')} ${i + 1}`, text })),
);

test.for(BLOCKS)('$name is YAML', ({ text }) => {
  expect(parseAllDocuments(text).flatMap(({ errors }) => errors)).toEqual([]);
});

test.for(BLOCKS.filter(({ text }) => /^kind:/m.test(text)))('$name has nothing that lint finds', async ({ text }) => {
  const folder = mkdtempSync(join(tmpdir(), 'serin-docs-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'manifest.yaml'), text);
  const { code, stdout, stderr } = await serin(['lint', folder]);
  expect(stdout + stderr).not.toMatch(/manifest\.yaml:\d/);
  expect(code).toBe(0);
});
