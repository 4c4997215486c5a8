import { ROLLOUT } from '../api/kinds.ts';
import { isRecord } from '../api/merge-patch.ts';
import type { KubeObject, Labels, ObjectMeta, OwnerReference } from '../api/objects.ts';
import type { Manifest } from './manifests.ts';

/** The metadata that an author sets, without what a cluster adds. A name that is missing or not text is empty. */
export function metadataOf({ object }: Manifest): ObjectMeta {
  const { name, namespace, labels, annotations } = isRecord(object.metadata) ? object.metadata : {};
  return {
    name: typeof name === 'string' ? name : '',
    namespace: typeof namespace === 'string' && namespace !== '' ? namespace : undefined,
    labels: asLabels(labels),
    annotations: asLabels(annotations),
  };
}

/** `default` stands for the namespace of an object that names none. */
export function namespaceOf(manifest: Manifest): string {
  return metadataOf(manifest).namespace ?? 'default';
}

/** The object as a cluster would hold it once applied: with a namespace, and without a status. */
export function asApplied(manifest: Manifest, namespace: string): KubeObject {
  const { status: _, ...object } = manifest.object;
  return { ...object, metadata: { ...metadataOf(manifest), namespace } } as KubeObject;
}

/** `apps` for `apps/v1`. Empty for the core group, and for what is no API version. */
export function groupOf(apiVersion: unknown): string {
  return typeof apiVersion === 'string' && apiVersion.includes('/') ? (apiVersion.split('/')[0] ?? '') : '';
}

/** An export may hold what a controller made for a Rollout, such as the canary Ingress. */
export function isGenerated(manifest: Manifest): boolean {
  return ownersOf(manifest).some(({ kind }) => kind === ROLLOUT.kind);
}

export function ownersOf({ object: { metadata } }: Manifest): Partial<OwnerReference>[] {
  return isRecord(metadata) && Array.isArray(metadata.ownerReferences) ? metadata.ownerReferences.filter(isRecord) : [];
}

function asLabels(value: unknown): Labels | undefined {
  return isRecord(value)
    ? Object.fromEntries(
        Object.entries(value).map(([key, text]) => [key, typeof text === 'string' ? text : JSON.stringify(text)]),
      )
    : undefined;
}
