import type { Options } from '../core/model/snapshot.ts';
import type { Cache } from './cache.ts';
import type { Executor } from './executor.ts';
import type { ReadTracker } from './read-tracker.ts';
import type { Recorder } from './recorder.ts';
import type { Runtime } from './runtime.ts';
import type { Turnstile } from './turnstile.ts';

/** What all reconcilers share. */
export interface Dependencies {
  runtime: Runtime;
  options: Options;
  cache: Cache;
  reads: ReadTracker;
  executor: Executor;
  /** Its requests go first. */
  urgentExecutor: Executor;
  recorder: Recorder;
  /** Only with a request budget. */
  turnstile: Turnstile | undefined;
}
