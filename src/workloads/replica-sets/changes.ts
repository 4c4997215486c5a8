import { type Change, patchBetween } from '../../api/changes.ts';
import { REPLICA_SET } from '../../api/kinds.ts';
import {
  CONFIG,
  COVERED_METADATA,
  DESIRED_REPLICAS,
  EPHEMERAL_METADATA,
  POD_HASH,
  REVISION,
  REVISION_HISTORY,
  SCALE_DOWN_DEADLINE,
  TEMPLATE_DIGEST,
} from '../../api/labels.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import {
  controlledBy,
  type KubeObject,
  type LabelSelector,
  type Labels,
  type PodTemplate,
  type ReplicaSet,
} from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { matches } from '../../api/selector.ts';
import { timestamp } from '../../api/time.ts';
import { withAdditions } from '../additions.ts';
import { formatCopies, withCopies } from '../config/record.ts';
import { mapsOf } from '../pod-metadata.ts';
import { creationEvent, scalingEvent } from '../replica-set.ts';
import { outcomeAnnotations } from '../stable-record.ts';
import type { Blueprint, Desired, PodGroup, Revision, Scale } from '../workload.ts';
import { switchCopies } from './switch-copies.ts';

type Annotations = Record<string, string | undefined>;

/** These speak of the Rollout object itself. Its other annotations, such as a change cause, describe the revision. */
const NOT_INHERITED =
  /^(kubectl\.kubernetes\.io\/last-applied-configuration$|rollout\.argoproj\.io\/|notified\.|serin\.dev\/)/;

export function changesFor(rollout: Rollout, revision: Revision, desired: Desired): Change[] {
  const { ref, object, blueprint } = revision;
  if (!object) return blueprint ? [creation(rollout, revision, blueprint, desired)] : [];
  if (isDormant(revision, desired)) return [];
  const { annotations = {} } = object.metadata;
  const shape = (annotations: Annotations, replicas: number, minReadySeconds: number, pods: PodTemplate): object => ({
    metadata: { annotations },
    spec: { replicas, minReadySeconds, template: { metadata: mapsOf(pods.metadata ?? {}), spec: pods.spec } },
  });
  const { template = {}, size, minReadySeconds } = revision;
  const switched = desired.copies && switchCopies(revision, desired.copies);
  const wanted = {
    ...annotations,
    ...(switched && { [CONFIG]: formatCopies(switched) }),
    ...(desired.update && identityAnnotations(revision, annotations)),
    ...desiredAnnotations(revision, desired),
  };
  return patchBetween(
    ref,
    object,
    shape(annotations, size, minReadySeconds, template),
    shape(
      wanted,
      desired.size,
      desired.update?.minReadySeconds ?? minReadySeconds,
      withAdditions(switched?.template ?? template, revision, desired),
    ),
    scalingEvent(`${ref.name} (revision ${revision.number})`, size, desired.size) ?? switched?.event,
  );
}

export function changesToScale(group: PodGroup, scale: Scale): Change[] {
  const { ref, object, size } = group;
  if (!object) return [];
  const { annotations = {} } = object.metadata;
  const before = { metadata: { annotations }, spec: { replicas: size } };
  const after = {
    metadata: { annotations: { ...annotations, ...scaleAnnotations(group, scale) } },
    spec: { replicas: scale.size },
  };
  return patchBetween(ref, object, before, after, scalingEvent(ref.name, size, scale.size));
}

