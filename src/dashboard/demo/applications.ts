// The example applications, as the manifests that their teams would apply.

import {
  ANALYSIS_TEMPLATE,
  DAEMON_SET,
  DEPLOYMENT,
  type Kind,
  NODE,
  ROLLOUT,
  ROLLOUT_POLICY,
  SERVICE,
  STATEFUL_SET,
} from '../../api/kinds.ts';
import { CANARY } from '../../api/labels.ts';
import type { KubeObject, UserInfo } from '../../api/objects.ts';
import type { CanaryStep, RolloutSpec } from '../../api/rollout.ts';
import { DEFAULT_TOPOLOGY_KEY } from '../../workloads/pod-owner/daemon-set.ts';
import type { Release } from '../protocol/messages.ts';

export interface Application {
  namespace: string;
  name: string;
  replicas: number;
  version: string;
  /** A Rollout's, or the text of `serin.dev/canary` for an application that is a workload in place. */
  strategy: NonNullable<RolloutSpec['strategy']> | string;
  /** That of the workload in place. A DaemonSet's replicas are the cluster's nodes. */
  kind?: Kind;
  /** What is shipped just before the first visitor comes. */
  opening?: Release;
}

const HTTP_ROUTE: Kind = { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'HTTPRoute', plural: 'httproutes' };

const APPROVERS = 'release-managers';

/** Whoever opens the demo. */
export const VISITOR: UserInfo = { username: 'visitor', groups: [APPROVERS] };

const NODE_COUNT = 9;

const args = [{ name: 'revision', valueFrom: { podTemplateHashValue: 'Latest' } }];
const watchHealth = { templates: [{ templateName: 'health' }], args, startingStep: 1 };
const smokeTest = { templates: [{ templateName: 'smoke-test' }], args };

/**
 * Only the deadline ends an update whose pods never start, and no visitor would wait the default 10 minutes for it. The guard
 * must then act sooner too, or the deadline would abort a crashing release first.
 */
export const IMPATIENT = { progressDeadlineSeconds: 40, progressDeadlineAbort: true, guard: { restarts: 2 } };

const pause = (duration?: string): CanaryStep => ({ pause: { duration } });

function routed(name: string, steps: CanaryStep[]): Application['strategy'] {
  return {
    canary: {
      stableService: `${name}-stable`,
      canaryService: `${name}-canary`,
      dynamicStableScale: true,
      trafficRouting: { settleSeconds: 2, plugins: { 'argoproj-labs/gatewayAPI': { httpRoute: name } } },
      analysis: watchHealth,
      steps,
    },
  };
}

export const APPLICATIONS: Application[] = [
  {
    namespace: 'shop',
    name: 'checkout',
    replicas: 10,
    version: '2.14.0',
    strategy: routed('checkout', [
      { setWeight: 10 },
      pause('30s'),
      { setWeight: 30 },
      pause(),
      { setWeight: 60 },
      pause('20s'),
    ]),
    opening: 'good',
  },
  {
    namespace: 'shop',
    name: 'storefront',
    replicas: 6,
    version: '5.2.0',
    strategy: {
      blueGreen: {
        activeService: 'storefront',
        previewService: 'storefront-preview',
        previewReplicaCount: 2,
        autoPromotionEnabled: false,
        prePromotionAnalysis: smokeTest,
      },
    },
  },
  {
    namespace: 'shop',
    name: 'catalog',
    replicas: 24,
    version: '1.31.0',
    strategy: {
      canary: {
        maxUnavailable: 0,
        steps: [{ setCanaryScale: { replicas: 1 } }, { analysis: smokeTest }, { setWeight: 25 }, pause('15s')],
      },
    },
  },
  {
    namespace: 'payments',
    name: 'ledger',
    replicas: 8,
    version: '3.7.0',
    strategy: routed('ledger', [{ setWeight: 20 }, pause('40s'), { setWeight: 50 }, pause('20s')]),
    opening: 'bad',
  },
  {
    namespace: 'payments',
    name: 'receipts',
    replicas: 3,
    version: '0.9.0',
    strategy: {
      canary: { analysis: watchHealth, steps: [{ setWeight: 20 }, pause('40s'), { setWeight: 60 }, pause()] },
    },
  },
  {
    namespace: 'banking',
    name: 'transfers',
    replicas: 6,
    version: '4.1.0',
    strategy: routed('transfers', [{ setWeight: 10 }, pause('30s'), { setWeight: 50 }, pause('20s')]),
    opening: 'good',
  },
  {
    namespace: 'shop',
    name: 'search',
    replicas: 4,
    version: '1.8.0',
    strategy: '25% 20s, 50% manual',
    kind: DEPLOYMENT,
  },
  {
    namespace: 'shop',
    name: 'sessions',
    replicas: 5,
    version: '7.4.0',
    strategy: '20% 20s, 60% manual',
    kind: STATEFUL_SET,
  },
  {
    namespace: 'payments',
    name: 'auditor',
    replicas: NODE_COUNT,
    version: '2.3.0',
    strategy: '10% 20s, 50% manual',
    kind: DAEMON_SET,
  },
];

