// What a sweep has done so far, kept on disk so that it can carry on. Parts are joined only if the same code ran them.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Batch, emptySummary, type Summary } from './summary.ts';

export interface Progress {
  summary: Summary;
  /** The first seed of each batch that the summary covers. */
  done: number[];
  seconds: number;
  parts: number;
}

export interface Code {
  commit: string;
  dirty: boolean;
  /** Of the bundle that runs the seeds, so that it tells one set of uncommitted changes from another. */
  digest: string;
}

const digestOf = (data: string | Buffer): string => createHash('sha256').update(data).digest('hex').slice(0, 12);

export function codeOf(bundle: URL): Code {
  const git = (...args: string[]): string => execFileSync('git', args, { encoding: 'utf8', stdio: 'pipe' }).trim();
  const digest = digestOf(readFileSync(bundle));
  try {
    return { commit: git('rev-parse', '--short=12', 'HEAD'), dirty: git('status', '--porcelain') !== '', digest };
  } catch {
    // A copy of the source need not be a repository.
    return { commit: 'unknown', dirty: false, digest };
  }
}

export function describeCode({ commit, dirty }: Code): string {
  return `commit ${commit}${dirty ? ' with uncommitted changes' : ''}`;
}

export class ProgressFile {
  readonly #folder: string;
  readonly #flags: string;
  readonly #name: string;

  constructor(folder: string, { from, count, without, sharded, mode }: Batch, { commit, dirty, digest }: Code) {
    this.#folder = folder;
    this.#flags = digestOf(JSON.stringify([from, count, without.toSorted(), sharded === true, mode]));
    this.#name = `${this.#flags}-${commit}${dirty ? '-dirty' : ''}-${digest}.json`;
    mkdirSync(folder, { recursive: true });
  }

  /** Whether a sweep with the same flags was left unfinished by other code. */
  get hasStrangers(): boolean {
    return readdirSync(this.#folder).some((name) => name.startsWith(this.#flags) && !name.startsWith(this.#name));
  }

  load(): Progress {
    if (!existsSync(this.#path)) return { summary: emptySummary(), done: [], seconds: 0, parts: 0 };
    return JSON.parse(readFileSync(this.#path, 'utf8')) as Progress;
  }

  /** A sweep that is killed in the middle of this leaves the file as it was. */
  save(progress: Progress): void {
    writeFileSync(`${this.#path}.new`, JSON.stringify(progress));
    renameSync(`${this.#path}.new`, this.#path);
  }

  remove(): void {
    rmSync(this.#path, { force: true });
  }

  get #path(): string {
    return join(this.#folder, this.#name);
  }
}
