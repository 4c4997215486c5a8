import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BOTH, configMap, configured, secret } from '../plan/config-fixtures.ts';
import { yaml } from '../plan/fixtures.ts';
import { serin } from './in-process.ts';

const FORMATS = ['text', 'markdown', 'html', 'json'];
const web = configured(BOTH, undefined, [{ setWeight: 50 }]);
const password = (value) => secret({ stringData: { password: value } });
const numbered = (length, word) => Array.from({ length }, (_, i) => `${word} ${i + 1}\n`).join('');

/** Each call writes the same two files, so two outputs differ only by their content. */
function planner() {
  const folder = mkdtempSync(join(tmpdir(), 'serin-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [from, to] = [join(folder, 'old.yaml'), join(folder, 'new.yaml')];
  return async (format, before, after) => {
    writeFileSync(from, yaml(web, ...before));
    writeFileSync(to, yaml(web, ...after));
    const { stdout, stderr } = await serin(['plan', to, '--from', from, '-o', format]);
    expect(stderr).toBe('');
    return stdout;
  };
}

test.each(FORMATS)("%s has a ConfigMap's values, and is the same whatever a Secret's are", async (format) => {
  const planned = planner();
  const withPasswords = (was, is) =>
    planned(format, [configMap({ level: 'quiet' }), password(was)], [configMap({ level: 'verbose' }), password(is)]);
  const output = await withPasswords('hunter1', 'hunter2');
  for (const text of ['level', 'quiet', 'verbose', 'password', 'settleSeconds']) expect(output).toContain(text);
  expect(output).toBe(await withPasswords('x', 'correct-horse-battery-staple'));
});

test('of a file, only the lines that differ are shown', async () => {
  const file = numbered(500, 'line');
  const output = await planner()(
    'text',
    [configMap({ file })],
    [configMap({ file: file.replace('line 70\n', 'new\n') })],
  );
  expect(output).toContain('ConfigMap "settings" changes:\n  file: changed\n    - 70  line 70\n    + 70  new\n\n');
});

test('many large files are cut short, and each key is still named', async () => {
  const files = (word) => configMap(Object.fromEntries([...'abcdefghij'].map((key) => [key, numbered(300, word)])));
  const output = await planner()('markdown', [files('old'), password('a')], [files('new'), password('b')]);
  expect(output.split('\n').length).toBeLessThan(200);
  for (const text of ['… and more lines', '@@ j: changed @@', '@@ password: changed @@'])
    expect(output).toContain(text);
});

test('a value stays text', async () => {
  const planned = planner();
  const shown = (format) => planned(format, [configMap({})], [configMap({ page: '```\n<script>\u001b[2J' })]);
  expect(await shown('text')).toContain('+ 2  <script>\\u001b[2J');
  expect(await shown('html')).toContain('```</span>\n<span class="added">+ 2  &#60;script&#62;');
  expect((await shown('markdown')).match(/^ *```.*/gm)).toEqual(['```diff', '```']);
});

test('a plan says so if nothing differs', async () => {
  const same = [configMap({ level: 'info' }), password('hunter1')];
  expect(await planner()('text', same, same)).toContain('No snapshotted object differs');
});

test.for([
  [['--live', 'web', '--from', 'old.yaml'], 'cannot be used with'],
  [['-', '--from', '-'], 'only once'],
  [['examples/basic-canary.yaml', '--from', 'absent.yaml'], 'absent.yaml: no such file'],
] as const)('%j is refused', async ([args, message]) => {
  expect(await serin(['plan', ...args])).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
});
