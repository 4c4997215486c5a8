// A group of an Experiment's pods that has a weight is a backend too, and is reached through a Service of its own.

import { isOutcome } from '../../api/analysis.ts';
import type { Experiment } from '../../api/experiment.ts';
import { EXPERIMENT } from '../../api/kinds.ts';
import { IN_TRAFFIC, POD_HASH } from '../../api/labels.ts';
import { controllerOf, type KubeObject, type Service } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { ExperimentBackend } from '../../routers/router.ts';
import { replicaSets } from '../../workloads/replica-sets/index.ts';
import type { Check, WeightedBackend } from '../model/checks.ts';
import { serviceRef } from '../model/routing.ts';
import type { Snapshot } from '../model/snapshot.ts';

/** Every such backend that a router's object may name. The status lists each first, since its Experiment could be deleted. */
export function knownExperimentBackends({ status }: Rollout, owned: readonly KubeObject[]): ExperimentBackend[] {
  const isRouted = ({ kind, metadata }: KubeObject): boolean =>
    kind === EXPERIMENT.kind &&
    (Boolean(metadata.annotations?.[IN_TRAFFIC]) || metadata.name === status?.canary?.currentExperiment);
  const backends = [...(status?.serin?.arms ?? []), ...(owned.filter(isRouted) as Experiment[]).flatMap(backendsOf)];
  return [...new Map(backends.map((backend) => [backend.service, backend])).values()];
}

export function backendsOf({ status }: Experiment): ExperimentBackend[] {
  return (status?.templateStatuses ?? []).flatMap(({ serviceName: service, podTemplateHash: hash }) =>
    service && hash ? [{ service, hash }] : [],
  );
}

/** While this is so, the Experiment keeps its pods and Services, even after it has ended. */
export function isInTraffic({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[IN_TRAFFIC] !== undefined;
}

export function weightedBackends(
  snapshot: Snapshot,
  rollout: Rollout,
  check: Check | undefined,
  settleMs: number,
): WeightedBackend[] {
  const experiment = check?.object as Experiment | undefined;
  if (check?.request.role !== 'Experiment' || !experiment || experiment.spec.terminate || isOutcome(check.phase))
    return [];
  // An Experiment runs ReplicaSets, whatever runs the pods of its Rollout.
  const groups = snapshot.ownedBy(replicaSets.kind, experiment).map(replicaSets.revisionOf);
  return check.request.experiment.templates.flatMap(({ name, weight }) => {
    const state = experiment.status?.templateStatuses?.find((template) => template.name === name);
    const { serviceName: service, podTemplateHash: hash, status } = state ?? {};
    if (!weight || !service || !hash || isOutcome(status)) return [];
    const available = groups.find((group) => group.hash === hash)?.available ?? 0;
    const object = snapshot.get(serviceRef(rollout, service)) as Service | undefined;
    const leadsThere =
      object?.spec?.selector?.[POD_HASH] === hash && controllerOf(object)?.uid === experiment.metadata.uid;
    // Sightings are kept by name, and a template's stays the same from one Experiment to the next.
    const seenAt = leadsThere
      ? snapshot.stampSeenAt(serviceRef(rollout, `template/${name}`), { to: object.metadata.uid ?? '', at: 0 })
      : Number.POSITIVE_INFINITY;
    return [{ service, hash, weight, available, settlesAt: seenAt + settleMs }];
  });
}