/** By name, each with its condition and query. */
const METRICS = {
  'success-rate': ['result[0] >= 0.99', 'revision:http_success:ratio_rate1m{revision="{{args.revision}}"}'],
  'latency-p95-ms': ['result[0] < 300', 'revision:http_duration_ms:p95{revision="{{args.revision}}"}'],
};

export type Manifest = [Kind, KubeObject];

export function manifestsOf(application: Application): Manifest[] {
  const { namespace, name, replicas, version, strategy, kind = ROLLOUT } = application;
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [containerOf(name, version)] } };
  const pods = { replicas, selector: { matchLabels: labels }, template };
  if (typeof strategy === 'string') {
    const [, object] = manifest(kind, namespace, name, {
      ...pods,
      replicas: kind === DAEMON_SET ? undefined : replicas,
    });
    return [[kind, { ...object, metadata: { ...object.metadata, annotations: { [CANARY]: strategy } } }]];
  }
  const { canary, blueGreen } = strategy;
  const named = [canary?.stableService, canary?.canaryService, blueGreen?.activeService, blueGreen?.previewService];
  const services = named.filter((service) => service !== undefined);
  const backendRefs = services.map((service, i) => ({ name: service, port: 80, weight: i === 0 ? 100 : 0 }));
  const route = manifest(HTTP_ROUTE, namespace, name, { parentRefs: [{ name: 'public' }], rules: [{ backendRefs }] });
  return [
    ...services.map((service) => manifest(SERVICE, namespace, service, { selector: labels, ports: [{ port: 80 }] })),
    ...(canary?.trafficRouting ? [route] : []),
    manifest(ROLLOUT, namespace, name, { ...pods, strategy, ...IMPATIENT }),
  ];
}

export function policy(): Manifest {
  return manifest(ROLLOUT_POLICY, 'banking', 'production', {
    approval: { groups: [APPROVERS], aboveWeight: 10 },
    override: { groups: [APPROVERS] },
  });
}

export function nodes(): Manifest[] {
  return Array.from({ length: NODE_COUNT }, (_, i) => {
    const metadata = { name: `node-${i + 1}`, labels: { [DEFAULT_TOPOLOGY_KEY]: `zone-${'abc'[i % 3]}` } };
    return [NODE, { apiVersion: NODE.apiVersion, kind: NODE.kind, metadata }];
  });
}

export function containerOf(name: string, version: string): { name: string; image: string; env: object[] } {
  return { name, image: `registry.example/${name}:${version}`, env: [{ name: 'RELEASE', value: version }] };
}

export function templatesIn(namespace: string): Manifest[] {
  const template = (name: string, schedule: object): Manifest =>
    manifest(ANALYSIS_TEMPLATE, namespace, name, {
      args: [{ name: 'revision' }],
      measurementRetention: [{ metricName: '.*', limit: 30 }],
      metrics: Object.entries(METRICS).map(([metric, [successCondition, query]]) => {
        const provider = { prometheus: { address: 'http://prometheus.example', query } };
        return { name: metric, ...schedule, successCondition, failureLimit: 2, provider };
      }),
    });
  return [template('health', { interval: '2s' }), template('smoke-test', { interval: '2s', count: 12 })];
}

function manifest(kind: Kind, namespace: string, name: string, spec: object): Manifest {
  return [kind, { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { namespace, name }, spec }];
}
