// Counts the pods on a stage, and where the requests go.
import { hashIn, isInPlace } from '../api/in-place/rollout.ts';
import { DEPLOYMENT, EXPERIMENT, REPLICA_SET, ROLLOUT } from '../api/kinds.ts';
import { EXPERIMENT_TEMPLATE } from '../api/labels.ts';
import { controllerOf, type ReplicaSet } from '../api/objects.ts';
import { selectsPodsOf } from '../cluster/embedded/selectors.ts';
import { sum } from '../core/model/limits.ts';
import { routingOf } from '../core/model/routing.ts';
import { routersOf } from '../routers/built-in/index.ts';
import { routesIn } from '../routers/managed-routes.ts';
import { workloadRef } from '../workloads/referenced.ts';
import type { Group, Requests, Standing } from './report.ts';
import { requestsOf } from './requests.ts';
import type { Stage } from './stage.ts';

type Side = 'canary' | 'stable' | 'superseded' | 'experiment';

/** The stable is the revision that was stable when the update began, and the canary the newest, also after promotion. */
export class Census {
  readonly #stage: Stage;
  readonly #sides: Record<Side, ReplicaSet[]> = { canary: [], stable: [], superseded: [], experiment: [] };

  constructor(stage: Stage, stableHash: string | undefined) {
    this.#stage = stage;
    const canaryHash = stage.rollout.status?.currentPodHash;
    const workload = isInPlace(stage.rollout) ? DEPLOYMENT : ROLLOUT;
    for (const replicaSet of stage.cluster.store.list<ReplicaSet>(REPLICA_SET)) {
      const owner = replicaSet.spec.replicas > 0 ? controllerOf(replicaSet)?.kind : undefined;
      const hash = hashOf(replicaSet);
      if (owner === EXPERIMENT.kind) this.#sides.experiment.push(replicaSet);
      if (owner !== workload.kind) continue;
      this.#sides[hash === stableHash ? 'stable' : hash === canaryHash ? 'canary' : 'superseded'].push(replicaSet);
    }
  }

  size(...sides: Side[]): number {
    return sum(this.#of(sides), ({ spec }) => spec.replicas);
  }

  available(...sides: Side[]): number {
    return sum(this.#of(sides), (replicaSet) => this.#availableIn(replicaSet));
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
    const group = (replicaSets: ReplicaSet[]): Group => ({
      pods: sum(replicaSets, ({ spec }) => spec.replicas),
      // Rounding hides binary fractions: 7% is not 7.000000000000001%.
      weight: Number((100 * sum(replicaSets, shareOf)).toPrecision(12)),
    });
    const templates = experiment.map((replicaSet) => ({ name: templateName(replicaSet), ...group([replicaSet]) }));
    return {
      seconds,
      canary: this.size('canary'),
      stable: this.size('stable'),
      weight: group(canary).weight,
      ...(superseded.length > 0 && { superseded: group(superseded) }),
      ...(templates.length > 0 && { experiment: templates }),
    };
  }

  /** Whether no request reaches any pod but the stable's, not even by a header route or as a copy. */
  isAllStable(): boolean {
    const others = this.#of(['canary', 'superseded', 'experiment']);
    return others.length === 0 || (sum(others, this.#shares()) === 0 && !this.#hasManagedRoutes());
  }

  #of(sides: Side[]): ReplicaSet[] {
    return sides.flatMap((side) => this.#sides[side]);
  }

  #availableIn(replicaSet: ReplicaSet): number {
    return Math.min(replicaSet.spec.replicas, this.#stage.cluster.pods.count(replicaSet).available);
  }

  #shares(): (replicaSet: ReplicaSet) => number {
    const { dataPlane, rollout, spec } = this.#stage;
    const { strategy, selector } = spec;
    if (!strategy?.canary || strategy.canary.trafficRouting) {
      const { shares } = dataPlane.traffic(rollout);
      return (replicaSet) => shares.get(hashOf(replicaSet)) ?? 0;
    }
    const serving = (replicaSet: ReplicaSet): number =>
      !selector || selectsPodsOf(selector, replicaSet) ? this.#availableIn(replicaSet) : 0;
    const all = sum(Object.values(this.#sides).flat(), serving) + this.workloadPods();
    return (replicaSet) => serving(replicaSet) / (all || 1);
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

function hashOf({ metadata }: ReplicaSet): string {
  return hashIn(metadata.labels) ?? '';
}

function templateName({ metadata }: ReplicaSet): string {
  return metadata.annotations?.[EXPERIMENT_TEMPLATE] ?? metadata.name;
}
