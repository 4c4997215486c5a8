import { isOutcome } from '../api/analysis.ts';
import type { Experiment } from '../api/experiment.ts';
import { replacesPods } from '../api/in-place/rollout.ts';
import { ANALYSIS_RUN, EVENT, EXPERIMENT, IN_PLACE_KINDS, POD, REPLICA_SET, ROLLOUT } from '../api/kinds.ts';
import type { KubeObject, Pod } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import type { Change } from '../cluster/embedded/store.ts';
import { isSettling } from '../core/model/config.ts';
import { neverDowngrades } from '../core/model/replacement.ts';
import { awaitedBy } from './approvals.ts';
import { Census } from './census.ts';
import type { CrashLog } from './crash-log.ts';
import { PlacementLog } from './placement.ts';
import type { Frame, Mark, PlannedUpdate, Standing } from './report.ts';
import { largerRequests, NO_REQUESTS } from './requests.ts';
import type { Stage } from './stage.ts';
import { stepsCompleted } from './steps.ts';
import type { World } from './world.ts';

/** Where things stood when a step had its full effect. */
export interface Moment {
  standing: Standing;
  /** Undefined once the new revision is the stable one, when there is no going back. */
  world: World | undefined;
}

export interface Cues {
  /** Hears of every write. */
  onFrame?: ((frame: Frame) => void) | undefined;
  onStepStart?: ((index: number) => void) | undefined;
  /** Stops following at the end of this step, if it can still be aborted there. */
  haltAt?: number | undefined;
}

/** Follows an update from where it stands, perhaps from one stage to another. */
export class Recorder {
  readonly completed: (Moment & { index: number })[] = [];
  /** Each wait for approval, by the revision that waited and the share that it was to pass. */
  readonly approvals = new Map<string, Mark & { index: number; aboveWeight: number }>();
  peakPods = 0;
  peakRequests = NO_REQUESTS;
  minAvailable = Infinity;
  missedDeadline: PlannedUpdate['missedDeadline'] = null;
  abort: PlannedUpdate['abort'] = null;
  /** The world in which it halted. */
  halted: World | undefined;
  /** Only where the new pods crash. */
  readonly crashLog: CrashLog | undefined;
  /** Only for a StatefulSet or DaemonSet. */
  readonly #placementLog: PlacementLog | undefined;
  #stage: Stage;
  #cues: Cues = {};
  #unfollow = (): void => {};
  readonly #startedAt: number;
  readonly #stableHash: string | undefined;
  #attempt: string;
  #nextStep: number;
  #lastChangeAt: number;
  /** An experiment's pods and traffic are on their way out by the time that its step is complete. */
  #experiment: Moment | undefined;

  constructor(stage: Stage, crashLog?: CrashLog) {
    this.crashLog = crashLog;
    this.#placementLog = replacesPods(stage.rollout) ? new PlacementLog(stage) : undefined;
    this.#stage = stage;
    this.#startedAt = this.#lastChangeAt = stage.now;
    this.#stableHash = stage.rollout.status?.stableRS;
    this.#attempt = attemptOf(stage.rollout);
    this.#nextStep = this.#stepsCompleted() ?? 0;
    this.#notePods();
  }