/** It has no pods, since a creation has no precondition and could land long after it was decided. */
export function emptyReplicaSet(
  { ref, hash }: Pick<PodGroup, 'ref' | 'hash'>,
  owner: KubeObject,
  annotations: Annotations,
  {
    template,
    selector,
    minReadySeconds,
  }: { template: PodTemplate; selector?: LabelSelector; minReadySeconds?: number },
  withRole = (hashed: PodTemplate): PodTemplate => hashed,
): ReplicaSet {
  const hashed = applyPatch(template, { metadata: { labels: { [POD_HASH]: hash } } }) as PodTemplate;
  return {
    apiVersion: REPLICA_SET.apiVersion,
    kind: REPLICA_SET.kind,
    metadata: {
      name: ref.name,
      namespace: ref.namespace,
      labels: hashed.metadata?.labels,
      annotations: applyPatch({}, annotations) as Labels,
      ownerReferences: [controlledBy(owner)],
    },
    spec: {
      replicas: 0,
      minReadySeconds,
      selector: { ...selector, matchLabels: { ...selector?.matchLabels, [POD_HASH]: hash } },
      template: withRole(hashed),
    },
  };
}

function creation(rollout: Rollout, revision: Revision, { template, digest }: Blueprint, desired: Desired): Change {
  const { ref, number, hash } = revision;
  const { selector, minReadySeconds } = rollout.spec;
  // The Rollout's annotations, and perhaps its selector, are by now those of a later revision than a deleted stable.
  const labels = { ...template.metadata?.labels, [POD_HASH]: hash };
  const pods = {
    template: withCopies(template, revision.copies),
    minReadySeconds,
    selector: matches(selector ?? {}, labels) ? selector : { matchLabels: labels },
  };
  const inherited = Object.entries((desired.update && rollout.metadata.annotations) ?? {});
  const annotations = {
    ...Object.fromEntries(inherited.filter(([key]) => !NOT_INHERITED.test(key))),
    [REVISION]: String(number),
    [TEMPLATE_DIGEST]: digest,
    [CONFIG]: formatCopies(revision),
    ...desiredAnnotations(revision, desired),
  };
  const object = emptyReplicaSet(revision, rollout, annotations, pods, (hashed) =>
    withAdditions(hashed, revision, desired),
  );
  return { verb: 'create', ref, object, event: creationEvent(ref.name, number, desired.isRecreated) };
}

/** Most of a Rollout's history has no pods, no role and no trace of either, and need not be compared in every pass. */
function isDormant({ size, scaleDownAt, addedMetadata, template }: Revision, desired: Desired): boolean {
  const traces = [
    scaleDownAt,
    addedMetadata,
    template?.metadata?.annotations?.[COVERED_METADATA],
    desired.role,
    desired.copies,
    desired.update,
  ];
  return size === 0 && desired.size === 0 && traces.every((each) => each === undefined);
}

function desiredAnnotations(revision: Revision, desired: Desired): Annotations {
  const { role } = desired;
  return {
    // This is for Argo Rollouts, should it take the ReplicaSet over. An addition that is not listed would start an update.
    [EPHEMERAL_METADATA]:
      role && JSON.stringify({ labels: role.labels, annotations: { ...role.annotations, [COVERED_METADATA]: '' } }),
    ...outcomeAnnotations(revision, desired),
    ...scaleAnnotations(revision, desired),
  };
}

function scaleAnnotations(group: PodGroup, { sizedFor, scaleDownAt }: Scale): Annotations {
  const deadline = scaleDownAt === undefined ? undefined : timestamp(scaleDownAt);
  return {
    ...(sizedFor !== undefined && { [DESIRED_REPLICAS]: String(sizedFor) }),
    ...(scaleDownAt !== group.scaleDownAt && { [SCALE_DOWN_DEADLINE]: deadline }),
  };
}

/** A ReplicaSet that is current again takes the newest number, and one that Argo Rollouts made takes a digest. */
function identityAnnotations({ number, digest, blueprint }: Revision, annotations: Labels): Annotations {
  const former = annotations[REVISION];
  const renumbered = former !== undefined && former !== String(number);
  const history = [...(annotations[REVISION_HISTORY]?.split(',') ?? []), former].slice(-100);
  return {
    [REVISION]: String(number),
    [TEMPLATE_DIGEST]: digest ?? blueprint?.digest,
    ...(renumbered && { [REVISION_HISTORY]: history.join(',') }),
  };
}
