// Whether the stable revision itself keeps crashing. No abort helps then, so all that Serin can do is to say so.

import type { Rollout } from '../../api/rollout.ts';
import type { Revision } from '../../workloads/workload.ts';
import { conditionOf } from '../model/conditions.ts';
import { type CrashLoop, guardSettingsOf, STABLE_CRASHING } from '../model/guard.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { loopsUntil } from './health.ts';

/** Fewer pods than this in a crash loop are more likely a bad node than a bad revision. */
const LEAST_SHARE = 0.25;

/** Between two looks at its pods, what the status says of this stable stands. */
export function stableCrashLoopOf(
  { now, podsOf }: Pick<Snapshot, 'now' | 'podsOf'>,
  rollout: Rollout,
  stable: Revision,
): CrashLoop | 'as-before' | undefined {
  const { upMs } = guardSettingsOf(rollout) ?? {};
  if (upMs === undefined) return undefined;
  const { stableRS, conditions } = rollout.status ?? {};
  const wasLooping = stableRS === stable.hash && conditionOf(conditions, STABLE_CRASHING) !== undefined;
  const { pods } = podsOf(stable);
  if (!pods) return wasLooping ? 'as-before' : undefined;
  const looping = pods.filter((pod) => loopsUntil(pod, upMs) > now);
  // It begins only with a pod that is down, since the restarts of one that is ready may have come before it had served.
  const exit = looping.find(({ isReady }) => wasLooping || !isReady)?.lastExit;
  if (!exit || looping.length < pods.length * LEAST_SHARE) return undefined;
  return { exit, changesAt: looping.reduce((first, pod) => Math.min(first, loopsUntil(pod, upMs)), Infinity) };
}
