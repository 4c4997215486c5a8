import type { AnalysisRun } from '../../api/analysis.ts';
import { deletionOf, patchOf } from '../../api/changes.ts';
import { ANALYSIS_RUN } from '../../api/kinds.ts';
import { diff } from '../../api/merge-patch.ts';
import { nextOf } from '../../api/time.ts';
import { ApiError, hasStatus } from '../../cluster/port.ts';
import { decideRun, type RunDecision } from '../../core/analysis/decide.ts';
import { pendingOf } from '../../core/analysis/results.ts';
import { bookkeeping } from '../../core/gate/gate.ts';
import type { Providers } from '../../providers/provider.ts';
import type { Assignment, KindController, ObjectReconciler } from '../../runtime/kind-controller.ts';
import { fieldFor, messageOf } from '../../runtime/log.ts';
import type { Outcome } from '../../runtime/queue.ts';
import { deleteSpent, jobsOf, newsOf } from './jobs.ts';
import { type Instruments, instrumentsOf, Measurer } from './measurer.ts';

/** `namespace` is the controller's own. */
export function analysisRuns(providers: Providers, namespace: string): KindController {
  const instruments = instrumentsOf(providers, namespace);
  return { kind: ANALYSIS_RUN, reconcilerFor: (assignment) => new RunReconciler(assignment, instruments) };
}

/**
 * Runs the passes of one AnalysisRun. A measurement and its count are stored in one write, which holds only if the run
 * has not changed, so none counts twice. One that dies with the controller is taken again under the same number.
 */
class RunReconciler implements ObjectReconciler {
  readonly #assignment: Assignment;
  readonly #providers: string[];
  readonly #measurer: Measurer;
  /** By metric, the news of its Job as of the last call. */
  readonly #heard = new Map<string, string | undefined>();

  constructor(assignment: Assignment, instruments: Instruments) {
    this.#assignment = assignment;
    this.#providers = Object.keys(instruments.providers);
    this.#measurer = new Measurer(assignment.dependencies.runtime, instruments, assignment.wake);
  }

  async pass(): Promise<Outcome> {
    const { key, ref, dependencies } = this.#assignment;
    dependencies.reads.forget(key);
    const run = dependencies.cache.get(ref) as AnalysisRun;
    if (run.metadata.deletionTimestamp) {
      this.stop();
      return {};
    }
    try {
      return await this.#reconcile(run);
    } catch (error) {
      const fields = { ...fieldFor(run), error: messageOf(error) };
      dependencies.runtime.log[hasStatus(error, 404, 409) ? 'debug' : 'warn'](fields, 'pass failed');
      return { failed: true, retryAfterMs: error instanceof ApiError ? error.retryAfterMs : undefined };
    }
  }

  stop(): void {
    this.#measurer.keep([]);
  }

  async #reconcile(before: AnalysisRun): Promise<Outcome> {
    const { key, ref, dependencies } = this.#assignment;
    const now = dependencies.runtime.clock.now();
    const readings = this.#measurer.readings();
    const decision = decideRun({
      now,
      run: before,
      readings,
      providers: this.#providers,
      plugins: dependencies.options.plugins,
    });
    await this.#save(before, decision);
    const run = { ...before, status: decision.status };
    this.#measurer.keep(decision.open, readings);
    for (const progress of decision.cancelled) this.#measurer.cancel(run, progress);

    const jobs = jobsOf(dependencies, key, run);
    this.#startDue(run, decision, newsOf(dependencies, key, run, jobs), now);
    await deleteSpent(dependencies, run, jobs);
    // If the status has just been saved, that brings another pass.
    if (decision.deleteAt !== undefined && decision.deleteAt <= now && decision.status === before.status) {
      await dependencies.executor.write(bookkeeping(deletionOf(ref, run)));
    }
    return { wakeAt: nextOf(now, [decision.deleteAt, ...decision.open.map(({ dueAt }) => dueAt)]) };
  }

  async #save(run: AnalysisRun, { status, events }: RunDecision): Promise<void> {
    const { ref, dependencies } = this.#assignment;
    const patch = diff({ status: run.status }, { status });
    if (!patch || !(await dependencies.executor.write(bookkeeping(patchOf(ref, run, patch))))) return;
    for (const event of events) dependencies.recorder.record(run, event);
  }

  #startDue(run: AnalysisRun, { open }: RunDecision, news: Map<string, string>, now: number): void {
    for (const progress of open) {
      const { name } = progress.item;
      const hasNews = pendingOf(progress.result) !== undefined && news.get(name) !== this.#heard.get(name);
      if ((progress.dueAt <= now || hasNews) && this.#measurer.start(run, progress))
        this.#heard.set(name, news.get(name));
    }
  }
}
