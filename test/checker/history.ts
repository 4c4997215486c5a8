// Every version of every object, and the views of them that a controller with lagging watches can have.

import { isDeepStrictEqual } from 'node:util';
import { COPY } from '../../src/api/labels.ts';
import { controllerOf, type KubeObject } from '../../src/api/objects.ts';
import { type Change, type Delivered, POLICIES_UNLISTED } from './change.ts';
import { awaitsAdoption, type Rollout } from './manifest.ts';
import { isOnlyNotifying } from './notifications.ts';

export const CONFIG_KINDS = ['ConfigMap', 'Secret'];

export interface Version<T extends KubeObject = KubeObject> {
  key: string;
  kind: string;
  watch: string;
  /** Undefined once deleted. */
  object: T | undefined;
  resourceVersion: number;
  at: number;
  sentAt: number;
  passBeganAt: number;
  /** Its writer had never listed the RolloutPolicies. */
  isBlind: boolean;
  bySerin: boolean;
  /** Whether Serin wrote down here what it had seen. Listing a move in the journal does not, nor does awaiting an adoption. */
  records: boolean;
  /** Whether a pass for the Rollout must know of it. The verdicts and pods of checks come by watches, like others' changes. */
  known: boolean;
  isUnaware?: boolean | undefined;
  previous: Version<T> | undefined;
  /** Whether this is the version that a load balancer has, where the test knows that. */
  balanced?: boolean;
}

/** One version of each object, by key. */
export type View = ReadonlyMap<string, Version>;

export function keyOf(kind: string, name: string): string {
  return `${kind}/${name}`;
}

/** A version and those before it, newest first. */
export function* backFrom<T extends KubeObject>(version: Version<T> | undefined): Generator<Version<T>> {
  for (let each = version; each; each = each.previous) yield each;
}

/** The object as it last stood, also if it has been deleted since. */
export function lastKnown<T extends KubeObject>(version: Version<T> | undefined): T | undefined {
  for (const { object } of backFrom(version)) if (object) return object;
  return undefined;
}

export class History {
  readonly #latest = new Map<string, Version>();
  #resourceVersion = 0;

  get latest(): View {
    return this.#latest;
  }

