// The sizes of an Experiment's ReplicaSets, and its Services. While a router may send it requests, nothing is taken away.
import { REPLICA_SET, refTo, SERVICE } from '../../api/kinds.ts';
import { EXPERIMENT_TEMPLATE, IN_TRAFFIC, POD_HASH, SCALE_DOWN_DEADLINE } from '../../api/labels.ts';
import { diff } from '../../api/merge-patch.ts';
import type { KubeObject, ReplicaSet } from '../../api/objects.ts';
import { timestamp } from '../../api/time.ts';
import { normalEvent, patchWrite, type Write } from '../decision.ts';
import type { Group } from '../experiment/groups.ts';
import { newReplicaSet, newService } from '../experiment/objects.ts';
import type { Trial } from '../experiment/trial.ts';
import { scalingEvent } from './scaling-event.ts';

const DEFAULT_DELAY_SECONDS = 30;

/** For an Experiment that is under way. What it has for a template that has left the spec goes. */
export function keepPods(trial: Trial, groups: readonly Group[]): Write[] {
  const needed = new Set<unknown>(groups.flatMap(({ pods, service }) => [pods.object, service?.object]));
  return [
    ...groups.flatMap((group) => [...replicaSetWrites(trial, group), ...serviceWrites(trial, group)]),
    ...removals(trial, (object) => !needed.has(object)),
  ];
}

export function releaseTime({ experiment }: Trial, endedAt: number): number {
  return endedAt + (experiment.spec?.scaleDownDelaySeconds ?? DEFAULT_DELAY_SECONDS) * 1000;
}

/** For an Experiment that has ended. */
export function releasePods(trial: Trial, releaseAt: number): Write[] {
  if (trial.now >= releaseAt) return removals(trial, () => true);
  const lingering = trial.replicaSets.filter(({ spec }) => spec.replicas > 0);
  return lingering.flatMap((each) => resize(each, each.spec.replicas, timestamp(releaseAt)));
}

function isInTraffic({ experiment }: Trial): boolean {
  return experiment.metadata.annotations?.[IN_TRAFFIC] !== undefined;
}

function replicaSetWrites(trial: Trial, group: Group): Write[] {
  const { ref, object, occupant } = group.pods;
  if (object) return resize(object, Math.max(group.replicas, isInTraffic(trial) ? object.spec.replicas : 0));
  if (occupant) return [];
  const event = normalEvent('NewReplicaSetCreated', `Created ReplicaSet ${ref.name}`);
  return [{ verb: 'create', ref, object: newReplicaSet(trial.experiment, group), event }];
}

function serviceWrites({ experiment }: Trial, group: Group): Write[] {
  if (!group.service || group.service.occupant) return [];
  const { ref, object } = group.service;
  if (!object) return [{ verb: 'create', ref, object: newService(experiment, group, ref) }];
  if (object.spec?.selector?.[POD_HASH] === group.hash) return [];
  return [patchWrite(ref, object, { spec: { selector: { [POD_HASH]: group.hash } } })];
}

function removals(trial: Trial, isUnwanted: (object: KubeObject) => boolean): Write[] {
  if (isInTraffic(trial)) return [];
  const goes = (object: KubeObject): boolean => {
    const { annotations, deletionTimestamp } = object.metadata;
    return annotations?.[EXPERIMENT_TEMPLATE] !== undefined && !deletionTimestamp && isUnwanted(object);
  };
  const deletion = (service: KubeObject): Write => ({
    verb: 'delete',
    ref: refTo(SERVICE, service),
    resourceVersion: service.metadata.resourceVersion ?? '',
  });
  return [
    ...trial.ownedBy(SERVICE, trial.experiment).filter(goes).map(deletion),
    ...trial.replicaSets.filter(goes).flatMap((each) => resize(each, 0)),
  ];
}

/** The deadline is only for people and their tools to see. */
function resize(replicaSet: ReplicaSet, to: number, deadline?: string): Write[] {
  const { metadata, spec } = replicaSet;
  const shape = (replicas: number, at: string | undefined): object => ({
    metadata: { annotations: { [SCALE_DOWN_DEADLINE]: at } },
    spec: { replicas },
  });
  const patch = diff(shape(spec.replicas, metadata.annotations?.[SCALE_DOWN_DEADLINE]), shape(to, deadline));
  const event = scalingEvent(metadata.name, spec.replicas, to);
  return patch ? [patchWrite(refTo(REPLICA_SET, replicaSet), replicaSet, patch, event)] : [];
}
