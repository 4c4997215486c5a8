import { durationMs } from '../api/duration.ts';
import { type Ref, ROLLOUT, refTo } from '../api/kinds.ts';
import { INSTANCE_ID } from '../api/labels.ts';
import type { Rollout } from '../api/rollout.ts';
import { EmbeddedCluster } from '../cluster/embedded/cluster.ts';
import { DataPlane } from '../cluster/embedded/data-plane.ts';
import { runController } from '../controller/controller.ts';
import { silentLog } from '../controller/log.ts';
import { workloadRef } from '../core/rollout/workload.ts';
import type { Step } from './report.ts';
import { isManual, stepsOf } from './steps.ts';
import type { Neighbour } from './surroundings.ts';
import { holding } from './workload.ts';

export interface Setting {
  rollout: Rollout;
  /** The Services, routes and workload that it refers to. */
  neighbours: Neighbour[];
  podStartupSeconds: number;
}

/** Bounds the work on one Rollout. An update that moves one pod at a time takes about a dozen writes for each. */
export const MOST_WRITES = 200_000;

// Longer than any wait that a manifest does not spell out.
const PATIENCE_MS = 3_600_000;

/** One Rollout on a cluster of its own, with the real controller and a person who promotes at once. */
export class Stage {
  readonly cluster: EmbeddedCluster;
  readonly dataPlane: DataPlane;
  readonly #ref: Ref;
  readonly #stop = new AbortController();
  readonly #controller: Promise<void>;

  constructor({ rollout, neighbours, podStartupSeconds }: Setting) {
    const cluster = new EmbeddedCluster({ podStartup: () => podStartupSeconds * 1000, reactionMs: 0, showPods: false });
    for (const { ref, object } of neighbours) cluster.store.create(ref.kind, object);
    this.#ref = refTo(ROLLOUT, cluster.store.create(ROLLOUT, rollout));
    this.cluster = cluster;
    this.dataPlane = new DataPlane(cluster);
    const instanceId = rollout.metadata.labels?.[INSTANCE_ID];
    this.#controller = runController({
      cluster,
      clock: cluster.clock,
      log: silentLog,
      signal: this.#stop.signal,
      instanceId,
    });
  }

  get rollout(): Rollout {
    return this.cluster.store.get(this.#ref) as Rollout;
  }

  /** Changes the pod template, as a new image would. */
  update(): void {
    const annotations = { 'serin.dev/planned-update': String(this.cluster.store.version) };
    const ref = workloadRef(this.rollout) ?? this.#ref;
    this.cluster.store.patch(ref, holding(ref, { metadata: { annotations } }));
  }

  /** Runs until the goal is reached, nothing changes any more, or MOST_WRITES are spent. */
  async run(goal: () => boolean): Promise<'reached' | 'still' | 'spent'> {
    const { store, clock } = this.cluster;
    await clock.advance(0);
    while (!goal()) {
      const { version } = store;
      if (version > MOST_WRITES) return 'spent';
      if (this.#awaitsPerson()) store.patch(this.#ref, { status: { pauseConditions: null } }, 'status');
      if (!(await clock.runUntil(() => store.version > version, this.#longestWaitMs()))) return 'still';
    }
    return 'reached';
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#controller;
  }

  /** The pause that holds the update now. */
  #pause(): Step | undefined {
    const { spec, status } = this.rollout;
    if (!status?.pauseConditions?.length) return undefined;
    const steps = stepsOf(this.rollout);
    return spec.strategy?.blueGreen ? steps.find(({ pause }) => pause) : steps[status.currentStepIndex ?? 0];
  }

  #awaitsPerson(): boolean {
    return isManual(this.#pause() ?? {});
  }

  #longestWaitMs(): number {
    const { minReadySeconds, progressDeadlineSeconds, strategy } = this.rollout.spec;
    const { scaleDownDelaySeconds, abortScaleDownDelaySeconds } = strategy?.blueGreen ?? strategy?.canary ?? {};
    const waits = [
      minReadySeconds,
      progressDeadlineSeconds,
      scaleDownDelaySeconds,
      abortScaleDownDelaySeconds,
      strategy?.canary?.trafficRouting?.settleSeconds,
    ];
    const pauseMs = durationMs(this.#pause()?.pause?.duration ?? 0) ?? 0;
    return PATIENCE_MS + pauseMs + 1000 * Math.max(...waits.map((seconds) => seconds ?? 0));
  }
}
