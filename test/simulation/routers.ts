// The routers that can say how far they have come: a gateway, Contour and Consul in a status, and a load balancer when asked.
import { isDeepStrictEqual } from 'node:util';
import { type Kind, type Ref, refKey, refTo } from '../../src/api/kinds.ts';
import type { MergePatch } from '../../src/api/merge-patch.ts';
import type { KubeObject } from '../../src/api/objects.ts';
import { timestampInSeconds } from '../../src/api/time.ts';
import type { Prober } from '../../src/controllers/rollout/probes.ts';
import type { AlbQuestion } from '../../src/routers/built-in/alb/question.ts';
import { readRoutes } from '../checker/routes.ts';
import type { World } from './world.ts';

const USUAL_LAG_MS = 500;
const WITH_STATUS = ['HTTPRoute', 'HTTPProxy', 'ServiceSplitter', 'ServiceResolver'];

/** Some time after a change, each takes its object as it then stands. */
export class Routers {
  readonly #world: World;
  readonly #busy = new Set<string>();
  /** The spec that Consul has of each object. */
  readonly #synced = new Map<string, unknown>();
  #balanced: KubeObject | undefined;

  constructor(world: World) {
    this.#world = world;
    if (!world.setup.confirms) return;
    for (const { kind, object } of world.git) this.#notice(kind, object);
    // The docs' step after a restore of etcd makes Consul's controller report once more, whatever Consul has.
    world.onRestore.push(() => this.#synced.clear());
    world.cluster.store.onChange(({ kind, before, after, isRestore }) => {
      if (isRestore && after?.metadata.name === 'alb') this.#balance(after);
      if (after && (isRestore || before?.status === after.status)) this.#notice(kind, after);
    });
  }

  readonly askLoadBalancer: Prober = async (question) => {
    const [stable, canary, ...experiments] = (question as AlbQuestion).targetGroups;
    const backends = { stable: stable?.service ?? '', canary: canary?.service ?? '' };
    const [split] = this.#balanced ? readRoutes(this.#balanced, { alb: {} }, backends).splits : [];
    const weightOf = (service: string): number => split?.backends.find(({ name }) => name === service)?.weight ?? 0;
    const confirmed =
      split !== undefined &&
      split.stable === stable?.weight &&
      split.canary === canary?.weight &&
      experiments.every(({ service, weight }) => weightOf(service) === weight);
    return { confirmed, message: confirmed ? 'taken' : 'not yet taken' };
  };

  #notice(kind: Kind, object: KubeObject): void {
    const ref = refTo(kind, object);
    if ((!WITH_STATUS.includes(kind.kind) && ref.name !== 'alb') || this.#busy.has(refKey(ref))) return;
    this.#busy.add(refKey(ref));
    const { clock, weather } = this.#world;
    clock.after(USUAL_LAG_MS + (weather.strikes('router-lag')?.byMs ?? 0), () => {
      this.#busy.delete(refKey(ref));
      this.#take(ref);
    });
  }

  #take(ref: Ref): void {
    const { cluster } = this.#world;
    const object = cluster.store.get(ref);
    const status = object && this.#statusOf(ref, object);
    if (!object || !status) return;
    cluster.store.patch(ref, { status }, 'status');
    if (object.kind === 'Ingress') this.#balance(object);
  }

  #statusOf(ref: Ref, object: KubeObject): MergePatch | undefined {
    const conditionsOf = (type: string) => [{ type, status: 'True', observedGeneration: object.metadata.generation }];
    if (object.kind === 'HTTPRoute') return { parents: [{ conditions: conditionsOf('Accepted') }] };
    if (object.kind === 'HTTPProxy') return { conditions: conditionsOf('Valid') };
    return object.kind === 'Ingress'
      ? { loadBalancer: { ingress: [{ hostname: 'lb.example' }] } }
      : this.#sync(ref, object);
  }

  /** Consul's controller leaves the status as it is when Consul already has what the spec says. */
  #sync(ref: Ref, { spec, status }: KubeObject): MergePatch | undefined {
    if (status && isDeepStrictEqual(this.#synced.get(refKey(ref)), spec)) return undefined;
    this.#synced.set(refKey(ref), spec);
    const lastSyncedTime = timestampInSeconds(this.#world.clock.now());
    return { conditions: [{ type: 'Synced', status: 'True' }], lastSyncedTime };
  }

  #balance(object: KubeObject): void {
    this.#balanced = object;
    this.#world.checker.loadBalancerHas(object);
  }
}
