import type { Rollout } from '../api/rollout.ts';
import { isSettling } from '../core/model/config.ts';
import { planAborts, UNTIMED } from './aborts.ts';
import { type Lacking, withoutPolicies, withStandInPolicies } from './approvals.ts';
import { changesIn } from './config-revisions.ts';
import { checkCrashingSize } from './crash-limit.ts';
import { CrashLog } from './crash-log.ts';
import type { CrashScript } from './crashing-release.ts';
import { Recorder } from './recorder.ts';
import type {
  AbortPlan,
  ApprovalWait,
  ConfigChange,
  Frame,
  Live,
  Mark,
  PlannedUpdate,
  Step,
  StepPlan,
  WhatIf,
} from './report.ts';
import { type Faults, MOST_WRITES, type RunResult, Stage } from './stage.ts';
import { askedWeights, isAnalysed, isManual, stepsOf } from './steps.ts';
import { isPausedByGuard } from './waits.ts';
import { runningIn, type World, withRollout } from './world.ts';

export interface Script {
  podStartupSeconds: number;
  whatIf?: WhatIf | undefined;
  approvals: readonly Lacking[];
  /** With crashes, the person promotes at once all the same. */
  prompt?: boolean | undefined;
  /** Hears of the start of the update and of every write after. */
  onFrame?: ((frame: Frame) => void) | undefined;
}

/** How long a person watches a release that may crash, at each pause that has no duration. */
export const WATCH_SECONDS = 3600;

interface ConfigFindings {
  /** Whether the update has yet to start, which with snapshots it does only after a wait. */
  waitsToSettle: boolean;
  configChanges: ConfigChange[] | null;
}

export interface Findings extends Live, ConfigFindings {
  update: PlannedUpdate;
  /** With `workloadRef`, the controller may be the one to set this. */
  replicas: number;
  workloadPods: number;
  /** Whether a person let time pass at a pause. */
  hasWatched: boolean;
}

export type Rehearsal =
  | Findings
  /** There is no update to plan, since the Rollout does not become healthy. This is what the controller said. */
  | { refusal: string };

/** Plays the update that is under way to its end. Where there is none, it lets the Rollout come to rest and starts one. */
export async function rehearse(given: World, script: Script): Promise<Rehearsal> {
  const world = withoutPolicies(given);
  const opening = await withStage(world, script, (stage) => openingOf(stage, world));
  if ('refusal' in opening) return opening;
  const crashes = crashScriptOf(script);
  if (crashes) checkCrashingSize(world.rollout, runningIn(opening.world).spec.replicas ?? 1);
  const neverStarts = script.whatIf?.type === 'neverStarts';
  // They come only now, since they would hold the first deploy too.
  const bound = withStandInPolicies(opening.world, script.approvals, given.rollout.status?.serin?.policy?.routing);
  return withStage(bound, { ...script, crashes, neverStarts }, async (stage) => {
    const recorder = new Recorder(stage, crashes && new CrashLog({ ...stage.rollout, spec: stage.spec }));
    const facts = { replicas: stage.spec.replicas ?? 1, workloadPods: recorder.census().workloadPods() };
    const start = recorder.standing();
    const ending = await perform(stage, recorder, opening.state === 'resting', script);
    const worlds = [opening.state === 'updating' ? world : undefined, ...recorder.completed.map(({ world }) => world)];
    const [now = UNTIMED, ...later] = await planAborts(worlds, script.podStartupSeconds);
    const approvals = approvalWaits(world.rollout, recorder, script.approvals);
    const update = {
      ...plannedUpdateOf(ending, world.rollout, recorder, later),
      ...(approvals.length > 0 && { approvals }),
    };
    const { state, config } = opening;
    return { ...facts, ...config, hasWatched: stage.hasWatched, state, start: { ...start, ...now }, update };
  });
}

function crashScriptOf({ whatIf, prompt }: Script): CrashScript | undefined {
  if (whatIf?.type !== 'crashes') return undefined;
  return { afterSeconds: whatIf.afterSeconds, waitSeconds: prompt ? 0 : WATCH_SECONDS };
}

type Setting = Pick<Script, 'podStartupSeconds'> & Faults;

async function withStage<T>(world: World, setting: Setting, use: (stage: Stage) => Promise<T>): Promise<T> {
  const stage = new Stage(world, setting.podStartupSeconds, setting);
  return use(stage).finally(() => stage.close());
}

type Opening = { state: Live['state']; world: World; config: ConfigFindings } | { refusal: string };

/** A status may be older than the spec, so the controller has a look before the status is believed. */
async function openingOf(stage: Stage, world: World): Promise<Opening> {
  await stage.run(() => true);
  const waitsToSettle = isSettling(stage.rollout);
  if (waitsToSettle) await stage.run(() => !isSettling(stage.rollout));
  const { stableRS, currentPodHash, abort, conditions } = stage.rollout.status ?? {};
  const isValid = !conditions?.some(({ type }) => type === 'InvalidSpec');
  if (isValid && stableRS && stableRS !== currentPodHash) {
    const retries = abort && world.rollout.status?.abort;
    const config = { waitsToSettle, configChanges: changesIn(stage.world()) };
    return retries
      ? { state: 'aborted', world: withRollout(world, { status: { abort: null } }), config }
      : { state: 'updating', world, config };
  }
  if ((await stage.run(() => stage.rollout.status?.phase === 'Healthy')) !== 'reached') {
    return { refusal: stage.rollout.status?.message ?? 'the controller does not act on this Rollout' };
  }
  // Whatever is still settling is long past when an update comes.
  await stage.run(() => false);
  return { state: 'resting', world: stage.world(), config: { waitsToSettle: true, configChanges: [] } };
}

