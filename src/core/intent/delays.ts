import { SCALE_DOWN_DEADLINE } from '../../api/labels.ts';
import { parseTime } from '../../api/time.ts';
import type { Revision } from '../rollout/revisions.ts';
import type { Scene } from '../rollout/scene.ts';
import { commonSettings } from '../rollout/strategy.ts';
import type { Target } from './intent.ts';

const DEFAULT_DELAY_SECONDS = 30;

/** The revisions behind a router or an active Service that are on their way to no pods, newest first, each with its scale-down delay. */
export function retiredTargets(scene: Scene): Target[] {
  const { current, course } = scene;
  const settings = commonSettings(scene.rollout);
  const old = scene.old.toReversed();
  const delayed = old
    .filter((revision) => isDelayed(scene, revision))
    .slice(0, Math.max(0, settings.scaleDownDelayRevisionLimit ?? old.length));
  const delayMs = (settings.scaleDownDelaySeconds ?? DEFAULT_DELAY_SECONDS) * 1000;
  return [
    ...(course.abort ? [{ revision: current, size: 0, lingerMs: abortDelayMs(scene) }] : []),
    ...old.map((revision) => ({ revision, size: 0, lingerMs: delayed.includes(revision) ? delayMs : undefined })),
  ];
}

export function scaleDownDeadline(revision: Revision): number | undefined {
  return parseTime(revision.replicaSet?.metadata.annotations?.[SCALE_DOWN_DEADLINE]);
}

/** A delay that has begun runs out. None begins for a canary that a later update supersedes. */
function isDelayed({ current, stable, dynamic }: Scene, revision: Revision): boolean {
  return revision.size > 0 && (scaleDownDeadline(revision) !== undefined || (current === stable && !dynamic));
}

/** A dynamic canary gives its pods back as the stable regrows, unless the manifest asks for a delay. */
function abortDelayMs({ rollout, dynamic }: Scene): number | undefined {
  const seconds = commonSettings(rollout).abortScaleDownDelaySeconds ?? (dynamic ? undefined : DEFAULT_DELAY_SECONDS);
  if (seconds === undefined) return undefined;
  return seconds === 0 ? Number.POSITIVE_INFINITY : seconds * 1000;
}
