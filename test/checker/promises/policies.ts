// Promise 13 for ReplicaSets: what a candidate may gain under a policy, and where it rests under one.
import { isDeepStrictEqual } from 'node:util';
import type { Breach } from '../change.ts';
import { backFrom, type Version } from '../history.ts';
import { isInPlace } from '../in-place.ts';
import {
  blueGreenOf,
  canaryOf,
  isHeldByPolicy,
  isRestarting,
  isUpdating,
  type Rollout,
  stepIndexOf,
} from '../manifest.ts';
import { fullNeed } from '../need.ts';
import type { ObservedState } from '../observed-state.ts';
import { demandsAt, type Moment } from '../policies/demands.ts';
import { gainBreaches, type PolicyGoal, policyGoalOf, statusGainBreaches } from '../policies/holds.ts';
import { recordBreaches } from '../policies/record.ts';
import { recordsBefore, statusLostAt } from '../recorded.ts';
import { sizesAt } from '../sizes.ts';
import { EPSILON, gainsIn, percent, resizeIn, tappedIn, touchesTraffic, type Write } from '../write.ts';
import { isAdoption } from './deployment.ts';
import { experimentBackendsOf } from './experiment-backends.ts';
import { movesToTwin } from './gates.ts';
import { retreatGaps } from './retreat.ts';

interface ExperimentTemplate {
  specRef?: string;
  weight?: number;
  replicas?: number;
}

export function momentOf({ view, version, now, settings }: ObservedState, write?: Version): Moment {
  return { view, rollout: version, now, write, clockBehindMs: settings.clockBehindMs, nameGaps: settings.nameGaps };
}

export function* policiesHold(write: Write): Iterable<Breach> {
  const { kind, version, before, after } = write;
  const moment = momentOf(after, version);
  if (kind === 'Rollout') {
    yield* recordBreaches(after.version, after.settings.nameGaps);
    // Kubernetes makes the first revision of a Deployment.
    const isKubernetes =
      isInPlace(after.rollout) && (isAdoption(write) || movesToTwin(write) || before.revisions.length === 0);
    if (changesRoutingUnderPods(write))
      yield* gainBreaches(momentOf(before, version), 'a strategy with other routing came into force', 1);
    if (!isKubernetes) yield* statusGainBreaches(moment, before.revisions.length === 0);
  }
  for (const [what, share] of [...podGains(write), ...trafficGains(write), ...checkGains(write)])
    yield* gainBreaches(moment, what, share);
}

function changesRoutingUnderPods({ before, after }: Write): boolean {
  const { status } = before;
  const hasPods = isUpdating(status) && before.revision(status.currentPodHash).size > 0;
  const isSame = after.status.currentPodHash === status.currentPodHash && isUpdating(after.status);
  return (
    hasPods &&
    isSame &&
    !!status.serin?.strategy &&
    !isDeepStrictEqual(routingOf(before.rollout), routingOf(after.rollout))
  );
}

/** Whether a policy may keep the former strategy in force, though the spec has another. */
export function mayKeepStrategy(state: ObservedState): boolean {
  const { rollout, revisions, status } = state;
  const hasPods = revisions.some(({ hash, size }) => size > 0 && hash !== status.stableRS);
  const isRouting = !isDeepStrictEqual(routingOf(rollout), routingOf({ ...rollout, status: undefined }));
  return hasPods && isRouting && Object.values(demandsAt(momentOf(state), 'may')).some(Boolean);
}

/** Each with the share that counts toward `aboveWeight`. */
type Gains = Iterable<[what: string, share: number]>;

function* podGains(write: Write): Gains {
  const { after } = write;
  const { hash = '', from = 0, to = 0 } = resizeIn(write) ?? {};
  if (to <= from || hash === after.status.stableRS) return;
  // The requests that it already has must be served when N rises.
  if (after.limits.routed && to <= fullNeed(after, after.traffic.share(hash, 'lagging'))) return;
  if (!after.limits.routed && to <= after.limits.replicas && after.sum('size') === to && from > 0) return;
  const share = isRerouted(after) ? 1 : after.limits.routed ? 0 : to / mostPods(after);
  yield [`${hash} grew from ${from} to ${to}`, share];
}

/** Stable pods beyond these only stand in for new ones, and are about to go. */
function mostPods({ limits: { replicas, maxSurge } }: ObservedState): number {
  return replicas + Math.min(1, maxSurge);
}

function* trafficGains(write: Write): Gains {
  const { before, after } = write;
  if (!touchesTraffic(write)) return;
  const isCandidate = (hash: string | undefined): boolean => hash !== undefined && hash !== after.status.stableRS;
  // A hash that a sync has removed may be put back, and a route that it has reset may catch up with the others.
  const isRestored = (hash: string): boolean =>
    Object.values(before.traffic.backends).some(({ removed }) => removed === hash);
  for (const { hash, to } of gainsIn(write, 'written'))
    if (isCandidate(hash) && !isRestored(hash) && to > before.traffic.share(hash, 'written') + EPSILON)
      yield [`${hash} went to ${percent(to)}`, to];
  for (const hash of tappedIn(write, 'written'))
    if (isCandidate(hash) && !isRestored(hash) && before.traffic.taps(hash, 'written') === 0)
      yield [`${hash} got a header route or mirror`, 1];
  const { hash } = after.traffic.backends.stable;
  if (
    !after.limits.routed &&
    hash &&
    isCandidate(hash) &&
    hash !== before.traffic.backends.stable.hash &&
    !isRestored(hash)
  )
    yield [`the stable Service went to ${hash}`, 1];
  for (const { service } of experimentBackendsOf(after)) {
    const [was = 0, is = 0] = [before, after].map(({ traffic }) => traffic.experimentShare(service, 'written'));
    if (is > was + EPSILON) yield [`the experiment's ${service} went to ${percent(is)}`, experimentShareOf(after)];
  }
}

