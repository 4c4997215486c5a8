// The CRDs of routers and autoscalers: their makers' own where SERIN_ROUTER_CRDS names a folder, otherwise schemaless.
import { execFile } from 'node:child_process';
import { devNull } from 'node:os';
import { promisify } from 'node:util';
import { binary } from './binaries.ts';

const GATEWAY = 'gateway.networking.k8s.io';

/** Group, versions and kinds. Traefik serves nothing until it can list every kind of its providers. */
const KINDS: [string, string[], string[]][] = [
  [GATEWAY, ['v1', 'v1beta1'], ['GatewayClass', 'Gateway', 'HTTPRoute', 'ReferenceGrant']],
  [GATEWAY, ['v1'], ['GRPCRoute', 'BackendTLSPolicy', 'ListenerSet']],
  [GATEWAY, ['v1', 'v1alpha2'], ['TLSRoute']],
  [GATEWAY, ['v1alpha2'], ['TCPRoute']],
  ['networking.istio.io', ['v1', 'v1beta1', 'v1alpha3'], ['VirtualService', 'DestinationRule']],
  ['traefik.io', ['v1alpha1'], ['TraefikService', 'IngressRoute', 'IngressRouteTCP', 'IngressRouteUDP', 'Middleware']],
  ['traefik.io', ['v1alpha1'], ['MiddlewareTCP', 'ServersTransport', 'ServersTransportTCP', 'TLSOption', 'TLSStore']],
  // Not the version that Serin tries first.
  ['split.smi-spec.io', ['v1alpha4'], ['TrafficSplit']],
  ['getambassador.io', ['v2', 'v3alpha1'], ['Mapping']],
  ['apisix.apache.org', ['v2'], ['ApisixRoute']],
  ['route.openshift.io', ['v1'], ['Route']],
  ['projectcontour.io', ['v1'], ['HTTPProxy']],
  ['consul.hashicorp.com', ['v1alpha1'], ['ServiceSplitter', 'ServiceResolver']],
  ['elbv2.k8s.aws', ['v1beta1'], ['TargetGroupBinding']],
  ['autoscaling.k8s.io', ['v1'], ['VerticalPodAutoscaler']],
];

/** The kinds that Traefik needs. */
export const TRAEFIK_KINDS: string[] = KINDS.flatMap(([group, , kinds]) =>
  [GATEWAY, 'traefik.io'].includes(group) ? kinds : [],
);

export function pluralOf(kind: string): string {
  return `${kind
    .toLowerCase()
    .replace(/(?<![aeiou])y$/, 'ie')
    .replace(/s$/, 'se')}s`;
}

export async function routerCrds(): Promise<any[]> {
  const real = await realCrds();
  return KINDS.flatMap(([group, versions, kinds]) => kinds.map((kind) => schemaless(group, versions, kind))).map(
    (crd) => real.find((each) => each.metadata.name === crd.metadata.name) ?? crd,
  );
}

/** kubectl reads them, offline, since Istio's are indented in a way that stricter YAML parsers refuse. */
async function realCrds(): Promise<any[]> {
  const folder = process.env.SERIN_ROUTER_CRDS;
  if (!folder) return [];
  const args = [
    'annotate',
    '--local',
    `--kubeconfig=${devNull}`,
    `--filename=${folder}`,
    'serin.dev/real=true',
    '--output=jsonpath={@}{"\\n"}',
  ];
  const { stdout } = await promisify(execFile)(await binary('kubectl'), args, { maxBuffer: 2 ** 28 });
  return stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
}

export function schemaless(group: string, versions: string[], kind: string) {
  const plural = pluralOf(kind);
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    // Groups under k8s.io need this annotation.
    metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, for tests' } },
    spec: {
      group,
      names: { kind, plural },
      scope: kind === 'GatewayClass' ? 'Cluster' : 'Namespaced',
      versions: versions.map((name, index) => ({
        name,
        served: true,
        storage: index === 0,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      })),
    },
  };
}
