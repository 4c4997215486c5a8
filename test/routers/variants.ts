// Every way to set a router up, with objects that also hold what is not the Rollout's. Those parts say "foreign".
import { HEADER, MIRROR, object, type Setup } from './harness.ts';

export interface Variant {
  name: string;
  setup: Setup;
  objects: any[];
  /** Why it has no header routes, or no mirrors. */
  noHeader?: string;
  noMirror?: string;
  /** Why it lacks the feature `arms`, which is weighted experiments. */
  noArms?: string;
  /** Why none of its objects has to exist. */
  needsNothing?: string;
}

const PLUGIN = 'argoproj-labs/gatewayAPI';
const foreign = { labels: { team: 'foreign' }, annotations: { 'example.com/note': 'foreign' } };

export const gatewayWith = (config: any, rest = {}) => ({ trafficRouting: { plugins: { [PLUGIN]: config }, ...rest } });

export function backends(stable: number | undefined = 100, canary: number | undefined = 0): any[] {
  return [
    { name: 'stable', port: 80, weight: stable },
    { name: 'canary', port: 80, weight: canary },
  ];
}

export function hosts(stable = 'stable', canary = 'canary'): any[] {
  return [
    { destination: { host: stable, port: { number: 80 } }, weight: 100 },
    { destination: { host: canary, port: { number: 80 } }, weight: 0 },
  ];
}

export const SUBSETS = { name: 'subsets', stableSubsetName: 'old', canarySubsetName: 'new' };
export const subsetRoute = [
  { destination: { host: 'web', subset: 'old' }, weight: 100 },
  { destination: { host: 'web', subset: 'new' }, weight: 0 },
];
export const destinationRule = object('DestinationRule', 'subsets', {
  host: 'web',
  subsets: [{ name: 'old', labels: { app: 'web' } }, { name: 'new' }, { name: 'foreign', labels: { app: 'foreign' } }],
});

export function path(at: string, name: string, port: any = { number: 80 }) {
  return { path: at, pathType: 'Prefix', backend: { service: { name, port } } };
}

export const action = (at: string, name: string) => path(at, name, { name: 'use-annotation' });

export function ingress(name: string, paths: any[], metadata = {}, spec = {}) {
  return object('Ingress', name, { rules: [{ host: `${name}.example.com`, http: { paths } }], ...spec }, metadata);
}

const third = { name: 'foreign', port: 80, weight: 20 };
const rewrite = { type: 'URLRewrite', urlRewrite: { path: { type: 'ReplacePrefixMatch', replacePrefixMatch: '/' } } };
const httpRoute = (name: string, metadata = {}) =>
  object(
    'HTTPRoute',
    name,
    {
      rules: [
        { matches: [{ path: { value: '/foreign' } }], backendRefs: [third] },
        { matches: [{ path: { value: '/v1' } }], filters: [rewrite], backendRefs: [...backends(), third] },
        { timeouts: { request: '5s' }, backendRefs: backends() },
      ],
    },
    { ...foreign, ...metadata },
  );
const streamRoute = (kind: string, spec = {}) =>
  object(kind, kind.toLowerCase(), { ...spec, rules: [{ backendRefs: [third, ...backends()] }] }, foreign);
const virtualService = (name: string, spec: any) =>
  object('VirtualService', name, { hosts: ['web'], ...spec }, foreign);
const foreignHttp = {
  name: 'foreign',
  match: [{ uri: { prefix: '/x' } }],
  route: [{ destination: { host: 'foreign' } }],
};
const site = (name: string, own: any) => ingress(name, [path('/foreign', 'foreign'), own], foreign);
const PING_PONG = { pingPong: true, services: { stable: 'canary', canary: 'stable' } };

const noRequests = { noHeader: 'the route sees no requests', noMirror: 'the route sees no requests' };
const nginx = { noMirror: 'NGINX cannot mirror to a canary', noArms: 'NGINX takes one canary' };
const alb = { noMirror: 'ALB cannot mirror' };
const onlyWeights = { noHeader: 'it only weights', noMirror: 'it only weights' };

