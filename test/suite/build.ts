// Vitest's global setup. It builds the command once, since tsx would make each of its many starts several times slower.
import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { TestProject } from 'vitest/node';
import { Sandbox } from '../rig/sandbox.ts';

export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const { root } = project.config;
  // It is a package of its own, so that two runs in one checkout do not write over each other's files.
  const sandbox = new Sandbox();
  for (const name of ['package.json', 'node_modules']) symlinkSync(join(root, name), sandbox.path(name));

  const run = (script: string, folder: string) =>
    promisify(execFile)('npm', ['run', '-s', script, '--', `--outdir=${sandbox.path(folder)}`], { cwd: root });
  const build = async () => void (await Promise.all([run('build:command', 'dist'), run('build:page', 'dist/page')]));
  await build().catch((error) => sandbox.close().then(() => Promise.reject(error)));
  project.onTestsRerun(build);

  process.env.SERIN_TEST_PROGRAM = sandbox.path('dist/cli/main.js');
  return () => sandbox.close();
}
