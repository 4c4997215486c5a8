import { z } from 'zod';
import { integer, opaque, text, textMap, texts } from './fields.ts';

const port = z.int().optional().describe('The port that the route matches.');

const virtualService = z.object({
  name: z.string().describe("The VirtualService's name, or name.namespace for one in another namespace."),
  routes: texts('The names of the HTTP routes to weight. May be left out when there is only one.'),
  tlsRoutes: z
    .array(z.object({ port, sniHosts: texts('The SNI hosts that the route matches.') }))
    .optional()
    .describe('The TLS routes to weight.'),
  tcpRoutes: z.array(z.object({ port })).optional().describe('The TCP routes to weight.'),
});

const istio = z.object({
  virtualService: virtualService.optional().describe('The VirtualService that splits the traffic.'),
  virtualServices: z.array(virtualService).optional().describe('Several VirtualServices, in place of virtualService.'),
  destinationRule: z
    .object({
      name: z.string().describe("The DestinationRule's name."),
      canarySubsetName: z.string().describe('The subset that Serin keeps on the canary pods.'),
      stableSubsetName: z.string().describe('The subset that Serin keeps on the stable pods.'),
      additionalSubsetNames: texts('Other subsets that the routes may send traffic to.'),
    })
    .optional()
    .describe('Splits between two subsets of one host, in place of two Services.'),
});

const nginx = z.object({
  stableIngress: text('The Ingress that leads to the stable Service. A canary Ingress is made from it.'),
  stableIngresses: texts('Several such Ingresses, in place of stableIngress.'),
  annotationPrefix: text("The ingress controller's annotation prefix. Default: nginx.ingress.kubernetes.io."),
  additionalIngressAnnotations: textMap('Annotations for the canary Ingress, named without the prefix.'),
  canaryIngressAnnotations: textMap('Annotations for the canary Ingress, named in full.'),
});

const alb = z.object({
  ingress: text('The Ingress whose action splits the traffic.'),
  ingresses: texts('Several such Ingresses, in place of ingress.'),
  servicePort: z.int32().describe('The port of the Services that the action forwards to.'),
  rootService: text("The backend, and so the action, that the Ingress's rules name. Default: the stable Service."),
  annotationPrefix: text("The load balancer controller's annotation prefix. Default: alb.ingress.kubernetes.io."),
  stickinessConfig: z
    .object({
      enabled: z.boolean().describe('Whether clients stick.'),
      durationSeconds: z.int().describe('How long a client sticks.'),
    })
    .optional()
    .describe('Keeps each client on one target group.'),
});

const traefik = z.object({
  weightedTraefikServiceName: z.string().describe('The weighted TraefikService that lists both Services.'),
});

const smi = z.object({
  rootService: text('The Service that clients address. Default: the stable Service.'),
  trafficSplitName: text("The TrafficSplit's name. Default: the Rollout's."),
});

const ambassador = z.object({
  mappings: z.array(z.string()).describe('The Mappings that lead to the stable Service.'),
});

const apisix = z.object({
  route: z
    .object({ name: z.string().describe("The ApisixRoute's name."), rules: texts('The names of the rules to weight.') })
    .optional()
    .describe('The ApisixRoute that splits the traffic.'),
});

const virtualNode = z.object({ name: z.string().describe("The VirtualNode's name.") });

const appMesh = z.object({
  virtualService: z
    .object({
      name: z.string().describe("The VirtualService's name."),
      routes: texts('The names of the routes to weight. Default: all.'),
    })
    .optional()
    .describe('The VirtualService whose router splits the traffic.'),
  virtualNodeGroup: z
    .object({
      canaryVirtualNodeRef: virtualNode.describe('The VirtualNode of the canary pods.'),
      stableVirtualNodeRef: virtualNode.describe('The VirtualNode of the stable pods.'),
    })
    .optional()
    .describe('The two VirtualNodes between which traffic is split.'),
});

export const trafficRouting = z.object({
  istio: istio.optional().describe('Splits traffic with Istio.'),
  nginx: nginx.optional().describe('Splits traffic with the canary annotations of ingress-nginx.'),
  alb: alb.optional().describe('Splits traffic with an AWS Application Load Balancer.'),
  traefik: traefik.optional().describe('Splits traffic with Traefik.'),
  smi: smi.optional().describe('Splits traffic with an SMI TrafficSplit.'),
  ambassador: ambassador.optional().describe('Splits traffic with Ambassador or Emissary.'),
  apisix: apisix.optional().describe('Splits traffic with Apache APISIX.'),
  appMesh: appMesh
    .optional()
    .describe('Names AWS App Mesh, which AWS has ended. A Rollout that has it is refused. Not supported.'),
  plugins: opaque
    .optional()
    .describe(
      'Settings for further routers, by plugin name. Four are built in: argoproj-labs/gatewayAPI, argoproj-labs/openshift, argoproj-labs/contour and hashicorp/consul. Any other needs a plugin in the controller.',
    ),
  managedRoutes: z
    .array(z.object({ name: z.string().describe('The name that a setHeaderRoute or setMirrorRoute step uses.') }))
    .optional()
    .describe('The routes that steps may add and remove, in order of precedence.'),
  maxTrafficWeight: integer('The weight that stands for all the traffic. Default: 100.'),
  settleSeconds: z
    .number()
    .optional()
    .describe(
      "How long routers get to apply a change before anything relies on it, from 0 to 86,400. It may be a fraction. Default: the controller's --settle-seconds, or 5. Serin only.",
    ),
});
