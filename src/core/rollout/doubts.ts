// Some decisions cannot be taken back, so what they rest on is read from the API server and not only from a cache that may lag.
import { ANALYSIS_RUN, REPLICA_SET } from '../../api/kinds.ts';
import type { Doubt } from '../decision.ts';
import type { Scene } from './scene.ts';
import { generationOf } from './workload.ts';

export function doubtsOf(scene: Scene): Doubt[] {
  return [...roles(scene), ...workload(scene), ...backgroundAnalysis(scene), ...rejections(scene)];
}

/** A first deploy passes every gate, and a lost status is made anew from the ReplicaSets, so none of those may be missed. */
function roles({ rollout, recovery, current, stable, revisions, traffic }: Scene): Doubt[] {
  const { metadata, spec, status } = rollout;
  const all = { kind: REPLICA_SET, namespace: metadata.namespace ?? '', selector: spec.selector ?? {} };
  // A list adds what the cache lacks, and only a read of its own shows that the stable has gone.
  if (recovery !== undefined)
    return [all, ...[stable, ...traffic.selectors, ...traffic.splitters].map(({ ref }) => ref)];
  if (!stable.replicaSet && current === stable && status?.stableRS !== stable.hash) return [all];
  return revisions.filter(({ replicaSet, hash }) => !replicaSet && hash === status?.stableRS).map(({ ref }) => ref);
}

/**
 * A workload that is older than the status has it has been created anew, or another controller has seen a later template. And
 * an abort that is about to be recorded or cleared may be meant for a template that the watch has yet to bring.
 */
function workload({ rollout: { status }, workload }: Scene): Doubt[] {
  const isRewound = Number(generationOf(workload)) < Number(status?.workloadObservedGeneration);
  return workload && (isRewound || (status?.abort && !status.abortedAt)) ? [workload.ref] : [];
}

/** The background analysis that lets a promotion through had better not have failed meanwhile. */
function backgroundAnalysis({ rollout: { metadata, status }, current, stable }: Scene): Doubt[] {
  const name = status?.canary?.currentBackgroundAnalysisRunStatus?.name;
  const promoted = current === stable && status?.stableRS !== current.hash;
  return name && promoted ? [{ kind: ANALYSIS_RUN, namespace: metadata.namespace ?? '', name }] : [];
}

/** A rejection that aborts an experiment may have ended before the watch could say so. No other abort waits for that read. */
function rejections({ course, traffic }: Scene): Doubt[] {
  const cause = course.abort?.cause;
  return traffic.splitters.filter(({ rejection }) => rejection && cause?.endsWith(rejection)).map(({ ref }) => ref);
}
