// What a controller does until it leads, and how it then catches up.

import { DEPLOYMENT_POD, type Kind, POD, REPLICA_SET, ROLLOUT, refTo } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { isObserved } from '../api/status-format.ts';
import { sleep } from '../cluster/clock.ts';
import { claimable } from '../core/observe/claims.ts';
import { kindsRead } from '../core/observe/reads.ts';
import { workloadOf } from '../core/observe/workload.ts';
import type { Dependencies } from '../runtime/dependencies.ts';
import { Unanswered } from '../runtime/unanswered.ts';

/** Passes over a whole fleet take seconds. At this pace they leave half of the time to whatever happens meanwhile. */
const PACE = { objects: 50, ms: 100 };

export class Standby {
  readonly #dependencies: Dependencies;
  readonly #isOurs: (rollout: KubeObject) => boolean;
  readonly #kinds = new Set<Kind>();

  constructor(dependencies: Dependencies, isOurs: (rollout: KubeObject) => boolean) {
    this.#dependencies = dependencies;
    this.#isOurs = isOurs;
  }

  /** Takes the place of a pass, and only starts the watches that one would need. */
  changed(kind: Kind, object: KubeObject, before: KubeObject | undefined): void {
    const { cache, options } = this.#dependencies;
    this.#kinds.add(kind);
    if (kind !== ROLLOUT || before?.spec === object.spec || !this.#isOurs(object)) return;
    try {
      const workload = workloadOf(object, (ref) => cache.get(ref));
      for (const each of kindsRead(object, workload, options.plugins)) cache.watch(each);
    } catch (error) {
      // A router plugin's kinds are then listed at its Rollout's first pass.
      if (!(error instanceof Unanswered)) throw error;
    }
  }

  /** Reports what is in the cache, as its first lists would have. What may have been waiting for a leader comes at once. */
  async catchUp(report: (kind: Kind, object: KubeObject) => void): Promise<void> {
    const { cache, runtime } = this.#dependencies;
    // These only ever bring a pass for their owners.
    const kinds = [...this.#kinds].filter((kind) => ![REPLICA_SET, POD, DEPLOYMENT_POD].includes(kind));
    const later: [Kind, KubeObject][] = [];
    for (const kind of kinds)
      for (const object of cache.known(kind)) {
        if (canWait(kind, object)) later.push([kind, object]);
        else report(kind, object);
      }
    for (let from = 0; from < later.length; from += PACE.objects) {
      await sleep(runtime.clock, PACE.ms, runtime.signal);
      if (runtime.signal.aborted) return;
      // A later version has been reported by its watch.
      for (const [kind, object] of later.slice(from, from + PACE.objects))
        if (cache.get(refTo(kind, object)) === object) report(kind, object);
    }
  }
}

/** A Rollout whose template or configuration is in another object does not show that it has changed. */
function canWait(kind: Kind, object: KubeObject): boolean {
  if (kind !== ROLLOUT) return claimable(kind.kind) !== undefined;
  const { metadata, spec, status } = object as Partial<Rollout> & KubeObject;
  const isAtRest =
    status?.phase === 'Healthy' && !status.abort && isObserved(object as Rollout) && !metadata.deletionTimestamp;
  return isAtRest && !spec?.workloadRef && !spec?.config && !status.serin?.notifications;
}
