// Puts a routed canary under the real HPA controller, and records what that does to its replicas.
import { beforeAll, expect } from 'vitest';
import { hashIn } from '../../../src/api/in-place/rollout.ts';
import { HORIZONTAL_POD_AUTOSCALER, SERVICE } from '../../../src/api/kinds.ts';
import { kindOf, Metrics, type Rig, waitFor } from '../../rig/index.ts';
import type { MetricSource } from '../../rig/metrics.ts';
import type { App } from './app.ts';

export const WEIGHTS = [10, 50, 100];
const TRAEFIK_SERVICE = kindOf({ apiVersion: 'traefik.io/v1alpha1', kind: 'TraefikService' });
// At 1 s a pass, longer than the 2 s for which the rig's HPA holds back a scale-down.
const PASSES = 4;

export const external = (target: object) => ({ type: 'External', external: { metric: { name: 'load' }, target } });
export const utilization = (name: string, averageUtilization: number) => ({
  type: 'Resource',
  resource: { name, target: { type: 'Utilization', averageUtilization } },
});

export const STEADY: Record<string, { metric: object; source: MetricSource }> = {
  'an External Value metric 20% under target': {
    metric: external({ type: 'Value', value: '100' }),
    source: { external: () => '80' },
  },
  'an External AverageValue metric that asks for 10': {
    metric: external({ type: 'AverageValue', averageValue: '100' }),
    source: { external: () => '1000' },
  },
  'memory at 43% of a 70% target': {
    metric: utilization('memory', 70),
    source: { usage: async () => () => ({ memory: '43Mi' }) },
  },
};

// Pods request one core, so at a 50% target five cores of load ask for ten pods.
export const CPU = utilization('cpu', 50);
export const MILLICORES = 5000;

/** Call it in a suite's body. It starts the controller and the metrics before the cases. */
export function underAutoscaler(rig: Rig) {
  let metrics: Metrics;
  beforeAll(async () => {
    rig.startController({ settleSeconds: 1 });
    metrics = await Metrics.start(rig);
  });

  /** Returns every value that `spec.replicas` takes from now on, in order. The array fills as they come. */
  async function autoscale(app: App, metric: object, source: MetricSource, minReplicas: number) {
    const { namespace, kind } = app.scaled;
    const { items, resourceVersion } = await rig.cluster.list<any>(kind, { namespace });
    const seen = [items[0].spec.replicas as number];
    const control = new AbortController();
    rig.onStop(() => control.abort());
    void rig.cluster.watch<any>(kind, { namespace, resourceVersion, signal: control.signal }, (event) => {
      if (event.type !== 'BOOKMARK' && event.object.spec.replicas !== seen.at(-1))
        seen.push(event.object.spec.replicas);
    });
    metrics.set(namespace, source);
    const scaleTargetRef = { apiVersion: kind.apiVersion, kind: kind.kind, name: 'web' };
    const spec = { scaleTargetRef, minReplicas, maxReplicas: 40, metrics: [metric] };
    const autoscaler = {
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      metadata: { name: 'web' },
      spec,
    };
    await rig.cluster.apply(namespace, autoscaler);
    await passes(app, 2);
    return seen;
  }

  /** Waits for passes of the HPA, and checks that it can work out a size, since one that cannot changes nothing. */
  async function passes({ namespace }: App, count = PASSES) {
    const goal = metrics.reads(namespace) + count;
    await waitFor(`${count} passes of the HPA`, () => metrics.reads(namespace) >= goal);
    const { status } = await rig.cluster.get<any>({ kind: HORIZONTAL_POD_AUTOSCALER, namespace, name: 'web' });
    expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'ScalingActive', status: 'True' }));
  }

  /** Starts an update, and lets the HPA work at each pause up to the one at `last`, where it stays. */
  async function updateTo(app: App, last: number) {
    await app.update('v2');
    for (const weight of WEIGHTS) {
      await app.pausesAt(weight);
      await passes(app);
      if (weight === last) return;
      await app.promote();
    }
  }

  async function finish(app: App) {
    await app.promote();
    await app.restsOn('v2');
    await passes(app);
  }

  /** Divides the load between the Services by their weights, and then between the running pods that each selects. */
  function cpuFollowingTraffic(app: App, millicores: () => number): MetricSource {
    const get = (kind: any, name: string) => rig.cluster.get<any>({ kind, namespace: app.namespace, name });
    return {
      async usage() {
        const [route, pods] = await Promise.all([get(TRAEFIK_SERVICE, 'web'), app.pods()]);
        const running = pods.filter((pod) => pod.status.phase === 'Running' && !pod.metadata.deletionTimestamp);
        const byHash: Record<string, number> = {};
        for (const { name, weight = 0 } of route.spec.weighted.services) {
          const hash = hashIn((await get(SERVICE, name)).spec.selector) ?? '';
          const sharers = running.filter((pod) => hashIn(pod.metadata.labels) === hash).length;
          if (sharers > 0) byHash[hash] = (byHash[hash] ?? 0) + (millicores() * weight) / 100 / sharers;
        }
        return (pod) => ({ cpu: `${Math.floor(byHash[hashIn(pod.metadata.labels) ?? ''] ?? 0)}m` });
      },
    };
  }

  return { autoscale, updateTo, finish, cpuFollowingTraffic };
}
