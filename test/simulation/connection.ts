import { type Kind, type Ref, refTo } from '../../src/api/kinds.ts';
import { STABLE, TEMPLATE_HASH } from '../../src/api/labels.ts';
import type { MergePatch } from '../../src/api/merge-patch.ts';
import type { KubeObject } from '../../src/api/objects.ts';
import { type Clock, sleep } from '../../src/cluster/clock.ts';
import { evict } from '../../src/cluster/embedded/evictions.ts';
import {
  ApiError,
  type Cluster,
  hasStatus,
  type Listing,
  Restored,
  type Scope,
  type WatchEvent,
  type WatchOptions,
} from '../../src/cluster/port.ts';
import { type Delivered, POLICIES_UNLISTED } from '../checker/change.ts';
import { CHECK_KINDS } from '../checker/checks.ts';
import { GUARDED_PODS } from '../checker/crashes.ts';
import { CONFIG_KINDS, keyOf } from '../checker/history.ts';
import { watchInPlace } from '../checker/in-place.ts';
import { NOTIFIED } from '../checker/notifications.ts';
import { POLICY_KIND } from '../checker/policies/spec.ts';
import { CROWD } from './crowd.ts';
import { Feed } from './feed.ts';
import { Machine } from './machine.ts';
import { asJson } from './manifests.ts';
import { Sight } from './sight.ts';
import { Webhook } from './webhook.ts';
import type { World } from './world.ts';

const TIMEOUT_MS = 10_000;
const MOST_LISTS_AT_ONCE = 500;

/** Beside the versions, what was delivered says under this key how many restores of etcd the controller could know of. */
const RESTORES = 'restores';

export const INJECTED = 'an injected fault';

export function injected(status: number, retryAfterMs?: number): ApiError {
  return new ApiError(status, `${INJECTED}, status ${status}`, retryAfterMs);
}

/** What can be told from outside of the passes for one namespace, which holds one Rollout unless it is the crowd's. */
interface Passes {
  /** The latest run of reads that waited for the request budget, and what had been delivered as it began. */
  reads?: Pick<Passes, 'delivered' | 'answeredAt' | 'underWay'>;
  delivered: Delivered;
  /** What had been delivered at each moment at which the current pass may have begun. */
  atStart: Delivered[];
  /** The earliest of those moments. */
  beganAt: number;
  answeredAt?: number;
  underWay: number;
  decided: Set<{ kind: Kind; at: number; beganAt: number; delivered: Delivered[]; beforeReads: Delivered[] }>;
}

type Target = Pick<Ref, 'kind' | 'namespace'>;

/** One controller's way to the cluster, with the faults that the weather holds. */
export class Connection implements Cluster {
  readonly feeds = new Set<Feed>();
  readonly sight: Sight;
  /** Added to the delay of every watch event. */
  lagMs = 0;
  /** Once dead, the controller reaches nothing. A write that it had already sent still lands. */
  dead = false;
  /** Called before each write is sent. */
  onSend: (() => void) | undefined;
  /** Called as each write is about to land, unless it is of an event or a Lease. */
  onLand: ((target: Target) => void) | undefined;
  readonly #world: World;
  readonly #webhook: Webhook;
  readonly #hearing: Clock;
  readonly #machine: Machine | undefined;
  /** What lists and watches of every namespace have delivered. */
  #delivered: Delivered = { [POLICIES_UNLISTED]: 1 };
  #lists = { at: 0, count: 0 };
  readonly #passes = new Map<string, Passes>();

