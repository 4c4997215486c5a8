import type { Experiment } from '../../api/experiment.ts';
import {
  ANALYSIS_RUN,
  ANALYSIS_TEMPLATE,
  CLUSTER_ANALYSIS_TEMPLATE,
  EXPERIMENT,
  REPLICA_SET,
  type Ref,
  refKey,
  SERVICE,
} from '../../api/kinds.ts';
import { decideExperiment, type ExperimentDecision } from '../../core/experiment/decide.ts';
import type { WriteFailure } from '../../core/model/snapshot.ts';
import { separately } from '../../core/report/decision.ts';
import { Committer } from '../../runtime/commit.ts';
import {
  type Assignment,
  type KindController,
  kindsAreReady,
  type ObjectReconciler,
} from '../../runtime/kind-controller.ts';
import type { Outcome } from '../../runtime/queue.ts';
import { viewOf } from '../../runtime/view.ts';
import { replicaSets } from '../../workloads/replica-sets/index.ts';

export const experiments: KindController = {
  kind: EXPERIMENT,
  reconcilerFor: (assignment) => new ExperimentReconciler(assignment),
};

/** Runs the passes of one Experiment. */
class ExperimentReconciler implements ObjectReconciler {
  readonly #assignment: Assignment;
  readonly #committer: Committer;

  constructor(assignment: Assignment) {
    this.#assignment = assignment;
    this.#committer = new Committer(assignment.ref, assignment.dependencies);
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

    const view = viewOf(cache, reads, key, experiment, replicaSets);
    const failureOf = (written: Ref): WriteFailure | undefined => this.#committer.failureOf(written);
    const decision = decideExperiment({ ...view, now: runtime.clock.now(), experiment, failureOf });
    const read = decision.events.length + decision.writes.length > 0 ? [ref, ...view.read] : [];
    const toConfirm = new Map(read.filter((each) => !confirmed.has(refKey(each))).map((each) => [refKey(each), each]));
    if (toConfirm.size === 0) return this.#commit(experiment, decision);
    await Promise.all([...toConfirm.values()].map((each) => cache.refresh(each)));
    if (cache.get(ref)?.metadata.uid !== experiment.metadata.uid) return {};
    return this.#decide(new Set([...confirmed, ...toConfirm.keys()]));
  }

  async #commit(experiment: Experiment, { status, events, writes, wakeAt }: ExperimentDecision): Promise<Outcome> {
    // Through JSON, since lists are compared whole and an undefined field in one is not stored.
    const decision = { status: JSON.parse(JSON.stringify(status)), events, chains: separately(writes) };
    return { ...(await this.#committer.commit(experiment, decision)), wakeAt };
  }
}
