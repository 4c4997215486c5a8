import { type Kind, type Ref, refKey } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { referencesOf } from '../../core/observe/references.ts';
import { checkRollout } from '../../core/observe/validity.ts';

/** The Services, routes and workloads that the specs of one shard's Rollouts name. */
export class NamedObjects {
  readonly #byRollout = new Map<string, { spec: unknown; keys: string[] }>();
  readonly #counts = new Map<string, number>();
  readonly #routeKinds = new Set<string>();

  follow(ref: Ref, rollout: KubeObject | undefined): void {
    const last = this.#byRollout.get(refKey(ref));
    if (last && last.spec === rollout?.spec) return;
    const keys = rollout
      ? this.#refsOf(rollout).map(({ kind, namespace, name }) => keyOf(kind.kind, namespace, name))
      : [];
    for (const key of keys) this.#count(key, 1);
    for (const key of last?.keys ?? []) this.#count(key, -1);
    if (keys.length > 0) this.#byRollout.set(refKey(ref), { spec: rollout?.spec, keys });
    else this.#byRollout.delete(refKey(ref));
  }

  /** A router that searches a namespace names all of the kind there. */
  has(kind: string, namespace: string, name: string): boolean {
    return this.#counts.has(keyOf(kind, namespace, name)) || this.#counts.has(keyOf(kind, namespace, ''));
  }

  /** Whether a built-in router reads it for one of them. A plugin's kinds are not known without asking it. */
  isRouteKind({ kind }: Kind): boolean {
    return this.#routeKinds.has(kind);
  }

  #refsOf(object: KubeObject): Ref[] {
    const { workloadRef, strategy } = (object as Partial<Rollout>).spec ?? {};
    // Validation is slow, and the Services of any other Rollout are known by their claim.
    if (!workloadRef && !strategy?.canary?.trafficRouting) return [];
    const checked = checkRollout(object);
    if ('problems' in checked) return [];
    const { workload, services, routers } = referencesOf(checked.rollout);
    const routes = routers.flatMap(({ objects, lists }) => [
      ...objects,
      ...lists.map((list) => ({ ...list, name: '' })),
    ]);
    for (const { kind } of routes) this.#routeKinds.add(kind.kind);
    return [...(workload ? [workload] : []), ...services.map(({ ref }) => ref), ...routes];
  }

  #count(key: string, change: number): void {
    const count = (this.#counts.get(key) ?? 0) + change;
    if (count > 0) this.#counts.set(key, count);
    else this.#counts.delete(key);
  }
}

function keyOf(kind: string, namespace: string, name: string): string {
  return `${kind}/${namespace}/${name}`;
}