export const OWNED = {
  ownerReferences: [
    { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', name: 'web', uid: 'uid-web', controller: true },
  ],
};
export const openshiftWith = (config: any) => ({ trafficRouting: { plugins: { 'argoproj-labs/openshift': config } } });
export const contourWith = (config: any) => ({ trafficRouting: { plugins: { 'argoproj-labs/contour': config } } });
export const consulWith = (config = {}) => ({
  trafficRouting: {
    plugins: { 'hashicorp/consul': { serviceName: 'a', stableSubsetName: 'old', canarySubsetName: 'new', ...config } },
  },
  services: {},
});
export const toService = (name: string, weight?: number) => ({ kind: 'Service', name, weight });
export const apisixRule = (name: string, weights: Record<string, number | undefined>, rest = {}) => ({
  name,
  match: { paths: [`/${name}/*`] },
  backends: Object.entries(weights).map(([serviceName, weight]) => ({ serviceName, servicePort: 80, weight })),
  ...rest,
});

export const VARIANTS: Variant[] = [
  { name: 'HTTPRoute', setup: gatewayWith({ httpRoute: 'a' }), objects: [httpRoute('a')] },
  {
    name: 'HTTPRoutes out of 1000, beside a TCPRoute',
    setup: gatewayWith(
      { httpRoutes: [{ name: 'a', useHeaderRoutes: true }, { name: 'b' }], tcpRoute: 'tcproute' },
      { maxTrafficWeight: 1000 },
    ),
    objects: [httpRoute('a'), httpRoute('b'), streamRoute('TCPRoute')],
  },
  {
    name: 'HTTPRoutes by label',
    setup: gatewayWith({ httpRouteSelector: { matchLabels: { app: 'web' } } }),
    objects: ['a', 'b'].map((name) => httpRoute(name, { labels: { app: 'web' } })),
    noHeader: 'only named routes carry them',
    noMirror: 'only named routes carry them',
  },
  {
    name: 'GRPCRoute',
    setup: gatewayWith({ grpcRoute: 'grpcroute' }),
    objects: [streamRoute('GRPCRoute')],
    noMirror: 'gRPC has no method or path to match',
  },
  { name: 'TCPRoute', setup: gatewayWith({ tcpRoute: 'tcproute' }), objects: [streamRoute('TCPRoute')], ...noRequests },
  {
    name: 'TLSRoute',
    setup: gatewayWith({ tlsRoutes: [{ name: 'tlsroute' }] }),
    objects: [streamRoute('TLSRoute', { hostnames: ['example.com'] })],
    ...noRequests,
  },
  {
    name: 'Istio hosts',
    setup: { trafficRouting: { istio: { virtualService: { name: 'a' } } } },
    objects: [virtualService('a', { http: [foreignHttp, { route: hosts(), timeout: '5s' }] })],
  },
  {
    name: 'Istio hosts under a path, with a rewrite',
    setup: { trafficRouting: { istio: { virtualService: { name: 'a' } } } },
    objects: [
      virtualService('a', {
        http: [{ match: [{ uri: { prefix: '/' } }], rewrite: { uri: '/v2/' }, route: hosts() }, foreignHttp],
      }),
    ],
  },
  {
    name: 'Istio hosts with pingPong',
    setup: { trafficRouting: { istio: { virtualService: { name: 'a' } } }, ...PING_PONG },
    objects: [virtualService('a', { http: [foreignHttp, { route: hosts('canary', 'stable') }] })],
  },
  {
    name: 'Istio hosts that stay as they are beside pingPong',
    setup: {
      trafficRouting: { istio: { virtualService: { name: 'a' } } },
      ...PING_PONG,
      fixedServices: { stable: 'old', canary: 'new' },
    },
    objects: [virtualService('a', { http: [foreignHttp, { route: hosts('old', 'new') }] })],
  },
  {
    name: 'Istio subsets, with an additional one',
    setup: {
      trafficRouting: {
        istio: {
          virtualService: { name: 'a', routes: ['main'] },
          destinationRule: { ...SUBSETS, additionalSubsetNames: ['foreign'] },
        },
      },
      services: {},
    },
    objects: [
      virtualService('a', {
        http: [
          { name: 'main', route: [...subsetRoute, { destination: { host: 'web', subset: 'foreign' }, weight: 20 }] },
        ],
      }),
      destinationRule,
    ],
  },
  {
    name: 'Istio HTTP, TLS and TCP routes in two VirtualServices',
    setup: {
      trafficRouting: {
        istio: {
          virtualServices: [
            { name: 'a', routes: ['one', 'two'] },
            { name: 'b', tlsRoutes: [{ port: 443, sniHosts: ['web'] }], tcpRoutes: [{ port: 3000 }] },
          ],
        },
      },
    },
    objects: [
      virtualService('a', { http: [{ name: 'one', route: hosts() }, foreignHttp, { name: 'two', route: hosts() }] }),
      virtualService('b', {
        tls: [{ match: [{ port: 443, sniHosts: ['web'] }], route: hosts() }],
        tcp: [
          { match: [{ port: 3000 }], route: hosts() },
          { match: [{ port: 3001 }], route: foreignHttp.route },
        ],
      }),
    ],
  },
  {
    name: 'NGINX',
    setup: { trafficRouting: { nginx: { stableIngress: 'a' } } },
    objects: [site('a', path('/', 'stable'))],
    ...nginx,
  },
  {
    name: 'NGINX with two Ingresses, a prefix and annotations, out of 1000',
    setup: {
      trafficRouting: {
        maxTrafficWeight: 1000,
        nginx: {
          stableIngresses: ['a', 'b'],
          annotationPrefix: 'example.org',
          additionalIngressAnnotations: { 'canary-by-cookie': 'beta' },
          canaryIngressAnnotations: { 'example.net/scrape': 'true' },
        },
      },
    },
    objects: [site('a', path('/', 'stable')), site('b', path('/', 'stable'))],
    ...nginx,
  },
  {
    name: 'ALB',
    setup: { trafficRouting: { alb: { ingress: 'a', servicePort: 80 } } },
    objects: [site('a', action('/', 'stable'))],
    ...alb,
  },
  {
    name: 'ALB with two Ingresses, a prefix, stickiness and pingPong',
    setup: {
      trafficRouting: {
        alb: {
          ingresses: ['a', 'b'],
          servicePort: 443,
          rootService: 'root',
          annotationPrefix: 'example.org',
          stickinessConfig: { enabled: true, durationSeconds: 60 },
        },
      },
      ...PING_PONG,
    },
    objects: [site('a', action('/', 'root')), site('b', action('/', 'root'))],
    ...alb,
  },
  {
    name: 'Traefik',
    setup: { trafficRouting: { traefik: { weightedTraefikServiceName: 'a' } } },
    objects: [object('TraefikService', 'a', { weighted: { services: [...backends(), third] } }, foreign)],
    noHeader: 'a TraefikService only weights',
    noMirror: 'a weighted TraefikService cannot also mirror',
  },
  {
    name: 'SMI',
    setup: { trafficRouting: { smi: { rootService: 'root', trafficSplitName: 'a' } } },
    objects: [
      object(
        'TrafficSplit',
        'a',
        {
          service: 'root',
          backends: Object.entries({ canary: 0, foreign: 20, stable: 100 }).map(([service, weight]) => ({
            service,
            weight,
          })),
        },
        { ...foreign, ...OWNED },
      ),
    ],
    ...onlyWeights,
    needsNothing: 'Serin creates the TrafficSplit',
  },
  {
    name: 'Ambassador',
    setup: { trafficRouting: { ambassador: { mappings: ['a', 'b'] } } },
    objects: [
      object('Mapping', 'a', { prefix: '/a', service: 'stable', cluster_tag: 'foreign' }, foreign),
      object('Mapping', 'b', { prefix: '/b', service: 'https://stable:443' }, foreign),
    ],
    ...onlyWeights,
    noArms: 'a Mapping has one Service',
  },
  {
    name: 'APISIX',
    setup: { trafficRouting: { apisix: { route: { name: 'a', rules: ['one', 'two'] } } } },
    objects: [
      object(
        'ApisixRoute',
        'a',
        {
          http: [
            apisixRule('foreign', { stable: 1, canary: 1 }),
            apisixRule('one', { stable: 100, canary: 0 }, { priority: 5, websocket: true }),
            apisixRule('two', { other: 20, stable: 100, canary: 0 }),
          ],
        },
        foreign,
      ),
    ],
    noMirror: 'APISIX mirrors only to an address',
  },
  {
    name: 'OpenShift',
    setup: openshiftWith({ routes: ['a', 'b'], namespace: 'unread' }),
    objects: [
      object(
        'Route',
        'a',
        { path: 'foreign', to: toService('stable', 100), alternateBackends: [toService('canary', 0)] },
        foreign,
      ),
      object('Route', 'b', { to: toService('stable'), port: { targetPort: 'foreign' } }, foreign),
    ],
    ...onlyWeights,
  },
  {
    name: 'Contour',
    setup: contourWith({ httpProxies: ['a', 'b'] }),
    objects: [
      object(
        'HTTPProxy',
        'a',
        {
          virtualhost: { fqdn: 'a.example.com' },
          routes: [
            { conditions: [{ prefix: '/foreign' }], services: [third] },
            { conditions: [{ prefix: '/v1' }], services: [...backends(80), third] },
            { services: [{ ...third, mirror: true }, ...backends()], timeoutPolicy: { response: '5s' } },
          ],
        },
        foreign,
      ),
      object('HTTPProxy', 'b', { tcpproxy: { services: backends() } }, foreign),
    ],
    ...onlyWeights,
  },
  {
    name: 'Consul',
    setup: consulWith({ serviceMetaAnnotationSuffix: 'release' }),
    objects: [
      object(
        'ServiceSplitter',
        'a',
        { splits: [{ service: 'foreign' }, { serviceSubset: 'old', weight: 100 }, { serviceSubset: 'new' }] },
        foreign,
      ),
      object(
        'ServiceResolver',
        'a',
        {
          defaultSubset: 'old',
          subsets: { old: { filter: 'Service.Meta.release == 1', onlyPassing: true }, new: {} },
          failover: { '*': { service: 'foreign' } },
        },
        foreign,
      ),
    ],
    ...onlyWeights,
    noArms: "no filter tells an experiment's pods",
  },
];

/** The managed routes that a variant can carry. */
export function routesOf({ noHeader, noMirror }: Variant) {
  return [...(noHeader ? [] : [HEADER]), ...(noMirror ? [] : [MIRROR])];
}
