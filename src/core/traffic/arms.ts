// An arm is a group of an Experiment's pods that takes a share of the requests, through a Service of its own.
import { isOutcome } from '../../api/analysis.ts';
import type { Experiment } from '../../api/experiment.ts';
import { EXPERIMENT, REPLICA_SET } from '../../api/kinds.ts';
import { IN_TRAFFIC, POD_HASH } from '../../api/labels.ts';
import { controllerOf, type KubeObject, type ReplicaSet, type Service } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { ExperimentBackend } from '../../routers/router.ts';
import type { Snapshot } from '../decision.ts';
import type { Trial } from '../rollout/trials/trials.ts';
import type { Traffic } from './observe.ts';
import { serviceRef } from './routing.ts';
import { allSettled, hasUnreadable, liveArms } from './shares.ts';

/** An arm of the step's Experiment that should have traffic. */
export interface RunningArm extends ExperimentBackend {
  weight: number;
  available: number;
  /** When its Service will have reached every proxy. Infinity while there is none. */
  settlesAt: number;
}

/** Every arm that a router's object may name. The status lists each first, since its Experiment could be deleted. */
export function knownArms(rollout: Rollout, owned: readonly KubeObject[]): ExperimentBackend[] {
  const current = rollout.status?.canary?.currentExperiment;
  const arms = owned
    .filter(
      ({ kind, metadata }) =>
        kind === EXPERIMENT.kind && (metadata.annotations?.[IN_TRAFFIC] || metadata.name === current),
    )
    .flatMap((experiment) => armsOf(experiment as Experiment));
  return [...new Map([...(rollout.status?.serin?.arms ?? []), ...arms].map((arm) => [arm.service, arm])).values()];
}

export function armsOf({ status }: Experiment): ExperimentBackend[] {
  return (status?.templateStatuses ?? []).flatMap(({ serviceName: service, podTemplateHash: hash }) =>
    service && hash ? [{ service, hash }] : [],
  );
}

/** Whether some proxy may still be acting on an object that names the arm. */
export function mayBeRouted(traffic: Traffic, service: string): boolean {
  return mayHaveWeight(traffic, service) || traffic.selectors.some(({ arms }) => arms?.includes(service));
}

export function mayHaveWeight(traffic: Traffic, service: string): boolean {
  return (
    liveArms(traffic).includes(service) ||
    !allSettled([...traffic.splitters, ...traffic.lost]) ||
    hasUnreadable(traffic)
  );
}

export function runningArms(
  snapshot: Snapshot,
  rollout: Rollout,
  trial: Trial | undefined,
  { settleMs }: Traffic,
): RunningArm[] {
  const experiment = trial?.object as Experiment | undefined;
  if (trial?.request.role !== 'Experiment' || !experiment || experiment.spec.terminate || isOutcome(trial.phase))
    return [];
  const replicaSets = snapshot.ownedBy(REPLICA_SET, experiment) as ReplicaSet[];
  return trial.request.experiment.templates.flatMap(({ name, weight }) => {
    const state = experiment.status?.templateStatuses?.find((template) => template.name === name);
    const { serviceName: service, podTemplateHash: hash, status } = state ?? {};
    if (!weight || !service || !hash || isOutcome(status)) return [];
    const replicaSet = replicaSets.find(({ metadata }) => metadata.labels?.[POD_HASH] === hash);
    const available = Math.min(replicaSet?.spec.replicas ?? 0, replicaSet?.status?.availableReplicas ?? 0);
    const object = snapshot.get(serviceRef(rollout, service)) as Service | undefined;
    const leadsThere =
      object?.spec?.selector?.[POD_HASH] === hash && controllerOf(object)?.uid === experiment.metadata.uid;
    // Sightings are kept by name, and a template's stays the same from one Experiment to the next.
    const seenAt = leadsThere
      ? snapshot.stampSeenAt(serviceRef(rollout, `arm/${name}`), { to: object.metadata.uid ?? '', at: 0 })
      : Number.POSITIVE_INFINITY;
    return [{ service, hash, weight, available, settlesAt: seenAt + settleMs }];
  });
}
