// Kustomize patches, which hold only a part of an object.

import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { ROLLOUT } from '../api/kinds.ts';
import { isRecord } from '../api/merge-patch.ts';
import { textOf } from './files.ts';
import { metadataOf } from './identity.ts';
import { isAnnotated } from './in-place.ts';
import type { Manifest } from './manifests.ts';
import { STDIN } from './read.ts';
import { LIMITS } from './source.ts';
import { parseSection } from './syntax.ts';
import { Values } from './values.ts';

const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const MOST_BYTES = 2 ** 20;

const entries = z.array(z.union([z.string(), z.object({ path: z.string().optional() })])).nullish();
const kustomization = z.object({ patches: entries, patchesStrategicMerge: entries });

/** Those that a kustomization names as patches, that hold a directive, or that can be nothing else. */
export function patchesAmong(manifests: readonly Manifest[]): Set<Manifest> {
  const listed = new Map<string, string[]>();
  const listedFrom = (folder: string): string[] => {
    const above = dirname(folder);
    const files = listed.get(folder) ?? [...patchFilesOf(folder), ...(above === folder ? [] : listedFrom(above))];
    listed.set(folder, files);
    return files;
  };
  const listedFiles = new Set(
    [...new Set(manifests.map((manifest) => manifest.locate([]).file))].filter(
      (file) => file !== STDIN && listedFrom(dirname(resolve(file))).includes(resolve(file)),
    ),
  );
  const isWhole = (each: Manifest): boolean =>
    hasFields(each, 'selector') || hasFields(each, 'strategy', 'workloadRef');
  const whole = new Set(manifests.filter(isWhole).map(identityOf));
  const isPatch = (manifest: Manifest): boolean => {
    const { file } = manifest.locate([]);
    if (listedFiles.has(file)) return true;
    if (hasDirective(manifest.object)) return true;
    if ((manifest.object.kind !== ROLLOUT.kind && !isAnnotated(manifest)) || isWhole(manifest)) return false;
    const isFragment = !hasFields(manifest, 'strategy', 'template') && whole.has(identityOf(manifest));
    return isFragment || /(?<![a-z])patch/i.test(basename(file));
  };
  return new Set(manifests.filter(isPatch));
}

/** The same for an object and its patches. */
export function identityOf(manifest: Manifest): string {
  return `${manifest.object.kind}/${metadataOf(manifest).name}`;
}

function hasFields({ object: { spec } }: Manifest, ...fields: string[]): boolean {
  return isRecord(spec) && fields.every((field) => field in spec);
}

function hasDirective(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return '$patch' in value || Object.values(value).some(hasDirective);
}

function patchFilesOf(folder: string): string[] {
  try {
    const file = KUSTOMIZATIONS.map((name) => join(folder, name)).find((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.isFile() && stats.size <= MOST_BYTES;
    });
    if (!file) return [];
    const [document] = parseSection({ text: textOf(readFileSync(file)), offset: 0 }, { tokens: LIMITS.tokens });
    const { patches, patchesStrategicMerge } = kustomization.parse(document && new Values().ofDocument(document));
    return [...(patches ?? []), ...(patchesStrategicMerge ?? [])]
      .flatMap((entry) => (typeof entry === 'string' ? entry : (entry.path ?? [])))
      .map((path) => resolve(folder, path));
  } catch {
    // A kustomization that cannot be read tells nothing, and was not asked about.
    return [];
  }
}
