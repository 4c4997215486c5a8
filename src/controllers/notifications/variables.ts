import type { RolloutEvent } from '../../api/changes.ts';
import { ANALYSIS_RUN, POD_TEMPLATE } from '../../api/kinds.ts';
import { POD_HASH, REVISION } from '../../api/labels.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Variables } from '../../notifications/variables.ts';
import type { Cache } from '../../runtime/cache.ts';
import { type ReferencedWorkload, workloadRef } from '../../workloads/referenced.ts';

export function variablesFrom(cache: Cache, object: KubeObject, event: RolloutEvent | null): Variables {
  const { namespace = '', uid } = object.metadata;
  const ref = object.spec ? workloadRef(object as Rollout) : undefined;
  const runs = cache.store(ANALYSIS_RUN, namespace).ownedBy(namespace, uid);
  // A status that comes from a Decision has keys whose values are undefined, which the stored one lacks.
  const stored = event ? { ...object, status: JSON.parse(JSON.stringify(object.status ?? {})) } : object;
  return variablesOf(stored, { runs, workload: ref && cache.get(ref) }, event);
}

export interface Relatives {
  runs: KubeObject[];
  /** What `workloadRef` names. */
  workload?: KubeObject | undefined;
}

export function variablesOf(object: KubeObject, relatives: Relatives, event: RolloutEvent | null): Variables {
  const { metadata, spec, status } = object as Rollout;
  const workload = relatives.workload as ReferencedWorkload['object'] | undefined;
  const template = workload?.kind === POD_TEMPLATE.kind ? workload.template : workload?.spec?.template;
  const inherited = workload && { spec: { selector: workload.spec?.selector, ...spec, template } };
  const isCurrent = ({ metadata: { labels, annotations } }: KubeObject): boolean =>
    labels?.[POD_HASH] === status?.currentPodHash && annotations?.[REVISION] === metadata.annotations?.[REVISION];
  const bornAt = (run: KubeObject): string => run.metadata.creationTimestamp ?? '';
  const analysisRuns = relatives.runs.filter(isCurrent).sort((a, b) => bornAt(b).localeCompare(bornAt(a)));
  return { rollout: { ...object, ...inherited }, analysisRuns, event };
}
