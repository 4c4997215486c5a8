// Each router's settings and objects, as a user keeps them in Git.
import type { Kind } from '../../src/api/kinds.ts';
import type { KubeObject } from '../../src/api/objects.ts';
import type { TrafficRouting } from '../checker/manifest.ts';
import type { BackendNames } from '../checker/routes.ts';
import type { RouterName } from './case.ts';

export const NAMESPACE = 'shop';
export const NAME = 'web';
export const HEADER_ROUTE = 'by-header';
export const MIRROR_ROUTE = 'mirror';

export interface Manifest {
  kind: Kind;
  object: KubeObject;
}

const HTTP_ROUTE = { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'HTTPRoute', plural: 'httproutes' };
const VIRTUAL_SERVICE = {
  apiVersion: 'networking.istio.io/v1alpha3',
  kind: 'VirtualService',
  plural: 'virtualservices',
};
const DESTINATION_RULE = { ...VIRTUAL_SERVICE, kind: 'DestinationRule', plural: 'destinationrules' };
const INGRESS = { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', plural: 'ingresses' };
const TRAEFIK_SERVICE = { apiVersion: 'traefik.io/v1alpha1', kind: 'TraefikService', plural: 'traefikservices' };
const APISIX_ROUTE = { apiVersion: 'apisix.apache.org/v2', kind: 'ApisixRoute', plural: 'apisixroutes' };
const ROUTE = { apiVersion: 'route.openshift.io/v1', kind: 'Route', plural: 'routes' };
const HTTP_PROXY = { apiVersion: 'projectcontour.io/v1', kind: 'HTTPProxy', plural: 'httpproxies' };
const SERVICE_SPLITTER = {
  apiVersion: 'consul.hashicorp.com/v1alpha1',
  kind: 'ServiceSplitter',
  plural: 'servicesplitters',
};
const SERVICE_RESOLVER = { ...SERVICE_SPLITTER, kind: 'ServiceResolver', plural: 'serviceresolvers' };
const MAPPING = { apiVersion: 'getambassador.io/v2', kind: 'Mapping', plural: 'mappings' };

export function manifest(kind: Kind, name: string, spec: object): Manifest {
  const metadata = { name, namespace: NAMESPACE };
  return { kind, object: { apiVersion: kind.apiVersion, kind: kind.kind, metadata, spec } };
}

function weighted({ stable, canary }: BackendNames, total: number): object[] {
  return [
    { name: stable, port: 80, weight: total },
    { name: canary, port: 80, weight: 0 },
  ];
}

function virtualService(stable: object, canary: object): Manifest {
  const route = [
    { destination: stable, weight: 100 },
    { destination: canary, weight: 0 },
  ];
  return manifest(VIRTUAL_SERVICE, NAME, { hosts: [NAME], http: [{ name: 'primary', route }] });
}

function ingress(ingressClassName: string, service: object): Manifest {
  const paths = [{ path: '/', pathType: 'Prefix', backend: { service } }];
  return manifest(INGRESS, ingressClassName, { ingressClassName, rules: [{ host: 'web.example', http: { paths } }] });
}

export function routerObjects(router: RouterName, names: BackendNames, total: number): [TrafficRouting, ...Manifest[]] {
  const virtualServiceRef = { name: NAME, routes: ['primary'] };
  switch (router) {
    case 'gateway': {
      const rules = [{ matches: [{ path: { type: 'PathPrefix', value: '/' } }], backendRefs: weighted(names, total) }];
      return [
        {
          plugins: {
            'argoproj-labs/gatewayAPI': { namespace: NAMESPACE, httpRoutes: [{ name: NAME, useHeaderRoutes: true }] },
          },
        },
        manifest(HTTP_ROUTE, NAME, { parentRefs: [{ name: 'gateway' }], rules }),
      ];
    }
    case 'istio-hosts':
      return [
        { istio: { virtualService: virtualServiceRef } },
        virtualService({ host: names.stable }, { host: names.canary }),
      ];
    case 'istio-subsets': {
      const destinationRule = { name: NAME, stableSubsetName: 'stable', canarySubsetName: 'canary' };
      const subsets = ['stable', 'canary'].map((name) => ({ name, labels: { app: NAME } }));
      return [
        { istio: { virtualService: virtualServiceRef, destinationRule } },
        virtualService({ host: NAME, subset: 'stable' }, { host: NAME, subset: 'canary' }),
        manifest(DESTINATION_RULE, NAME, { host: NAME, subsets }),
      ];
    }
    case 'nginx':
      return [{ nginx: { stableIngress: 'nginx' } }, ingress('nginx', { name: names.stable, port: { number: 80 } })];
    case 'alb':
      return [
        { alb: { ingress: 'alb', servicePort: 80, rootService: NAME } },
        ingress('alb', { name: NAME, port: { name: 'use-annotation' } }),
      ];
    case 'traefik':
      return [
        { traefik: { weightedTraefikServiceName: NAME } },
        manifest(TRAEFIK_SERVICE, NAME, { weighted: { services: weighted(names, total) } }),
      ];
    case 'smi':
      return [{ smi: { rootService: NAME, trafficSplitName: NAME } }];
    case 'ambassador':
      return [
        { ambassador: { mappings: [NAME] } },
        manifest(MAPPING, NAME, { prefix: '/', service: `${names.stable}:80` }),
      ];
    case 'apisix': {
      const backends = [
        { serviceName: names.stable, servicePort: 80, weight: total },
        { serviceName: names.canary, servicePort: 80, weight: 0 },
      ];
      return [
        { apisix: { route: { name: NAME, rules: ['primary'] } } },
        manifest(APISIX_ROUTE, NAME, { http: [{ name: 'primary', match: { paths: ['/*'] }, backends }] }),
      ];
    }
    case 'contour':
      return [
        { plugins: { 'argoproj-labs/contour': { httpProxies: [NAME] } } },
        manifest(HTTP_PROXY, NAME, {
          virtualhost: { fqdn: 'web.example' },
          routes: [{ services: weighted(names, total) }],
        }),
      ];
    case 'consul': {
      const splits = [
        { serviceSubset: 'stable', weight: 100 },
        { serviceSubset: 'canary', weight: 0 },
      ];
      // The filters of the plugin's manual, which a sync puts back.
      const subsets = { stable: { filter: 'Service.Meta.version == 1' }, canary: { filter: '' } };
      return [
        {
          plugins: {
            'hashicorp/consul': { serviceName: NAME, stableSubsetName: 'stable', canarySubsetName: 'canary' },
          },
        },
        manifest(SERVICE_SPLITTER, NAME, { splits }),
        manifest(SERVICE_RESOLVER, NAME, { defaultSubset: 'stable', subsets }),
      ];
    }
    case 'openshift':
      return [
        { plugins: { 'argoproj-labs/openshift': { routes: [NAME] } } },
        manifest(ROUTE, NAME, { to: { kind: 'Service', name: names.stable, weight: total } }),
      ];
  }
}
