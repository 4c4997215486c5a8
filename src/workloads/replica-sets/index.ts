import { wholeNumber } from '../../api/annotation.ts';
import { POD, REPLICA_SET, refTo } from '../../api/kinds.ts';
import {
  DESIRED_REPLICAS,
  EPHEMERAL_METADATA,
  OUTCOME,
  POD_HASH,
  REVISION,
  SCALE_DOWN_DEADLINE,
  STABLE_REVISION,
  TEMPLATE_DIGEST,
} from '../../api/labels.ts';
import type { KubeObject, Pod, ReplicaSet } from '../../api/objects.ts';
import { parseTime } from '../../api/time.ts';
import { withoutAdditions } from '../additions.ts';
import type { Blueprint, Revision, Workload } from '../workload.ts';
import { changesFor, changesToScale } from './changes.ts';
import { stableRecordIn } from './stable-record.ts';

/** A Rollout's own ReplicaSets, one for each revision, as Argo Rollouts has them. */
export const replicaSets: Workload = {
  kind: REPLICA_SET,
  hashLabel: POD_HASH,
  revisionOf: (object) => revisionOf(object as ReplicaSet),
  absentRevision,
  podsOf: ({ object }, ownedBy) => (object ? (ownedBy(POD, object) as Pod[]).filter(isLive) : []),
  changesFor,
  changesToScale,
};

function revisionOf(replicaSet: ReplicaSet): Revision {
  const { metadata, spec, status = {} } = replicaSet;
  const { labels, annotations = {} } = metadata;
  const { replicas: pods = 0, readyReplicas: ready = 0, availableReplicas: available = 0 } = status;
  const number = wholeNumber(annotations[REVISION]) ?? 0;
  return {
    hash: labels?.[POD_HASH] ?? '',
    ref: refTo(REPLICA_SET, replicaSet),
    object: replicaSet,
    size: spec.replicas,
    available: Math.min(spec.replicas, available),
    reported: { pods, ready, available },
    failure: status.conditions?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True'),
    sizedFor: wholeNumber(annotations[DESIRED_REPLICAS]),
    scaleDownAt: parseTime(annotations[SCALE_DOWN_DEADLINE]),
    number,
    storedNumber: number,
    template: spec.template,
    submittedTemplate: () => withoutAdditions(spec.template, annotations[EPHEMERAL_METADATA]),
    digest: annotations[TEMPLATE_DIGEST],
    selector: spec.selector,
    minReadySeconds: spec.minReadySeconds ?? 0,
    pods: [],
    addedMetadata: annotations[EPHEMERAL_METADATA],
    outcome: annotations[OUTCOME] as Revision['outcome'],
    isUnproven: STABLE_REVISION in annotations,
    stableRecord: STABLE_REVISION in annotations ? stableRecordIn(annotations) : undefined,
  };
}

function absentRevision({ metadata }: KubeObject, hash: string, blueprint?: Blueprint): Revision {
  return {
    hash,
    ref: { kind: REPLICA_SET, namespace: metadata.namespace ?? '', name: `${metadata.name}-${hash}` },
    object: undefined,
    size: 0,
    available: 0,
    reported: { pods: 0, ready: 0, available: 0 },
    number: 0,
    storedNumber: 0,
    template: undefined,
    submittedTemplate: () => blueprint?.template,
    digest: blueprint?.digest,
    blueprint,
    minReadySeconds: 0,
    pods: [],
  };
}

function isLive({ metadata, status }: Pod): boolean {
  return !metadata.deletionTimestamp && status?.phase !== 'Failed' && status?.phase !== 'Succeeded';
}
