import { expect, test } from 'vitest';
import { analysis, deployment, deploymentAutoscaler, inPlace, weights } from '../plan/fixtures.ts';
import {
  hpa,
  like,
  lintObjects,
  lintTexts,
  prometheus,
  rollout,
  routed,
  said,
  service,
  template,
  yaml,
} from './fixtures.ts';

const GOOD = '10% 2m, 50% manual';
const AT = 'metadata.annotations.serin.dev/canary:';
const withKey = (key) => deployment(undefined, {}, { annotations: { [key]: GOOD } });
const pods = (metadata = {}, spec = {}) => {
  const { template } = deployment().spec;
  return { template: { metadata: { ...template.metadata, ...metadata }, spec: { ...template.spec, ...spec } } };
};
const onPods = pods({ annotations: { 'serin.dev/canary': GOOD } });
const released = (canary = {}, spec = {}, metadata = {}) => inPlace(rollout(canary, spec, metadata));
const [alone] = released();
const [other] = released({}, {}, { name: 'other' });
const helm = { labels: { 'app.kubernetes.io/managed-by': 'Helm' } };
const behindRouter = (canary = {}) => inPlace(routed({ steps: weights(50), ...canary }));
const memory = deploymentAutoscaler(10, 20, 'memory');
const query = (text) => template({ provider: prometheus(text) });
const byHash = query('errors{rollouts_pod_template_hash="a"}');
const judged = released({ analysis: analysis('health') });
const experiment = {
  duration: '1m',
  templates: [{ name: 'trial', specRef: 'canary' }],
  analyses: [{ name: 'health', templateName: 'health' }],
};

