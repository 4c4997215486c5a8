import type { KubeObject } from '../../src/api/objects.ts';
import type { Breach, Change, Delivered, Violation } from './change.ts';
import { isMeasuring } from './checks.ts';
import { GUARDED_PODS, livesIn } from './crashes.ts';
import { History, keyOf, lastKnown, type Version, type View } from './history.ts';
import { ObservedState, type Settings } from './observed-state.ts';
import { blueGreenHolds } from './promises/blue-green.ts';
import { availability, surge } from './promises/capacity.ts';
import { checksRunOnce } from './promises/checks.ts';
import { contentIsKept } from './promises/config.ts';
import { adoptionKeepsOldest, candidateStaysHeld, deploymentIsHeld, specIsLeftAlone } from './promises/deployment.ts';
import { evictionsAreSafe } from './promises/evictions.ts';
import {
  onlySelectedPodsCount,
  orphansKeepTraffic,
  rolesOutliveStatus,
  stableComesBack,
  unhashedBy,
} from './promises/evidence.ts';
import { experimentTrafficHasPods } from './promises/experiment-backends.ts';
import { exposureFollowsSteps } from './promises/exposure.ts';
import { gatesHold } from './promises/gates.ts';
import { guardHolds, unansweredLoops } from './promises/guard.ts';
import { idleServiceGoesFirst } from './promises/idle-service.ts';
import { kstatusFollowsUpdate } from './promises/kstatus.ts';
import { migrationKeepsPods } from './promises/migration.ts';
import { podsBeforeTraffic } from './promises/pods-before-traffic.ts';
import { policiesHold } from './promises/policies.ts';
import { atGoal } from './promises/rest.ts';
import { retreatGaps } from './promises/retreat.ts';
import { stableIsSafe } from './promises/stable-is-safe.ts';
import { strategyHolds } from './promises/strategy.ts';
import { trafficBeforePods } from './promises/traffic-before-pods.ts';
import { overdue, waitsEnd } from './promises/waits.ts';
import { type Judge, resizeIn, type Write } from './write.ts';

const JUDGES: Judge[] = [
  surge,
  availability,
  evictionsAreSafe,
  migrationKeepsPods,
  podsBeforeTraffic,
  trafficBeforePods,
  stableIsSafe,
  gatesHold,
  guardHolds,
  exposureFollowsSteps,
  blueGreenHolds,
  checksRunOnce,
  experimentTrafficHasPods,
  waitsEnd,
  kstatusFollowsUpdate,
  rolesOutliveStatus,
  stableComesBack,
  onlySelectedPodsCount,
  strategyHolds,
  idleServiceGoesFirst,
  specIsLeftAlone,
  adoptionKeepsOldest,
  contentIsKept,
  policiesHold,
];

export interface CheckerOptions extends Partial<Settings> {
  name: string;
  /** For a write that does not say what had been delivered: how long a change by others may take to reach Serin. */
  staleMs?: number;
}

/**
 * Judges Serin's writes for one Rollout. Give it every change in the Rollout's namespace, in the order of their
 * resourceVersions, starting with the creation of each object.
 */
export class Checker {
  readonly violations: Violation[] = [];
  /** Writes that were wrong for the cluster as it was, and right for what the controller had been told. */
  excused = 0;
  /** False once Kubernetes may have got past the admission policies, or a restore of etcd has left pods that no object asks for. */
  isDeploymentHeld = true;
  readonly #settings: Settings;
  readonly #staleMs: number;
  readonly #history = new History();
  #shrunkStable: string | undefined;
  #resting = false;

  constructor({ name, settleSeconds = 5, toleranceMs = 0, staleMs = 0, nameGaps = [] }: CheckerOptions) {
    this.#settings = { name, settleSeconds, toleranceMs, nameGaps };
    this.#staleMs = staleMs;
  }

