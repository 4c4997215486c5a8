// Turns a real API server's watches into the stream of changes that the checker takes.
import { isDeepStrictEqual } from 'node:util';
import type { Kind } from '../../src/api/kinds.ts';
import { controllerOf, type Deployment, type KubeObject, type ReplicaSet } from '../../src/api/objects.ts';
import { type Clock, sleep } from '../../src/cluster/clock.ts';
import { type Cluster, hasStatus } from '../../src/cluster/port.ts';
import type { Change } from './change.ts';
import { CHECK_KINDS } from './checks.ts';
import { isCopy } from './config.ts';
import { CONFIG_KINDS, keyOf } from './history.ts';
import { isEviction } from './pods.ts';

interface Received {
  object: KubeObject;
  deleted: boolean;
  at: number;
}

const RECONNECT_MS = 100;

/**
 * Record `POD` too where pods crash, or the checker finds no cause for the guard's abort. Give each of `changes()` to a
 * Checker's `observe`, and then call its `expectRest`.
 */
export class Recorder {
  readonly #cluster: Cluster;
  readonly #clock: Clock;
  readonly #received: Received[] = [];
  readonly #byOthers = new Set<string | undefined>();
  #gap: unknown;

  constructor(cluster: Cluster, clock: Clock) {
    this.#cluster = cluster;
    this.#clock = clock;
  }

  /** Resolves once every kind has been listed, and goes on watching until `signal` aborts. */
  async start(kinds: readonly Kind[], namespace: string, signal: AbortSignal): Promise<void> {
    for (const kind of kinds) {
      const { items, resourceVersion } = await this.#cluster.list(kind, { namespace });
      for (const object of items)
        this.#received.push({ object: this.byOthers(object), deleted: false, at: this.#clock.now() });
      void this.#follow(kind, namespace, resourceVersion, signal);
    }
  }

  /** Give it the result of each write that the test itself makes. */
  byOthers<T extends KubeObject>(written: T): T {
    this.#byOthers.add(written.metadata.resourceVersion);
    return written;
  }

  /** All that was received, in the order in which it was written. That order holds while one etcd stores every kind. */
  changes(): Change[] {
    if (this.#gap) throw new Error('A watch expired, so the history has a gap', { cause: this.#gap });
    const versionOf = ({ object }: Received): number => Number(object.metadata.resourceVersion);
    const ordered = this.#received.toSorted((a, b) => versionOf(a) - versionOf(b));
    // A change was made no later than any that followed it was received.
    const times = ordered.map(({ at }) => at);
    for (let i = times.length - 2; i >= 0; i--) times[i] = Math.min(...times.slice(i, i + 2));

    const latest = new Map<string, KubeObject | undefined>();
    return ordered.map(({ object, deleted, at }, index) => {
      const key = keyOf(object.kind, object.metadata.name);
      const [before, after] = [latest.get(key), deleted ? undefined : object];
      latest.set(key, after);
      const bySerin = !this.#byOthers.has(object.metadata.resourceVersion) && isSerinsToWrite(before, after);
      return { at: times[index] ?? at, before, after, bySerin };
    });
  }

  async #follow(kind: Kind, namespace: string, from: string, signal: AbortSignal): Promise<void> {
    let resourceVersion = from;
    while (!signal.aborted && !this.#gap) {
      try {
        await this.#cluster.watch(kind, { namespace, resourceVersion, signal }, (event) => {
          if (event.type === 'BOOKMARK') resourceVersion = event.resourceVersion;
          else {
            resourceVersion = event.object.metadata.resourceVersion ?? resourceVersion;
            this.#received.push({ object: event.object, deleted: event.type === 'DELETED', at: this.#clock.now() });
          }
        });
      } catch (error) {
        // Any other error is a server that is restarting, and the next watch resumes where this one ended.
        if (hasStatus(error, 410)) this.#gap = error;
      }
      await sleep(this.#clock, RECONNECT_MS, signal);
    }
  }
}

function sizeOf(workload: KubeObject): number {
  return (workload as ReplicaSet).spec.replicas;
}

/** Serin writes the status of its own kinds, resizes a Deployment, evicts pods, and deletes only what it made. */
function isSerinsToWrite(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  const object = (after ?? before) as KubeObject;
  if (object.kind === 'Pod') return isEviction(before, after);
  if (controllerOf(object)?.kind === 'Deployment') return isInPlaceWrite(before, after);
  if (object.kind === 'Deployment' && [before, after].some(isStatusHeld))
    return !isDeepStrictEqual(before?.status, after?.status);
  if (object.kind === 'Deployment')
    return before !== undefined && after !== undefined && sizeOf(before) !== sizeOf(after);
  if (CHECK_KINDS.has(object.kind)) return true;
  if (CONFIG_KINDS.includes(object.kind)) return isCopy(object);
  if (!after) return object.kind === 'ReplicaSet' || controllerOf(object)?.kind === 'Experiment';
  const statusChanged = before !== undefined && !isDeepStrictEqual(before.status, after.status);
  return after.kind === 'Rollout' ? statusChanged : !statusChanged;
}

function isStatusHeld(deployment: KubeObject | undefined): boolean {
  return (
    (deployment as Deployment | undefined)?.status?.conditions?.some(({ type }) => type === 'serin.dev/Held') === true
  );
}

/** Kubernetes never changes a label. A size is taken for Serin's unless both may write it, so a policy that let one by shows. */
function isInPlaceWrite(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  const { labels = {} } = after?.metadata ?? {};
  if (!after || !('serin.dev/revision' in labels)) return false;
  if (!before || !isDeepStrictEqual(before.metadata.labels, labels)) return true;
  return sizeOf(before) !== sizeOf(after) && labels['serin.dev/stable'] !== 'scalable';
}