  /** Watch events arrive by the timers of `hearing`. */
  constructor(world: World, hearing: Pick<Clock, 'after'> = world.clock) {
    this.#world = world;
    this.#webhook = new Webhook(world);
    this.#becomeAware();
    world.onRestore.push(() => this.#rewind());
    this.sight = new Sight(world, () => this.#becomeAware());
    this.#machine = hearing instanceof Machine ? hearing : undefined;
    this.#hearing = { now: () => world.clock.now(), after: (ms, callback) => hearing.after(ms, callback) };
  }

  async list<T extends KubeObject>(kind: Kind, scope?: Scope): Promise<Listing<T>> {
    this.#refuse(kind);
    if (!this.#noteList()) return new Promise(() => {});
    const listing = await this.#world.cluster.list<T>(kind, scope);
    if (kind.kind === POLICY_KIND) this.#deliver(POLICIES_UNLISTED, 0);
    // A list of one revision's pods only checks the guard's watch, or stands in for it at rest.
    // That of the stable ReplicaSets only finds out whether there are any.
    if (scope?.hasLabel === STABLE) return listing;
    if (scope?.selector?.matchExpressions?.[0]?.values?.length !== 1)
      this.#deliver(streamOf(kind, scope), listing.resourceVersion, scope?.namespace);
    if (!scope?.namespace) this.sight.listed(streamOf(kind, scope), Number(listing.resourceVersion));
    return listing;
  }

  async get<T extends KubeObject>(ref: Ref): Promise<T | undefined> {
    this.#refuse(ref.kind);
    this.#deliver(keyOf(ref.kind.kind, ref.name), this.#world.cluster.store.version, ref.namespace);
    return this.#world.cluster.get<T>(ref);
  }

  async watch<T extends KubeObject>(
    kind: Kind,
    options: WatchOptions,
    onEvent: (event: WatchEvent<T>) => void,
  ): Promise<void> {
    if (!options.namespace) this.sight.watching(streamOf(kind, options));
    this.#refuse(kind);
    const { cluster, weather, setup } = this.#world;
    let fail: (error: Error) => void = () => {};
    const failed = new Promise<never>((_, reject) => {
      fail = reject;
    });
    const feed = new Feed(kind.kind, options.namespace, this.#hearing, fail);
    const forward = (event: WatchEvent<T>): void => {
      const delayMs = (setup.watchMs ?? 0) + this.lagMs + (weather.strikes('stale-cache', kind.kind)?.byMs ?? 0);
      const version = Number(event.type === 'BOOKMARK' ? event.resourceVersion : event.object.metadata.resourceVersion);
      const restores = this.#world.restores.length;
      if (streamOf(kind, options) === GUARDED_PODS) for (const each of this.#world.checkers) each.podsLagged(delayMs);
      feed.send(delayMs, () => {
        if (!options.namespace) this.sight.watched(streamOf(kind, options), version);
        this.#deliver(streamOf(kind, options), this.#world.restores[restores]?.version ?? version, options.namespace);
        onEvent(event);
      });
    };
    this.feeds.add(feed);
    try {
      await Promise.race([failed, cluster.watch<T>(kind, options, (event) => this.feeds.has(feed) && forward(event))]);
    } catch (error) {
      if (error instanceof Restored) this.#becomeAware();
      throw error;
    } finally {
      feed.close();
      this.feeds.delete(feed);
    }
  }

  create<T extends KubeObject>(kind: Kind, object: T): Promise<T> {
    // Nothing reads events here, so none is stored.
    return this.#write(refTo(kind, object), () =>
      kind.kind === 'Event' ? object : this.#world.cluster.store.create(kind, object),
    );
  }

  patch<T extends KubeObject>(ref: Ref, patch: MergePatch, subresource?: 'status'): Promise<T> {
    const apply = (): T => {
      // The embedded cluster would keep an undefined field of a list's item, which no API server is sent.
      const admitted = this.#webhook.admit(ref, asJson(patch));
      if (admitted.isForeign) this.#world.disownWrite();
      return this.#world.cluster.store.patch<T>(ref, admitted.patch, subresource);
    };
    if (isNotifiers(patch)) return this.#write(ref, apply, { passes: newPasses(this.#passesIn(ref).delivered) });
    const isStatus = !!subresource && ref.kind.kind === 'Rollout';
    if (isStatus) this.#beginPass(this.#passesIn(ref));
    return this.#write(ref, apply, { isStatus });
  }

  async dryRun(ref: Ref, patch: MergePatch, subresource?: 'status'): Promise<void> {
    this.#refuse(ref.kind);
    return this.#world.cluster.dryRun(ref, patch, subresource);
  }

  delete(ref: Ref, preconditions?: { uid?: string; resourceVersion?: string }): Promise<void> {
    return this.#write(ref, () => this.#world.cluster.store.delete(ref, preconditions));
  }

  evict(ref: Ref, preconditions: { resourceVersion: string }): Promise<void> {
    return this.#write(ref, () => {
      try {
        evict(this.#world.cluster.store, ref, preconditions);
      } catch (error) {
        if (hasStatus(error, 429)) this.#world.reached.add('path eviction refused by a budget');
        throw error;
      }
    });
  }

  /** A write that waits for the request budget counts as sent when the wait began, as a slow write does. */
  async decided<T>(target: Target, send: () => Promise<T>): Promise<T> {
    const passes = this.#passesIn(target);
    const write = {
      kind: target.kind,
      at: this.#world.now,
      beganAt: this.#passBeganAt(passes),
      delivered: this.#passStarts(passes),
      beforeReads: passes.reads && this.#mayGoOn(passes.reads) ? [passes.reads.delivered] : [],
    };
    passes.decided.add(write);
    try {
      return await send();
    } finally {
      passes.decided.delete(write);
    }
  }

  /** A pass confirms some things between its decision and its first write, and those reads wait for the request budget too. */
  async confirming<T>(namespace: string, send: () => Promise<T>): Promise<T> {
    const passes = this.#passesIn({ namespace });
    if (!passes.reads || !this.#mayGoOn(passes.reads)) passes.reads = { delivered: passes.delivered, underWay: 0 };
    const { reads } = passes;
    reads.underWay++;
    try {
      return await send();
    } finally {
      reads.underWay--;
      reads.answeredAt = this.#world.clock.now();
    }
  }

  /** Lists take no time here, so a controller that goes round in them would stop the clock, and the run would never end. */
  #noteList(): boolean {
    const at = this.#world.clock.now();
    this.#lists = { at, count: at === this.#lists.at ? this.#lists.count + 1 : 1 };
    if (this.#lists.count <= MOST_LISTS_AT_ONCE) return true;
    this.#world.fail('promise 8: endless-lists', `more than ${MOST_LISTS_AT_ONCE} lists in one moment`);
    return false;
  }

  #passesIn({ namespace }: Pick<Target, 'namespace'>): Passes {
    const passes = this.#passes.get(namespace) ?? newPasses(this.#delivered);
    this.#passes.set(namespace, passes);
    return passes;
  }

  /** A pass saves the status before anything else. A Service's pass may go on beside it, from before a restore was known. */
  #beginPass(passes: Passes): void {
    passes.atStart = passes.atStart.filter((each) => passes.underWay > 0 && this.#isUnaware(each));
  }

  #isUnaware(delivered: Delivered): boolean {
    return (delivered[RESTORES] ?? 0) < this.#world.restores.length;
  }

  /** A write that follows an answer at once may be of the same pass, and one beside another does not end that pass. */
  #mayGoOn({ answeredAt, underWay }: Pick<Passes, 'answeredAt' | 'underWay'>): boolean {
    return answeredAt === this.#world.clock.now() || underWay > 0;
  }

  #passBeganAt(passes: Passes): number {
    return this.#mayGoOn(passes) ? passes.beganAt : this.#world.now;
  }