  /** Returns what this change broke. */
  observe(change: Change): Violation[] {
    if ((change.after ?? change.before)?.kind === 'Event') return [];
    const version = this.#history.versionOf(change);
    const breaches = change.bySerin && !change.isUnaware ? this.#judge(change, version) : [];
    if (this.#resting && change.bySerin && !isMeasuring(change)) {
      breaches.push({ promise: 8, rule: 'write-at-rest', detail: `${version.key} was written at rest` });
    }
    this.#resting &&= change.bySerin;
    if (change.bySerin && this.isDeploymentHeld) breaches.push(...candidateStaysHeld(version, this.#history.latest));
    this.#history.add(version);
    const state = this.#history.latest.has(keyOf('Deployment', this.#settings.name)) && this.state(change.at);
    if (state && this.isDeploymentHeld) breaches.push(...deploymentIsHeld(version, state));
    return this.#report(breaches, change.at);
  }

  /** The result forgets what has happened since, as a restore of etcd does. Give it none of the differences that this makes. */
  snapshot(): () => void {
    const [rewind, shrunkStable] = [this.#history.snapshot(), this.#shrunkStable];
    return () => {
      rewind();
      this.#shrunkStable = shrunkStable;
      this.#resting = false;
    };
  }

  /** With weight verification: the load balancer keeps the weights of this version until it is said to have another. */
  loadBalancerHas(ingress: KubeObject): void {
    this.#history.markBalanced(ingress);
  }

  /** The crash guard's watch has been given a change that takes this long to arrive. */
  podsLagged(ms: number): void {
    this.#settings.podLagMs = Math.max(this.#settings.podLagMs ?? 0, ms);
  }

  /** From now on the controller's time of day is this much further behind the times of the changes. */
  clockJumpedBack(ms: number): void {
    this.#settings.clockBehindMs = (this.#settings.clockBehindMs ?? 0) + ms;
  }

  /** From now on the controller's time of day, and the times of the changes, are this much further ahead of the API server's. */
  clockJumpedAhead(ms: number): void {
    this.#settings.clockAheadMs = (this.#settings.clockAheadMs ?? 0) + ms;
  }

  /** Something that is no object has changed, and Serin may answer that. */
  endRest(): void {
    this.#resting = false;
  }

  /** The Rollout as it stands. */
  state(now: number): ObservedState | undefined {
    return ObservedState.of(this.#history.latest, now, this.#settings);
  }

  /** What keeps the Rollout from its goal. It reports nothing, so a test can wait on it. */
  gaps(now: number): Breach[] {
    const state = this.state(now);
    return state ? [...atGoal(state)] : [];
  }

  /** Promise 8: the Rollout is at its goal, and Serin writes nothing more until someone else does. */
  expectRest(now: number): Violation[] {
    this.#resting = true;
    return this.#report(this.gaps(now), now);
  }

  /** Promise 7: an update that has stood still since `quietSince`, with no fault, has not outlived its deadline. */
  expectDeadline(now: number, quietSince: number): Violation[] {
    const state = this.state(now);
    return this.#report(state ? [...overdue(state, quietSince)] : [], now);
  }

  /** The crash guard has answered the crash loops that have run, with no other fault, since this time by the nodes' clock. */
  expectLoopsAnswered(now: number, since: number): Violation[] {
    const state = this.state(now);
    return this.#report(state ? [...unansweredLoops(state, livesIn(this.#history.latest), since)] : [], now);
  }

  /** Promise 11: though a fault still lasts, Serin has gone back as far as it was asked to. */
  expectRetreat(now: number): Violation[] {
    const state = this.state(now);
    return this.#report(state ? [...retreatGaps(state)] : [], now);
  }

  #report(breaches: Breach[], at: number): Violation[] {
    const violations = breaches.map((breach) => ({ ...breach, at }));
    this.violations.push(...violations);
    return violations;
  }

  #judge(change: Change, version: Version): Breach[] {
    const actual = this.#writeIn(this.#history.latest, version);
    if (!actual) return this.#judgeWithoutRollout(change, version);
    let breaches = breachesOf(actual);
    let judged = actual;
    if (breaches.length > 0 || shrinksStable(actual)) {
      for (const delivered of this.#deliveries(change)) {
        const view = this.#history.asDelivered(delivered);
        const believed = this.#writeIn(view, version, delivered[GUARDED_PODS] ?? delivered.Pod);
        // Serin had seen the Rollout go, and not yet come back.
        if (!believed && view.has(actual.after.version.key)) return this.#judgeWithoutRollout(change, version);
        if (!believed || breachesOf(believed).length > 0) continue;
        if (breaches.length > 0) this.excused++;
        [breaches, judged] = [[], believed];
        if (!shrinksStable(believed)) break;
      }
    }
    this.#trackStable(judged);
    return breaches;
  }

  #judgeWithoutRollout(change: Change, version: Version): Breach[] {
    const { latest } = this.#history;
    const rollout = lastKnown(latest.get(keyOf('Rollout', this.#settings.name)));
    const breaches = [...orphansKeepTraffic(version, latest, rollout)];
    if (breaches.length === 0) return [];
    for (const delivered of this.#deliveries(change))
      if (unhashedBy(version, this.#history.asDelivered(delivered)).length === 0) return [];
    return breaches;
  }

  #deliveries({ delivered, at }: Change): Iterable<Delivered> {
    return delivered ?? this.#history.lagsSince(at - this.#staleMs);
  }

  #writeIn(view: View, version: Version, podsHorizon?: number): Write | undefined {
    // The write's precondition shows that Serin knew the object that it wrote.
    const { key, previous } = version;
    const known = previous && view.get(key) !== previous ? new Map(view).set(key, previous) : view;
    const before = ObservedState.of(known, version.at, this.#settings);
    const after = ObservedState.of(new Map(view).set(key, version), version.at, this.#settings);
    if (!before || !after) return undefined;
    const stableShrunk = this.#shrunkStable !== undefined && this.#shrunkStable === before.status.stableRS;
    const { latest } = this.#history;
    const pods = { all: () => livesIn(latest), delivered: () => livesIn(latest, podsHorizon) };
    return { kind: version.kind, version, before, after, stableShrunk, pods };
  }

  #trackStable(write: Write): void {
    const { after } = write;
    const { hash, size, available } = after.revision(after.status.stableRS);
    const { replicas } = after.limits;
    if (shrinksStable(write)) this.#shrunkStable = hash;
    else if (!write.stableShrunk) this.#shrunkStable = undefined;
    else if (size >= replicas && (available >= replicas || after.traffic.share(hash, 'written') === 1)) {
      this.#shrunkStable = undefined;
    }
  }
}

function breachesOf(write: Write): Breach[] {
  const breaches: Breach[] = [];
  for (const judge of JUDGES) for (const breach of judge(write)) breaches.push(breach);
  return breaches;
}

function shrinksStable(write: Write): boolean {
  const { status, limits } = write.after;
  const resize = limits.routed ? resizeIn(write) : undefined;
  return resize !== undefined && resize.hash === status.stableRS && resize.to < Math.min(resize.from, limits.replicas);
}