  /** The version that a change makes. It is no part of the history until it is added. */
  versionOf(change: Change): Version {
    const { at, sentAt = at, passBeganAt = sentAt, before, after, version, bySerin, isUnaware, watch } = change;
    const { kind, metadata } = (after ?? before) as KubeObject;
    const key = keyOf(kind, metadata.name);
    const resourceVersion = Number(after?.metadata.resourceVersion ?? version ?? this.#resourceVersion + 1);
    const isStatus = bySerin && kind === 'Rollout' && !changesFinalizers(before, after) && !isUpkeep(before, after);
    // The notifier writes beside the passes, which need not have seen what it has.
    const isNotifying = isStatus && !!before && !!after && isOnlyNotifying(before as Rollout, after as Rollout);
    const records = isStatus && !isNotifying && !changesOnlyJournal(before, after) && !awaitsAdoption(after?.status);
    const known = bySerin && !isNotifying && !belongsToCheck(before, after);
    return {
      key,
      kind,
      // An original has a watch of its own.
      watch: watch ?? (CONFIG_KINDS.includes(kind) && !metadata.labels?.[COPY] ? key : kind),
      object: after,
      resourceVersion,
      at,
      sentAt,
      passBeganAt,
      isBlind: change.delivered?.every((each) => each[POLICIES_UNLISTED] === 1) ?? false,
      bySerin,
      records,
      known,
      isUnaware,
      previous: this.#latest.get(key),
    };
  }

  add(version: Version): void {
    this.#latest.set(version.key, version);
    this.#resourceVersion = Math.max(this.#resourceVersion, version.resourceVersion);
  }

  /** The result takes the history back to this moment, as a restore of etcd does. The pods go on running, so theirs stays. */
  snapshot(): () => void {
    const [saved, resourceVersion] = [[...this.#latest], this.#resourceVersion];
    return () => {
      const pods = [...this.#latest].filter(([, { kind }]) => kind === 'Pod');
      // The restored cluster has no trace of a later eviction, so Serin cannot be held to it.
      for (const each of pods.flatMap(([, latest]) => [...backFrom(latest)]))
        if (each.resourceVersion > resourceVersion) Object.assign(each, { resourceVersion, bySerin: false });
      this.#latest.clear();
      for (const [key, version] of [...saved, ...pods]) this.#latest.set(key, version);
      this.#resourceVersion = resourceVersion;
    };
  }

  markBalanced({ kind, metadata }: KubeObject): void {
    for (const version of backFrom(this.#latest.get(keyOf(kind, metadata.name)))) {
      version.balanced = version.resourceVersion === Number(metadata.resourceVersion);
    }
  }

  /** The cluster without the changes by others that had not been delivered. Serin's own writes are always in it. */
  asDelivered(delivered: Delivered): View {
    const view = new Map<string, Version>();
    for (const [key, latest] of this.#latest) {
      const horizon = Math.max(delivered[latest.watch] ?? Number.POSITIVE_INFINITY, delivered[key] ?? 0);
      let version: Version | undefined = latest;
      while (version && !version.known && version.resourceVersion > horizon) version = version.previous;
      if (version) view.set(key, version);
    }
    return view;
  }

  /** Every way in which the watches, each on its own, can have missed what others changed after `since`. */
  *lagsSince(since: number): Generator<Delivered> {
    const horizons = new Map<string, number[]>();
    for (const latest of this.#latest.values()) {
      for (const { at, known, watch, resourceVersion } of backFrom(latest)) {
        if (at <= since || known) break;
        horizons.set(watch, [...(horizons.get(watch) ?? [Number.POSITIVE_INFINITY]), resourceVersion - 1]);
      }
    }
    if (horizons.size > 0) yield* combinations([...horizons]);
  }
}

function belongsToCheck(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  const object = (after ?? before) as KubeObject;
  const isCheck = object.kind === 'AnalysisRun' || object.kind === 'Experiment';
  return (isCheck && before !== undefined) || controllerOf(object)?.kind === 'Experiment';
}

function changesFinalizers(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  const [was, is] = [before, after].map(
    (each) => (each?.metadata as { finalizers?: string[] })?.finalizers?.length ?? 0,
  );
  return was !== is;
}

/** The Rollout that an annotation or a policy stands for follows its Deployment, in a write that says nothing of the update. */
function isUpkeep(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  const parts = (each: KubeObject): unknown[] => [
    each.metadata.annotations?.['serin.dev/canary'],
    each.metadata.annotations?.['serin.dev/policy-strategy'],
    each.metadata.labels ?? {},
    each.metadata.ownerReferences,
  ];
  return !!before && !!after && !isDeepStrictEqual(parts(before), parts(after));
}

/** The record of commands is kept even in a pass that cannot look at the update. */
const BOOKKEEPING = { journal: 0, notifications: 0, requests: 0, commands: 0, lastSeen: 0 };

function changesOnlyJournal(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  const { serin: memoryWas, ...was } = (before?.status ?? {}) as { serin?: object };
  const { serin: memory, ...is } = (after?.status ?? {}) as { serin?: object };
  const withoutJournal = (each?: object): object => ({ ...each, ...BOOKKEEPING });
  return memory !== memoryWas && isDeepStrictEqual([was, withoutJournal(memoryWas)], [is, withoutJournal(memory)]);
}

function* combinations([first, ...rest]: [string, number[]][]): Generator<Delivered> {
  if (!first) {
    yield {};
    return;
  }
  for (const others of combinations(rest)) {
    for (const horizon of first[1]) yield { ...others, [first[0]]: horizon };
  }
}
