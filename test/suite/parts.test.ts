import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

const FILES = ['bench', 'src', 'test']
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path)))
  .filter((path) => /\.test\.[cm]?[jt]sx?$/.test(path))
  .sort();

/** Vitest itself is asked, so a file is listed once for each project that would run it. */
async function listed(SERIN_FULL: string): Promise<string[]> {
  const args = ['node_modules/vitest/vitest.mjs', 'list', '--filesOnly', '--json'];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: { ...process.env, SERIN_FULL } });
  return JSON.parse(stdout)
    .map(({ file }) => relative('.', file))
    .sort();
}

test('every test file is in exactly one part of the full set', async () => {
  expect(await listed('1')).toEqual(FILES);
});

test('npm test runs each file once, except for the long ones', async () => {
  expect(await listed('')).toEqual(FILES.filter((path) => !path.endsWith('.full.test.ts')));
});
