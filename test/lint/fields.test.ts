import { expect, test } from 'vitest';
import { like, lintObjects, lintTexts, object, prometheus, rollout, routed, said, template, yaml } from './fixtures.ts';

const pod = (container = {}, spec = {}, top = {}) =>
  rollout(
    {},
    {
      template: {
        metadata: { labels: { app: 'web' } },
        spec: { containers: [{ name: 'web', image: 'web:1', ...container }], ...spec },
        ...top,
      },
    },
  );

const gateway = (settings) => routed({}, {}, { plugins: { 'argoproj-labs/gatewayAPI': settings } });
const job = (spec) => template({ provider: { job: { spec } } });

test.for([
  [
    'a slip',
    rollout({ steps: [{ setWieght: 50 }] }),
    [/^unknown-field steps\[0\].setWieght: .* did you mean setWeight\?/],
  ],
  ['dashes', rollout({}, { 'min-ready-seconds': 5 }), ['did you mean minReadySeconds?']],
  ['a singular', rollout({ analysis: { template: [{ templateName: 'a' }] } }), ['did you mean templates?']],
  ['a level too high', rollout({}, { steps: [] }), [/^misplaced-field spec.steps: .* under spec.strategy.canary$/]],
  ['a level too low', rollout({ replicas: 3 }), [/^misplaced-field replicas: .* under spec$/]],
  ['the branch in use', rollout({}, { maxUnavailable: 1 }), [/under spec.strategy.canary$/]],
  ["the other strategy's", rollout({ autoPromotionEnabled: false }), [/under spec.strategy.blueGreen$/]],
  [
    'an unindented duration',
    rollout({ steps: [{ pause: {} }, { pause: null, duration: '1m' }] }),
    [/steps\[1\].pause$/],
  ],
  ['two readings', rollout({ steps: [{ weight: 50 }] }), ['steps[0].setCanaryScale, unless you meant setWeight']],
  ["a Deployment's strategy", rollout({}, { strategy: { type: 'RollingUpdate' } }), ["is a Deployment's field"]],
  ['nothing like it', rollout({ colour: 'red' }), ['unknown-field colour: is not a field; remove it']],
  ['a name of JavaScript', rollout({ constructor: 1 }), ['unknown-field constructor']],
  ['metadata', rollout({}, {}, { lables: {} }), [/^unknown-field metadata.lables: .* labels\?/]],
  ['a label that is no text', rollout({}, {}, { labels: { on: true } }), ['is true, not a string; put it in quotes']],
  ["the plugin's settings", gateway({ httpRoute: 'web', namespce: 'a' }), ['did you mean "namespace"?']],
  ['a wrong type, once', rollout({}, { replicas: '3' }), ['invalid-spec spec.replicas: is a string, not a number']],
  ['a container', pod({ readinesProbe: {} }), ['did you mean readinessProbe?']],
  ["a pod's field in a container", pod({ volumes: [] }), [/under spec.template.spec$/]],
  ["a container's field in a pod", pod({}, { ports: [] }), [/under spec.template.spec.containers\[0\]$/]],
  ['limits', pod({ limits: { cpu: 1 } }), [/containers\[0\].resources$/]],
  ['a probe', pod({ livenessProbe: { httpGet: { port: 80, periodSeconds: 1 } } }), [/\].livenessProbe$/]],
  ['a number for a variable', pod({ env: [{ name: 'A', value: 80 }] }), ['env[0].value: is 80, not a string']],
  ['a map for a list', pod({ env: { A: 'b' } }), ['env: is a map, not a list']],
  [
    'a unit in the wrong case',
    pod({ resources: { limits: { memory: '1gi', cpu: '1E3' }, requests: { memory: '1mi' } } }),
    ['is "1gi", not', 'is "1mi", not'],
  ],
  ['a quantity', pod({ resources: { limits: { memory: '512MB', cpu: 0.5 } } }), ['memory: is "512MB", not a quantity']],
  ['ephemeral containers', pod({}, { ephemeralContainers: [{ name: 'a' }] }), ['is not allowed in a pod template']],
  ['a later Kubernetes', pod({}, { quantumPolicy: 'Both' }), [/^unknown-pod-field /]],
  ["a metric's field in its provider", template({ provider: prometheus('up', { count: 1 }) }), [/metrics\[0\]$/]],
  ['a Job', job({ template: { spec: { backoffLimit: 0 } } }), [/provider.job.spec$/]],
  ['what is open', routed({}, {}, { plugins: { 'a/b': { c: 1 } } }), [/^needs-plugin /]],
  ['a status, and a holder of anchors', { ...rollout(), status: { later: 1 }, 'x-defaults': {} }, []],
  ['a kind', { ...rollout(), kind: 'Rollouts' }, [/^unknown-kind .* did you mean Rollout\?/]],
  ['a version', { ...rollout(), apiVersion: 'apps/v1' }, [/^unknown-kind apiVersion: .* argoproj.io\/v1alpha1/]],
  ['no name', rollout({}, {}, { name: null }), ['metadata.name: is missing']],
  ["another project's Rollout", object('rollouts.kruise.io/v1beta1', 'Rollout', 'a', { b: 1 }), []],
  ["another of Argo's kinds", object('argoproj.io/v1alpha1', 'Application', 'a', { b: 1 }), []],
] as const)('%s', async ([, manifest, expected]) => {
  expect(await lintObjects(manifest)).toEqual(like(expected));
});

test('a misplaced field is not also missing', async () => {
  const { template: written, ...spec } = rollout().spec;
  const manifest = { ...rollout(), spec: { ...spec, template: { metadata: written.metadata, ...written.spec } } };
  expect(await lintObjects(manifest)).toEqual(
    like([/^misplaced-field spec.template.containers: .* spec.template.spec$/]),
  );
});

test('stops after a hundred in one object', async () => {
  const fields = Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`field${i}`, 1]));
  expect(said(await lintTexts({ 'a.yaml': yaml(rollout(fields)) }))).toHaveLength(100);
});
