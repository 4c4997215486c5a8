import { type Ref, refKey } from '../../api/kinds.ts';
import { applyPatch, diff } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import { frozenCopy } from '../../api/plugin-values.ts';
import type { CanaryStep, TrafficRouting } from '../../api/rollout.ts';
import { isInAny } from '../../routers/collections.ts';
import type { OnFault } from '../../routers/faults.ts';
import { routesIn } from '../../routers/managed-routes.ts';
import type { ManagedRoute, Reading, Router, Routing, Split } from '../../routers/router.ts';

/** A Rollout, as far as a router sees it. Default: `web` in `shop`, with the Services `stable` and `canary`. */
export interface Setup extends Partial<Omit<Routing, 'rollout' | 'config' | 'total'>> {
  trafficRouting: TrafficRouting;
  steps?: CanaryStep[];
  name?: string;
  namespace?: string;
  uid?: string;
}

export const HEADER: ManagedRoute = {
  type: 'header',
  name: 'beta',
  match: [{ headerName: 'X-Beta', headerValue: { exact: 'yes' } }],
};
export const MIRROR: ManagedRoute = {
  type: 'mirror',
  name: 'shadow',
  percentage: 35,
  match: [{ method: { exact: 'GET' }, path: { prefix: '/' } }],
};
/** Two experiment backends, for a routing's `arms`. */
export const ARMS = [
  { service: 'trial-a', hash: 'aaa' },
  { service: 'trial-b', hash: 'bbb' },
];

export function experimentStep(...templates: object[]): CanaryStep {
  return {
    experiment: { templates: templates.map((each, index) => ({ name: `t${index}`, specRef: 'canary', ...each })) },
  };
}

export function stepOf({ type, ...route }: ManagedRoute): CanaryStep {
  return { [type === 'header' ? 'setHeaderRoute' : 'setMirrorRoute']: route };
}

export function routingOf(setup: Setup): Routing {
  const { trafficRouting, steps, name = 'web', namespace = 'shop', uid = `uid-${name}` } = setup;
  const config = { managedRoutes: [{ name: HEADER.name }, { name: MIRROR.name }], ...trafficRouting };
  const spec = { strategy: { canary: { trafficRouting: config, steps } } };
  return frozenCopy({
    rollout: { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', metadata: { name, namespace, uid }, spec },
    config,
    services: setup.services ?? { stable: 'stable', canary: 'canary' },
    fixedServices: setup.fixedServices,
    arms: setup.arms,
    pingPong: setup.pingPong ?? false,
    total: config.maxTrafficWeight ?? 100,
    verifyWeights: setup.verifyWeights ?? false,
  });
}

export function kindAndName({ kind, metadata }: KubeObject): string {
  return `${kind}/${metadata.name}`;
}

/** A router over a set of objects, which are written to as the controller writes: by merge patch. */
export class RouterBench {
  router: Router;
  routing: Routing;
  readonly #objects = new Map<string, KubeObject>();

  /** Without objects, it has the router's samples. */
  constructor(router: Router, setup: Setup, objects?: readonly KubeObject[]) {
    this.router = router;
    this.routing = routingOf(setup);
    for (const each of objects ?? router.samples(this.routing).map(({ object }) => object)) this.put(each);
  }

  /** Goes on with the same objects, for another Rollout or other settings. */
  as(setup: Setup): this {
    this.routing = routingOf(setup);
    return this;
  }

  put(object: KubeObject): void {
    const metadata = { namespace: this.routing.rollout.metadata.namespace, ...object.metadata };
    const stored: KubeObject = frozenCopy(JSON.parse(JSON.stringify({ ...object, metadata })));
    this.#objects.set([object.kind, metadata.namespace, metadata.name].join('/'), stored);
  }

  /** By `NAME`, or by `KIND/NAME` where objects of several kinds have that name. */
  get(name: string): KubeObject {
    return this.all().find((each) => each.metadata.name === name || kindAndName(each) === name) as KubeObject;
  }

  all(): KubeObject[] {
    return [...this.#objects.values()];
  }

  edit(name: string, change: (copy: KubeObject) => unknown): void {
    const copy = structuredClone(this.get(name));
    change(copy);
    this.put(copy);
  }

  /** The router is shown only what it has declared, as in the controller. */
  read(onFault?: OnFault): Reading {
    const reads = this.router.reads(this.routing).map(refKey);
    const lists = this.router.lists?.(this.routing) ?? [];
    const find = ({ kind, namespace, name }: Ref): KubeObject | undefined =>
      this.#objects.get([kind.kind, namespace, name].join('/'));
    return this.router.read(
      this.routing,
      (ref) => (reads.includes(refKey(ref)) ? find(ref) : undefined),
      (kind, namespace) =>
        this.all()
          .filter((each) => each.kind === kind.kind && each.metadata.namespace === namespace)
          .filter(isInAny(lists, kind, namespace)),
      onFault,
    );
  }

  weights(): number[] {
    return this.read().splitters.flatMap(({ weights }) => weights);
  }

  routes(): string[] {
    return routesIn(this.read()).sort();
  }

  /** Returns how many objects it had to write. */
  split(weight: number, ...routes: ManagedRoute[]): number {
    return this.apply({ weight, routes });
  }

  apply(split: Split, onFault?: OnFault): number {
    let writes = 0;
    const write = (object: KubeObject | undefined, next: KubeObject): void => {
      const patch = diff(object ?? {}, next);
      if (!patch) return;
      this.put(applyPatch(object, patch) as KubeObject);
      writes++;
    };
    const { splitters, routeObjects = [] } = this.read(onFault);
    for (const splitter of splitters) write(splitter.object, splitter.withSplit(split));
    for (const { ref, object, route, withRoutes } of routeObjects) {
      if (split.routes.some(({ name }) => name === route)) write(object, withRoutes(split.routes));
      else if (this.#objects.delete([ref.kind.kind, ref.namespace, ref.name].join('/'))) writes++;
    }
    return writes;
  }
}
