import { describe, expect, test } from 'vitest';
import { blueGreen, hpa, like, lintObjects, object, rollout, routed, service } from './fixtures.ts';

const weights = (...list) => ({ steps: list.map((setWeight) => ({ setWeight })) });
const pinned = (setCanaryScale, setWeight) => ({ steps: [{ setCanaryScale }, { setWeight }] });
const cases = (table) =>
  test.for(table)('%s', async ([, objects, expected]: any) => {
    expect(await lintObjects(...[objects].flat())).toEqual(like(expected));
  });

describe('refusals', () =>
  cases([
    ['a weight', rollout(weights(120)), ['invalid-spec steps[0].setWeight: is 120']],
    ["a router's check", routed({}, {}, { nginx: {} }), [/^invalid-spec trafficRouting.nginx: names no object/]],
    [
      "Argo's feature, and its warnings",
      routed(weights(5), {}, { appMesh: {} }),
      [/^unsupported-feature /, /^single-pod /],
    ],
    ['an error beside a warning', rollout(weights(1), { minReadySeconds: -1 }), [/^share-far/, /^invalid-spec /]],
    ['no arithmetic on a bad number', rollout({ ...weights(1), maxSurge: 'a' }), [/^invalid-spec /]],
  ]));

describe('shares', () =>
  cases([
    [
      'far',
      rollout(weights(1, 2, 50), { replicas: 3 }),
      [/1%, but at 3 replicas .* 25% .*1 of 4 pods.*at steps\[1\]\)$/],
    ],
    ['many times the weight', rollout(weights(1)), ['gets 9.1%']],
    ['near', rollout(weights(0, 10, 25, 33, 99, 100)), []],
    ['no pods at all', rollout({ ...weights(10), maxSurge: 0 }, { replicas: 1 }), ['gets 0%']],
    [
      "the autoscaler's range",
      [rollout(weights(10)), hpa({ minReplicas: 2, maxReplicas: 1e9 })],
      ['at 2 replicas (the'],
    ],
    [
      'a range that is large enough',
      [rollout(weights(10), { replicas: 1 }), hpa({ minReplicas: 9, maxReplicas: 50 })],
      [],
    ],
    ['a size that is not known', rollout(weights(10), { replicas: null }), []],
    ['a pin of one pod', rollout({ steps: [{ setCanaryScale: { replicas: 1 } }] }), []],
    ['no replicas', rollout(weights(1), { replicas: 0 }), []],
  ]));

describe('routed sizes', () =>
  cases([
    ['one canary pod', routed(weights(5)), [/^single-pod .* canary has one pod for 5% .* minPodsPerReplicaSet: 2/]],
    ['one stable pod', routed({ ...weights(95), dynamicStableScale: true }), ['stable has one pod for 5%']],
    ['a floor', routed({ ...weights(5), minPodsPerReplicaSet: 2 }), []],
    ['a floor of one, on purpose', routed({ ...weights(5), minPodsPerReplicaSet: 1 }), []],
    ['a Rollout of one pod', routed(weights(50), { replicas: 1 }), []],
    ['a pin without traffic', routed(pinned({ replicas: 1 }, 0)), []],
    ['a small pin', routed(pinned({ replicas: 2 }, 50)), [/^pin-too-small steps\[1\].* 2 pods.* needs 5 .* 2.5 times/]],
    ['a small pin by weight', routed(pinned({ weight: 20 }, 80)), ['4 times']],
    ['a pin at no pods', routed(pinned({ replicas: 0 }, 20)), ['gets no traffic']],
    ['a pin that is enough', routed(pinned({ replicas: 2 }, 20)), []],
    ['a pin that is outgrown', [routed(pinned({ replicas: 2 }, 20)), hpa({ maxReplicas: 40 })], ['8 at 40 replicas']],
  ]));

describe('fields without effect', () =>
  cases([
    ['a cap', routed({ maxSurge: 1 }), [/^ignored-cap maxSurge: .* dynamicStableScale/]],
    ['a cap that holds', routed({ maxSurge: 1, dynamicStableScale: true }), []],
    [
      'basic',
      rollout({ minPodsPerReplicaSet: 2, abortScaleDownDelaySeconds: 5 }),
      [/^no-effect minP/, /^no-effect abo/],
    ],
    ['dynamic', routed({ dynamicStableScale: true, scaleSelector: 'All' }), ['no-effect scaleSelector']],
    ['no router', routed({}, {}, {}), ['names no router']],
    ['two sizes', routed(pinned({ weight: 50, replicas: 5 }, 0)), ['weight: has no effect beside replicas']],
    [
      'blue-green',
      blueGreen({ autoPromotionEnabled: false, autoPromotionSeconds: 5 }),
      ['autoPromotionSeconds: has no'],
    ],
    [
      'a late start',
      rollout({ ...weights(50), analysis: { templates: [{ templateName: 'a' }], startingStep: 1 } }),
      ['guards none'],
    ],
  ]));

