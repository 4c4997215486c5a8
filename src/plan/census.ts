// Counts the pods on a stage, and where the requests go.
import { replacesPods } from '../api/in-place/rollout.ts';
import type { Pod, ReplicaSet } from '../api/objects.ts';
import { matches } from '../api/selector.ts';
import { sum } from '../core/model/limits.ts';
import { routingOf } from '../core/model/routing.ts';
import { routersOf } from '../routers/built-in/index.ts';
import { routesIn } from '../routers/managed-routes.ts';
import { workloadRef } from '../workloads/referenced.ts';
import { type PodGroup, podGroupsOf } from './pod-groups.ts';
import type { Group, Requests, Standing } from './report.ts';
import { requestsOf } from './requests.ts';
import type { Stage } from './stage.ts';

type Side = 'canary' | 'stable' | 'superseded' | 'experiment';

/** The stable is the revision that was stable when the update began, and the canary the newest, also after promotion. */
export class Census {
  readonly #stage: Stage;
  readonly #sides: Record<Side, PodGroup[]> = { canary: [], stable: [], superseded: [], experiment: [] };

  constructor(stage: Stage, stableHash: string | undefined) {
    this.#stage = stage;
    const canaryHash = stage.rollout.status?.currentPodHash;
    for (const group of podGroupsOf(stage.rollout, stage.cluster)) {
      const side = group.hash === stableHash ? 'stable' : group.hash === canaryHash ? 'canary' : 'superseded';
      this.#sides[group.experiment === undefined ? side : 'experiment'].push(group);
    }
  }

  size(...sides: Side[]): number {
    return sum(this.#of(sides), ({ size }) => size);
  }

  available(...sides: Side[]): number {
    return sum(this.#of(sides), (group) => group.available());
  }

  /** Only those of a StatefulSet or DaemonSet. */
  pods(side: Side): Pod[] {
    return this.#sides[side].flatMap(({ pods }) => pods);
  }

  requests(): Requests {
    return requestsOf(Object.values(this.#sides).flat());
  }

  /** The pods that a referenced workload keeps running beside the Rollout's. */
  workloadPods(): number {
    const workload = workloadRef(this.#stage.rollout);
    if (!workload || workload.kind.inPlace) return 0;
    return this.#stage.cluster.store.get<ReplicaSet>(workload)?.spec?.replicas ?? 0;
  }

  standing(seconds: number): Standing {
    const { canary, superseded, experiment } = this.#sides;
    const shareOf = this.#shares();
    const group = (groups: PodGroup[]): Group => ({
      pods: sum(groups, ({ size }) => size),
      // Rounding hides binary fractions: 7% is not 7.000000000000001%.
      weight: Number((100 * sum(groups, shareOf)).toPrecision(12)),
    });
    const templates = experiment.map((each) => ({ name: each.experiment ?? '', ...group([each]) }));
    return {
      seconds,
      canary: this.size('canary'),
      stable: this.size('stable'),
      weight: group(canary).weight,
      ...(superseded.length > 0 && { superseded: group(superseded) }),
      ...(templates.length > 0 && { experiment: templates }),
    };
  }

  /**
   * Whether no request reaches any pod but the stable's, not even by a header route or as a copy. A StatefulSet or DaemonSet must
   * also have every pod back, since no other takes over the work of one that is away.
   */
  isAllStable(): boolean {
    const others = this.#of(['canary', 'superseded', 'experiment']);
    if (replacesPods(this.#stage.rollout))
      return others.length === 0 && this.available('stable') >= (this.#stage.spec.replicas ?? 0);
    return others.length === 0 || (sum(others, this.#shares()) === 0 && !this.#hasManagedRoutes());
  }

  #of(sides: Side[]): PodGroup[] {
    return sides.flatMap((side) => this.#sides[side]);
  }

  #shares(): (group: PodGroup) => number {
    const { dataPlane, rollout, spec, plugins } = this.#stage;
    const { strategy, selector } = spec;
    if (!strategy?.canary || routersOf(strategy.canary.trafficRouting ?? {}, plugins.routers).length > 0) {
      const { shares } = dataPlane.traffic(rollout);
      return ({ hash }) => shares.get(hash) ?? 0;
    }
    const serving = (group: PodGroup): number =>
      !selector || matches(selector, group.template.metadata?.labels) ? group.available() : 0;
    const all = sum(Object.values(this.#sides).flat(), serving) + this.workloadPods();
    return (group) => serving(group) / (all || 1);
  }

  #hasManagedRoutes(): boolean {
    const { store } = this.#stage.cluster;
    const routing = routingOf(this.#stage.rollout, 'ping', false);
    if (!routing?.config.managedRoutes?.length) return false;
    return routersOf(routing.config, this.#stage.plugins.routers)
      .map((router) =>
        router.read(
          routing,
          (ref) => store.get(ref),
          (kind, namespace) => store.list(kind, { namespace }),
        ),
      )
      .some((reading) => routesIn(reading).length > 0);
  }
}
