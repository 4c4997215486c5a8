import type { RolloutEvent } from '../../api/changes.ts';
import { isInPlace } from '../../api/in-place/rollout.ts';
import { ANALYSIS_RUN, type Kind, POD_TEMPLATE } from '../../api/kinds.ts';
import { POD_HASH, REVISION } from '../../api/labels.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { isObserved } from '../../api/status-format.ts';
import { workloadOf } from '../../core/observe/workload.ts';
import type { Variables } from '../../notifications/variables.ts';
import type { Cache } from '../../runtime/cache.ts';
import { standingOf } from '../../status/standing.ts';
import { type ReferencedWorkload, workloadRef } from '../../workloads/referenced.ts';

/** Whether the cache has listed all that the variables are made of, and can be trusted. */
export function areVariablesReady(cache: Cache, rollout: Rollout): boolean {
  const ref = rollout.spec && workloadRef(rollout);
  if (ref) cache.watch(ref.kind);
  const kinds = [ANALYSIS_RUN, workloadOf(rollout, () => undefined).kind, ...(ref ? [ref.kind] : [])];
  return kinds.every((kind) => cache.isReady(kind, rollout.metadata.namespace ?? ''));
}

export function variablesFrom(cache: Cache, rollout: Rollout, event: RolloutEvent | null): Variables {
  const { namespace = '', uid } = rollout.metadata;
  const owned = (kind: Kind): KubeObject[] => cache.store(kind, namespace).ownedBy(namespace, uid);
  const ref = rollout.spec && workloadRef(rollout);
  const workload = ref && cache.get(ref);
  const variables = variablesOf(rollout, { runs: owned(ANALYSIS_RUN), workload }, event);
  const { currentPodHash, workloadObservedGeneration } = rollout.status ?? {};
  const isSameWorkload = !workload || workloadObservedGeneration === String(workload.metadata.generation ?? 0);
  if (isObserved(rollout) && isSameWorkload) return variables;
  // The spec has changed since this status was saved, and a message about the status must not name the newer images.
  const { kind, ownerOf, revisionOf } = workloadOf(rollout, (each) => cache.get(each));
  const revisions = cache.store(kind, namespace).ownedBy(namespace, ownerOf(rollout)?.metadata.uid).map(revisionOf);
  const then = revisions.find(({ hash }) => hash === currentPodHash);
  if (!then) return variables;
  const spec = { ...(variables.rollout as Rollout).spec, template: then.template };
  return { ...variables, rollout: { ...variables.rollout, spec } };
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
  const { selector, replicas = status?.serin?.replicas } = workload?.spec ?? {};
  const inherited = workload && { spec: { selector, ...(isInPlace(object) && { replicas }), ...spec, template } };
  const isCurrent = ({ metadata: { labels, annotations } }: KubeObject): boolean =>
    labels?.[POD_HASH] === status?.currentPodHash && annotations?.[REVISION] === metadata.annotations?.[REVISION];
  const bornAt = (run: KubeObject): string => run.metadata.creationTimestamp ?? '';
  const analysisRuns = relatives.runs.filter(isCurrent).sort((a, b) => bornAt(b).localeCompare(bornAt(a)));
  const standing = standingOf({ ...(object as Rollout), spec: spec ?? {} });
  return { rollout: { ...object, ...inherited }, standing, analysisRuns, event };
}
