// In place: Serin leaves the Deployment's spec alone, Kubernetes moves no update, and no pipeline passes one early.

import { isDeepStrictEqual } from 'node:util';
import { STABLE_REVISION } from '../../../src/api/labels.ts';
import { controllerOf, type Deployment, type KubeObject, type ReplicaSet } from '../../../src/api/objects.ts';
import type { Breach } from '../change.ts';
import { backFrom, keyOf, type Version, type View } from '../history.ts';
import { isInPlace } from '../in-place.ts';
import type { ObservedState, Revision } from '../observed-state.ts';
import { maxUnavailableOf, readingsOf } from '../pipelines.ts';
import { runsTemplate } from '../roles.ts';
import { numberOf } from '../rollback.ts';
import type { Write } from '../write.ts';
import type { Goal } from './rest.ts';

/** Serin has no record of the ReplicaSets that still holds, since Kubernetes has been running them. */
export function isAdoption({ kind, before }: Write): boolean {
  const { rollout, revisions } = before;
  if (kind !== 'Rollout' || !isInPlace(rollout) || revisions.length === 0) return false;
  const isReplaced = (each: Revision): boolean =>
    labelsOf(each)['serin.dev/stable'] === 'scalable' && each.size === 0 && before.sum('size') > 0;
  // Kubernetes prunes a stable that it has replaced, which can leave only a ReplicaSet that Serin made and never used.
  const isUnused = (each: Revision): boolean => each.size === 0 && !('serin.dev/stable' in labelsOf(each));
  const isPruned = before.sum('size') > 0 && revisions.filter(isLabelled).every(isUnused);
  return !revisions.some(isLabelled) || revisions.some(isReplaced) || isPruned;
}

export function* adoptionKeepsOldest(write: Write): Iterable<Breach> {
  const { version, before, after } = write;
  const running = before.revisions.filter(({ size }) => size > 0).sort((a, b) => numberOf(a) - numberOf(b));
  const { stableRS } = after.status;
  const isChosen = version.records && isAdoption(write) && stableRS !== before.status.stableRS;
  // A candidate with no gate before it is promoted in the same write.
  const hasGates = after.canary.steps?.some(({ pause, analysis }) => pause ?? analysis) && !before.status.promoteFull;
  if (isChosen && hasGates && running[0] && stableRS !== running[0].hash && !after.rollout.spec.rollbackWindow)
    yield {
      promise: 10,
      rule: 'unearned-stable',
      detail: `${stableRS} became stable beside the older ${running[0].hash}`,
    };
}

/** The template that Serin last took up stays held until it has been promoted. */
export function* candidateStaysHeld({ key, object, previous }: Version, view: View): Iterable<Breach> {
  const numberOn = (each: KubeObject | undefined): number => Number(each?.metadata.labels?.['serin.dev/revision'] ?? 0);
  const was = previous?.object as ReplicaSet | undefined;
  if (!was || !object || numberOn(object) > 0 || !was.metadata.annotations?.[STABLE_REVISION]) return;
  // `kubectl rollout undo` can carry a candidate's record over to the stable.
  if (was.metadata.labels?.['serin.dev/stable']) return;
  const isLatest = [...view.values()].every((each) => numberOn(each.object) <= numberOn(was));
  const { spec } = (view.get(keyOf('Deployment', controllerOf(was)?.name ?? ''))?.object ?? {}) as Partial<Deployment>;
  if (numberOn(was) > 0 && isLatest && isDeepStrictEqual(spec?.template.spec, was.spec.template.spec))
    yield { promise: 10, rule: 'handed-back-unproven', detail: `${key} was given back to Kubernetes` };
}

export function* specIsLeftAlone({ version, after }: Write): Iterable<Breach> {
  const { object, previous } = version;
  if (!isInPlace(after.rollout) || version !== after.workload) return;
  const [was, is] = [previous?.object, object].map((each) => [each?.spec, each?.metadata.generation]);
  if (!isDeepStrictEqual(was, is))
    yield { promise: 10, rule: 'spec-written', detail: `the spec of ${version.key} was written` };
}

/** For a change by anybody, while the policies are in force. `state` is the cluster as it really is after that. */
export function* deploymentIsHeld(version: Version, state: ObservedState): Iterable<Breach> {
  const deployment = state.workload?.object as Deployment | undefined;
  if (!deployment || !isInPlace(state.rollout) || !state.revisions.some(isLabelled) || !state.status.stableRS) return;
  if (version.kind === 'ReplicaSet' && !version.bySerin)
    yield* kubernetesOnlyScales(version as Version<ReplicaSet>, state);
  if (version.kind === 'ReplicaSet' || version === state.workload) yield* pipelinesWait(deployment, state);
}

