import { type Ref, refKey } from '../../../api/kinds.ts';
import type { OriginalReading } from '../../../core/model/config.ts';
import type { Assignment } from '../../../runtime/kind-controller.ts';
import type { OriginalWatch } from './watch.ts';
import { MOST_IN_NAMESPACE, type OriginalWatches } from './watches.ts';

const OVER_LIMIT = `the namespace has snapshots of ${MOST_IN_NAMESPACE} other objects, which is the limit; make some of them Live`;

/** A list that fails, and a place under the limit that becomes free, say nothing. */
const [LOOK_AGAIN_MS, TRY_FOR_A_PLACE_MS] = [1000, 30_000];

/** Gives one Rollout's passes the ConfigMaps and Secrets that they ask for, and watches those that the last one did. */
export class OriginalReader {
  readonly #assignment: Assignment;
  readonly #watches: OriginalWatches;
  readonly #joined = new Map<string, OriginalWatch>();
  /** What this pass has been told. An object that has yet to be listed has no reading. */
  #readings = new Map<string, OriginalReading | undefined>();
  #restores: number;

  constructor(assignment: Assignment, watches: OriginalWatches) {
    this.#assignment = assignment;
    this.#watches = watches;
    this.#restores = assignment.dependencies.cache.restores;
  }

  /** Called as a pass begins. A watch that was open through a restore of etcd may say nothing of it. */
  begin(): void {
    const { restores } = this.#assignment.dependencies.cache;
    if (restores !== this.#restores) for (const watch of this.#joined.values()) watch.relist();
    this.#restores = restores;
    this.#readings = new Map();
  }

  read(ref: Ref, urgent: boolean): OriginalReading {
    const watch = this.#joined.get(refKey(ref)) ?? this.#watches.join(ref, this.#assignment.wake);
    if (watch) this.#joined.set(refKey(ref), watch);
    const reading = watch ? watch.read(urgent) : { cause: OVER_LIMIT };
    this.#readings.set(refKey(ref), reading);
    return reading ?? { cause: 'it has yet to be listed' };
  }

  /** Called once the pass has decided. Its decision counts only if it was complete, since a list brings another pass. */
  end(now: number): { isComplete: boolean; wakeAt: number | undefined } {
    for (const [key, watch] of this.#joined) {
      if (this.#readings.has(key)) continue;
      this.#watches.leave(watch, this.#assignment.wake);
      this.#joined.delete(key);
    }
    if ([...this.#readings.values()].includes(undefined)) return { isComplete: false, wakeAt: now + LOOK_AGAIN_MS };
    return { isComplete: true, wakeAt: this.#joined.size < this.#readings.size ? now + TRY_FOR_A_PLACE_MS : undefined };
  }

  /** Whether the API server has other versions than this pass has read. */
  async isBehind(urgent: boolean): Promise<boolean> {
    const answers = [...this.#readings].map(
      ([key, reading]) => reading && 'object' in reading && this.#joined.get(key)?.isBehind(reading.object, urgent),
    );
    return (await Promise.all(answers)).includes(true);
  }

  stop(): void {
    this.#readings = new Map();
    this.end(0);
  }
}