function* checkGains({ kind, version, after }: Write): Gains {
  const owner = version.object?.metadata.ownerReferences?.[0]?.kind;
  if (version.previous?.object || owner !== 'Rollout' || !isUpdating(after.status)) return;
  if (kind === 'Experiment') yield ['an experiment was created', experimentShareOf(after)];
  const replicaSets = [...backFrom(after.revision(after.status.currentPodHash).version)];
  const atPassStart = replicaSets.find(({ at }) => at < version.passBeganAt);
  const hasPods = [replicaSets[0], atPassStart].some((each) => each?.object?.spec.replicas);
  if (kind === 'AnalysisRun' && after.limits.replicas > 0 && !hasPods)
    yield ['an analysis of a candidate with no pods was started', 0];
}

/** The candidate's share together with that of the `canary` templates of the present step's experiment. */
function experimentShareOf(state: ObservedState, pods = state.revision(state.status.currentPodHash).size): number {
  const { canary, limits, rollout, stage } = state;
  const { templates = [] } = (canary.steps?.[stepIndexOf(rollout)]?.experiment ?? {}) as {
    templates?: ExperimentTemplate[];
  };
  const own = templates.filter(({ specRef }) => specRef === 'canary');
  if (limits.routed) return own.reduce((sum, { weight = 0 }) => sum + weight, stage?.weight ?? 0) / limits.total;
  const extra = own.reduce((sum, { replicas = 1 }) => sum + replicas, 0);
  return extra === 0 ? 0 : (pods + extra) / (mostPods(state) + extra);
}

/** Whether the strategy has Services, routers or pod metadata, and others than at the last promotion under a policy that asks for approval. */
function isRerouted(state: ObservedState): boolean {
  let released: Rollout | undefined;
  for (const { object } of recordsBefore(state)) {
    if (object.status?.stableRS !== state.status.stableRS || !object.status?.serin?.policy?.routing) break;
    released = object;
  }
  return released !== undefined && namesOtherRouting(released, state.rollout);
}

function namesOtherRouting(earlier: Rollout, later: Rollout): boolean {
  return routingOf(later).some(Boolean) && !isDeepStrictEqual(routingOf(earlier), routingOf(later));
}

function routingOf(rollout: Rollout): unknown[] {
  const { stableService, canaryService, pingPong, trafficRouting, stableMetadata, canaryMetadata } = canaryOf(rollout);
  return [
    stableService,
    canaryService,
    pingPong,
    trafficRouting,
    stableMetadata,
    canaryMetadata,
    !!blueGreenOf(rollout),
  ];
}

/** A first deploy that a policy has held, or must hold, has nothing but its status. */
export function isUnstarted({ status, revisions }: ObservedState): boolean {
  return revisions.length === 0 && (!status.stableRS || status.serin?.policy?.firstDeploy === true);
}

export function policyGoal(state: ObservedState): PolicyGoal | undefined {
  const [{ status }, isFirst] = [state, isUnstarted(state)];
  if (status.abort || !(isFirst || isUpdating(status))) return undefined;
  return policyGoalOf(momentOf(state), (share) => isFirst || mayExceed(state, share));
}

/** Whether the present step can need approval. An update that waits for one any earlier has been held for nothing. */
function mayExceed(state: ObservedState, share: number): boolean {
  const { stage, limits, rollout, version, status, blueGreen } = state;
  // A workload that is adopted in an update has no promotion on record, as one whose status has been lost.
  const isAdopted = isInPlace(rollout) && status.serin?.policy?.routing === 'none' && routingOf(rollout).some(Boolean);
  const wasRerouted =
    statusLostAt(state) > 0 ||
    isAdopted ||
    [...backFrom(version)].some(({ object }) => object && namesOtherRouting(object, rollout));
  if (wasRerouted || mayKeepStrategy(state) || limits.replicas === 0) return true;
  if (blueGreen) return stepIndexOf(rollout) > 0 || state.canary.steps?.length === 0 || status.promoteFull === true;
  if (!stage || stage.routes.size > 0 || isRestarting(rollout)) return true;
  // With room for one pod only, any weight is all the traffic.
  if (limits.routed && limits.capped && limits.replicas + limits.maxSurge === 1 && stage.weight > 0) return true;
  if (limits.routed) return experimentShareOf(state) > share + EPSILON;
  const { canary = 0, stable = 0 } = sizesAt(state, stage, 0) ?? {};
  return (
    state.canary.steps?.[stepIndexOf(rollout)]?.experiment !== undefined || canary / (canary + stable) > share + EPSILON
  );
}

/** At rest under a policy's hold, the stable has followed N, and a candidate without a router has followed it down. */
export function* heldGaps(state: ObservedState): Iterable<string> {
  const { status, limits } = state;
  for (const { detail } of retreatGaps(state)) yield detail;
  if (limits.routed) return;
  for (const record of recordsBefore(state)) {
    if (!isHeldByPolicy(record.object.status) || record.object.status?.currentPodHash !== status.currentPodHash) return;
    const earlier = state.at(record);
    const replicas = earlier?.limits.replicas ?? 0;
    if (replicas === limits.replicas) continue;
    const [had = 0, size = 0] = [earlier, state].map((each) => each?.revision(status.currentPodHash).size);
    if (replicas > limits.replicas && size > Math.ceil((had * limits.replicas) / replicas))
      yield `the candidate had ${had} pods for ${replicas} replicas, and keeps ${size} for ${limits.replicas}`;
    return;
  }
}
