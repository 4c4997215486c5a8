import { ANALYSIS_RUN, EXPERIMENT } from '../api/kinds.ts';
import type { PodTemplate } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import type { EmbeddedCluster } from '../cluster/embedded/cluster.ts';
import type { Faults } from '../cluster/embedded/pod-objects.ts';
import { LONGEST_BACK_OFF_MS } from '../cluster/embedded/pod-status.ts';
import { guardSettingsOf } from '../core/model/guard.ts';
import { recordedStep } from '../core/model/strategy.ts';
import { podGroupsOf, revisionIn } from './pod-groups.ts';

export interface CrashScript {
  afterSeconds: number;
  /** How long a person watches at a pause before promoting, if the guard is on and has pods to watch. */
  waitSeconds: number;
}

/** With one pod on each side, the guard's comparison takes nine crashes. More pods take fewer each. */
const ROUNDS_TO_COMPARE = 10;

/** Makes the new revision's pods crash on a stage, and keeps the times that the stage needs because of it. */
export class CrashingRelease {
  readonly #script: CrashScript;
  readonly #cluster: EmbeddedCluster;
  readonly #rollout: () => Rollout;
  readonly #oldHash: string | undefined;
  readonly #seen = new Set<string>();
  #movedAt: number;
  #wait: { step: number; since: number } | undefined;

  constructor(script: CrashScript, cluster: EmbeddedCluster, rollout: () => Rollout) {
    this.#script = script;
    this.#cluster = cluster;
    this.#rollout = rollout;
    this.#oldHash = rollout().status?.stableRS;
    this.#movedAt = cluster.clock.now();
    cluster.store.onChange(({ kind: { kind } }) => {
      if (kind === ANALYSIS_RUN.kind || kind === EXPERIMENT.kind) this.#movedAt = cluster.clock.now();
    });
  }

  get afterMs(): number {
    return this.#script.afterSeconds * 1000;
  }

  faultsOf(template: PodTemplate): Faults | undefined {
    return this.#isNew(template) ? { crashesAfterMs: this.afterMs } : undefined;
  }

  /** How much longer the person watches at the pause that the update is at. The first question starts the wait. */
  waitLeftMs(): number {
    const [rollout, now] = [this.#rollout(), this.#cluster.clock.now()];
    const hasPods = podGroupsOf(rollout, this.#cluster).some(({ template }) => this.#isNew(template));
    if (!hasPods || !guardSettingsOf(rollout)) return 0;
    const step = recordedStep(rollout);
    if (this.#wait?.step !== step) this.#wait = { step, since: now };
    return this.#wait.since + this.#script.waitSeconds * 1000 - now;
  }

  /**
   * Pods that crash never stop writing, and traffic and sizes may swing with them. So the update counts as still once it has
   * been nowhere new for longer than its usual waits, and than the guard could need.
   */
  isGoingNowhere(patienceMs: number, podStartupMs: number): boolean {
    const [rollout, now] = [this.#rollout(), this.#cluster.clock.now()];
    const { abort, stableRS } = rollout.status ?? {};
    const sizes = podGroupsOf(rollout, this.#cluster).map(({ hash, size }) => `${hash}=${size}`);
    const place = [recordedStep(rollout), abort, stableRS, ...sizes];
    if (!this.#seen.has(place.join())) this.#movedAt = now;
    this.#seen.add(place.join());
    const guard = abort || stableRS !== this.#oldHash ? undefined : guardSettingsOf(rollout);
    const roundMs = podStartupMs + this.afterMs + LONGEST_BACK_OFF_MS;
    return now - this.#movedAt > patienceMs + (guard ? Math.max(guard.restarts, ROUNDS_TO_COMPARE) * roundMs : 0);
  }

  #isNew({ metadata }: PodTemplate): boolean {
    const hash = revisionIn(metadata?.labels);
    return hash !== undefined && hash !== this.#oldHash && hash === this.#rollout().status?.currentPodHash;
  }
}
