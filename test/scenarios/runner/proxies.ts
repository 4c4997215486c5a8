// The embedded data plane as a scenario sets it up: it lags, counts failed requests and answers for a load balancer.
import { isDeepStrictEqual } from 'node:util';
import { type Ref, ROLLOUT, SERVICE } from '../../../src/api/kinds.ts';
import type { Rollout } from '../../../src/api/rollout.ts';
import type { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';
import { DataPlane } from '../../../src/cluster/embedded/data-plane.ts';
import type { AlbQuestion } from '../../../src/routers/built-in/alb/question.ts';
import { INGRESS } from '../../../src/routers/ingress.ts';
import { NAME, NAMESPACE } from '../../simulation/router-objects.ts';
import type { Scenario } from './scenario.ts';

const LAG_SECONDS = 2;
const ALB: Ref = { kind: INGRESS, namespace: NAMESPACE, name: 'alb' };

export class Proxies {
  /** How the first request failed. */
  failure: string | undefined;
  readonly #cluster: EmbeddedCluster;
  readonly #plane: DataPlane;
  /** When each Service that was re-pointed has healthy targets again. */
  readonly #healthyAt = new Map<string, number>();

  constructor(cluster: EmbeddedCluster, { lag = {}, blackout }: Scenario) {
    this.#cluster = cluster;
    this.#plane = new DataPlane(cluster, ({ kind }) => (lag[kind] ?? LAG_SECONDS) * 1000);
    if (!blackout) return;
    cluster.store.onChange(({ kind, before, after }) => {
      if (kind.kind !== SERVICE.kind || !before || !after || isDeepStrictEqual(before.spec, after.spec)) return;
      this.#healthyAt.set(after.metadata.name, cluster.clock.now() + blackout * 1000);
    });
  }

  /** Sends requests by every way into the Rollout. */
  sendRequests(): void {
    const rollout = this.#cluster.store.get<Rollout>({ kind: ROLLOUT, namespace: NAMESPACE, name: NAME });
    const { canary, blueGreen } = rollout?.spec.strategy ?? {};
    if (this.failure || !rollout || !(canary?.trafficRouting ?? blueGreen)) return;
    const { unserved, strandedRoutes } = this.#plane.traffic(rollout);
    const now = this.#cluster.clock.now();
    const dark = [...this.#healthyAt].find(([service, at]) => at > now && this.#albWeights().get(service));
    if (unserved > 0) this.failure = `${Math.round(unserved * 100)}% of requests met no ready pod`;
    else if (strandedRoutes.length > 0) this.failure = `The route ${strandedRoutes[0]} led to no ready pod`;
    else if (dark) this.failure = `The Service ${dark[0]} had weight and no healthy target`;
  }

  confirm({ targetGroups }: AlbQuestion) {
    const confirmed = targetGroups.every(({ service, weight }) => this.#albWeights().get(service) === weight);
    if (!confirmed) return { confirmed, message: 'the load balancer has other weights' };
    const groups = Object.fromEntries(targetGroups.map(({ service }) => [service, `arn:targetgroup/tg-${service}/1`]));
    return { confirmed, message: '', arns: { loadBalancer: 'arn:loadbalancer/app/lb/2', targetGroups: groups } };
  }

  /** By Service, as the load balancer has them. */
  #albWeights(): Map<string, number> {
    const action = this.#plane.inEffect(ALB)?.metadata.annotations?.[`alb.ingress.kubernetes.io/actions.${NAME}`];
    const groups = action ? JSON.parse(action).ForwardConfig.TargetGroups : [];
    return new Map(groups.map(({ ServiceName, Weight }: any) => [ServiceName, Weight]));
  }
}
