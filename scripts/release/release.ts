import type { Commit } from './commit.ts';

/** What every step of a release is given. */
export interface Release {
  version: string;
  /** Where the image will be pushed, without a tag. */
  repository: string;
  commit: Commit;
  /** A folder with the commit's files, which a step may change. */
  source: string;
  /** The folder for what is released. */
  files: string;
  /** A folder that is deleted at the end. */
  scratch: string;
}
