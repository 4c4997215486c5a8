import type { Clock } from '../cluster/clock.ts';
import type { Cluster } from '../cluster/port.ts';
import type { Log } from './log.ts';

/** All that the controller has of the outside world, so that it runs the same on a real cluster and on the embedded one. */
export interface Runtime {
  cluster: Cluster;
  clock: Clock;
  log: Log;
  /** Aborts when the controller must stop. */
  signal: AbortSignal;
}

/** A watch that ends sooner than this counts as a failure, so that a proxy that cuts every one short causes no storm. */
export const HEALTHY_WATCH_MS = 1000;

/** The wait before another try, which doubles with each failure in a row. */
export function backoffMs(failures: number, firstMs: number, longestMs: number): number {
  return Math.min(longestMs, firstMs * 2 ** (failures - 1));
}
