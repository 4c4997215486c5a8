import { REPLICA_SET, ROLLOUT } from '../api/kinds.ts';
import { POD_HASH } from '../api/labels.ts';
import { controllerOf, type ReplicaSet } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { workloadRef } from '../core/rollout/workload.ts';
import type { Frame, Standing } from './report.ts';
import type { Stage } from './stage.ts';
import { stagesCompleted } from './steps.ts';

interface Side {
  size: number;
  available: number;
}

/** Follows one update from its start. The canary is the new revision and the stable the old, also after promotion. */
export class Recorder {
  /** Where things stood as each step was completed. */
  readonly completed: Standing[] = [];
  /** The pods that a referenced workload keeps running beside the Rollout's. */
  readonly workloadPods: number;
  peakPods = 0;
  minAvailable = Infinity;
  /** Whether the progress deadline passed at any time. */
  missedDeadline = false;
  readonly #stage: Stage;
  readonly #startedAt: number;
  readonly #oldHash: string | undefined;

  constructor(stage: Stage) {
    this.#stage = stage;
    this.#startedAt = stage.cluster.clock.now();
    this.#oldHash = stage.rollout.status?.stableRS;
    const workload = workloadRef(stage.rollout);
    this.workloadPods = (workload && stage.cluster.store.get<ReplicaSet>(workload)?.spec?.replicas) ?? 0;
    this.#notePods();
    stage.cluster.store.onChange(({ kind, after }) => {
      if (kind.kind === REPLICA_SET.kind) this.#notePods();
      if (kind.kind === ROLLOUT.kind) this.#noteStatus(after as Rollout);
      this.#noteSteps();
    });
  }

  /** Whether the new revision is the stable one, and alone. */
  get promoted(): boolean {
    const { status } = this.#stage.rollout;
    return status?.phase === 'Healthy' && status.stableRS !== this.#oldHash && this.#sides().stable.size === 0;
  }

  standing(): Standing {
    const { canary, stable } = this.#sides();
    const seconds = (this.#stage.cluster.clock.now() - this.#startedAt) / 1000;
    // Rounding hides binary fractions: 7% is not 7.000000000000001%.
    const weight = Number((100 * this.#canaryShare(canary, stable)).toPrecision(12));
    return { seconds, canary: canary.size, stable: stable.size, weight };
  }

  frame(): Frame {
    const { canary, stable } = this.#sides();
    const { phase = '', message = '' } = this.#stage.rollout.status ?? {};
    const available = { canary: canary.available, stable: stable.available };
    return { ...this.standing(), stepIndex: this.completed.length, available, phase, message };
  }

  // The controller saves its status before the writes of the next step, so the counts are still those of the last.
  #noteSteps(): void {
    const { rollout, cluster } = this.#stage;
    if (rollout.status?.currentPodHash === this.#oldHash) return;
    const completed = rollout.spec.strategy?.blueGreen
      ? stagesCompleted(rollout, { hash: this.#oldHash, size: this.#sides().stable.size }, cluster.store)
      : (rollout.status?.currentStepIndex ?? 0);
    while (this.completed.length < completed) this.completed.push(this.standing());
  }

  #noteStatus({ status = {} }: Rollout): void {
    if (status.currentPodHash === this.#oldHash) return;
    this.missedDeadline ||= status.conditions?.some(({ reason }) => reason === 'ProgressDeadlineExceeded') ?? false;
  }

  #notePods(): void {
    const { canary, stable } = this.#sides();
    this.peakPods = Math.max(this.peakPods, canary.size + stable.size);
    this.minAvailable = Math.min(this.minAvailable, canary.available + stable.available);
  }

  #sides(): Record<'canary' | 'stable', Side> {
    const { store, pods } = this.#stage.cluster;
    const sides = { canary: { size: 0, available: 0 }, stable: { size: 0, available: 0 } };
    for (const replicaSet of store.list<ReplicaSet>(REPLICA_SET)) {
      if (controllerOf(replicaSet)?.kind !== ROLLOUT.kind) continue;
      const side = sides[replicaSet.metadata.labels?.[POD_HASH] === this.#oldHash ? 'stable' : 'canary'];
      side.size += replicaSet.spec.replicas;
      side.available += Math.min(replicaSet.spec.replicas, pods.count(replicaSet).available);
    }
    return sides;
  }

  #canaryShare(canary: Side, stable: Side): number {
    const { dataPlane, rollout } = this.#stage;
    const { strategy } = rollout.spec;
    if (strategy?.canary && !strategy.canary.trafficRouting) {
      return canary.available / (canary.available + stable.available + this.workloadPods || 1);
    }
    const { shares } = dataPlane.traffic(rollout);
    return [...shares].reduce((sum, [hash, share]) => (hash === this.#oldHash ? sum : sum + share), 0);
  }
}
