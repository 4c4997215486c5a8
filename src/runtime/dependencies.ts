import type { RolloutEvent } from '../api/changes.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Cluster } from '../cluster/port.ts';
import type { Options } from '../core/model/snapshot.ts';
import type { Cache } from './cache.ts';
import type { Executor } from './executor.ts';
import type { ReadTracker } from './read-tracker.ts';
import type { Recorder } from './recorder.ts';
import type { Runtime } from './runtime.ts';
import type { Scheduler } from './scheduler/scheduler.ts';

/** What all reconcilers share. */
export interface Dependencies {
  runtime: Runtime;
  /** Its requests go first. */
  urgentRuntime: Runtime;
  options: Options;
  /** The controller's own namespace. */
  home: string;
  cache: Cache;
  reads: ReadTracker;
  executor: Executor;
  urgentExecutor: Executor;
  recorder: Recorder;
  scheduler: Scheduler;
  /** For requests that a namespace causes outside its passes, which count against it wherever they go. */
  clusterFor(namespace: string): Cluster;
  /** The status of `next`, with whatever must be saved in the same write. It waits for nothing. */
  statusToSave(stored: KubeObject, next: KubeObject, events: readonly RolloutEvent[]): object;
}
