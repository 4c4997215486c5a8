// Promise 8, in the pods: a restart has ended, and each pod has what its revision's role adds and nothing more.

import type { Pod, PodTemplate } from '../../../src/api/objects.ts';
import { lacksCopy } from '../config.ts';
import { backFrom } from '../history.ts';
import { isInPlace } from '../in-place.ts';
import { canaryOf, isHeldByPolicy, isRestarting, isUpdating, type PodMetadata } from '../manifest.ts';
import { fullNeed } from '../need.ts';
import type { ObservedState, Revision } from '../observed-state.ts';
import { runningPodsOf } from '../pods.ts';
import { templateRecords } from '../recorded.ts';
import { templateAt } from '../workload.ts';

const PARTS = ['labels', 'annotations'] as const;

export function* podGaps(state: ObservedState): Iterable<string> {
  yield* restartGaps(state);
  const roles = rolesEverNamed(state);
  for (const revision of state.revisions) {
    const replicaSet = revision.version?.object;
    const pods = runningPodsOf(replicaSet, state.all<Pod>('Pod'));
    if (revision.size === 0) continue;
    // In place the template must stay equal to the Deployment's.
    const templates = isInPlace(state.rollout) ? [] : [replicaSet?.spec.template.metadata ?? {}];
    const carriers = [...templates, ...pods.map(({ metadata }) => metadata)];
    yield* new Set(carriers.flatMap((metadata) => metadataGaps(state, revision, roles, metadata)));
    yield* affinityGaps(state, revision);
  }
}

function* restartGaps(state: ObservedState): Iterable<string> {
  const restartAt = Date.parse(state.rollout.spec.restartAt ?? '');
  if (!(restartAt <= state.now)) return;
  const dueBy = restartAt - Math.ceil((state.settings.clockAheadMs ?? 0) / 1000) * 1000;
  let waits = false;
  for (const { hash, version } of state.revisions) {
    const pods = runningPodsOf(version?.object, state.all<Pod>('Pod'));
    const olderThan = (time: number): number =>
      pods.filter(({ metadata }) => Date.parse(metadata.creationTimestamp ?? '') < time).length;
    const old = olderThan(dueBy);
    if (olderThan(restartAt) > 0 && mayWait(state, hash)) waits = true;
    else if (old > 0) yield `${hash} has ${old} pods from before restartAt`;
  }
  if (!waits && isRestarting(state.rollout)) yield 'restartedAt is behind';
}

/** A revision that has lost a copy, or that in a pause cannot start a new pod first, keeps serving with its old ones. */
function mayWait(state: ObservedState, hash: string): boolean {
  const { status, rollout, limits } = state;
  if (lacksCopy(state, hash)) return true;
  if (!isUpdating(status) || status.abort) return false;
  const isFull = limits.capped && limits.routed && state.sum('size') >= limits.replicas + limits.maxSurge;
  const isLastPod = state.revision(hash).size === 1 && limits.replicas + limits.maxSurge > 1;
  // A pause between two increments can find a revision already short of its need by all of maxUnavailable.
  const need = fullNeed(state, state.traffic.share(hash, 'written'));
  const hasNoSpare = limits.maxUnavailable === 0 || state.revision(hash).size <= need - limits.maxUnavailable;
  return (
    (isFull && (hasNoSpare || isLastPod)) ||
    ((rollout.spec.paused === true || isHeldByPolicy(status)) && hash !== status.stableRS)
  );
}

function rolesEverNamed({ version }: ObservedState): PodMetadata[] {
  const roles = new Set<PodMetadata>();
  for (const { object } of backFrom(version)) {
    const { stableMetadata, canaryMetadata } = object ? canaryOf(object) : {};
    for (const role of [stableMetadata, canaryMetadata]) if (role) roles.add(role);
  }
  return [...roles];
}

/** Others add metadata to pods too, so only the keys of the template and of the roles are judged. */
function metadataGaps(state: ObservedState, { hash }: Revision, roles: PodMetadata[], actual: PodMetadata): string[] {
  const { status, canary } = state;
  const isCurrent = hash === status.currentPodHash;
  // Blue-green's activeMetadata follows the active Service.
  const switched = state.blueGreen && state.traffic.backends.stable.hash === status.currentPodHash;
  const live = switched ? status.currentPodHash : status.stableRS;
  const role = hash === live ? canary.stableMetadata : isCurrent ? canary.canaryMetadata : undefined;
  const own = (submittedTemplate(state, hash) ?? state.rollout.spec.template)?.metadata ?? {};
  return PARTS.flatMap((part) => {
    const keys = [...roles, own].flatMap((each) => Object.keys(each[part] ?? {}));
    const wanted = { ...own[part], ...role?.[part] };
    const wrong = keys.filter((key) => actual[part]?.[key] !== wanted[key]);
    return wrong.map((key) => `${hash} has ${key}=${actual[part]?.[key]} in its pods' ${part}, not ${wanted[key]}`);
  });
}

/** The template for which Serin last named this revision as the current one. */
function submittedTemplate(state: ObservedState, hash: string): PodTemplate | undefined {
  if (hash === state.status.currentPodHash) return state.rollout.spec.template;
  for (const object of templateRecords(state)) {
    const { currentPodHash, workloadObservedGeneration } = object.status ?? {};
    if (currentPodHash === hash)
      return object.spec.template ?? templateAt(state.workload, Number(workloadObservedGeneration));
  }
  return undefined;
}

function* affinityGaps({ status, canary }: ObservedState, { hash, version }: Revision): Iterable<string> {
  const { affinity } = (version?.object?.spec.template.spec ?? {}) as { affinity?: { podAntiAffinity?: object } };
  const avoids = (other = ''): boolean => JSON.stringify(affinity?.podAntiAffinity ?? {}).includes(`"${other}"`);
  if (avoids(hash)) yield `${hash} avoids its own pods`;
  const isNew = isUpdating(status) && !status.abort && hash === status.currentPodHash;
  if (isNew && canary.antiAffinity && !avoids(status.stableRS)) yield `${hash} does not avoid the stable's pods`;
}