type Ending = Pick<PlannedUpdate, 'outcome' | 'message' | 'whatIf'>;

async function perform(stage: Stage, recorder: Recorder, updates: boolean, script: Script): Promise<Ending> {
  const { whatIf, onFrame } = script;
  let at: Mark | null = null;
  const befall = (where: Stage): void => {
    at = recorder.mark();
    if (whatIf) inflict(whatIf, where);
  };
  const finish = async (where: Stage): Promise<Ending> => {
    const result = await where.run(
      () => recorder.promoted || recorder.halted !== undefined || awaitsDecision(where.rollout),
    );
    return { ...verdict(result, where.rollout), whatIf: whatIf ? { ...whatIf, at } : null };
  };

  const endsStep = whatIf?.type === 'abort' || whatIf?.type === 'secondUpdate';
  const onStepStart = (index: number): void => {
    if (!whatIf || endsStep || at) return;
    if (!('step' in whatIf) || (whatIf.step === index && index < stepsOf(stage.rollout).length)) befall(stage);
  };
  if (whatIf?.type === 'failedAnalysis') stage.measurements.health = 'mayFail';
  recorder.follow(stage, { onFrame, onStepStart, haltAt: endsStep ? whatIf.step : undefined });
  if (updates) stage.update();
  const ending = await finish(stage);
  if (!recorder.halted) return ending;
  // The first stage has gone on into the next step, so the rest is played on a copy from just before.
  return withStage(recorder.halted, script, (branch) => {
    recorder.follow(branch, { onFrame });
    befall(branch);
    return finish(branch);
  });
}

function inflict(whatIf: WhatIf, stage: Stage): void {
  if (whatIf.type === 'abort') stage.command({ abort: true });
  if (whatIf.type === 'secondUpdate') stage.update();
  if (whatIf.type === 'neverStarts') stage.neverStarts = true;
  if (whatIf.type === 'failedAnalysis') stage.measurements.health = 'failing';
  if (whatIf.type === 'scale') {
    stage.scale(whatIf.replicas);
    stage.unhurried = true;
  }
}

/** Only a person can say what comes after the guard's pause, so a plan ends there, unless a new revision is about to start. */
function awaitsDecision(rollout: Rollout): boolean {
  return isPausedByGuard(rollout) && !rollout.status?.abort && !isSettling(rollout);
}

function verdict(result: RunResult, rollout: Rollout): Pick<PlannedUpdate, 'outcome' | 'message'> {
  const { status } = rollout;
  if (awaitsDecision(rollout)) return { outcome: 'paused', message: status?.serin?.cause ?? status?.message ?? null };
  if (result === 'reached') return { outcome: 'promoted', message: null };
  if (result === 'still') return { outcome: status?.abort ? 'aborted' : 'stalled', message: status?.message ?? null };
  const message = `the update takes more than the limit of ${MOST_WRITES} writes; plan it with fewer --replicas`;
  return { outcome: 'unfinished', message };
}

function plannedUpdateOf(ending: Ending, rollout: Rollout, recorder: Recorder, aborts: AbortPlan[]): PlannedUpdate {
  const { outcome, message, whatIf } = ending;
  const { peakPods, peakRequests, minAvailable, abort, missedDeadline, nextStep: index } = recorder;
  const step = stepsOf(rollout)[index];
  const isBetweenSteps = whatIf?.type === 'abort' && whatIf.at !== null;
  return {
    outcome,
    message,
    peakPods,
    peakRequests,
    minAvailable,
    steps: stepPlans(rollout, recorder, aborts),
    stoppedIn: step && !isBetweenSteps ? { index, step } : null,
    end: recorder.standing(),
    endRequests: recorder.census().requests(),
    whatIf,
    abort,
    missedDeadline,
    ...(recorder.crashLog && { crashes: recorder.crashLog.crashes }),
  };
}

function approvalWaits(rollout: Rollout, { approvals }: Recorder, lacking: readonly Lacking[]): ApprovalWait[] {
  return [...approvals.values()].flatMap(({ aboveWeight, index, ...mark }) =>
    lacking
      .filter((each) => each.aboveWeight === aboveWeight)
      .map(({ policy }) => ({ policy, index: index < stepsOf(rollout).length ? index : null, ...mark })),
  );
}

function stepPlans(rollout: Rollout, { completed }: Recorder, aborts: AbortPlan[]): StepPlan[] {
  const steps = stepsOf(rollout);
  const asked = askedWeights(rollout);
  return completed.map(({ index, standing }, i) => {
    const step = steps[index] as Step;
    const marks = { manual: isManual(step), analysisAssumed: isAnalysed(step) };
    return {
      index,
      step,
      ...standing,
      askedWeight: asked[index] ?? null,
      ...marks,
      ...(aborts[i] ?? UNTIMED),
    };
  });
}