  follow(stage: Stage, cues: Cues): void {
    this.#stage = stage;
    this.#cues = cues;
    this.halted = undefined;
    this.#unfollow = stage.cluster.store.onChange((change) => this.#note(change));
    cues.onFrame?.(this.#frame());
    cues.onStepStart?.(this.#nextStep);
  }

  /** Whether the new revision is the stable one, and alone. */
  get promoted(): boolean {
    const { status } = this.#stage.rollout;
    // A revision that crashes need not ever be Healthy.
    if ((status?.phase !== 'Healthy' && !this.crashLog) || status?.stableRS === this.#stableHash) return false;
    return this.census().size('stable', 'superseded', 'experiment') === 0;
  }

  get nextStep(): number {
    return this.#nextStep;
  }

  census(): Census {
    return new Census(this.#stage, this.#stableHash);
  }

  /** The time is that of the latest change. */
  standing(): Standing {
    const census = this.census();
    const placement = this.#placementLog?.placement(census);
    return { ...census.standing(this.mark().seconds), ...(placement && { placement }) };
  }

  mark(): Mark {
    return { seconds: (this.#lastChangeAt - this.#startedAt) / 1000, afterSteps: this.completed.length };
  }

  #note(change: Change): void {
    const { kind } = change.kind;
    if (kind === EVENT.kind || kind === ANALYSIS_RUN.kind || this.halted || this.#isAftermath(change)) return;
    // A workload's status only repeats what has happened, and Kubernetes may write it much later.
    if (IN_PLACE_KINDS.some((each) => each.kind === kind) && change.before?.spec === change.after?.spec) return;
    this.#lastChangeAt = this.#stage.now;
    if (kind === (this.#placementLog ? POD : REPLICA_SET).kind) this.#notePods();
    if (kind === POD.kind && !change.before) this.#placementLog?.noteCreated(change.after as Pod);
    if (kind === EXPERIMENT.kind) this.#noteExperiment(change);
    this.#noteSteps(change);
    if (kind === ROLLOUT.kind && !this.halted) this.#noteApprovals();
    this.#noteTrouble();
    this.crashLog?.note(change, this.#stage.rollout, this.mark());
    this.#cues.onFrame?.(this.#frame());
  }

  /** An abort may keep the canary's pods, whose crashes then go on for ever and are no part of the update. */
  #isAftermath({ kind, before, after }: Change): boolean {
    const isHeld = this.abort !== null && neverDowngrades(this.#stage);
    if (!this.crashLog || (typeof this.abort?.abortSeconds !== 'number' && !isHeld)) return false;
    return kind.kind === POD.kind || before?.spec === after?.spec;
  }

  #frame(): Frame {
    const census = this.census();
    const { phase = '', message = '' } = this.#stage.rollout.status ?? {};
    const available = { canary: census.available('canary'), stable: census.available('stable') };
    const crashes = this.crashLog?.state && { crashes: this.crashLog.state };
    const standing = census.standing(this.mark().seconds);
    return { ...standing, stepIndex: this.completed.length, available, ...crashes, phase, message };
  }

  #notePods(): void {
    const census = this.census();
    this.peakPods = Math.max(this.peakPods, census.size('canary', 'stable', 'superseded', 'experiment'));
    this.peakRequests = largerRequests(this.peakRequests, census.requests());
    const available = census.available('canary', 'stable', 'superseded');
    this.minAvailable = Math.min(this.minAvailable, available);
    this.#placementLog?.noteAvailable(available);
  }

  #noteExperiment(change: Change): void {
    const isCurrent = change.after?.metadata.name === this.#stage.rollout.status?.canary?.currentExperiment;
    if (!isCurrent || isEnding(change.before) || !isEnding(change.after)) return;
    this.#experiment = this.#moment(change);
    if (this.#nextStep === this.#cues.haltAt) this.#complete(this.#experiment);
  }

  // The controller saves its status before the writes of the next step, so the counts are still those of the last.
  #noteSteps(change: Change): void {
    const completed = this.#stepsCompleted();
    if (completed === undefined) return;
    const attempt = attemptOf(this.#stage.rollout);
    if (attempt !== this.#attempt) {
      this.#attempt = attempt;
      this.#nextStep = 0;
      this.#experiment = undefined;
    }
    while (this.#nextStep < completed && !this.halted) {
      const isStatus = change.kind.kind === ROLLOUT.kind;
      // A move that completes a stage belongs to it. A status tells of the next already.
      if (!isStatus) this.#cues.onFrame?.(this.#frame());
      this.#complete(this.#experiment ?? this.#moment(isStatus ? change : undefined));
    }
  }

  #complete({ standing, world }: Moment): void {
    const index = this.#nextStep++;
    this.#experiment = undefined;
    this.completed.push({ index, standing: { ...standing, seconds: this.mark().seconds }, world });
    this.#placementLog?.startRow();
    if (index === this.#cues.haltAt) this.halted = world;
    if (this.halted) this.#unfollow();
    else this.#cues.onStepStart?.(this.#nextStep);
  }

  #moment(undone: Change | undefined): Moment {
    const world = this.#stage.world(undone);
    return {
      standing: this.standing(),
      world: world.rollout.status?.stableRS === this.#stableHash ? world : undefined,
    };
  }

  /** Undefined before the update begins, and while it is aborted. */
  #stepsCompleted(): number | undefined {
    const { rollout, cluster } = this.#stage;
    const { currentPodHash, abort, abortedAt } = rollout.status ?? {};
    if (currentPodHash === this.#stableHash || abort || abortedAt) return undefined;
    return stepsCompleted(rollout, () => this.census().size('stable'), cluster.store);
  }

  #noteApprovals(): void {
    const { rollout } = this.#stage;
    for (const { aboveWeight } of awaitedBy(rollout)) {
      const key = `${this.#attempt}/${aboveWeight}`;
      if (!this.approvals.has(key)) this.approvals.set(key, { ...this.mark(), index: this.#nextStep, aboveWeight });
    }
  }

  #noteTrouble(): void {
    const { currentPodHash, abort, conditions } = this.#stage.rollout.status ?? {};
    // While a change settles, the status still tells of the update that it is to supersede.
    if (currentPodHash === this.#stableHash || isSettling(this.#stage.rollout)) return;
    if (conditions?.some(({ reason }) => reason === 'ProgressDeadlineExceeded')) this.missedDeadline ??= this.mark();
    if (abort) this.abort ??= { ...this.mark(), abortSeconds: null };
    if (this.abort?.abortSeconds === null && this.census().isAllStable()) {
      this.abort.abortSeconds = Number((this.mark().seconds - this.abort.seconds).toFixed(3));
    }
  }
}

/** The steps start again when this changes. */
function attemptOf({ status }: Rollout): string {
  return `${status?.currentPodHash}/${status?.currentStepHash}`;
}

function isEnding(experiment: KubeObject | undefined): boolean {
  const { phase, templateStatuses = [] } = (experiment as Experiment | undefined)?.status ?? {};
  return isOutcome(phase) || templateStatuses.some(({ status }) => isOutcome(status));
}
