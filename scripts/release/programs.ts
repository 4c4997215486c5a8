// The programs that a release is made with.
import { type SpawnSyncOptions, spawnSync } from 'node:child_process';

const PURPOSES = {
  git: 'reads the commit',
  tar: 'unpacks the commit',
  npm: 'makes the npm package',
  buildah: 'builds the image',
  skopeo: 'reads the base and the image',
  syft: "lists the image's packages",
  helm: 'packages the chart',
};

type Program = keyof typeof PURPOSES;
type Options = Pick<SpawnSyncOptions, 'cwd' | 'env'>;

/** Names all that are missing at once, before any work is done. */
export function checkPrograms(): void {
  const missing = Object.entries(PURPOSES)
    .filter(([program]) => spawnSync(program, ['--help'], { stdio: 'ignore' }).error)
    .map(([program, purpose]) => `\n  ${program}, which ${purpose}`);
  if (missing.length > 0)
    throw new Error(
      `These programs are not on PATH. docs/contributing/releasing.md says where to get them.${missing.join('')}`,
    );
}

/** Shows all that the program prints. */
export function run(program: Program, args: string[], options: Options = {}): void {
  start(program, args, { ...options, stdio: ['ignore', process.stderr, process.stderr] });
}

/** Returns what the program prints, and shows its errors. */
export function outputOf(program: Program, args: string[], options: Options = {}): string {
  return start(program, args, { ...options, stdio: ['ignore', 'pipe', process.stderr] }).trim();
}

function start(program: Program, args: string[], options: SpawnSyncOptions): string {
  const { status, signal, error, stdout } = spawnSync(program, args, {
    ...options,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status === 0) return stdout;
  const outcome = error?.message ?? signal ?? `status ${status}`;
  throw new Error(`This ended with ${outcome}: ${[program, ...args].join(' ')}`);
}
