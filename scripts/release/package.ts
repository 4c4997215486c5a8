import { run } from './programs.ts';
import type { Release } from './release.ts';

/** Packing runs the `prepare` script, which builds it with the tools that the lock file names. */
export function packPackage({ source, files }: Release): void {
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit'], { cwd: source });
  run('npm', ['pack', '--ignore-scripts=false', '--loglevel=warn', `--pack-destination=${files}`], { cwd: source });
}
