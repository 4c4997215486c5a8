// A container that exits and is restarted, as a kubelet reports it. It is written apart from the embedded cluster's, so that the
// scenarios compare the two.

export type ExitReason = 'Error' | 'OOMKilled' | 'Unknown';

export interface Crash {
  count: number;
  reason: ExitReason;
  /** The start of the run that it ended. */
  startedAt: number;
  at: number;
  backOffAt: number;
  restartAt: number;
  readyAt: number;
}

const EXIT_CODES = { Error: 1, OOMKilled: 137, Unknown: 255 };

/** The first restart comes at once. Each later one waits twice as long as the last, up to 30 times the first back-off. */
export function nextCrash({ crash, startedAt }: any, reason: ExitReason, { backOffMs, startMs }: any): Crash {
  const at = Date.now();
  const count = (crash?.count ?? 0) + 1;
  const backOffAt = at + backOffMs / 10;
  const restartAt = count === 1 ? backOffAt : at + backOffMs * Math.min(2 ** (count - 2), 30);
  const began = crash?.restartAt ?? Date.parse(startedAt);
  return { count, reason, startedAt: began, at, backOffAt, restartAt, readyAt: restartAt + startMs };
}

/** Changes whenever the container's status does. */
export function stageOf(crash: Crash | undefined): string | undefined {
  return crash && `${crash.count} ${Date.now() >= crash.backOffAt} ${Date.now() >= crash.restartAt}`;
}

export function crashedContainer({ count, reason, startedAt, at, backOffAt, restartAt }: Crash) {
  const time = (ms: number) => new Date(ms).toISOString();
  const terminated = { reason, exitCode: EXIT_CODES[reason], startedAt: time(startedAt), finishedAt: time(at) };
  const lastState = { terminated };
  if (Date.now() >= restartAt)
    return { restartCount: count, state: { running: { startedAt: time(restartAt) } }, lastState };
  const down = { restartCount: count - 1, started: false };
  if (Date.now() < backOffAt) return { ...down, state: { terminated } };
  return { ...down, state: { waiting: { reason: 'CrashLoopBackOff', message: 'back-off restarting' } }, lastState };
}
