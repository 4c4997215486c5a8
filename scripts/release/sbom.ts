// The bills of materials, in CycloneDX.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Image } from './image.ts';
import { ARCHITECTURES, selecting } from './platforms.ts';
import { outputOf, run } from './programs.ts';
import type { Release } from './release.ts';

/** One for each platform, with the packages that Syft finds in the image: the base's and those in node_modules. */
export function describeImage({ version, repository, scratch, files }: Release, { archive }: Image): void {
  const env = { ...process.env, TMPDIR: scratch, SYFT_CHECK_FOR_APP_UPDATE: 'false' };
  for (const architecture of ARCHITECTURES) {
    const layout = join(scratch, `image-${architecture}`);
    const platform = selecting(architecture);
    run('skopeo', [...platform, `--tmpdir=${scratch}`, 'copy', '--quiet', `oci-archive:${archive}`, `oci:${layout}`]);
    const name = [`--source-name=${repository}`, `--source-version=${version}`];
    const output = `--output=cyclonedx-json=${join(files, `sbom-image-${architecture}.cdx.json`)}`;
    run('syft', ['scan', `oci-dir:${layout}`, ...name, output], { env });
  }
}

/** It has the development dependencies too, because React is one and is bundled into the dashboard's page. */
export function describeLockFile({ source, files }: Release): void {
  const flags = ['--package-lock-only', '--include=dev', '--sbom-format=cyclonedx', '--sbom-type=application'];
  writeFileSync(join(files, 'sbom-npm.cdx.json'), `${outputOf('npm', ['sbom', ...flags], { cwd: source })}\n`);
}