function* kubernetesOnlyScales({ key, object, previous }: Version<ReplicaSet>, state: ObservedState): Iterable<Breach> {
  const revision = state.revisions.find(({ version }) => version?.object === object);
  const from = previous?.object?.spec.replicas;
  if (!revision || !isLabelled(revision) || from === undefined || from === revision.size) return;
  if (revision.size !== state.limits.replicas || state.sum('size') !== revision.size)
    yield {
      promise: 10,
      rule: 'moved-by-kubernetes',
      detail: `Kubernetes took ${key} from ${from} to ${revision.size}`,
    };
}

function* pipelinesWait(deployment: Deployment, state: ObservedState): Iterable<Breach> {
  const updated = updatedIn(state);
  // With no pods, Kubernetes may call a Deployment complete before Serin has seen it, and nothing has been released.
  if (!updated || state.limits.replicas === 0 || hasBeenStable(state, updated)) return;
  // A Deployment that is replaced loses its mark, and Kubernetes may start a template that comes before that is back.
  if (![...backFrom(updated.version)].find(({ previous }) => !previous?.object)?.bySerin) return;
  const { helm3, ...others } = readingsOf(deployment, updated.version?.object);
  const passing = Object.entries({ ...others, ...(isHelmRelease(deployment) && { helm3 }) }).filter(
    ([, each]) => each === 'done',
  );
  for (const [tool] of passing)
    yield { promise: 10, rule: 'passed-early', detail: `${tool} takes ${updated.hash} for released` };
}

/** A status that is lost or restored can take a promotion back, which the Deployment's then has yet to follow. */
function hasBeenStable({ version }: ObservedState, { hash }: Revision): boolean {
  for (const { object } of backFrom(version)) {
    const { stableRS, currentPodHash } = object?.status ?? {};
    if (stableRS === hash) return true;
    if (currentPodHash && currentPodHash !== hash) return false;
  }
  return false;
}

export function* deploymentGaps(state: ObservedState, goal: Goal): Iterable<string> {
  const deployment = state.workload?.object as Deployment | undefined;
  if (!deployment || !isInPlace(state.rollout)) return;
  const updated = updatedIn(state);
  const isReleased = updated !== undefined && updated.hash === state.status.stableRS;
  const readings = readingsOf(deployment, updated?.version?.object);
  const looksReady =
    isHelmRelease(deployment) && (updated?.size ?? 0) >= state.limits.replicas - maxUnavailableOf(deployment);
  const wanted = isReleased ? 'done' : goal === 'aborted' && !looksReady ? 'failed' : 'waiting';
  for (const tool of deployment.spec.paused ? [] : (['kubectl', 'kstatus'] as const))
    if (readings[tool] !== wanted) yield `for ${tool} the Deployment is ${readings[tool]}, not ${wanted}`;
  const { availableReplicas = 0, updatedReplicas = 0 } = deployment.status ?? {};
  if (availableReplicas !== state.sum('available') || updatedReplicas !== (updated?.size ?? 0))
    yield `the Deployment counts ${updatedReplicas} updated and ${availableReplicas} available pods`;

  const stable = state.revision(state.status.stableRS);
  const isAlone = state.sum('size') === stable.size && (isReleased || goal === 'aborted');
  if (!state.revisions.every(isLabelled)) yield 'a ReplicaSet is not held';
  if (isAlone && labelsOf(stable)['serin.dev/stable'] !== 'scalable') yield 'Kubernetes may not scale the stable';
  if (isAlone && state.rollout.metadata.finalizers?.length) yield 'the Rollout keeps its finalizer';
  if (isReleased && deployment.status?.conditions?.some(({ type }) => type === 'serin.dev/Held'))
    yield 'Kubernetes may not write the status';
}

/** Kubernetes takes the oldest that has the template. */
function updatedIn(state: ObservedState): Revision | undefined {
  const age = ({ version }: Revision): string => `${version?.object?.metadata.creationTimestamp} ${version?.key}`;
  return state.revisions.filter(({ hash }) => runsTemplate(state, hash)).sort((a, b) => (age(a) < age(b) ? -1 : 1))[0];
}

const labelsOf = ({ version }: Revision) => version?.object?.metadata.labels ?? {};
export const isLabelled = (revision: Revision): boolean => 'serin.dev/revision' in labelsOf(revision);
const isHelmRelease = ({ metadata }: Deployment): boolean =>
  metadata.annotations?.['meta.helm.sh/release-name'] !== undefined;
