import { ROLLOUT, SERVICE } from '../../src/api/kinds.ts';
import type { PodTemplate } from '../../src/api/objects.ts';
import type { Canary, Rollout, TrafficRouting } from '../checker/manifest.ts';
import type { Setup } from './case.ts';
import { HEADER_ROUTE, type Manifest, MIRROR_ROUTE, manifest, NAME, routerObjects } from './router-objects.ts';

export function templateOf(image: string): PodTemplate {
  return { metadata: { labels: { app: NAME } }, spec: { containers: [{ name: NAME, image }] } };
}

export function imageOf(template: PodTemplate | undefined): string {
  return template?.spec?.containers?.[0]?.image ?? '';
}

/** The Rollout at its first version, and the objects that it refers to. */
export function manifestsOf(setup: Setup): { rollout: Manifest; others: Manifest[] } {
  const { routers, pingPong, maxTrafficWeight, settleSeconds } = setup;
  const lanes = pingPong ? { stable: 'pong', canary: 'ping' } : { stable: 'stable', canary: 'canary' };
  const canary: Canary = { ...setup.tuning, steps: setup.steps };
  const others: Manifest[] = [];

  if (routers.length > 0 ? !routers.includes('istio-subsets') : setup.services) {
    if (pingPong) canary.pingPong = { pingService: 'ping', pongService: 'pong' };
    else Object.assign(canary, { stableService: lanes.stable, canaryService: lanes.canary });
    const spec = { selector: { app: NAME }, ports: [{ port: 80 }] };
    others.push(manifest(SERVICE, lanes.stable, spec), manifest(SERVICE, lanes.canary, spec));
  }
  const managedRoutes = [{ name: HEADER_ROUTE }, { name: MIRROR_ROUTE }];
  const shared: TrafficRouting = { maxTrafficWeight, settleSeconds, managedRoutes };
  for (const router of routers) {
    const [config, ...objects] = routerObjects(router, lanes, maxTrafficWeight ?? 100);
    canary.trafficRouting = { ...shared, ...canary.trafficRouting, ...config };
    others.push(...objects);
  }

  const spec: Rollout['spec'] = {
    replicas: setup.replicas,
    selector: { matchLabels: { app: NAME } },
    template: templateOf('v1'),
    strategy: { canary },
    minReadySeconds: setup.minReadySeconds,
    revisionHistoryLimit: setup.revisionHistoryLimit,
    progressDeadlineSeconds: setup.progressDeadlineSeconds,
    progressDeadlineAbort: setup.progressDeadlineAbort,
  };
  return { rollout: manifest(ROLLOUT, NAME, asJson(spec)), others };
}

/** Drops undefined fields, as the trip to an API server does. */
export function asJson<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}
