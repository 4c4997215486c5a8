import type { AnalysisRun } from '../../api/analysis.ts';
import { deletionOf } from '../../api/changes.ts';
import { ANALYSIS_RUN, refTo } from '../../api/kinds.ts';
import { nextOf } from '../../api/time.ts';
import { decideRun, type RunDecision } from '../../core/analysis/decide.ts';
import { isSpent, JOB } from '../../core/analysis/jobs.ts';
import { pendingOf } from '../../core/analysis/results.ts';
import { bookkeeping } from '../../core/gate/gate.ts';
import { separately } from '../../core/report/decision.ts';
import { Committer } from '../../runtime/commit.ts';
import type { Assignment, KindController, ObjectReconciler } from '../../runtime/kind-controller.ts';
import type { Outcome } from '../../runtime/queue.ts';
import { jobsOf, newsOf } from './jobs.ts';
import { type Instruments, Measurer, type Sources } from './measurer.ts';

/** `namespace` is the controller's own. */
export function analysisRuns(providers: Sources, namespace: string): KindController {
  const instruments = { providers, namespace };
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
  readonly #committer: Committer;
  /** By metric, the news of its Job as of the last call. */
  readonly #heard = new Map<string, string | undefined>();

  constructor(assignment: Assignment, instruments: Instruments) {
    this.#assignment = assignment;
    this.#committer = new Committer(assignment.ref, assignment.dependencies);
    this.#providers = Object.keys(instruments.providers);
    this.#measurer = new Measurer(assignment.dependencies, instruments, assignment.wake);
  }

  async pass(): Promise<Outcome> {
    const { key, ref, dependencies } = this.#assignment;
    dependencies.reads.forget(key);
    const run = dependencies.cache.get(ref) as AnalysisRun;
    if (run.metadata.deletionTimestamp) {
      this.stop();
      return {};
    }
    return this.#reconcile(run);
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
    const run = { ...before, status: decision.status };
    const deletions = jobsOf(dependencies, key, run).flatMap((job) =>
      isSpent(job, run) ? deletionOf(refTo(JOB, job), job) : [],
    );
    // If the status has just been saved, that brings another pass.
    if (decision.deleteAt !== undefined && decision.deleteAt <= now && decision.status === before.status)
      deletions.push(deletionOf(ref, run));
    const { saved, failed, retryAfterMs } = await this.#committer.commit(before, {
      ...decision,
      chains: separately(deletions.map(bookkeeping)),
    });
    if (!saved) return { failed, retryAfterMs };

    this.#measurer.keep(decision.open, readings);
    for (const progress of decision.cancelled) this.#measurer.cancel(run, progress);
    this.#startDue(run, decision, newsOf(dependencies, key, run, jobsOf(dependencies, key, run)), now);
    return {
      failed,
      retryAfterMs,
      wakeAt: nextOf(now, [decision.deleteAt, ...decision.open.map(({ dueAt }) => dueAt)]),
    };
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
