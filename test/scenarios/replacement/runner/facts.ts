// What a scenario can say about one moment of a StatefulSet or DaemonSet. Revisions go by their images wherever a hash would stand.

import type { Rollout, RolloutStatus } from '../../../../src/api/rollout.ts';
import { backFrom, lastKnown, type View } from '../../../checker/history.ts';
import { NAME } from '../../../simulation/router-objects.ts';
import { isObserved } from '../../runner/facts.ts';
import { type PodFacts, podFactsOf } from './pod-facts.ts';

export interface Facts extends PodFacts {
  /** The revision of the workload's template. */
  template: string;
  updateStrategy: { type?: string; rollingUpdate?: { partition?: number; maxUnavailable?: number | string } };
  /** The revisions that have a ControllerRevision, in the order of their names. */
  revisions: string[];
  /** How many claims there are, and how many times one has been changed or deleted since its creation. */
  claims: { count: number; touched: number };
  /** Whether the workload, a pod or a ControllerRevision has any of Serin's labels, or an annotation that Serin writes. */
  marked: boolean;

  /** These are undefined while there is no Rollout. */
  phase: string | undefined;
  message: string | undefined;
  step: number | undefined;
  stable: string | undefined;
  aborted: boolean;
  /** By type, as `True CandidateCrashing`. */
  conditions: Record<string, string | undefined>;
  status: RolloutStatus;
  /** The phase of each AnalysisRun, oldest first. */
  checks: string[];
  /** All so far, as `Normal RolloutPaused: message`. */
  events: string[];

  /** Every object, by `Kind/name`. */
  objects: Record<string, any>;
  /** The kind of object that Serin has just written, if this change is Serin's. */
  wrote: string | undefined;
  /** Whether the Rollout's status, if there is a Rollout, describes its spec and the workload's. */
  observed: boolean;
}

export function factsOf(view: View, events: string[], wrote: string | undefined): Facts | undefined {
  const objects: Record<string, any> = {};
  for (const [key, { object }] of view) if (object) objects[key] = object;
  const workload = objects[`StatefulSet/${NAME}`] ?? objects[`DaemonSet/${NAME}`];
  if (!workload) return undefined;
  const all = (...kinds: string[]): any[] => Object.values(objects).filter(({ kind }) => kinds.includes(kind));
  const versionsOf = (kind: string) => [...view.values()].filter((version) => version.kind === kind);
  const named = namer(versionsOf('ControllerRevision').map(lastKnown));
  const rollout: Rollout | undefined = objects[`Rollout/${NAME}`];
  const status = named(rollout?.status ?? {});
  const conditions = status.conditions?.map(({ type, status, reason }) => [type, `${status} ${reason}`]);
  const claims = versionsOf('PersistentVolumeClaim');
  return {
    ...podFactsOf(workload, versionsOf('Pod'), all('Node')),
    template: imageOf(workload.spec.template),
    updateStrategy: workload.spec.updateStrategy,
    revisions: all('ControllerRevision')
      .map(({ data }) => imageOf(data.spec.template))
      .sort(),
    claims: { count: claims.length, touched: claims.flatMap(({ previous }) => [...backFrom(previous)]).length },
    marked: [workload, ...all('Pod', 'ControllerRevision')].some(isMarked),
    phase: status.phase,
    message: status.message,
    step: status.currentStepIndex,
    stable: status.stableRS,
    aborted: status.abort === true,
    conditions: Object.fromEntries(conditions ?? []),
    status,
    checks: all('AnalysisRun').map((run) => run.status?.phase ?? 'Running'),
    events,
    get objects() {
      return named(objects);
    },
    wrote,
    observed: !rollout || isObserved(rollout, objects),
  };
}

export function summaryOf({ layout, down, template, updateStrategy, step, phase, message }: Facts): string {
  const strategy = updateStrategy.rollingUpdate?.partition ?? updateStrategy.type;
  return `${layout} down=${down} | ${template} ${strategy} | step ${step} ${phase} ${message ?? ''}`;
}

const imageOf = (template: any): string => template.spec.containers[0].image;

/** A StatefulSet's revision goes by its whole name, and a DaemonSet's by the hash at the end of that. */
function namer(revisions: any[]): <T>(value: T) => T {
  const names = revisions.map(({ metadata, data }) => [
    metadata.labels['controller-revision-hash'] ?? metadata.name,
    imageOf(data.spec.template),
  ]);
  return (value) =>
    JSON.parse(names.reduce((text, [hash, image]) => text.replaceAll(hash, image), JSON.stringify(value)));
}

/** A ControllerRevision keeps for good the annotations that its workload had when it was made. */
function isMarked({ kind, metadata: { labels, annotations } }: any): boolean {
  const keys = Object.keys({ ...labels, ...(kind !== 'ControllerRevision' && annotations) });
  return keys.some((key) => key.startsWith('serin.dev/') && key !== 'serin.dev/canary');
}
