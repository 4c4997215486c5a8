// Where requests go: as the objects stand, and as a data plane that lags by up to the settle time may still have it.
import { POD_HASH, TRAFFIC_STAMP } from '../../src/api/labels.ts';
import type { KubeObject, Labels, Service } from '../../src/api/objects.ts';
import { backFrom, keyOf, type Version, type View } from './history.ts';
import { canaryOf, type Rollout, type TrafficRouting } from './manifest.ts';
import {
  type BackendNames,
  confirmedGeneration,
  consulOf,
  isApart,
  leadsOnlyToStable,
  ROUTER_KINDS,
  type Routes,
  readRoutes,
  type Split,
} from './routes.ts';

export type Backend = keyof BackendNames;
export const BACKENDS: readonly Backend[] = ['stable', 'canary'];

/** `written` is what the objects say. `lagging` also counts every version that may still be in use, in any mix. */
export type ProxyView = 'written' | 'lagging';

/** Newest first. */
type States<T> = Record<ProxyView, T[]>;

export interface Selection extends States<string | undefined> {
  hash: string | undefined;
  /** Whether the backend has ever been tied to a revision. */
  adopted: boolean;
  /** The hash that it had when somebody else last removed one, if it has had no other since. */
  removed: string | undefined;
  /** The whole selector, as written. Undefined if the Service or subset is missing. */
  labels: Labels | undefined;
}

const ALL_ON_STABLE: Split = { stable: 1, canary: 0, others: 0, backends: [] };
const NO_ROUTES: Routes = { splits: [], taps: [] };
const UNROUTED: States<Routes> = { written: [NO_ROUTES], lagging: [NO_ROUTES] };

export class Traffic {
  readonly backends: Record<Backend, Selection>;
  readonly #splitters = new Map<string, States<Routes>>();
  /** Objects that have header routes and no split. */
  readonly #apart: States<Routes>[] = [];
  readonly #view: View;
  readonly #config: TrafficRouting | undefined;
  readonly #settledAt: number;

