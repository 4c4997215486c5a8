import { EXPERIMENT_NAME, POD_HASH } from '../../src/api/labels.ts';
import { controllerOf, type KubeObject, type Pod, type ReplicaSet } from '../../src/api/objects.ts';
import { matches } from '../../src/api/selector.ts';
import { backFrom, keyOf, lastKnown, type Version, type View } from './history.ts';
import {
  type BlueGreen,
  blueGreenOf,
  type Canary,
  canaryOf,
  type Limits,
  limitsOf,
  type Rollout,
  type Status,
} from './manifest.ts';
import { availableAfterEvictions } from './pods.ts';
import type { Gap } from './policies/grants.ts';
import { type Stage, stageOf } from './stage.ts';
import { hasStableOnlyRule, Traffic } from './traffic.ts';
import { type Workload, withWorkload } from './workload.ts';

export interface Settings {
  /** The Rollout to judge. */
  name: string;
  /** The controller's `--settle-seconds`. */
  settleSeconds: number;
  /** How far off the time between two changes may be. A wait may seem shorter by this much. */
  toleranceMs: number;
  /** How far the controller's time of day has fallen behind, by jumping back. */
  clockBehindMs?: number;
  /** How far it has got ahead of the API server's, which dates the pods. */
  clockAheadMs?: number;
  /** The latest that the crash guard's watch has been. */
  podLagMs?: number;
  /** When the API server has not verified names. */
  nameGaps?: readonly Gap[];
}

export interface Revision {
  hash: string;
  size: number;
  available: number;
  version?: Version<ReplicaSet>;
}

/** One Rollout and all that belongs to it, at one moment, in one view. */
export class ObservedState {
  readonly now: number;
  readonly settings: Settings;
  readonly version: Version<Rollout>;
  /** With what it takes from its workload. */
  readonly rollout: Rollout;
  readonly workload: Version<Workload> | undefined;
  readonly canary: Canary;
  readonly blueGreen: BlueGreen | undefined;
  readonly status: Status;
  readonly limits: Limits;
  readonly stage: Stage | undefined;
  readonly revisions: Revision[] = [];
  readonly view: View;
  #traffic: Traffic | undefined;

  /** Undefined while the Rollout does not exist. */
  static of(view: View, now: number, settings: Settings): ObservedState | undefined {
    const version = view.get(keyOf('Rollout', settings.name)) as Version<Rollout> | undefined;
    return version?.object && new ObservedState(view, version, version.object, now, settings);
  }

  private constructor(view: View, version: Version<Rollout>, written: Rollout, now: number, settings: Settings) {
    this.view = view;
    this.now = now;
    this.settings = settings;
    this.version = version;
    const ref = written.spec.workloadRef;
    this.workload = ref && this.find<Workload>(ref.kind, ref.name);
    const rollout = withWorkload(written, lastKnown(this.workload), ref ? this.autoscalers : []);
    this.rollout = rollout;
    this.blueGreen = blueGreenOf(rollout);
    this.canary = canaryOf(rollout);
    this.status = rollout.status ?? {};
    const limits = limitsOf(rollout);
    const keepsStable = limits.dynamic && hasStableOnlyRule(rollout, view);
    this.limits = keepsStable ? { ...limits, dynamic: false, capped: false } : limits;
    this.stage = stageOf(rollout);
    const pods = this.all<Pod>('Pod');
    for (const each of this.all<ReplicaSet>('ReplicaSet')) {
      const { object } = each;
      if (!object || !isRevisionOf(rollout, object)) continue;
      const hash = object.metadata.labels?.[POD_HASH] ?? '';
      const available = Math.min(availableIn(object), availableAfterEvictions(each, pods, now));
      this.revisions.push({ hash, size: object.spec.replicas, available, version: each });
    }
  }

  /** The state right after an earlier version of the Rollout was written. */
  at({ resourceVersion, at }: Version): ObservedState | undefined {
    const view = new Map<string, Version>();
    for (const [key, latest] of this.view) {
      const version = [...backFrom(latest)].find((each) => each.resourceVersion <= resourceVersion);
      if (version) view.set(key, version);
    }
    return ObservedState.of(view, at, this.settings);
  }

  find<T extends KubeObject>(kind: string, name: string): Version<T> | undefined {
    return this.view.get(keyOf(kind, name)) as Version<T> | undefined;
  }

  /** Deleted objects too. */
  all<T extends KubeObject>(kind: string): Version<T>[] {
    const found: Version<T>[] = [];
    for (const version of this.view.values()) if (version.kind === kind) found.push(version as Version<T>);
    return found;
  }

  get autoscalers(): KubeObject[] {
    return this.all('HorizontalPodAutoscaler').flatMap(({ object }) => object ?? []);
  }

  get traffic(): Traffic {
    const seconds = this.canary.trafficRouting?.settleSeconds ?? this.settings.settleSeconds;
    this.#traffic ??= new Traffic(this.rollout, this.view, this.now - seconds * 1000 + this.settings.toleranceMs);
    return this.#traffic;
  }

  /** A revision with no ReplicaSet has no pods. */
  revision(hash: string | undefined): Revision {
    return this.revisions.find((each) => each.hash === hash) ?? { hash: hash ?? '', size: 0, available: 0 };
  }

  sum(count: 'size' | 'available'): number {
    return this.revisions.reduce((sum, revision) => sum + revision[count], 0);
  }

  /** Whether a wait that Serin times by a status field is over. Kubernetes keeps those times in whole seconds. */
  hasWaited(since: number, ms: number): boolean {
    return this.now - since + this.settings.toleranceMs > ms - 1000;
  }
}

/** A ReplicaSet that has lost its owner still serves, so it counts from before it is adopted. */
function isRevisionOf({ metadata, spec }: Rollout, replicaSet: ReplicaSet): boolean {
  const owner = controllerOf(replicaSet);
  const { labels, annotations } = replicaSet.metadata;
  if (labels?.[POD_HASH] === undefined || annotations?.[EXPERIMENT_NAME] !== undefined) return false;
  return owner ? owner.name === metadata.name : spec.selector !== undefined && matches(spec.selector, labels);
}

export function availableIn({ spec, status }: ReplicaSet): number {
  return Math.min(spec.replicas, status?.availableReplicas ?? 0);
}
