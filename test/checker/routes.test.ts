import { expect, test } from 'vitest';
import type { TrafficRouting } from './manifest.ts';
import { readRoutes } from './routes.ts';

const managedRoutes = [{ name: 'extra' }];
const hosts = { managedRoutes, istio: { virtualService: { name: 'web', routes: ['main'] } } };
const destinationRule = { name: 'web', stableSubsetName: 'old', canarySubsetName: 'new' };
const toHost = (host: string, weight?: number) => ({ destination: { host }, weight });
const toSubset = (subset: string, weight: number) => ({ destination: { host: 'web', subset }, weight });
const action = (...groups: [string, number][]) =>
  JSON.stringify({ ForwardConfig: { TargetGroups: groups.map(([ServiceName, Weight]) => ({ ServiceName, Weight })) } });
const nginx = (name: string) => `nginx.ingress.kubernetes.io/${name}`;

// biome-ignore format: one object a row
test.each<[string, TrafficRouting, object, [number, number], number]>([
  ['HTTPRoute, with a default weight and a mirror', { plugins: { 'argoproj-labs/gatewayAPI': {} } }, {
    kind: 'HTTPRoute',
    spec: { rules: [{ backendRefs: [{ name: 'old', weight: 3 }, { name: 'new' }], filters: [{ requestMirror: { backendRef: { name: 'new' } } }] }] },
  }, [3, 1], 1],
  ['Istio hosts, with a header route and a route that is not listed', hosts, {
    kind: 'VirtualService',
    spec: { http: [
      { name: 'extra', route: [toHost('new', 100)] },
      { name: 'other', route: [toHost('old', 50), toHost('new', 50)] },
      { name: 'main', route: [toHost('old.shop.svc.cluster.local', 100), toHost('new')] },
    ] },
  }, [100, 0], 1],
  ['Istio subsets, with a mirror', { managedRoutes, istio: { ...hosts.istio, destinationRule } }, {
    kind: 'VirtualService',
    spec: { http: [{ name: 'extra', route: [toSubset('old', 70), toSubset('new', 30)], mirror: { host: 'web', subset: 'new' } }] },
  }, [70, 30], 1],
  ['NGINX, with its own total and a header', { nginx: {} }, {
    kind: 'Ingress',
    metadata: { annotations: { [nginx('canary')]: 'true', [nginx('canary-weight')]: '5', [nginx('canary-weight-total')]: '1000', [nginx('canary-by-header')]: 'x' } },
    spec: { rules: [{ http: { paths: [{ backend: { service: { name: 'new' } } }] } }] },
  }, [995, 5], 1],
  ['ALB, with a header route', { managedRoutes, alb: {} }, {
    kind: 'Ingress',
    metadata: { annotations: { 'alb.ingress.kubernetes.io/actions.root': action(['new', 10], ['old', 90]), 'alb.ingress.kubernetes.io/actions.extra': action(['new', 100]) } },
  }, [90, 10], 1],
  ['Traefik, with no weights', { traefik: { weightedTraefikServiceName: 'web' } }, {
    kind: 'TraefikService',
    spec: { weighted: { services: [{ name: 'old' }, { name: 'new' }] } },
  }, [1, 1], 0],
  ['SMI, with weights as text', { smi: {} }, {
    kind: 'TrafficSplit',
    spec: { backends: [{ service: 'new', weight: '5' }, { service: 'old', weight: '95' }] },
  }, [95, 5], 0],
  ['Ambassador', { ambassador: { mappings: ['web'] } }, {
    kind: 'Mapping',
    spec: { service: 'https://new.shop:443', weight: 30 },
  }, [70, 30], 0],
  ['APISIX, with a default weight and a header route', { apisix: { route: { name: 'web' } } }, {
    kind: 'ApisixRoute',
    spec: { http: [
      { match: {}, backends: [{ serviceName: 'old' }, { serviceName: 'new', weight: 10 }] },
      { match: { exprs: [{ subject: { scope: 'Header' } }] }, backends: [{ serviceName: 'new' }] },
    ] },
  }, [100, 10], 1],
  ['Contour, with no weights and a mirror', { plugins: { 'argoproj-labs/contour': {} } }, {
    kind: 'HTTPProxy',
    spec: { routes: [{ services: [{ name: 'old' }, { name: 'new' }, { name: 'audit', mirror: true, weight: 5 }] }] },
  }, [1, 1], 0],
  ['Consul, with an absent weight', { plugins: { 'hashicorp/consul': { serviceName: 'web' } } }, {
    kind: 'ServiceSplitter',
    spec: { splits: [{ serviceSubset: 'old', weight: 100 }, { serviceSubset: 'new' }] },
  }, [100, 0], 0],
  ['OpenShift, with a default weight', { plugins: { 'argoproj-labs/openshift': {} } }, {
    kind: 'Route',
    spec: { to: { name: 'old' }, alternateBackends: [{ name: 'new', weight: 25 }] },
  }, [100, 25], 0],
])('%s', (_, config, object, [stable, canary], taps) => {
  const routes = readRoutes({ metadata: { name: 'web' }, ...object } as any, config, { stable: 'old', canary: 'new' });
  expect(routes).toMatchObject({ splits: [{ stable, canary, others: 0 }], taps: Array(taps).fill('canary') });
});
