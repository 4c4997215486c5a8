// The annotation `serin.dev/canary` in files, and the Rollout that the controller would make of it.
import { isGenerated, rolloutFor } from '../api/in-place/rollout.ts';
import { DEPLOYMENT, ROLLOUT } from '../api/kinds.ts';
import { CANARY } from '../api/labels.ts';
import type { KubeObject } from '../api/objects.ts';
import { asApplied, groupOf, metadataOf, ownersOf } from './identity.ts';
import type { Manifest } from './manifests.ts';

export const ANNOTATION = ['metadata', 'annotations', CANARY] as const;

export function isDeployment({ object: { apiVersion, kind } }: Manifest): boolean {
  return kind === DEPLOYMENT.kind && groupOf(apiVersion) === groupOf(DEPLOYMENT.apiVersion);
}

/** The annotation need not be sound. */
export function isAnnotated(manifest: Manifest): boolean {
  return isDeployment(manifest) && metadataOf(manifest).annotations?.[CANARY] !== undefined;
}

/** Other projects have kinds named Rollout too. One without a group is taken for a slip, and reported. */
export function isRollout({ object }: Manifest): boolean {
  return object.kind === ROLLOUT.kind && ['', groupOf(ROLLOUT.apiVersion)].includes(groupOf(object.apiVersion));
}

/** Nobody wrote its fields, so each of them is placed at the annotation. */
export function impliedBy(deployment: Manifest): Manifest {
  const { metadata, ...rollout } = rolloutFor({ ...DEPLOYMENT, metadata: metadataOf(deployment) });
  const object = { ...rollout, metadata: { ...metadata, ownerReferences: undefined } };
  return { object, locate: () => deployment.locate(ANNOTATION), annotated: deployment };
}

/** An export may hold the Rollout that Serin made of an annotation. The controller keeps that one equal to the annotation. */
export function isExportOfImplied(manifest: Manifest): boolean {
  const { metadata, ...object } = asApplied(manifest, '');
  return isGenerated({ ...object, metadata: { ...metadata, ownerReferences: ownersOf(manifest) } } as KubeObject);
}
