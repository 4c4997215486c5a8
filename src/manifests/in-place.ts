// The annotation `serin.dev/canary` in files, and the Rollout that the controller would make of it.
import { isGenerated, rolloutFor } from '../api/in-place/rollout.ts';
import { IN_PLACE_KINDS, type Kind, ROLLOUT } from '../api/kinds.ts';
import { CANARY } from '../api/labels.ts';
import type { KubeObject } from '../api/objects.ts';
import { asApplied, groupOf, metadataOf, ownersOf } from './identity.ts';
import type { Manifest } from './manifests.ts';

export const ANNOTATION = ['metadata', 'annotations', CANARY] as const;

/** Undefined for an object that cannot be released in place. */
export function workloadKindOf({ object: { apiVersion, kind } }: Manifest): Kind | undefined {
  return IN_PLACE_KINDS.find((each) => each.kind === kind && groupOf(each.apiVersion) === groupOf(apiVersion));
}

/** The annotation need not be sound. */
export function isAnnotated(manifest: Manifest): boolean {
  return workloadKindOf(manifest) !== undefined && metadataOf(manifest).annotations?.[CANARY] !== undefined;
}

/** Other projects have kinds named Rollout too. One without a group is taken for a slip, and reported. */
export function isRollout({ object }: Manifest): boolean {
  return object.kind === ROLLOUT.kind && ['', groupOf(ROLLOUT.apiVersion)].includes(groupOf(object.apiVersion));
}

/** Nobody wrote its fields, so each of them is placed at the annotation. */
export function impliedBy(workload: Manifest): Manifest {
  const { apiVersion = '', kind = '' } = workloadKindOf(workload) ?? {};
  const { metadata, ...rollout } = rolloutFor({ apiVersion, kind, metadata: metadataOf(workload) });
  const object = { ...rollout, metadata: { ...metadata, ownerReferences: undefined } };
  return { object, locate: () => workload.locate(ANNOTATION), annotated: workload };
}

/** The Rollout that a policy's strategy gives a Deployment. Its fields are placed at the Deployment. */
export function impliedUnder(policy: Manifest, deployment: Manifest, { metadata, ...rollout }: KubeObject): Manifest {
  const { namespace } = metadataOf(deployment);
  const object = { ...rollout, metadata: { ...metadata, namespace, ownerReferences: undefined } };
  return { object, locate: () => deployment.locate([]), annotated: deployment, policy };
}

/** An export may hold the Rollout that Serin made of an annotation. The controller keeps that one equal to the annotation. */
export function isExportOfImplied(manifest: Manifest): boolean {
  const { metadata, ...object } = asApplied(manifest, '');
  return isGenerated({ ...object, metadata: { ...metadata, ownerReferences: ownersOf(manifest) } } as KubeObject);
}
