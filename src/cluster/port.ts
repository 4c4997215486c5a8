import type { Kind, Ref } from '../api/kinds.ts';
import type { MergePatch } from '../api/merge-patch.ts';
import type { KubeObject, LabelSelector } from '../api/objects.ts';

/**
 * What Serin needs of a cluster, with the Kubernetes API's semantics. Every object that comes back has its `apiVersion`
 * and `kind`, and must not be mutated. A refusal rejects with an ApiError; after any other error a write may have landed.
 */
export interface Cluster {
  /** A consistent, current list, from which a watch can start. Rejects with 404 when the kind is not served. */
  list<T extends KubeObject>(kind: Kind, options?: ListOptions): Promise<Listing<T>>;
  /**
   * Reports, in order, every change after `resourceVersion`. Resolves when the stream ends or `signal` aborts, and rejects
   * with 410 when that version is too old. It never hangs for good on a dead connection. A version that etcd has yet to reach,
   * as after a restore, is accepted. Such a watch says nothing, and in the end rejects with `Restored` unless etcd gets there first.
   */
  watch<T extends KubeObject>(
    kind: Kind,
    options: WatchOptions,
    onEvent: (event: WatchEvent<T>) => void,
  ): Promise<void>;
  /** The current object, or undefined when it or its kind does not exist. */
  get<T extends KubeObject>(ref: Ref): Promise<T | undefined>;
  /** Rejects with 400, naming the field, a ReplicaSet, Job or Rollout that has one that Kubernetes does not know. */
  create<T extends KubeObject>(kind: Kind, object: T): Promise<T>;
  /** A `metadata.resourceVersion` in the patch is a precondition: 409 when the object has changed. */
  patch<T extends KubeObject>(ref: Ref, patch: MergePatch, subresource?: 'status'): Promise<T>;
  /** Has the API server admit or refuse a patch, and store nothing. */
  dryRun(ref: Ref, patch: MergePatch, subresource?: 'status'): Promise<void>;
  /** What the object owns is deleted in the background. */
  delete(ref: Ref, preconditions?: { uid?: string; resourceVersion?: string }): Promise<void>;
  /**
   * Deletes a pod if its disruption budget allows that now, and rejects with 429 if not. The pod may terminate for a
   * while. 409 when it has changed, 404 when it is gone, and 500 when more than one budget covers it.
   */
  evict(ref: Ref, preconditions: { resourceVersion: string }): Promise<void>;
}

export interface Scope {
  /** Default: every namespace. */
  namespace?: string;
  /** Only objects that carry this label, whatever its value. */
  hasLabel?: string;
  /** Only objects whose labels match. */
  selector?: LabelSelector;
  /** Only the object of this name. */
  name?: string;
}

export interface ListOptions extends Scope {
  /** Gives what to keep of each item, or undefined to drop it. Called as items arrive, so a long list is never held whole. */
  keep?: (item: KubeObject) => KubeObject | undefined;
  /** Ends the list, which then rejects. With it, a wait that the API server asks for may outlast a request's time limit. */
  signal?: AbortSignal | undefined;
}

export interface Listing<T> {
  items: T[];
  resourceVersion: string;
}

export interface WatchOptions extends Scope {
  resourceVersion: string;
  signal: AbortSignal;
  /** Called when the server has accepted the watch, before any event. A refusal may take long, and never calls it. */
  onOpen?: (() => void) | undefined;
}

export type WatchEvent<T> =
  { type: 'ADDED' | 'MODIFIED' | 'DELETED'; object: T } | { type: 'BOOKMARK'; resourceVersion: string };

/** An error status from the API server. The message names the operation and carries the server's own words. */
export class ApiError extends Error {
  readonly status: number;
  /** From a `Retry-After` header. */
  readonly retryAfterMs: number | undefined;

  constructor(status: number, message: string, retryAfterMs?: number) {
    super(message);
    this.name = 'ApiError';
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }
}

/** The cluster's versions have gone backwards, so nothing that was read before is known to be true. */
export class Restored extends Error {
  constructor() {
    super("the cluster's resource versions have gone backwards, as when etcd is restored from a snapshot");
    this.name = 'Restored';
  }
}

/** For implementations of `list`. */
export function kept<T extends KubeObject>(items: T[], { keep }: ListOptions = {}): T[] {
  return keep ? items.flatMap((item) => (keep(item) as T | undefined) ?? []) : items;
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** How long the API server asked to wait before the next try, or 0. */
export function askedWaitMs(error: unknown): number {
  return (error instanceof ApiError && error.retryAfterMs) || 0;
}
