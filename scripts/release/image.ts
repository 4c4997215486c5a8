// The image, for every platform, as one OCI archive.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PLATFORMS } from './platforms.ts';
import { run } from './programs.ts';
import type { Release } from './release.ts';

/** A host, perhaps with a port, and then a path as the OCI distribution specification allows it. */
const REPOSITORY = /^[A-Za-z0-9.-]+(:\d+)?(\/[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*)+$/;

export interface Image {
  /** The archive's path. */
  archive: string;
  /** What a pod calls it once it is pushed: with its tag, and the digest of its index. */
  reference: string;
}

export function checkRepository(repository: string): void {
  if (!REPOSITORY.test(repository))
    throw new Error(
      `--repository is ${repository}. Give a host and a path in lower case, with no tag: registry.example.com/serin.`,
    );
}

export function makeImage({ version, repository, commit, source, scratch, files }: Release, base: string): Image {
  // The storage is its own, so that no stale image is used. The vfs driver leaves nothing mounted in it.
  const storage = [`--root=${join(scratch, 'storage')}`, `--runroot=${join(scratch, 'run')}`, '--storage-driver=vfs'];
  const buildah = (...args: string[]): void =>
    run('buildah', [...storage, ...args], { env: { ...process.env, TMPDIR: scratch } });
  const labels = { title: 'serin', version, revision: commit.hash, licenses: 'Apache-2.0' };
  const archive = join(files, `serin-image-${version}.tar`);
  const digestFile = join(scratch, 'digest');
  const stageFile = join(scratch, 'stage');
  const list = 'localhost/serin';

  try {
    // The first stage is the same for every platform, so it is built once and then given in place of itself.
    buildah('build', '--target=build', `--build-arg=NODE=${base}`, `--iidfile=${stageFile}`, source);
    const stage = readFileSync(stageFile, 'utf8').replace('sha256:', '');
    // One at a time, so that the index always lists them in the same order.
    for (const platform of PLATFORMS)
      buildah(
        'build',
        `--platform=${platform}`,
        `--manifest=${list}`,
        `--build-arg=NODE=${base}`,
        `--build-context=build=container-image://${stage}`,
        // With the commit's time on every file, the same commit and base give the same digest.
        `--timestamp=${commit.seconds}`,
        ...Object.entries(labels).map(([name, value]) => `--label=org.opencontainers.image.${name}=${value}`),
        source,
      );
    buildah(
      'manifest',
      'push',
      '--all',
      '--format=oci',
      `--digestfile=${digestFile}`,
      list,
      `oci-archive:${archive}:${version}`,
    );
  } finally {
    // For a user other than root, the storage has files that only buildah may delete.
    buildah('rmi', '--all', '--force');
  }

  const reference = `${repository}:${version}@${readFileSync(digestFile, 'utf8').trim()}`;
  writeFileSync(join(files, 'image.txt'), `${reference}\n`);
  return { archive, reference };
}
