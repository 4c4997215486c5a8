// The copies themselves: their names, their metadata, and what the controller keeps of their content.

import { createHash } from 'node:crypto';
import { type Change, normalEvent } from '../../api/changes.ts';
import { type ConfigName, describeConfig } from '../../api/config.ts';
import { COPIES, ORIGINALS, type Ref } from '../../api/kinds.ts';
import { COPY, COPY_FOR, COPY_OF } from '../../api/labels.ts';
import { type ConfigObject, controlledBy, type KubeObject } from '../../api/objects.ts';
import type { Copy } from './record.ts';

/** A ConfigMap or Secret without its content. The digest tells contents apart in memory, and is never stored. */
export interface ConfigOutline extends KubeObject {
  digest: string;
}

/** It leaves room in a name of 253 characters for the suffix. */
const LONGEST_PREFIX = 240;

export function contentDigest({ data = {}, binaryData = {} }: Pick<ConfigObject, 'data' | 'binaryData'>): string {
  const sorted = (map: Record<string, string>): unknown => Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1));
  return sha256([sorted(data), sorted(binaryData)]);
}

/** An optional object that does not exist gives a pod what an empty one gives it. */
export const NO_CONTENT: string = contentDigest({});

/** Other annotations are left out too, since the one that `kubectl apply` writes repeats the content. */
export function outlineOf(object: KubeObject): ConfigOutline {
  const { apiVersion, kind, metadata } = object;
  const { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp, ownerReferences } = metadata;
  const { [COPY_OF]: original, [COPY_FOR]: rollout } = metadata.annotations ?? {};
  const annotations = original && rollout ? { [COPY_OF]: original, [COPY_FOR]: rollout } : undefined;
  return {
    apiVersion,
    kind,
    metadata: {
      name,
      namespace,
      uid,
      resourceVersion,
      creationTimestamp,
      deletionTimestamp,
      ownerReferences,
      annotations,
    },
    digest: contentDigest(object as ConfigObject),
  };
}

/**
 * The name of a new copy. Whoever could read a name that followed from a Secret's content could test guesses against it, so a
 * Secret's follows from which version of the original it was made from.
 */
export function copyName(rollout: string, { kind, name }: ConfigName, original: ConfigOutline | undefined): string {
  const { uid, resourceVersion } = original?.metadata ?? {};
  const identity = kind === 'Secret' ? [uid, resourceVersion] : (original?.digest ?? NO_CONTENT);
  const prefix = `${rollout}-${name}`.slice(0, LONGEST_PREFIX).replace(/\W+$/, '');
  return `${prefix}-${sha256([rollout, name, identity]).slice(0, 12)}`;
}

export function originalRef({ metadata }: KubeObject, { kind, name }: ConfigName): Ref {
  return { kind: ORIGINALS[kind], namespace: metadata.namespace ?? '', name };
}

export function copyRef({ metadata }: KubeObject, { kind, copy }: Pick<Copy, 'kind' | 'copy'>): Ref {
  return { kind: COPIES[kind], namespace: metadata.namespace ?? '', name: copy };
}

/** It has none of the original's labels and annotations, by which Helm, Flux and Argo CD would take it for theirs. */
export function copyCreation(rollout: KubeObject, copy: Copy, original: ConfigOutline | undefined): Change {
  const ref = copyRef(rollout, copy);
  const object: ConfigObject = {
    apiVersion: ref.kind.apiVersion,
    kind: ref.kind.kind,
    metadata: {
      name: ref.name,
      namespace: ref.namespace,
      labels: { [COPY]: 'true' },
      annotations: { [COPY_OF]: copy.name, [COPY_FOR]: rollout.metadata.name },
      ownerReferences: [controlledBy(rollout)],
    },
    immutable: true,
  };
  return {
    verb: 'create',
    ref,
    object,
    contentOf: original && { ref: originalRef(rollout, copy), digest: original.digest },
    event: normalEvent('ConfigCopied', `Copied ${describeConfig(copy)} to ${ref.name}`),
  };
}

function sha256(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}