  /** A version that was replaced at or before `settledAt` is out of use, once the router has confirmed its successor. */
  constructor(rollout: Rollout, view: View, settledAt: number) {
    const config = canaryOf(rollout).trafficRouting;
    [this.#view, this.#config, this.#settledAt] = [view, config, settledAt];
    const names = backendNames(rollout, view);
    const select = (backend: Backend): Selection => selectionOf(view, config, names[backend], settledAt);
    this.backends = { stable: select('stable'), canary: select('canary') };
    if (!config) return;
    for (const version of view.values()) {
      if (!ROUTER_KINDS.has(version.kind)) continue;
      const read = (object?: KubeObject): Routes => (object ? readRoutes(object, config, names) : NO_ROUTES);
      const lagging = wentWithOwner(view, version, settledAt) ? [NO_ROUTES] : inUse(version, settledAt).map(read);
      // A load balancer can be asked about its weights, but not about its header routes.
      const balanced = config.alb && version.object && [...backFrom(version)].find((each) => each.balanced);
      if (balanced) lagging.push({ splits: read(balanced.object).splits, taps: [] });
      if (hasEver(version, (object) => isApart(object, config))) {
        this.#apart.push({ written: lagging.slice(0, 1), lagging });
      } else if (lagging.some(isRouting) || hasEver(version, (object) => isRouting(read(object)))) {
        this.#splitters.set(version.key, { written: lagging.slice(0, 1), lagging });
      }
    }
  }

  /** The keys of the objects that divide traffic. Before there is one, a key that names none stands in for it. */
  get splitters(): string[] {
    return this.#splitters.size > 0 ? [...this.#splitters.keys()] : [''];
  }

  routes(splitter: string): Routes {
    return this.#splitters.get(splitter)?.written[0] ?? NO_ROUTES;
  }

  /** The largest part of the requests, from 0 to 1, that any rule of one object sends to a backend. */
  backendShare(splitter: string, backend: Backend, proxyView: ProxyView = 'written'): number {
    return this.#largest(splitter, [backend], proxyView);
  }

  /** The same for a revision, under one object or under any. */
  share(hash: string, proxyView: ProxyView, splitter?: string): number {
    const backends = this.#backendsOf(hash, proxyView);
    if (splitter !== undefined) return this.#largest(splitter, backends, proxyView);
    // An object that is gone sends nothing, which counts as long as another is left.
    const left = this.splitters.filter(
      (each) => this.#splitters.get(each)?.[proxyView].some(isRouting) || this.#view.get(each)?.object,
    );
    const splitters = left.length > 0 ? left : this.splitters;
    return Math.max(...splitters.map((each) => this.#largest(each, backends, proxyView)));
  }

  /** How many header routes and mirrors lead to a revision, or for undefined to a backend that has no hash. */
  taps(hash: string | undefined, proxyView: ProxyView): number {
    const backends = this.#backendsOf(hash, proxyView);
    const count = ({ taps }: Routes): number => taps.filter((backend) => backends.includes(backend)).length;
    return [...this.#splitters.values(), ...this.#apart].reduce(
      (sum, states) => sum + Math.max(...states[proxyView].map(count)),
      0,
    );
  }

  /** Whether an object that divides no traffic has a header route. */
  get tapsApart(): boolean {
    return this.#apart.some(({ written }) => written.some(isRouting));
  }

  /** The largest part of the requests that any rule gives to a backend other than the stable and the canary. */
  experimentShare(name: string, proxyView: ProxyView): number {
    const shares = this.#splits(proxyView).flatMap(({ stable, canary, others, backends }) =>
      backends.filter((backend) => backend.name === name).map(({ weight }) => weight / (stable + canary + others)),
    );
    return Math.max(0, ...shares);
  }

  lists(name: string): boolean {
    return this.#splits('written').some(({ backends }) => backends.some((backend) => backend.name === name));
  }

  /** Whether that backend's Service, and its subset if there are subsets, lead to these pods. */
  reaches(name: string, hash: string | undefined, proxyView: ProxyView): boolean {
    const ways = [undefined, this.#config].map((config) => selectionOf(this.#view, config, name, this.#settledAt));
    return hash !== undefined && ways.every((way) => way[proxyView].every((selected) => selected === hash));
  }

  #splits(proxyView: ProxyView): Split[] {
    return [...this.#splitters.values()].flatMap((states) => states[proxyView].flatMap(({ splits }) => splits));
  }

  #backendsOf(hash: string | undefined, proxyView: ProxyView): Backend[] {
    return BACKENDS.filter((backend) => this.backends[backend][proxyView].includes(hash));
  }

  #largest(splitter: string, backends: Backend[], proxyView: ProxyView): number {
    let largest = 0;
    for (const { splits } of (this.#splitters.get(splitter) ?? UNROUTED)[proxyView]) {
      for (const split of splits.length > 0 ? splits : [ALL_ON_STABLE]) {
        const weight = backends.reduce((sum, backend) => sum + split[backend], 0);
        if (weight > 0) largest = Math.max(largest, weight / (split.stable + split.canary + split.others));
      }
    }
    return largest;
  }
}

export function hasStableOnlyRule(rollout: Rollout, view: View): boolean {
  const [config = {}, names] = [canaryOf(rollout).trafficRouting, backendNames(rollout, view)];
  for (const { kind, object } of view.values()) {
    if (object && ROUTER_KINDS.has(kind) && leadsOnlyToStable(object, config, names)) return true;
  }
  return false;
}

function isRouting({ splits, taps }: Routes): boolean {
  return splits.length > 0 || taps.length > 0;
}

/** Where a VirtualService has the stable and canary Services beside `pingPong`, those are the backends that are judged. */
function backendNames(rollout: Rollout, view: View): BackendNames {
  const { stableService = '', canaryService = '', pingPong, trafficRouting } = canaryOf(rollout);
  const subsets = trafficRouting?.istio?.destinationRule ?? consulOf(trafficRouting);
  if (subsets) return { stable: subsets.stableSubsetName, canary: subsets.canarySubsetName };
  const fixed = { stable: stableService, canary: canaryService };
  const usesFixed = (version: Version): boolean =>
    version.kind === 'VirtualService' &&
    hasEver(version, (object) => isRouting(readRoutes(object, trafficRouting ?? {}, fixed)));
  if (!pingPong || [...view.values()].some(usesFixed)) return fixed;
  return rollout.status?.canary?.stablePingPong === 'ping'
    ? { stable: pingPong.pingService, canary: pingPong.pongService }
    : { stable: pingPong.pongService, canary: pingPong.pingService };
}

function selectionOf(view: View, config: TrafficRouting | undefined, name: string, settledAt: number): Selection {
  const resolver = consulOf(config)?.serviceName;
  const rule = resolver ?? config?.istio?.destinationRule?.name;
  const version = view.get(
    rule ? keyOf(resolver ? 'ServiceResolver' : 'DestinationRule', rule) : keyOf('Service', name),
  );
  const hashOf = (object?: KubeObject): string | undefined =>
    rule ? subsetLabels(object, name)?.[POD_HASH] : selectedBy(object);
  const lagging = version ? inUse(version, settledAt).map(hashOf) : [undefined];
  const adopted = hasEver(version, (object) => hashOf(object) !== undefined);
  const object = version?.object;
  const labels = rule ? subsetLabels(object, name) : object && ((object as Service).spec?.selector ?? {});
  return {
    hash: lagging[0],
    written: lagging.slice(0, 1),
    lagging,
    adopted,
    removed: removedHash(version, hashOf),
    labels,
  };
}

function removedHash(version: Version | undefined, hashOf: (object?: KubeObject) => string | undefined) {
  for (const { object, previous, bySerin } of backFrom(version)) {
    const [from, to] = [
      (bySerin ? undefined : strippedHash(object, previous?.object)) ?? hashOf(previous?.object),
      hashOf(object),
    ];
    if (from === undefined || from === to) continue;
    return to === undefined && !bySerin && [undefined, from].includes(hashOf(version?.object)) ? from : undefined;
  }
  return undefined;
}

/** A webhook that takes the hash out of Serin's write to a Service has removed that hash, and leaves the stamp that names it. */
function strippedHash(service: KubeObject | undefined, previous: KubeObject | undefined): string | undefined {
  const [stamps, earlier] = [service, previous].map((each) => each?.metadata.annotations?.[TRAFFIC_STAMP]);
  if (service?.kind !== 'Service' || !previous || selectedBy(service) || stamps === earlier) return undefined;
  return /"to":"(\w+)"/.exec(stamps ?? '')?.[1];
}

export function selectedBy(service: KubeObject | undefined): string | undefined {
  return (service as Service | undefined)?.spec?.selector?.[POD_HASH];
}

function subsetLabels(rule: KubeObject | undefined, name: string): Labels | undefined {
  const subset = subsetsIn(rule).find((each) => each.name === name);
  return subset && (subset.labels ?? {});
}

/** A ServiceResolver's filter on the hash in a pod's name is read as the label that says the same. */
export function subsetsIn(object: KubeObject | undefined): { name: string; labels?: Labels }[] {
  const { subsets } = (object?.spec ?? {}) as { subsets?: any };
  if (object?.kind !== 'ServiceResolver') return subsets ?? [];
  return Object.entries<{ filter?: string }>(subsets ?? {}).map(([name, { filter = '' }]) => {
    const hash = /\["pod-name"\] matches "-(\w+)-/.exec(filter)?.[1];
    return { name, labels: hash ? { [POD_HASH]: hash } : {} };
  });
}

function hasEver(version: Version | undefined, test: (object: KubeObject) => boolean): boolean {
  for (const { object } of backFrom(version)) if (object && test(object)) return true;
  return false;
}

/** A copy that is collected a moment after its original has been deleted settles with that. */
function wentWithOwner(view: View, { object, previous }: Version, settledAt: number): boolean {
  const [owner] = object ? [] : (previous?.object?.metadata.ownerReferences ?? []);
  const original = owner && ROUTER_KINDS.has(owner.kind) ? view.get(keyOf(owner.kind, owner.name)) : undefined;
  return original !== undefined && !original.object && original.at <= settledAt;
}

/** The object as it stands, and each earlier state of it that the data plane may still be using. */
function inUse(latest: Version, settledAt: number): (KubeObject | undefined)[] {
  const confirmed = (latest.object && confirmedGeneration(latest.object)) ?? Number.POSITIVE_INFINITY;
  const states = [latest.object];
  for (const { at, object, previous, bySerin } of backFrom(latest)) {
    if (at <= settledAt && (object?.metadata.generation ?? 0) <= confirmed) break;
    if (previous || bySerin) states.push(previous?.object);
  }
  return states;
}
