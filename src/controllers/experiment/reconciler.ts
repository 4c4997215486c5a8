import { patchOf, warningEvent } from '../../api/changes.ts';
import type { Experiment } from '../../api/experiment.ts';
import {
  ANALYSIS_RUN,
  ANALYSIS_TEMPLATE,
  CLUSTER_ANALYSIS_TEMPLATE,
  describeRef,
  EXPERIMENT,
  REPLICA_SET,
  type Ref,
  refKey,
  SERVICE,
} from '../../api/kinds.ts';
import { diff } from '../../api/merge-patch.ts';
import { ApiError, hasStatus } from '../../cluster/port.ts';
import { decideExperiment, type ExperimentDecision } from '../../core/experiment/decide.ts';
import type { WriteFailure } from '../../core/experiment/snapshot.ts';
import { bookkeeping, type Write } from '../../core/gate/gate.ts';
import {
  type Assignment,
  type KindController,
  kindsAreReady,
  type ObjectReconciler,
} from '../../runtime/kind-controller.ts';
import { messageOf } from '../../runtime/log.ts';
import type { Outcome } from '../../runtime/queue.ts';
import { viewOf } from '../../runtime/view.ts';

export const experiments: KindController = {
  kind: EXPERIMENT,
  reconcilerFor: (assignment) => new ExperimentReconciler(assignment),
};

const LONGEST_FAILURE = 500;

/** Runs the passes of one Experiment. All that it remembers is why writes failed, which another try would tell again. */
class ExperimentReconciler implements ObjectReconciler {
  readonly #assignment: Assignment;
  readonly #failures = new Map<string, WriteFailure>();

  constructor(assignment: Assignment) {
    this.#assignment = assignment;
  }

  pass(): Promise<Outcome> {
    return this.#decide(new Set());
  }

  /**
   * A change of phase cannot be taken back, and a write's precondition guards only its own object. So before either,
   * all that the decision read is read again past the cache, and the decision is made anew.
   */
  async #decide(confirmed: ReadonlySet<string>): Promise<Outcome> {
    const { key, ref, dependencies } = this.#assignment;
    const { runtime, cache, reads } = dependencies;
    reads.forget(key);
    const experiment = cache.get(ref) as Experiment | undefined;
    if (!experiment || experiment.metadata.deletionTimestamp) return {};
    const templates = experiment.spec?.analyses?.length ? [ANALYSIS_TEMPLATE, CLUSTER_ANALYSIS_TEMPLATE] : [];
    if (!kindsAreReady(dependencies, key, [REPLICA_SET, SERVICE, ANALYSIS_RUN, ...templates])) return {};

    const view = viewOf(cache, reads, key, experiment);
    const failureOf = (written: Ref): WriteFailure | undefined => this.#failures.get(refKey(written));
    const decision = decideExperiment({ ...view, now: runtime.clock.now(), experiment, failureOf });
    const read = decision.events.length + decision.writes.length > 0 ? [ref, ...view.read] : [];
    const toConfirm = new Map(read.filter((each) => !confirmed.has(refKey(each))).map((each) => [refKey(each), each]));
    if (toConfirm.size === 0) return this.#execute(experiment, decision);
    await Promise.all([...toConfirm.values()].map((each) => cache.refresh(each)));
    if (cache.get(ref)?.metadata.uid !== experiment.metadata.uid) return {};
    return this.#decide(new Set([...confirmed, ...toConfirm.keys()]));
  }

  async #execute(experiment: Experiment, { status, events, writes, wakeAt }: ExperimentDecision): Promise<Outcome> {
    const { ref, dependencies } = this.#assignment;
    // Through JSON, since lists are compared whole and an undefined field in one is not stored.
    const change = diff(experiment.status ?? {}, JSON.parse(JSON.stringify(status)));
    const outcome: Outcome = { wakeAt };
    if (change) await this.#write(experiment, bookkeeping(patchOf(ref, experiment, { status: change })), outcome);
    if (outcome.failed) return outcome;
    if (outcome.wrote) for (const event of events) dependencies.recorder.record(experiment, event);
    const pending = new Set(writes.map((write) => refKey(write.ref)));
    for (const key of this.#failures.keys()) if (!pending.has(key)) this.#failures.delete(key);
    for (const write of writes) if (!dependencies.runtime.signal.aborted) await this.#write(experiment, write, outcome);
    return outcome;
  }

  async #write(experiment: Experiment, write: Write, outcome: Outcome): Promise<void> {
    const { executor, recorder } = this.#assignment.dependencies;
    try {
      if (await executor.write(write)) outcome.wrote = true;
      this.#failures.delete(refKey(write.ref));
      if (write.event) recorder.record(experiment, write.event);
    } catch (error) {
      outcome.failed = true;
      if (error instanceof ApiError)
        outcome.retryAfterMs = Math.max(outcome.retryAfterMs ?? 0, error.retryAfterMs ?? 0);
      this.#note(experiment, write.ref, error);
    }
  }

  #note(experiment: Experiment, ref: Ref, error: unknown): void {
    const { runtime, recorder } = this.#assignment.dependencies;
    const { namespace, name } = experiment.metadata;
    // Conflicts are everyday, and the next pass reads their cause.
    const isConflict = hasStatus(error, 409);
    const fields = { experiment: `${namespace}/${name}`, object: describeRef(ref), error: messageOf(error) };
    runtime.log[isConflict ? 'debug' : 'warn'](fields, 'write failed');
    // The first words for a failure stand, since a server that words each one anew would cost a status write every time.
    const isFinal = hasStatus(error, 422);
    if (isConflict || this.#failures.get(refKey(ref))?.isFinal === isFinal) return;
    const message = `cannot write ${describeRef(ref)}: ${fields.error.slice(0, LONGEST_FAILURE)}`;
    this.#failures.set(refKey(ref), { message, isFinal });
    recorder.record(experiment, warningEvent('ReconciliationError', message));
  }
}
