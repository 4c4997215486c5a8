import { POD_HASH } from '../../src/api/labels.ts';
import { controllerOf, type ReplicaSet } from '../../src/api/objects.ts';
import { keyOf, type Version, type View } from './history.ts';
import { type Canary, canaryOf, type Limits, limitsOf, type Rollout, type Status } from './manifest.ts';
import { type Stage, stageOf } from './stage.ts';
import { Traffic } from './traffic.ts';

export interface Settings {
  /** The Rollout to judge. */
  name: string;
  /** The controller's `--settle-seconds`. */
  settleSeconds: number;
  /** How far off the time between two changes may be. A wait may seem shorter by this much. */
  toleranceMs: number;
}

export interface Revision {
  hash: string;
  size: number;
  available: number;
  version?: Version<ReplicaSet>;
}

/** One Rollout and all that belongs to it, at one moment, in one view. */
export class Scene {
  readonly now: number;
  readonly settings: Settings;
  readonly version: Version<Rollout>;
  readonly rollout: Rollout;
  readonly canary: Canary;
  readonly status: Status;
  readonly limits: Limits;
  readonly stage: Stage | undefined;
  readonly revisions: Revision[] = [];
  readonly #view: View;
  #traffic: Traffic | undefined;

  /** Undefined while the Rollout does not exist. */
  static of(view: View, now: number, settings: Settings): Scene | undefined {
    const version = view.get(keyOf('Rollout', settings.name)) as Version<Rollout> | undefined;
    return version?.object && new Scene(view, version, version.object, now, settings);
  }

  private constructor(view: View, version: Version<Rollout>, rollout: Rollout, now: number, settings: Settings) {
    this.#view = view;
    this.now = now;
    this.settings = settings;
    this.version = version;
    this.rollout = rollout;
    this.canary = canaryOf(rollout);
    this.status = rollout.status ?? {};
    this.limits = limitsOf(rollout);
    this.stage = stageOf(rollout);
    for (const each of view.values() as Iterable<Version<ReplicaSet>>) {
      if (each.kind !== 'ReplicaSet' || !each.object || controllerOf(each.object)?.name !== settings.name) continue;
      const hash = each.object.metadata.labels?.[POD_HASH] ?? '';
      this.revisions.push({
        hash,
        size: each.object.spec.replicas,
        available: availableIn(each.object),
        version: each,
      });
    }
  }

  get traffic(): Traffic {
    const seconds = this.canary.trafficRouting?.settleSeconds ?? this.settings.settleSeconds;
    this.#traffic ??= new Traffic(this.rollout, this.#view, this.now - seconds * 1000 + this.settings.toleranceMs);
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

export function availableIn({ spec, status }: ReplicaSet): number {
  return Math.min(spec.replicas, status?.availableReplicas ?? 0);
}
