// The routers that can say how far they have come: a gateway, in its route's status, and a load balancer, when asked.
import { type Kind, type Ref, refKey, refTo } from '../../src/api/kinds.ts';
import type { KubeObject } from '../../src/api/objects.ts';
import type { Prober } from '../../src/controllers/rollout/probes.ts';
import type { AlbQuestion } from '../../src/routers/built-in/alb/question.ts';
import { readRoutes } from '../checker/routes.ts';
import type { World } from './world.ts';

const USUAL_LAG_MS = 500;

/** Some time after a change, each takes its object as it then stands. */
export class Routers {
  readonly #world: World;
  readonly #busy = new Set<string>();
  #balanced: KubeObject | undefined;

  constructor(world: World) {
    this.#world = world;
    if (!world.setup.confirms) return;
    for (const { kind, object } of world.git) this.#notice(kind, object);
    world.cluster.store.onChange(({ kind, before, after, isRestore }) => {
      if (isRestore && after?.metadata.name === 'alb') this.#balance(after);
      if (after && (isRestore || before?.status === after.status)) this.#notice(kind, after);
    });
  }

  readonly askLoadBalancer: Prober = async (question) => {
    const [stable, canary] = (question as AlbQuestion).targetGroups;
    const backends = { stable: stable?.service ?? '', canary: canary?.service ?? '' };
    const [split] = this.#balanced ? readRoutes(this.#balanced, { alb: {} }, backends).splits : [];
    const confirmed = split !== undefined && split.stable === stable?.weight && split.canary === canary?.weight;
    return { confirmed, message: confirmed ? 'taken' : 'not yet taken' };
  };

  #notice(kind: Kind, object: KubeObject): void {
    const ref = refTo(kind, object);
    if ((kind.kind !== 'HTTPRoute' && ref.name !== 'alb') || this.#busy.has(refKey(ref))) return;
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
    if (!object) return;
    const conditions = [{ type: 'Accepted', status: 'True', observedGeneration: object.metadata.generation }];
    const isGateway = object.kind === 'HTTPRoute';
    const status = isGateway
      ? { parents: [{ conditions }] }
      : { loadBalancer: { ingress: [{ hostname: 'lb.example' }] } };
    cluster.store.patch(ref, { status }, 'status');
    if (!isGateway) this.#balance(object);
  }

  #balance(object: KubeObject): void {
    this.#balanced = object;
    this.#world.checker.loadBalancerHas(object);
  }
}
