// What is the same for any ReplicaSet, whether a Rollout owns it or a Deployment.

import { normalEvent, type RolloutEvent, warningEvent } from '../api/changes.ts';
import { type Kind, type Ref, refTo } from '../api/kinds.ts';
import { STABLE_REVISION } from '../api/labels.ts';
import { isLive, type Pod, type ReplicaSet } from '../api/objects.ts';
import { NO_COPIES } from './config/record.ts';
import { stableRecordIn } from './stable-record.ts';
import type { Blueprint, Revision, Workload } from './workload.ts';

/** What a workload reads from its own labels and annotations. */
type Records = Partial<Revision> & Pick<Revision, 'hash' | 'number' | 'storedNumber' | 'submittedTemplate'>;

export function revisionFrom(kind: Kind, replicaSet: ReplicaSet, records: Records): Revision {
  const { metadata, spec, status = {} } = replicaSet;
  const { annotations = {} } = metadata;
  const { replicas: pods = 0, readyReplicas: ready = 0, availableReplicas: available = 0 } = status;
  return {
    ref: refTo(kind, replicaSet),
    object: replicaSet,
    size: spec.replicas,
    available: Math.min(spec.replicas, available),
    reported: { pods, ready, available },
    failure: status.conditions?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True'),
    template: spec.template,
    selector: spec.selector,
    minReadySeconds: spec.minReadySeconds ?? 0,
    pods: [],
    ...NO_COPIES,
    isUnproven: STABLE_REVISION in annotations,
    stableRecord: STABLE_REVISION in annotations ? stableRecordIn(annotations) : undefined,
    ...records,
  };
}

export function absentRevision(ref: Ref, hash: string, blueprint?: Blueprint): Revision {
  return {
    hash,
    ref,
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
    ...NO_COPIES,
  };
}

export function livePods({ object }: Revision, kind: Kind, ownedBy: Parameters<Workload['podsOf']>[1]): Pod[] {
  return object ? (ownedBy(kind, object) as Pod[]).filter(isLive) : [];
}

export function creationEvent(name: string, number: number, isRecreated: boolean): RolloutEvent {
  const message = `Created ReplicaSet ${name} (revision ${number})`;
  return isRecreated
    ? warningEvent('StableRecreated', `${message} again, since the stable revision had been deleted`)
    : normalEvent('NewReplicaSetCreated', message);
}

export function scalingEvent(name: string, from: number, to: number): RolloutEvent | undefined {
  const message = `Scaled ${to > from ? 'up' : 'down'} ReplicaSet ${name} from ${from} to ${to}`;
  return to === from ? undefined : normalEvent('ScalingReplicaSet', message);
}
