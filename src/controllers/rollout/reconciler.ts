import { DEPLOYMENT_REPLICA_SET, type Ref } from '../../api/kinds.ts';
import { diff } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { matches } from '../../api/selector.ts';
import { nextOf } from '../../api/time.ts';
import { whileRetreating } from '../../core/deletion/report.ts';
import type { PolicyReading } from '../../core/model/policy.ts';
import type { Snapshot, ToConfirm } from '../../core/model/snapshot.ts';
import { isInCharge } from '../../core/observe/claims.ts';
import { kindsRead } from '../../core/observe/reads.ts';
import { workloadOf } from '../../core/observe/workload.ts';
import type { Decision } from '../../core/report/decision.ts';
import { decide } from '../../core/rollout/decide.ts';
import { Committer } from '../../runtime/commit.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import { type Assignment, kindsAreReady } from '../../runtime/kind-controller.ts';
import { PolicyReader } from '../../runtime/policies.ts';
import type { Outcome } from '../../runtime/queue.ts';
import { asksForPods } from '../../runtime/scheduler/priority.ts';
import { Sightings, type View, viewOf } from '../../runtime/view.ts';
import type { AdmissionChecks } from './admission.ts';
import { Journal, withJournal } from './journal.ts';
import { NameCheck } from './names.ts';
import type { OriginalReader } from './originals/reader.ts';
import type { PodReader } from './pods/reader.ts';
import type { Probes } from './probes.ts';
import { ScalingTurn } from './scaling-turn.ts';
import type { StepCalls } from './step-calls.ts';

/** Runs the passes of one Rollout. Nothing that it remembers is needed for safety: losing it only makes a wait longer. */
export class Reconciler {
  readonly #key: string;
  readonly #ref: Ref;
  readonly #dependencies: Dependencies;
  readonly #probes: Probes;
  readonly #stepCalls: StepCalls;
  readonly #sightings = new Sightings();
  readonly #names = new NameCheck();
  readonly #policies: PolicyReader;
  readonly #journal: Journal;
  readonly #scalingTurn: ScalingTurn;
  readonly #committer: Committer;
  readonly #pods: PodReader;
  readonly #originals: OriginalReader;
  readonly #admission: AdmissionChecks;
  readonly #wake: () => void;

  constructor(
    assignment: Assignment,
    probes: Probes,
    stepCalls: StepCalls,
    pods: PodReader,
    originals: OriginalReader,
    admission: AdmissionChecks,
  ) {
    const { key, ref, dependencies, wake } = assignment;
    this.#admission = admission;
    this.#wake = wake;
    this.#policies = new PolicyReader(assignment);
    this.#scalingTurn = new ScalingTurn(assignment);
    this.#key = key;
    this.#ref = ref;
    this.#dependencies = dependencies;
    this.#probes = probes;
    this.#stepCalls = stepCalls;
    this.#pods = pods;
    this.#originals = originals;
    this.#committer = new Committer(ref, dependencies);
    this.#journal = new Journal(dependencies.cache, dependencies.executor);
  }

