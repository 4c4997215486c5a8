// The base image. Nothing is run for the other platform, so only these checks would notice a Node that cannot start there.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ARCHITECTURES, PLATFORMS, selecting } from './platforms.ts';
import { outputOf } from './programs.ts';

interface Index {
  manifests?: { platform?: { os: string; architecture: string } }[];
}

interface Config {
  rootfs: { diff_ids: string[] };
}

export function defaultBase(source: string): string {
  const base = /^ARG NODE=(\S+)/m.exec(readFileSync(join(source, 'Dockerfile'), 'utf8'))?.[1];
  if (!base) throw new Error('The Dockerfile gives NODE no default. Name a base with --base.');
  return base;
}

/** Given a base for one platform, buildah only warns, and puts that platform's Node in the image for the other. */
export function checkBase(base: string): void {
  const { manifests = [] }: Index = JSON.parse(outputOf('skopeo', ['inspect', '--raw', withTransport(base)]));
  const offered = manifests.map(({ platform }) => `${platform?.os}/${platform?.architecture}`);
  const missing = PLATFORMS.filter((platform) => !offered.includes(platform));
  if (missing.length > 0)
    throw new Error(`The base ${base} lists no ${missing.join(' or ')}. Name a multi-platform image with --base.`);
}

/** Buildah can give the last stage the base of the first, for the wrong platform: see containers/buildah#4742. */
export function checkBuiltOn(base: string, archive: string): void {
  for (const architecture of ARCHITECTURES) {
    const layers = layersOf(`oci-archive:${archive}`, architecture);
    if (!layersOf(withTransport(base), architecture).every((layer, index) => layer === layers[index]))
      throw new Error(
        `The image for ${architecture} does not start with the layers that ${base} has for it. ` +
          'If that tag has just moved, try again. Otherwise use a later buildah.',
      );
  }
}

function layersOf(image: string, architecture: string): string[] {
  const { rootfs }: Config = JSON.parse(outputOf('skopeo', [...selecting(architecture), 'inspect', '--config', image]));
  return rootfs.diff_ids;
}

function withTransport(base: string): string {
  return /^oci(-archive)?:/.test(base) ? base : `docker://${base}`;
}
