import type { Rollout } from '../api/rollout.ts';
import { Recorder } from './recorder.ts';
import type { Course, Frame, Step, StepPlan } from './report.ts';
import { MOST_WRITES, type Setting, Stage } from './stage.ts';
import { isManual, stepsOf } from './steps.ts';

export interface Findings extends Pick<Recorder, 'workloadPods' | 'missedDeadline'> {
  course: Course;
  /** With `workloadRef`, the controller may be the one to set this. */
  replicas: number;
}

export type Rehearsal =
  | Findings
  /** The first deploy did not complete, and this is what the controller said. */
  | { refusal: string };

/** Deploys a Rollout, updates it, and tells how that went. `onFrame` hears of the start and of every write after. */
export async function rehearse(setting: Setting, onFrame?: (frame: Frame) => void): Promise<Rehearsal> {
  const stage = new Stage(setting);
  try {
    if ((await stage.run(() => stage.rollout.status?.phase === 'Healthy')) !== 'reached') {
      return { refusal: stage.rollout.status?.message ?? 'the controller does not act on this Rollout' };
    }
    // Whatever the first deploy left settling is long past when an update comes.
    await stage.run(() => false);
    return await rehearseUpdate(stage, onFrame);
  } finally {
    await stage.close();
  }
}

async function rehearseUpdate(stage: Stage, onFrame?: (frame: Frame) => void): Promise<Rehearsal> {
  const recorder = new Recorder(stage);
  let end = recorder.standing();
  if (onFrame) stage.cluster.store.onChange(() => onFrame(recorder.frame()));
  stage.update();
  const result = await stage.run(() => {
    end = recorder.standing();
    return recorder.promoted;
  });
  const { peakPods, minAvailable, workloadPods, missedDeadline } = recorder;
  const steps = stepPlans(stage.rollout, recorder);
  const course = { ...verdict(result, stage.rollout), peakPods, minAvailable, steps, end };
  return { course, replicas: stage.rollout.spec.replicas ?? 1, workloadPods, missedDeadline };
}

function verdict(result: 'reached' | 'still' | 'spent', { status }: Rollout): Pick<Course, 'outcome' | 'message'> {
  if (result === 'reached') return { outcome: 'promoted', message: null };
  if (result === 'still') return { outcome: status?.abort ? 'aborted' : 'stalled', message: status?.message ?? null };
  const message = `the update takes more than the limit of ${MOST_WRITES} writes; plan it with fewer --replicas`;
  return { outcome: 'unfinished', message };
}

function stepPlans(rollout: Rollout, { completed }: Recorder): StepPlan[] {
  const steps = stepsOf(rollout);
  const trafficRouting = rollout.spec.strategy?.canary?.trafficRouting;
  let setWeight = 0;
  let askedWeight: number | null = 0;
  return completed.map((standing, index) => {
    const step = steps[index] as Step;
    if (step.switch) askedWeight = 100;
    if (step.setWeight !== undefined) {
      setWeight = (100 * step.setWeight) / (trafficRouting?.maxTrafficWeight ?? 100);
      askedWeight = setWeight;
    }
    // Without a router, pods are the traffic.
    if (step.setCanaryScale && !trafficRouting) {
      askedWeight = step.setCanaryScale.matchTrafficWeight ? setWeight : (step.setCanaryScale.weight ?? null);
    }
    return { index, step, ...standing, askedWeight, manual: isManual(step) };
  });
}
