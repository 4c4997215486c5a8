// Earlier releases of Serin, built from this repository's history.
import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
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
  const archive = `${folder}.tar`;
  mkdirSync(folder);
  await run('git', ['archive', `--output=${archive}`, commit], { cwd: ROOT });
  await run('tar', ['-xf', archive, '-C', folder]);
  if (hasPackagesOf(folder)) symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  else await run('npm', ['ci', '--ignore-scripts', '--prefer-offline', '--no-audit'], { cwd: folder });
  await run('npm', ['run', 'build:command'], { cwd: folder });
  return { program: join(folder, 'dist/cli/main.js'), manifests: join(folder, 'deploy/cluster/install.yaml') };
}

/** Whether today's packages include the release's, at the same versions, so that it needs no installation of its own. */
function hasPackagesOf(release: string): boolean {
  const locked = (folder: string): Record<string, { version?: string }> =>
    JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8')).packages;
  const today = locked(ROOT);
  return Object.entries(locked(release)).every(([path, { version }]) => !path || today[path]?.version === version);
}
