// Three ways to split one host's requests between the Services `stable` and `canary`, all of which Traefik serves.
import type { Rig } from '../../rig/index.ts';

const GATEWAY = 'gateway.networking.k8s.io';

function object(apiVersion: string, kind: string, name: string, spec: object) {
  return { apiVersion, kind, metadata: { name }, spec };
}

/** With all traffic on the stable Service, and `extra` in each backend. */
function backends(extra = {}) {
  return [
    { name: 'stable', port: 80, weight: 100, ...extra },
    { name: 'canary', port: 80, weight: 0, ...extra },
  ];
}

// Gateway API's defaults are spelt out, since schemaless CRDs supply none.
export const ROUTES = {
  HTTPRoute: {
    trafficRouting: (namespace: string) => ({
      plugins: { 'argoproj-labs/gatewayAPI': { httpRoute: 'web', namespace } },
    }),
    objects: (host: string) => [
      object(`${GATEWAY}/v1`, 'HTTPRoute', 'web', {
        parentRefs: [{ group: GATEWAY, kind: 'Gateway', namespace: 'default', name: 'traefik' }],
        hostnames: [host],
        rules: [
          {
            matches: [{ path: { type: 'PathPrefix', value: '/' } }],
            backendRefs: backends({ group: '', kind: 'Service' }),
          },
        ],
      }),
    ],
  },
  TraefikService: {
    trafficRouting: () => ({ traefik: { weightedTraefikServiceName: 'web' } }),
    objects: (host: string) => [
      object('traefik.io/v1alpha1', 'TraefikService', 'web', { weighted: { services: backends() } }),
      object('traefik.io/v1alpha1', 'IngressRoute', 'web', {
        routes: [{ kind: 'Rule', match: `Host(\`${host}\`)`, services: [{ kind: 'TraefikService', name: 'web' }] }],
      }),
    ],
  },
  NGINX: {
    trafficRouting: () => ({ nginx: { stableIngress: 'web' } }),
    objects: (host: string) => {
      const backend = { service: { name: 'stable', port: { number: 80 } } };
      const rules = [{ host, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }];
      return [object('networking.k8s.io/v1', 'Ingress', 'web', { ingressClassName: 'nginx', rules })];
    },
  },
};

export type Route = keyof typeof ROUTES;

/** The classes and the Gateway by which Traefik takes up those routes. */
export async function installGateways({ cluster }: Rig) {
  await cluster.apply(
    '',
    object('networking.k8s.io/v1', 'IngressClass', 'nginx', { controller: 'k8s.io/ingress-nginx' }),
    object(`${GATEWAY}/v1`, 'GatewayClass', 'traefik', { controllerName: 'traefik.io/gateway-controller' }),
  );
  const listeners = [{ name: 'web', protocol: 'HTTP', port: 8000, allowedRoutes: { namespaces: { from: 'All' } } }];
  await cluster.apply(
    'default',
    object(`${GATEWAY}/v1`, 'Gateway', 'traefik', { gatewayClassName: 'traefik', listeners }),
  );
}