const CASES: Record<string, [object[], (string | RegExp)[]]> = {
  'a sound annotation, with its autoscaler': [[deployment(GOOD), deploymentAutoscaler(10, 20), service('web')], []],
  'an annotation that a chart puts everywhere': [
    [deployment(GOOD, onPods), service('web', 'web', withKey('serin.dev/canary').metadata)],
    [],
  ],
  'a malformed annotation': [
    [deployment('10% 2')],
    [/^invalid-annotation .*"10% 2" as entry 1.*as in "10% 2m, 50% manual"$/],
  ],
  'a list': [
    [deployment(['10% 2m'])],
    [`invalid-annotation ${AT} is a list, but an annotation must be text; write each`],
  ],
  'no value': [[deployment(null)], [`invalid-annotation ${AT} has no value`]],
  'a capital': [[withKey('serin.dev/Canary')], ['did you mean serin.dev/canary?']],
  'another domain': [[withKey('serin.io/canary')], ['did you mean serin.dev/canary?']],
  "other tools' keys": [[withKey('nginx.ingress.kubernetes.io/canary'), withKey('serin.dev/rollout')], []],
  'on the pod template': [[deployment(undefined, onPods)], [/^invalid-annotation spec.template.*the Deployment's own/]],
  'as a label': [
    [deployment(undefined, {}, { labels: { 'serin.dev/canary': GOOD } })],
    ['invalid-annotation metadata.labels'],
  ],
  "on another project's StatefulSet": [
    [{ ...deployment(GOOD), apiVersion: 'apps.kruise.io/v1beta1', kind: 'StatefulSet' }],
    ['ignored-annotation'],
  ],
  Recreate: [[deployment(GOOD, { strategy: { type: 'Recreate' } })], ['invalid-spec spec.strategy.type: is Recreate']],
  'Recreate, where Serin has no part': [[deployment(undefined, { strategy: { type: 'Recreate' } })], []],
  'a name that is taken': [[deployment(GOOD), rollout()], [`rollout-conflict ${AT} needs a Rollout named "web"`]],
  'that name in another namespace': [
    [deployment(GOOD, {}, { namespace: 'a' }), rollout({}, {}, { namespace: 'b' })],
    [],
  ],
  'weights out of reach': [
    [deployment('50% 1m, 1% 1m, 2% 1m', { replicas: 4 })],
    [/^share-far-from-weight .*canary: entry 2 asks for 1%, but at 4 replicas.*write a Rollout.*\(also at entry 3\)$/],
  ],
  "the autoscaler's range": [
    [deployment(GOOD, { replicas: undefined }), deploymentAutoscaler(2, 9)],
    ['the autoscaler allows 2 to 9'],
  ],
  'no size in the files': [[deployment(GOOD, { replicas: undefined })], []],
  'a written Rollout wins': [
    [deployment('1% 1m', { replicas: 2 }), other],
    [`ignored-annotation ${AT} has no effect, since Rollout "other"`],
  ],
  "a chart's Rollout of the same name": [
    [deployment(GOOD, {}, helm), alone],
    ['ignored-annotation', 'helm-name-clash metadata.name'],
  ],
  "a chart's Rollout without the annotation": [[deployment(undefined, {}, helm), alone], []],
  'what is refused': [
    [{ ...alone, spec: { ...alone.spec, replicas: 3 } }],
    ['invalid-spec spec.replicas: is set, but in place'],
  ],
  'a deadline that the Deployment makes too short': [
    [{ ...alone, spec: { ...alone.spec, progressDeadlineSeconds: 5 } }, deployment(undefined, { minReadySeconds: 9 })],
    ['invalid-spec spec.progressDeadlineSeconds'],
  ],
  'two Rollouts': [
    [...released(), other],
    ['rollout-conflict spec.workloadRef.name: is "web", which Rollout "web" releases too'],
  ],
  'an autoscaler on the Rollout': [
    [...released(), hpa({ maxReplicas: 9 })],
    [/^autoscaler-target .*target Deployment "web"/],
  ],
  'an autoscaler on the Rollout of an annotation': [[deployment(GOOD), hpa({ maxReplicas: 9 })], ['autoscaler-target']],
  'a router': [[...behindRouter(), service('stable'), service('canary'), deploymentAutoscaler(10, 20)], []],
  'a router, without the Deployment': [[behindRouter()[0], service('stable', 'any')], []],
  'a Service for other pods': [[...behindRouter(), service('stable', 'api')], ['unusable-object']],
  'a cap that is ignored': [behindRouter({ maxSurge: 2 }), ['ignored-cap']],
  'a cap that an autoscaler on memory makes count': [[...behindRouter({ maxSurge: 2 }), memory], []],
  'a stable that may not shrink for it': [
    [...behindRouter({ dynamicStableScale: false }), memory],
    ['autoscaler-conflict dynamicStableScale'],
  ],
  'a delay that keeps it from shrinking': [
    [...behindRouter({ scaleDownDelaySeconds: 9 }), memory],
    ['autoscaler-conflict scaleDownDelaySeconds'],
  ],
  scaleSelector: [behindRouter({ scaleSelector: 'All' }), ['no-effect scaleSelector: has no effect in place']],
  'the wrong label in a query': [
    [...judged, byHash],
    [/^wrong-hash-label spec.metrics\[0\].*query: .*; use pod_template_hash$/],
  ],
  'the right label': [[...judged, query('errors{pod_template_hash="a"}')], []],
  'both labels': [[...judged, query('a{rollouts_pod_template_hash="a"} or a{pod_template_hash="a"}')], []],
  "that label for a Rollout's own pods": [[rollout({ analysis: analysis('health') }), byHash], []],
  "that label for an experiment's pods": [[...released({ steps: [{ experiment }] }), byHash], []],
  'that label in the pod template': [
    [deployment(GOOD, pods({}, { topologySpreadConstraints: [{ matchLabelKeys: ['rollouts-pod-template-hash'] }] }))],
    [/^wrong-hash-label spec.template.spec.topologySpreadConstraints.*; use pod-template-hash$/],
  ],
};

test.for(Object.keys(CASES))('%s', async (name) => {
  const [objects, expected] = CASES[name];
  expect(await lintObjects(...objects)).toEqual(like(expected));
});

test("findings are at the annotation's line, in any form of text", async () => {
  const text = yaml(deployment('STEPS', { replicas: 3 }));
  for (const value of ['1% 2m, 50% manual', '|\n      1% 2m\n      50% manual', '>-\n      1% 2m,\n      50% manual']) {
    const findings = await lintTexts({ 'web.yaml': text.replace('STEPS', value).replaceAll('\n', '\r\n') });
    expect(findings).toMatchObject([{ rule: 'share-far-from-weight', line: 6, column: 5 }]);
  }
});

test('environments may share a Deployment, and a patch may bring the annotation', async () => {
  const patch = { ...deployment(GOOD), spec: undefined };
  const texts = { 'base/web.yaml': yaml(deployment()), 'dev/web.yaml': yaml(alone), 'prod/web.yaml': yaml(other) };
  expect(said(await lintTexts({ ...texts, 'test/canary.yaml': yaml(patch) }))).toEqual([]);
});

test('no value in a Deployment makes lint fail', async () => {
  const fields = ['replicas', 'selector', 'template', 'strategy', 'paused', 'minReadySeconds'];
  for (const value of [7, 'x', [], [null], { type: 1, rollingUpdate: [], metadata: 1, spec: 'x' }]) {
    const broken = [
      ...fields.map((field) => deployment(GOOD, { [field]: value })),
      { ...deployment(GOOD), spec: value },
    ];
    for (const each of broken) expect((await lintObjects(each, memory)).join()).not.toContain('lint-failure');
  }
});

test('between the files of a folder, which may be alternatives, a conflict is only a warning', async () => {
  const rules = async (...objects) =>
    (await lintTexts(Object.fromEntries(objects.map((each, i) => [`${i}.yaml`, yaml(each)])))).map(({ rule }) => rule);
  expect(await rules(alone, other)).toEqual(['possible-conflict']);
  expect(await rules(deployment(GOOD), rollout())).toEqual(['possible-conflict']);
  expect(await rules(deployment(GOOD), rollout(), rollout({ maxSurge: 1 }))).toEqual([]);
});

test('a fragment of a Rollout in place is a patch, though the whole has no selector either', async () => {
  const fragment = { ...alone, spec: { strategy: { canary: { steps: weights(50) } } } };
  expect(said(await lintTexts({ 'base/web.yaml': yaml(alone), 'prod/steps.yaml': yaml(fragment) }))).toEqual([]);
});