const resource = (name) => ({ type: 'Resource', resource: { name } });
const external = (type) => ({ type: 'External', external: { target: { type } } });
const scaler = (...metrics) => hpa({ maxReplicas: 20, metrics });
const scaleTargetRef = { kind: 'Rollout', name: 'web' };
const keda = (...triggers) => object('keda.sh/v1alpha1', 'ScaledObject', 'web', { scaleTargetRef, triggers });
const vpa = object('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', 'web', { targetRef: scaleTargetRef });
const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
const referring = (canary = {}) => rollout(canary, { workloadRef, template: null, replicas: null });
const deployment = (spec = {}) => object('apps/v1', 'Deployment', 'web', { ...rollout().spec, strategy: {}, ...spec });

describe('autoscalers', () =>
  cases([
    [
      'CPU and memory',
      [routed(), scaler(resource('cpu'), resource('memory'))],
      [/^autoscaler-conflict .*dynamicStableScale/],
    ],
    ['CPU and a Value', [routed(), scaler(resource('cpu'), external('Value'))], ['autoscaler-conflict']],
    ['CPU and an AverageValue', [routed(), scaler(resource('cpu'), external('AverageValue'))], []],
    ['a vertical one', [routed(), scaler(resource('memory')), vpa], ['autoscaler-conflict']],
    ['KEDA', [routed(), keda({ type: 'cpu' }, { type: 'redis', metricType: 'Value' })], ['ScaledObject "web"']],
    ["KEDA's default", [routed(), keda({ type: 'cpu' }, { type: 'redis' })], []],
    ['dynamic', [routed({ dynamicStableScale: true }), scaler(resource('cpu'), resource('memory'))], []],
    ['Stable with CPU', [routed({ scaleSelector: 'Stable' }), scaler()], ['would remove pods']],
    ['All with memory', [routed({ scaleSelector: 'All' }), scaler(resource('memory'))], ['would add too many']],
    ['a malformed one', [routed(), hpa({ maxReplicas: 'a', metrics: [null] })], []],
    ['one left on the Deployment', [referring(), hpa({ maxReplicas: 5 }, 'Deployment')], [/^autoscaler-target /]],
  ]));

const istio = (more = {}) => routed({}, {}, { istio: { virtualService: { name: 'web' }, ...more } });
const virtualService = (...destinations) =>
  object('networking.istio.io/v1beta1', 'VirtualService', 'web', {
    http: [{ route: destinations.map((destination) => ({ destination })) }],
  });
const qualified = virtualService({ host: 'stable.shop.svc.cluster.local' }, { host: 'canary.shop.svc.cluster.local' });
const subsets = { destinationRule: { name: 'web', stableSubsetName: 'a', canarySubsetName: 'b' } };
const ingress = (name) => object('networking.k8s.io/v1', 'Ingress', name, { rules: [] });
const selecting = routed(
  {},
  {},
  { plugins: { 'argoproj-labs/gatewayAPI': { httpRouteSelector: { matchLabels: { a: 'b' } } } } },
);
const httpRoute = (labels) => object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'web', { rules: [] }, { labels });

describe('other objects', () =>
  cases([
    [
      'a Service of two Rollouts',
      [routed(), rollout({ stableService: 'stable' }, {}, { name: 'b' })],
      ['as Rollout "web" does'],
    ],
    ['none in the files', [istio(subsets), selecting, referring({ stableService: 'stable' })], []],
    ['both Services', [routed(), service('stable', 'a'), service('canary', 'b')], ['selects app=a', 'selects app=b']],
    [
      'another namespace',
      [rollout({ stableService: 's' }, {}, { namespace: 'a' }), service('s', 'a', { namespace: 'b' })],
      [],
    ],
    [
      'one Ingress of two',
      [routed({}, {}, { nginx: { stableIngresses: ['a', 'b'] } }), ingress('b')],
      ['"b" has no path'],
    ],
    [
      'a route that lacks a lane',
      [istio(), virtualService({ host: 'stable' })],
      [/^unusable-object .* VirtualService/],
    ],
    ['hosts in the namespace to come', [istio(), qualified], []],
    [
      'hosts in another namespace',
      [{ ...istio(), metadata: { name: 'web', namespace: 'a' } }, qualified],
      ['unusable'],
    ],
    [
      'subsets of an unknown host',
      [istio(subsets), virtualService({ host: 'x', subset: 'a' }, { host: 'x', subset: 'b' })],
      [],
    ],
    ['a selected route', [selecting, httpRoute({ a: 'b' })], [/^unusable-object .* HTTPRoute "web"/]],
    ['a route that is not selected', [selecting, httpRoute({ a: 'c' })], []],
    ["a workload's labels", [referring({ stableService: 's' }), deployment(), service('s', 'a')], ['selects app=a']],
    ['labels that are not known', [referring({ stableService: 's' }), service('s', 'a')], []],
    ["a workload's size", [referring(weights(10)), deployment({ replicas: 2 })], ['at 2 replicas']],
    ['a workload without pods', [referring(), deployment({ template: {} })], [/^unusable-object spec.workloadRef/]],
  ]));
