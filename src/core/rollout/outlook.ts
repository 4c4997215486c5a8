import { describeRef } from '../../api/kinds.ts';
import type { Snapshot } from '../decision.ts';
import { type Moves, safeMoves } from '../gate/gate.ts';
import { basicIntent } from '../intent/basic.ts';
import { blueGreenIntent } from '../intent/blue-green.ts';
import type { Intent } from '../intent/intent.ts';
import { routedIntent } from '../intent/routed.ts';
import { advance } from './advance.ts';
import { awaited } from './awaited.ts';
import { aborted, type Course, courseOf, restarted } from './course.ts';
import { isCutOff, isOnTrial, whyExperimentIsCutOff } from './cut-off.ts';
import { dueAt, isStableAiling, type Progress, progressOf } from './deadline.ts';
import { describeEntry } from './plugins/entries.ts';
import { type Scene, sceneOf } from './scene.ts';
import type { Subject } from './subject.ts';
import { allOf, describeTrial } from './trials/trials.ts';

/** Where a Rollout stands once it has gone as far as it can in this pass. */
export interface Outlook {
  scene: Scene;
  intent: Intent;
  moves: Moves;
  /** What it waits for, pauses aside. */
  awaited: string | undefined;
  progress: Progress | undefined;
  timedOut: boolean;
}

/** Steps that are already satisfied cost no pass and no write of their own. */
export function outlookOf(snapshot: Snapshot, subject: Subject): Outlook {
  let course = courseOf(subject, snapshot);
  for (;;) {
    const outlook = lookAt(sceneOf(snapshot, subject, course));
    const next = nextCourse(outlook);
    if (!next) return outlook;
    course = next;
  }
}

function lookAt(scene: Scene): Outlook {
  const intent = scene.blueGreen ? blueGreenIntent(scene) : scene.routed ? routedIntent(scene) : basicIntent(scene);
  const moves = safeMoves(scene, intent);
  const wait =
    awaited(scene, intent, moves) ?? (isCutOff(scene) ? 'waiting for requests to reach the canary' : undefined);
  const progress = progressOf(scene, intent, wait === undefined);
  return { scene, intent, moves, awaited: wait, progress, timedOut: scene.now >= dueAt(scene, progress) };
}

function nextCourse({ scene, awaited, progress, timedOut }: Outlook): Course | undefined {
  const { course } = scene;
  const failed = allOf(scene.trials).find(({ phase }) => phase === 'Failed' || phase === 'Error');
  if (failed) return aborted(course, scene.now, describeTrial(failed));
  if (scene.plugins.run?.phase === 'Failed') return aborted(course, scene.now, describeEntry(scene.plugins.run));
  const unreached = whyExperimentIsCutOff(scene);
  if (unreached) return aborted(course, scene.now, unreached);
  const cutOff = isCutOff(scene);
  if (cutOff && isOnTrial(scene)) return restarted(course);
  if (!course.stableAiling && isStableAiling(scene, progress)) return { ...course, stableAiling: true };
  const next = cutOff ? undefined : advance(scene, awaited === undefined);
  if (next || !timedOut || !scene.updating || !scene.rollout.spec.progressDeadlineAbort) return next;
  return aborted(course, scene.now, `${describeRef(scene.current.ref)} has timed out progressing`);
}
