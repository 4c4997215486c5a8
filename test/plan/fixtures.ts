import { stringify } from 'yaml';
import { parseManifests } from '../../src/manifests/manifests.ts';
import { planRollout, rolloutsAmong } from '../../src/plan/plan.ts';

export function rollout(canary = {}, spec = {}, metadata = {}) {
  const template = { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image: 'web:1' }] } };
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Rollout',
    metadata: { name: 'web', ...metadata },
    spec: { replicas: 10, selector: { matchLabels: { app: 'web' } }, template, strategy: { canary }, ...spec },
  };
}

export const blueGreen = (strategy = {}, spec = {}) =>
  rollout({}, { strategy: { blueGreen: { activeService: 'active', ...strategy } }, ...spec });

export const yaml = (...objects) => objects.map((object) => stringify(object)).join('---\n');

/** The plan of the first Rollout in a text. */
export function planText(text: string, options = {}): Promise<any> {
  const manifests = parseManifests('web.yaml', text);
  return planRollout(rolloutsAmong(manifests, ['web.yaml'])[0], manifests, options);
}

export const plan = (...objects) => planText(yaml(...objects));

/** Each step as `canary/stable weight%`. */
export const stepLines = ({ steps }) =>
  steps.map(({ canary, stable, weight }) => `${canary}/${stable} ${Number(weight.toFixed(2))}%`);

export const weights = (...values) => values.map((setWeight) => ({ setWeight }));

export const gateway = { plugins: { 'argoproj-labs/gatewayAPI': { httpRoute: 'web' } } };

export const routed = (canary = {}, trafficRouting: object = gateway) => ({
  stableService: 'stable',
  canaryService: 'canary',
  trafficRouting,
  ...canary,
});

export const analysis = (...names) => ({ templates: names.map((templateName) => ({ templateName })) });

/** A template of one metric. A request to its provider could only fail. */
export function template(name, metric = {}, spec = {}) {
  const provider = { prometheus: { address: 'http://prometheus.invalid', query: 'errors' } };
  const metrics = [{ name, successCondition: 'result[0] < 1', provider, ...metric }];
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'AnalysisTemplate',
    metadata: { name },
    spec: { metrics, ...spec },
  };
}

export const autoscaler = (minReplicas, maxReplicas, name = 'web') => ({
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  metadata: { name },
  spec: { scaleTargetRef: { kind: 'Rollout', name }, minReplicas, maxReplicas },
});

export const planWith = (options, ...objects) => planText(yaml(...objects), options);

export function deployment(annotation?: unknown, spec = {}, metadata = {}) {
  const { strategy: _, ...pods } = rollout().spec;
  const annotations = annotation === undefined ? undefined : { 'serin.dev/canary': annotation };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', annotations, ...metadata },
    spec: { ...pods, ...spec },
  };
}

/** A Rollout with a template of its own, as one in place and then its Deployment. */
export function inPlace({ spec, ...written }: any) {
  const { replicas, selector, template, minReadySeconds, progressDeadlineSeconds, ...own } = spec;
  const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', mode: 'InPlace' };
  return [
    { ...written, spec: { ...own, workloadRef } },
    deployment(undefined, { replicas, selector, template, minReadySeconds, progressDeadlineSeconds }),
  ];
}

export const deploymentAutoscaler = (minReplicas, maxReplicas, resource = 'cpu') => ({
  ...autoscaler(minReplicas, maxReplicas),
  spec: {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
    minReplicas,
    maxReplicas,
    metrics: [{ type: 'Resource', resource: { name: resource } }],
  },
});

export const statefulSet = (annotation?: unknown, spec = {}) => ({
  ...deployment(annotation, { replicas: 5, serviceName: 'web', ...spec }),
  kind: 'StatefulSet',
});

/** `pod` is added to the spec of its pods. */
export function daemonSet(annotation?: unknown, spec = {}, pod = {}) {
  const { template } = rollout().spec;
  const pods = { replicas: undefined, template: { ...template, spec: { ...template.spec, ...pod } } };
  return { ...deployment(annotation, { ...pods, ...spec }), kind: 'DaemonSet' };
}

/** A Rollout in place, and then its StatefulSet or DaemonSet. */
export function releasing(workload, canary = {}, reference = {}, spec = {}) {
  const workloadRef = { apiVersion: 'apps/v1', kind: workload.kind, name: 'web', mode: 'InPlace', ...reference };
  return [{ ...rollout(), spec: { workloadRef, strategy: { canary }, ...spec } }, workload];
}

export const budget = (limit, name = 'web') => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { name },
  spec: { selector: { matchLabels: { app: 'web' } }, ...limit },
});

export const node = (name, zone, { labels = {}, ...fields }: any = {}) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, labels: { 'topology.kubernetes.io/zone': zone, ...labels } },
  ...fields,
});

export const statefulSetAutoscaler = (minReplicas, maxReplicas) => ({
  ...autoscaler(minReplicas, maxReplicas),
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'web' }, minReplicas, maxReplicas },
});

export const policy = (spec, metadata = {}) => ({
  apiVersion: 'serin.dev/v1alpha1',
  kind: 'RolloutPolicy',
  metadata: { name: 'prod', ...metadata },
  spec,
});

export const approval = (aboveWeight = 0, count = 1) => ({ approval: { groups: ['leads'], aboveWeight, count } });

export const namespace = (name, labels) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });

export const weekend = { reason: 'Weekend', schedule: '0 16 * * FRI', duration: '64h' };
export const [WEDNESDAY, SATURDAY] = [Date.parse('2031-01-01T12:00:00Z'), Date.parse('2031-01-04T12:00:00Z')];
