// A pod's status, as a kubelet would write it. Only its first container ever fails.

import type { ContainerStatus, Pod } from '../../api/objects.ts';
import { timestampInSeconds } from '../../api/time.ts';
import type { Cohort, Crash, ExitReason } from './pods.ts';

/** The kubelet notices an exit within about this time, and restarts the container at once unless it is backing off. */
const NOTICE_MS = 1000;
export const LONGEST_BACK_OFF_MS = 300_000;
const [FIRST_BACK_OFF_MS, FORGET_BACK_OFF_MS] = [10_000, 600_000];

const EXIT_CODES: Record<ExitReason, number> = { Error: 1, OOMKilled: 137, Unknown: 255 };

export function nextCrash({ crash, createdAt }: Cohort, reason: ExitReason, now: number): Crash {
  const startedAt = crash?.restartAt ?? createdAt;
  const inARow = crash && now - startedAt < FORGET_BACK_OFF_MS ? crash.inARow + 1 : 1;
  const waitMs = inARow === 1 ? NOTICE_MS : Math.min(FIRST_BACK_OFF_MS * 2 ** (inARow - 2), LONGEST_BACK_OFF_MS);
  return { count: (crash?.count ?? 0) + 1, inARow, reason, startedAt, at: now, restartAt: now + waitMs };
}

/** When time alone next changes the status. Infinity if it never will. */
export function nextChangeOf({ readyAt, crash }: Cohort, now: number): number {
  const times = crash && readyAt > now ? [crash.at + NOTICE_MS, crash.restartAt, readyAt] : [readyAt];
  return Math.min(...times.filter((time) => time > now));
}

export function statusOf(pod: Cohort, cannotPull: boolean, now: number): NonNullable<Pod['status']> {
  const { readyAt, createdAt, failedAt, crash } = pod;
  const ready = readyAt <= now;
  const lastTransitionTime = timestampInSeconds(ready ? readyAt : (failedAt ?? createdAt));
  const container = crash ? crashed(crash, ready, now) : cannotPull ? unpulled(pod, ready) : undefined;
  const { name = '', image } = pod.template.spec?.containers?.[0] ?? {};
  return {
    phase: ready || crash || failedAt !== undefined ? 'Running' : 'Pending',
    startTime: timestampInSeconds(createdAt),
    conditions: [{ type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime }],
    ...(container && { containerStatuses: [{ name, image, ready, ...container }] }),
  };
}

type State = Pick<ContainerStatus, 'restartCount' | 'state' | 'lastState'>;

function crashed({ count, reason, startedAt, at, restartAt }: Crash, ready: boolean, now: number): State {
  const terminated = {
    reason,
    exitCode: EXIT_CODES[reason],
    startedAt: timestampInSeconds(startedAt),
    finishedAt: timestampInSeconds(at),
  };
  if (ready || now >= restartAt)
    return {
      restartCount: count,
      state: { running: { startedAt: timestampInSeconds(restartAt) } },
      lastState: { terminated },
    };
  if (now < at + NOTICE_MS) return { restartCount: count - 1, state: { terminated } };
  return { restartCount: count - 1, state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: { terminated } };
}

function unpulled({ template }: Cohort, ready: boolean): State {
  const message = `Back-off pulling image "${template.spec?.containers?.[0]?.image}"`;
  return { restartCount: 0, state: ready ? { running: {} } : { waiting: { reason: 'ImagePullBackOff', message } } };
}
