// Does what a page of the manual says, in one shell, as its reader would.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { blocksOf } from '../../docs/pages.ts';
import { binary } from '../../rig/binaries.ts';
import type { Rig } from '../../rig/index.ts';

const MARK = '--- end of block ---';

export interface Reader {
  /** The shell's working folder. */
  folder: string;
  namespace: string;
  /** Commands that set up what the page assumes. */
  given?: string;
  /** Makes a manifest fit the test, as by giving it an address that exists. */
  adapt?: (text: string) => string;
}

/** A block may fail only if its output shows an error. */
export async function followPage(
  rig: Rig,
  page: string,
  { folder, namespace, given = '', adapt = (text) => text }: Reader,
) {
  const blocks = blocksOf(page);
  const steps = blocks.flatMap(({ language, text }, i) =>
    language === 'sh' ? [{ commands: text, shown: blocks[i + 1]?.language === 'text' ? blocks[i + 1].text : '' }] : [],
  );
  expect(steps).not.toEqual([]);
  for (const { file, text } of blocks) if (file) writeFileSync(join(folder, file), adapt(text));
  const script = [{ commands: given, shown: '' }, ...steps].map(
    ({ commands, shown }) => `set ${/^error:/m.test(shown) ? '+' : '-'}e\n${commands}\necho '${MARK}'`,
  );
  const shell = rig.sandbox.spawn(namespace, ['bash', '-c', `cd '${folder}'\n${script.join('\n')}`], {
    env: await environmentOf(rig, namespace),
  });
  const { code } = await shell.exited;
  expect(code, shell.logs()).toBe(0);
  const [, ...outputs] = shell.logs().split(MARK);
  for (const [i, { shown }] of steps.entries()) expect(tidied(outputs[i]), shell.logs()).toMatch(patternOf(shown));
}

/** The kubeconfig has the namespace. Its user is ann, a release manager with every right. */
async function environmentOf(rig: Rig, namespace: string) {
  const home = rig.sandbox.path(`home-${namespace}`);
  mkdirSync(join(home, 'bin'), { recursive: true });
  for (const program of ['kubectl', 'helm'] as const) symlinkSync(await binary(program), join(home, 'bin', program));
  const kubeconfig = JSON.parse(readFileSync(rig.controlPlane.kubeconfig('ann'), 'utf8'));
  kubeconfig.contexts[0].context.namespace = namespace;
  writeFileSync(join(home, 'kubeconfig'), JSON.stringify(kubeconfig));
  return {
    ...process.env,
    PATH: [join(home, 'bin'), rig.sandbox.path('bin'), process.env.PATH].join(delimiter),
    KUBECONFIG: join(home, 'kubeconfig'),
    KUBECACHEDIR: join(home, 'cache'),
    HELM_CACHE_HOME: join(home, 'cache'),
    npm_config_prefix: home,
  };
}

export const READERS = { ann: ['system:masters', 'release-managers'] };

function tidied(text: string) {
  return text
    .replace(/\d{4}-\d\d-\d\dT[\d:]+Z/g, 'TIME')
    .replace(/ +/g, ' ')
    .replace(/^ | $/gm, '');
}

/** The lines must come in order, with any others between them. Three dots stand for any text. */
function patternOf(shown: string) {
  const lines = tidied(shown)
    .split('\n')
    .filter((line) => line && line !== '...');
  const patterns = lines.map((line) =>
    line
      .split(/ ?\.\.\. ?/)
      .map((part) => part.replace(/[^\w ]/g, (each) => `\\u{${each.codePointAt(0).toString(16)}}`))
      .join('.*'),
  );
  return new RegExp(patterns.map((each) => `^${each}$`).join('[^]*'), 'mu');
}
