import type { RolloutEvent } from '../api/changes.ts';
import type { Kind, Ref } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';

/** A running controller's cache, narrowed to the objects with its instance id. Reading starts no watch. */
export interface Inventory {
  get(ref: Ref): KubeObject | undefined;
  all(kind: Kind): KubeObject[];
  /** Why it cannot be relied on, if the objects that it runs have not been listed or it is known to be out of date. */
  whyStale(): string | undefined;
}

/** Is told what a process's controllers do, and has no say in it. */
export interface Observer {
  started(inventory: Inventory): void;
  stopped(inventory: Inventory): void;
  /** The object has appeared, changed or gone. */
  changed(ref: Ref): void;
  queued(ref: Ref): void;
  /** A pass begins. The result is called when it ends. */
  passing(ref: Ref): (failed: boolean) => void;
  recorded(subject: KubeObject, event: RolloutEvent): void;
  /** A notification about this Rollout has been sent, or given up. */
  notified(ref: Ref, outcome: { event: RolloutEvent | null; failed: boolean; seconds: number }): void;
}