  /** `departure` is given for a Rollout that is being deleted, and must retreat before it can go. */
  async pass(urgent: boolean, departure?: Decision): Promise<Outcome> {
    const { runtime, urgentRuntime, options, cache, reads } = this.#dependencies;
    // A deletion must still be woken by what it waits for.
    if (!departure) reads.forget(this.#key);
    const rollout = cache.get(this.#ref) as Rollout | undefined;
    if (!rollout || !isInCharge(rollout)) return {};
    const workload = workloadOf(rollout, (ref) => cache.get(ref));
    if (!kindsAreReady(this.#dependencies, this.#key, kindsRead(rollout, workload, options.plugins))) return {};
    const policies = this.#policies.read();
    if (!policies) return { wakeAt: this.#policies.givesUpAt };
    if (this.#names.isDue(rollout, runtime.clock.now())) {
      await this.#names.ask(urgent ? urgentRuntime : runtime, this.#ref, rollout);
      return this.pass(urgent, departure);
    }

    this.#pods.distrustIfRestored();
    this.#originals.begin();
    const view = viewOf(cache, reads, this.#key, rollout, workload);
    const snapshot = this.#snapshot(rollout, view, policies, urgent);
    const decided = departure ? whileRetreating(departure, decide(snapshot)) : decide(snapshot);
    const { isComplete, wakeAt } = this.#originals.end(snapshot.now);
    if (!isComplete) return { wakeAt };
    const decision = withJournal({ ...decided, wakeAt: nextOf(0, [decided.wakeAt, wakeAt, this.#names.askAgainAt]) });
    this.#followAdmission(decision.admissionProbes);
    for (const each of decision.toConfirm) if (await this.#wasStale(each)) return {};
    if (decision.confirmsOriginals && (await this.#originals.isBehind(urgent))) return { failed: true };
    if (decision.confirmPodsOf && (await this.#pods.isBehind(decision.confirmPodsOf, decision.pods)))
      return { failed: true };
    const mustWait = this.#scalingTurn.mustWait(snapshot, decision, urgent);
    const writes = decision.chains.length > 0 || diff(rollout.status ?? {}, decision.status) !== undefined;
    if (writes && (await this.#journal.catchUp(rollout, view, runtime.clock.now())))
      return this.pass(urgent, departure);
    for (const question of decision.questions) {
      this.#probes.ask(question, cache.get(question.ref)?.metadata.resourceVersion);
    }
    if (mustWait) return this.#commitStatus(rollout, decision);
    return this.#commit(rollout, snapshot, decision, urgent);
  }

  changed(): void {
    this.#scalingTurn.leaveIfObserved();
  }

  stop(): void {
    this.#stepCalls.stop();
    this.#pods.stop();
    this.#originals.stop();
    this.#followAdmission(undefined);
    this.#scalingTurn.leave();
  }

  #followAdmission(probes: readonly Ref[] | undefined): void {
    this.#admission.follow(this.#ref, probes, this.#wake);
  }

  async #commit(rollout: Rollout, snapshot: Snapshot, decision: Decision, urgent: boolean): Promise<Outcome> {
    if (decision.chains.flat().some(({ ref }) => ref.kind === DEPLOYMENT_REPLICA_SET))
      this.#admission.noteWrite(this.#ref.namespace);
    const committed = await this.#committer.commit(rollout, decision, urgent);
    this.#journal.note(committed, decision);
    if (!committed.saved) this.#names.forgetFailure();
    if (committed.saved) this.#pods.follow(decision.pods);
    if (committed.saved && decision.stepCall) this.#stepCalls.start(rollout, decision.stepCall, snapshot.stepReply);
    // Its retries would otherwise keep a place from the updates that can move.
    if (this.#committer.failure) this.#scalingTurn.leave();
    else this.#scalingTurn.written();
    return { ...committed, awaitsPods: !committed.failed && asksForPods(snapshot, decision), wakeAt: decision.wakeAt };
  }

  /**
   * Only the writes wait for their turn. A Rollout that read Healthy meanwhile would pass a pipeline's check. The journal lists
   * them already, so the status need not be saved again when the turn comes.
   */
  async #commitStatus(rollout: Rollout, decision: Decision): Promise<Outcome> {
    const { saved, failed, retryAfterMs } = await this.#committer.commitStatus(rollout, decision);
    if (saved) this.#journal.noteUnsent(rollout.status, decision);
    // The watch opens during the wait, so that the update need not wait for that too.
    if (saved) this.#pods.follow(decision.pods);
    return { postponed: true, failed, retryAfterMs, wakeAt: decision.wakeAt };
  }

  /** If it was, the cache is right now, and that change brings another pass. */
  async #wasStale(toConfirm: ToConfirm): Promise<boolean> {
    const { cache, reads } = this.#dependencies;
    const { kind, namespace } = toConfirm;
    if (cache.obstacle(kind, namespace)) return false;
    if ('selector' in toConfirm) {
      const isOwn = ({ metadata }: KubeObject): boolean => matches(toConfirm.selector, metadata.labels);
      const known = (): KubeObject[] => cache.store(kind, namespace).inNamespace(namespace, toConfirm.selector);
      const cached = new Set(known());
      reads.noteList(this.#key, kind, namespace, isOwn);
      await cache.refreshMatching(kind, namespace, toConfirm.selector);
      return known().some((object) => !cached.has(object));
    }
    const cached = cache.get(toConfirm);
    reads.noteObject(this.#key, toConfirm);
    await cache.refresh(toConfirm);
    return cache.get(toConfirm) !== cached;
  }

  #snapshot(rollout: KubeObject, view: View, policies: PolicyReading, urgent: boolean): Snapshot {
    const { runtime, options, cache } = this.#dependencies;
    const now = runtime.clock.now();
    return {
      now,
      options,
      rollout,
      stampSeenAt: (ref, stamp) => this.#sightings.seenAt(ref, stamp, now),
      answer: (ref) => this.#probes.answer(ref, cache.get(ref)?.metadata.resourceVersion),
      original: (ref) => this.#originals.read(ref, urgent),
      podsOf: (revision) => this.#pods.read(revision),
      admission: this.#admission.in(this.#ref.namespace),
      names: this.#names.answer,
      policies,
      stepReply: this.#stepCalls.reply,
      failure: this.#committer.failure,
      isRefused: (ref) => this.#committer.failureOf(ref)?.isRefused === true,
      ...view,
    };
  }
}
