import { mkdirSync } from 'node:fs';
import { outputOf, run } from './programs.ts';

export interface Commit {
  hash: string;
  /** When it was made, in seconds since 1970. */
  seconds: number;
}

/** Copies the files of HEAD to a new folder, so that no untracked or ignored file can get into a release. */
export function exportCommit(folder: string): Commit {
  const changes = outputOf('git', ['diff', '--name-only', 'HEAD']);
  if (changes) throw new Error(`A release is made from a commit. Commit or undo the changes to:\n${changes}`);

  const hash = outputOf('git', ['rev-parse', 'HEAD']);
  mkdirSync(folder);
  run('git', ['-c', 'tar.umask=022', 'archive', `--output=${folder}.tar`, hash]);
  run('tar', ['-xpf', `${folder}.tar`, '-C', folder]);
  return {
    hash,
    seconds: Number(outputOf('git', ['show', '--no-patch', '--no-show-signature', '--format=%ct', hash])),
  };
}
