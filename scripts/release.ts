// npm run release. It makes the files of a release from the commit that is checked out, and publishes nothing.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { checkBase, checkBuiltOn, defaultBase } from './release/base.ts';
import { writeChecksums } from './release/checksums.ts';
import { exportCommit } from './release/commit.ts';
import { checkRepository, makeImage } from './release/image.ts';
import { packageChart, writeInstallFiles } from './release/manifests.ts';
import { packPackage } from './release/package.ts';
import { checkPrograms } from './release/programs.ts';
import type { Release } from './release/release.ts';
import { describeImage, describeLockFile } from './release/sbom.ts';
import { agreedVersion } from './release/versions.ts';

interface Flags {
  repository: string;
  out: string;
  base?: string;
  tag?: string;
}

function makeRelease(flags: Flags, scratch: string): void {
  const { repository, tag } = flags;
  const out = resolve(flags.out);
  checkRepository(repository);
  if (existsSync(out) && readdirSync(out).length > 0)
    throw new Error(`${out} is not empty. Delete it, or name another folder with --out.`);
  checkPrograms();

  // npm's bill of materials names the product after this folder.
  const source = join(scratch, 'serin');
  const commit = exportCommit(source);
  const version = agreedVersion(source, tag);
  const base = flags.base ?? defaultBase(source);
  checkBase(base);

  const release: Release = { version, repository, commit, source, scratch, files: join(scratch, 'files') };
  mkdirSync(release.files);
  const image = makeImage(release, base);
  checkBuiltOn(base, image.archive);
  describeImage(release, image);
  writeInstallFiles(release, image.reference);
  packageChart(release);
  describeLockFile(release);
  packPackage(release);
  writeChecksums(release.files);

  // Only now, so that a run which fails leaves nothing that could pass for a release.
  cpSync(release.files, out, { recursive: true });
  console.log(`Serin ${version} is in ${out}. Nothing was published. Its install files name\n${image.reference}`);
}

const flags = new Command('npm run release --')
  .description(
    'Make the files of a release in a folder. docs/contributing/releasing.md says what they are, and how to publish them.',
  )
  .requiredOption('--repository <name>', 'where the image will be pushed, such as registry.example.com/serin')
  .option('--out <folder>', 'a folder that is empty or new', 'release')
  .option(
    '--base <image>',
    "a base with both platforms, in a registry or as oci:FOLDER:TAG (default: the Dockerfile's)",
  )
  .option('--tag <name>', 'the Git tag that is being released, which must be v and the version')
  .parse()
  .opts<Flags>();

// Ctrl-C also ends the program that is running. This process outlives that, to delete gigabytes of scratch files.
process.on('SIGINT', () => {});
const scratch = mkdtempSync(join(tmpdir(), 'serin-release-'));
try {
  makeRelease(flags, scratch);
} catch (error) {
  console.error(`No release was made. ${(error as Error).message}`);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
