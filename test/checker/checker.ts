// Judges Serin's writes against the promises in docs/reference/behaviour.md. The rules are in promises/, a file to a topic.
//
// No controller can keep a promise about what it has not been told. So the checker allows the following, and no more.
//
// What a controller can see
// - Watches lag. A write that is wrong for the cluster as it stands is excused only if it is right without the changes by
//   others that had not reached that controller when its pass began. Serin's own earlier writes, from any process, are
//   never an excuse. The status of an AnalysisRun or Experiment, and an Experiment's pods and Services, count as changes by
//   others.
// - Passes cannot be seen from outside. So a write that follows a response at once is also tried against what had been
//   delivered at the writes before it, back to the last status write.
// - A write counts as sent when it begins to wait for the request budget, so it may land after an abort. A freeze cannot
//   stop a pass that began before it.
// - A pod is available when its ReplicaSet's status says so, unless Serin has evicted it since. A restore of etcd undoes that.
// - An approval or override must count only if it answered an up-to-date status and nothing has changed since. A Rollout
//   must stay bound to a policy without its labels only if the policy has always had that selector.
// - A write whose hash a webhook has removed counts as somebody else's, and the hash as removed by an apply.
//
// The crash guard
// - A crash holds an update only once the guard's own watch has delivered it, and one in a pod that has gone only if it was
//   counted. The stable's pods may seem to recover as late as that watch has been.
// - A pod shows only its last exit. A reboot between an earlier exit and a crash may count as a crash, and so may a stable
//   pod's exit before readiness. After a crash and then a reboot, the hold may end `upSeconds` after the crash.
// - A pod shows only its last change of readiness. A crashed pod holds nothing if it stops being ready more than
//   `upSeconds` after its restart, or gets ready ten minutes later than that.
// - A promote also passes the crashes that come before Serin has acted on it.
// - An abort is required only for the crashes since the stable's last one.
// - Pods that a restore of etcd has left to a ReplicaSet of size 0 hold nothing until that grows.
//
// What is lost or restored
// - A status that is lost before a promotion or an abort is recorded on the ReplicaSets may come back without it. If it
//   alone knew of a route that had left the spec, an experiment behind that route may keep its pods.
// - A route that a sync has left without Serin's annotation may leave the spec with no settle time.
// - After a restore of etcd, a write is not judged if its pass began before the controller had proof of the restore, or had
//   listed all that it changed. Going on from there may renumber a candidate and repeat its analysis. A shard's holder may
//   write for one renew deadline under Leases that went back.
// - When a status is lost, a Rollout is deleted or etcd is restored, earlier notifications may come again or not at all.
//   After two leaders, any may come again.
// - After a restore, a copy of configuration that no revision records may stay. One may go although a ReplicaSet names it,
//   if a Deployment has adopted that ReplicaSet.
// - An AnalysisRun that has lost its owner may be written by another shard.
// - While a deleted stable lacks N available pods, the current revision may take its traffic.
// - No retreat is required with no stable ReplicaSet, no usable backend, no `replicas`, or a lost status and no strategy
//   that can be run. In a basic canary, a stable Service that selects no pods cannot move, so the revision that it names
//   keeps one.
// - Applying the stable's Secret again is no return to the stable once its copy has been deleted.
// - A deploy counts as the first, and may skip the steps, while the Rollout has no ReplicaSet and its status shows no
//   update.
//
// Writes that cross
// - An analysis, experiment or eviction that was under way for a deleted Rollout does not count as its successor's. For a
//   StatefulSet or DaemonSet, a write within half a second of the deletion is judged by the deleted Rollout.
// - A revision that is superseded before it has a pod can lose its copies of configuration, if its ReplicaSet is created
//   within a second before they are deleted. A return to it makes them again.
// - An Ingress or Mapping that is collected after the one that it was copied from settles with that one.
// - A late promote names a step. If that is an earlier one, the gates after it are passed again.
// - In place, a candidate that Kubernetes has renumbered or renamed runs its present analysis or experiment again.
//
// Sizes
// - After an edit has left the sum of sizes above N + maxSurge, the stable's unavailable pods may be removed, even at rest
//   or after an abort.
// - A restart may wait for the end of a pause, where a routed canary uses all of maxSurge and maxUnavailable lets no pod go
//   first. Under `spec.paused`, revisions other than the stable may wait for the resume.
//
// Time
// - A clock that jumps forward cuts a wait short, and one that jumps back lengthens it. A restart can then end while the
//   API server still dates new pods before `restartAt`, and the guard's holds shift. All controllers share one clock.
// - Times in a status are whole seconds, and count from when the write was sent. So a pause or a deadline may end less than
//   a second early. A settle time may not.
// - On a real API server, a wait may seem shorter by `toleranceMs`, and a change by others may be unseen for `staleMs`.
//   Both are 0 in the simulation.
//
// What it does not judge
// - The words of a wait's message, and the exact sizes at a pause of a dynamic canary that sets maxSurge.
// - The guard's likelihood ratio, so an abort is allowed after any `restarts` crashes, and growth under the guard's hold.
// - That a fast rollback is taken, or that a candidate which lost its traffic runs its steps again. The scenarios test
//   those.
// - Where pods run. It reads `antiAffinity` from templates.
// - That a command without a name is recorded.
//
// A route that names neither backend, or the only route when that is missing, is taken to send everything to the stable.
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