  #passStarts(passes: Passes): Delivered[] {
    const { atStart, delivered } = passes;
    const earlier = this.#mayGoOn(passes) ? atStart : [];
    return earlier.at(-1) === delivered ? earlier : [...earlier, delivered];
  }

  #deliver(what: string, resourceVersion: string | number | undefined, namespace?: string): void {
    const news = { [what]: Number(resourceVersion) };
    if (!namespace) this.#delivered = { ...this.#delivered, ...news };
    // No checker reads the crowd's, which would grow with each of its objects.
    if (namespace === CROWD) return;
    for (const passes of namespace ? [this.#passesIn({ namespace })] : this.#passes.values())
      passes.delivered = { ...passes.delivered, ...news };
  }

  #becomeAware(): void {
    this.#deliver(RESTORES, this.#world.restores.length);
  }

  /** The versions above the snapshot's are given out again, to changes that have yet to be delivered. */
  #rewind(): void {
    const { version = 0 } = this.#world.restores.at(-1) ?? {};
    const rewound = (delivered: Delivered): Delivered =>
      Object.fromEntries(Object.entries(delivered).map(([what, each]) => [what, Math.min(each, version)]));
    this.#delivered = rewound(this.#delivered);
    for (const passes of this.#passes.values()) passes.delivered = rewound(passes.delivered);
  }

  #refuse({ kind }: Kind): void {
    const { weather } = this.#world;
    if (this.dead) throw injected(503);
    if (kind === POLICY_KIND && this.#world.refusesPolicies) throw injected(500);
    if (weather.strikes('throttle', kind)) throw injected(429, 1000);
    if (weather.strikes('server-error', kind)) throw injected(500);
  }

  async #write<T>(
    target: Target,
    apply: () => T,
    { isStatus = false, passes = this.#passesIn(target) } = {},
  ): Promise<T> {
    const { kind } = target;
    const { clock } = this.#world;
    if (kind.kind === 'Lease') return this.#send(target, apply);
    this.onSend?.();
    if (!this.dead && !this.#world.noteRequest(target)) return new Promise(() => {});
    if (kind.kind === 'Event') {
      this.#refuse(kind);
      return apply();
    }
    const waited = [...passes.decided].find((write) => write.kind.kind === kind.kind);
    const atDecision = waited ? [...waited.beforeReads, ...waited.delivered.slice(isStatus ? -1 : 0)] : [];
    passes.atStart = [...new Set([...atDecision, ...this.#passStarts(passes)])];
    passes.beganAt = isStatus ? (waited?.at ?? this.#world.now) : (waited?.beganAt ?? this.#passBeganAt(passes));
    passes.underWay++;
    try {
      const origin = { sentAt: waited?.at ?? this.#world.now, passBeganAt: passes.beganAt, delivered: passes.atStart };
      return await this.#send(target, () => {
        this.onLand?.(target);
        const isUnaware = origin.delivered.some((each) => this.#isUnaware(each));
        // Such a write may leave pods or traffic as no promise allows, and Serin must then mend that as it does after a sync.
        const isForeign = isUnaware && kind.kind !== 'Rollout';
        const result = this.#world.writeAsSerin(
          target.namespace,
          isForeign ? undefined : { ...origin, isUnaware },
          apply,
        );
        if (isUnaware) this.#world.reached.add('path write lands before a restore can be known');
        return result;
      });
    } finally {
      // A process that is frozen hears the answer, and goes on with its pass, only when it thaws.
      if (this.#machine) await this.#machine.awake();
      passes.answeredAt = clock.now();
      passes.underWay--;
    }
  }

  async #send<T>({ kind, namespace }: Target, land: () => T): Promise<T> {
    const { clock, weather, setup } = this.#world;
    this.#refuse(kind);
    if (weather.strikes('conflict', kind.kind)) throw injected(409);
    if (namespace === CROWD && kind.kind === 'ReplicaSet') await this.#admit();
    const slow = weather.strikes('slow-write', kind.kind);
    if (slow) await sleep(clock, slow.byMs);
    const result = land();
    if (weather.strikes('lost-response', kind.kind)) {
      await sleep(clock, TIMEOUT_MS);
      throw injected(504);
    }
    if (setup.responseMs) await sleep(clock, setup.responseMs);
    const { name, resourceVersion } = (result as KubeObject | undefined)?.metadata ?? {};
    if (name && CHECK_KINDS.has(kind.kind)) this.#deliver(keyOf(kind.kind, name), resourceVersion, namespace);
    return result;
  }

  /** The crowd's ReplicaSets are behind an admission webhook. */
  async #admit(): Promise<void> {
    const { clock, weather } = this.#world;
    if (weather.strikes('crowd-forbidden')) throw injected(403);
    if (!weather.strikes('crowd-timeouts')) return;
    await sleep(clock, TIMEOUT_MS);
    throw injected(500);
  }
}

/** Only the crash guard reads the pods of one namespace. */
function streamOf({ kind, inPlace, hasLabel }: Kind, scope: Scope | undefined): string {
  if (kind === 'Pod' && scope?.namespace) return GUARDED_PODS;
  if (scope?.name && CONFIG_KINDS.includes(kind)) return keyOf(kind, scope.name);
  return inPlace || hasLabel === TEMPLATE_HASH ? watchInPlace(kind) : kind;
}

function newPasses(delivered: Delivered): Passes {
  return { delivered, atStart: [], beganAt: 0, underWay: 0, decided: new Set() };
}

/** The notifier writes beside a Rollout's passes, so its writes say nothing of when those begin. */
function isNotifiers({ metadata, status }: MergePatch): boolean {
  const { serin, ...rest } = (status ?? {}) as { serin?: object };
  const { annotations } = (metadata ?? {}) as { annotations?: object };
  const keys = Object.keys({ ...rest, ...serin, ...annotations });
  return keys.length === 1 && (keys[0] === 'notifications' || keys[0] === NOTIFIED);
}
