// Waits on watches, so that the driver takes little of the CPU that it shares with what it measures.
import type { Kind } from '../../src/api/kinds.ts';
import type { KubeObject } from '../../src/api/objects.ts';
import { type Cluster, hasStatus, type Scope } from '../../src/cluster/port.ts';

const STALL_MS = 300_000;

interface Goal<T> {
  /** Completes "Waited in vain for …". */
  what: string;
  kind: Kind;
  scope?: Scope;
  count: number;
  isMet(object: T): boolean;
  signal: AbortSignal;
}

/** Reports every object and then every change, until the signal aborts. */
export async function follow<T extends KubeObject>(
  cluster: Cluster,
  { kind, scope, signal }: { kind: Kind; scope?: Scope; signal: AbortSignal },
  see: (object: T, deleted: boolean) => void,
): Promise<void> {
  while (!signal.aborted) {
    const { items, resourceVersion } = await cluster.list<T>(kind, scope);
    for (const item of items) see(item, false);
    try {
      await cluster.watch<T>(kind, { ...scope, resourceVersion, signal }, (event) => {
        if (event.type !== 'BOOKMARK') see(event.object, event.type === 'DELETED');
      });
    } catch (error) {
      if (!hasStatus(error, 410)) throw error;
    }
  }
}

/** Resolves when `count` objects have met the goal, with the time at which each, by its name, first did. */
export async function until<T extends KubeObject>(cluster: Cluster, goal: Goal<T>): Promise<Map<string, number>> {
  const met = new Map<string, number>();
  const over = new AbortController();
  const stall = setTimeout(() => over.abort(), STALL_MS);
  let straggler: T | undefined;
  await follow<T>(cluster, { ...goal, signal: AbortSignal.any([goal.signal, over.signal]) }, (object) => {
    if (met.has(object.metadata.name)) return;
    stall.refresh();
    if (goal.isMet(object)) met.set(object.metadata.name, Date.now());
    else straggler = object;
    if (met.size === goal.count) over.abort();
  }).finally(() => clearTimeout(stall));
  if (met.size >= goal.count) return met;
  goal.signal.throwIfAborted();
  const { metadata, status } = (straggler ?? {}) as Partial<KubeObject> & { status?: object };
  const last = `The last to change was ${metadata?.name}, with the status ${JSON.stringify(status)}.`;
  throw new Error(`Waited in vain for ${goal.what}: only ${met.size} of ${goal.count}. ${last}`);
}
