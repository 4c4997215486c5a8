import { watchInPlace } from '../checker/in-place.ts';
import type { World } from './world.ts';

/** Whether one controller has had the chance to learn that etcd was restored, and whether it has read the cluster again. */
export class Sight {
  /** The kinds that a restore has changed since the controller listed them. */
  readonly outdated = new Set<string>();
  /** For each kind that it has listed, the last version that it was told of. */
  readonly #positions = new Map<string, number>();
  /** Those that it has also begun to watch. A kind that it has only searched once leaves nothing to go out of date. */
  readonly #cached = new Set<string>();
  readonly #onAware: () => void;

  /** `onAware` is called once it has proof of the restore, or has listed all that the restore changed. */
  constructor(world: World, onAware: () => void) {
    this.#onAware = onAware;
    world.onRestore.push((kinds) => {
      for (const kind of [...kinds].flatMap((each) => [each, watchInPlace(each)]))
        if (kind !== 'Lease' && this.#cached.has(kind)) this.outdated.add(kind);
      if (this.outdated.size === 0) onAware();
    });
  }

  listed(kind: string, version: number): void {
    const isProof = version < (this.#positions.get(kind) ?? 0);
    this.#positions.set(kind, version);
    if (this.outdated.delete(kind) && (isProof || this.outdated.size === 0)) this.#onAware();
  }

  watching(kind: string): void {
    if (this.#positions.has(kind)) this.#cached.add(kind);
  }

  watched(kind: string, version: number): void {
    this.#positions.set(kind, version);
  }
}
