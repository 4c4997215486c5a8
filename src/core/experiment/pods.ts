// The pods and Services of an Experiment's templates. While a router may send it requests, the gate lets nothing be taken away.

import { SERVICE } from '../../api/kinds.ts';
import { EXPERIMENT_TEMPLATE } from '../../api/labels.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { SingleMove } from '../gate/changes.ts';
import { Gate, type Write } from '../gate/gate.ts';
import { isInTraffic } from '../observe/experiment-backends.ts';
import type { Group } from './groups.ts';
import type { ExperimentSnapshot } from './snapshot.ts';

const DEFAULT_DELAY_SECONDS = 30;

/** For an Experiment that is under way. What it has for a template that has left the spec goes. */
export function keepPods(snapshot: ExperimentSnapshot, groups: readonly Group[]): Write[] {
  const { experiment } = snapshot;
  const moves = groups.flatMap(({ template, replicas, pods, service }): SingleMove[] => {
    const size = Math.max(replicas, isInTraffic(experiment) ? pods.size : 0);
    const resize: SingleMove[] = pods.occupant
      ? []
      : [{ kind: 'resize-experiment-pods', experiment, pods, scale: { size }, template }];
    if (!service || service.occupant) return resize;
    return [
      ...resize,
      { kind: 'select-experiment-pods', experiment, pods, ref: service.ref, service: service.object, template },
    ];
  });
  const needed = new Set(groups.flatMap(({ pods, service }) => [pods.object, service?.object]));
  return writesFor([...moves, ...removals(snapshot, needed)]);
}

export function releaseTime({ experiment }: ExperimentSnapshot, endedAt: number): number {
  return endedAt + (experiment.spec?.scaleDownDelaySeconds ?? DEFAULT_DELAY_SECONDS) * 1000;
}

/** For an Experiment that has ended. The deadline that its pods get meanwhile is only for people and their tools to see. */
export function releasePods(snapshot: ExperimentSnapshot, releaseAt: number): Write[] {
  const { experiment, children, workload, now } = snapshot;
  if (now >= releaseAt) return writesFor(removals(snapshot, new Set()));
  const running = children.map(workload.revisionOf).filter(({ size }) => size > 0);
  return writesFor(
    running.map((pods) => ({
      kind: 'resize-experiment-pods',
      experiment,
      pods,
      scale: { size: pods.size, scaleDownAt: releaseAt },
    })),
  );
}

function removals(
  { experiment, children, workload, ownedBy }: ExperimentSnapshot,
  needed: ReadonlySet<unknown>,
): SingleMove[] {
  const goes = (object: KubeObject): boolean =>
    object.metadata.annotations?.[EXPERIMENT_TEMPLATE] !== undefined &&
    !object.metadata.deletionTimestamp &&
    !needed.has(object);
  const [services, groups] = [
    ownedBy(SERVICE, experiment).filter(goes),
    children.filter(goes).map(workload.revisionOf),
  ];
  return [
    ...services.map((service): SingleMove => ({ kind: 'delete-experiment-service', experiment, service })),
    ...groups.map((pods): SingleMove => ({ kind: 'resize-experiment-pods', experiment, pods, scale: { size: 0 } })),
  ];
}

function writesFor(moves: SingleMove[]): Write[] {
  const gate = new Gate();
  return moves.flatMap((move) => gate.writesFor(move));
}
