// Earlier releases of Serin, built from this repository's history.
import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const run = promisify(execFile);

export interface Build {
  /** The script that Node runs. */
  program: string;
  /** The path of its cluster-wide installation. */
  manifests: string;
}

export function whyNoRelease(commit: string): string | undefined {
  const { status } = spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: ROOT });
  if (status === 0) return undefined;
  return `Git cannot find the commit ${commit} here. Use a clone with the whole history, or run git fetch --unshallow.`;
}

export async function buildRelease(commit: string, folder: string): Promise<Build> {
  const archive = join(folder, 'source.tar');
  const source = join(folder, 'own/source');
  mkdirSync(source, { recursive: true });
  await run('git', ['archive', `--output=${archive}`, commit], { cwd: ROOT });
  await run('tar', ['-xf', archive, '-C', source]);
  await providePackages(source);
  await run('npm', ['run', 'build:command'], { cwd: source });
  return { program: join(source, 'dist/cli/main.js'), manifests: join(source, 'deploy/cluster/install.yaml') };
}

/**
 * A whole installation takes longer than the test. Node looks for a package in each folder above, so the nearest gets those
 * that differ from today's, and the next links to today's. That cannot replace a package which is nested in another.
 */
async function providePackages(source: string): Promise<void> {
  const today = lockedIn(ROOT);
  const differing = Object.entries(lockedIn(source))
    .filter(([path, { version }]) => path && today[path]?.version !== version)
    .map(([path, { version }]) => `${path.replace('node_modules/', '')}@${version}`);
  const npm = (cwd: string, ...args: string[]) =>
    run('npm', [...args, '--ignore-scripts', '--prefer-offline', '--no-audit'], { cwd });

  if (differing.some((each) => each.includes('node_modules/'))) return void (await npm(source, 'ci'));
  const own = dirname(source);
  if (differing.length > 0) await npm(own, 'install', `--prefix=${own}`, ...differing);
  symlinkSync(join(ROOT, 'node_modules'), join(own, '../node_modules'));
}

function lockedIn(folder: string): Record<string, { version?: string }> {
  return JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8')).packages;
}
