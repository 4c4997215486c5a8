import { expect, test } from 'vitest';
import { plan } from '../plan/fixtures.ts';
import { like, lintObjects, lintTexts, object, prometheus, rollout, routed, template, yaml } from './fixtures.ts';

const step = (written) => rollout({ steps: [written] });
const strategy = (written) => rollout({}, { strategy: written });

test.for([
  [rollout({}, { replicas: 'COUNT' }), 'it looks like a placeholder, so fill in its number first'],
  [rollout({}, { replicas: '<replicas>' }), 'it looks like a placeholder, so fill in its number first'],
  [rollout({}, { replicas: 'three' }), 'write a number in digits, with no unit'],
  [rollout({}, { replicas: '3' }), 'write a number without quotes'],
  [rollout({}, { minReadySeconds: '2m' }), 'write the number of seconds alone: 120'],
  [rollout({}, { paused: 'true' }), 'write true or false without quotes'],
  [rollout({}, { paused: 'maybe' }), 'write true or false'],
  [step({ setWeight: '10%' }), 'write the number without the % sign'],
  [step({ pause: '5m' }), 'write `pause: {duration: 5m}`'],
  [step({ pause: 30 }), 'write `pause: {duration: 30}`'],
  [step({ pause: 'manual' }), 'write `pause: {}` to wait for a person, or `pause: {duration: 5m}`'],
  [step('pause'), 'write it like `- setWeight: 20` or `- pause: {}`'],
  [step('setWeight:10'), 'put a space after the colon'],
  [step({ analysis: 'errors' }), 'write it like `analysis: {templates: [{templateName: NAME}]}`'],
  [step({ setCanaryScale: 2 }), 'write it like `setCanaryScale: {replicas: 2}`'],
  [strategy('canary'), 'write it like `strategy: {canary: {}}`'],
  [strategy([{ canary: {} }]), 'write its fields as "name: value", with no "- " before them'],
] as const)('a wrong type gets the same advice from lint and plan: %#', async ([manifest, advice]) => {
  const findings = await lintTexts({ 'web.yaml': yaml(manifest) });
  const { problems } = await plan(manifest);
  expect([...findings, ...problems].map(({ message }) => message.split('; ')[1])).toEqual([advice, advice]);
});

test.for([
  [strategy({ type: 'BlueGreen', blueGreen: { activeService: 'a' } }), 'remove it, since `blueGreen:` already chooses'],
  [strategy({ type: 'Canary', canary: {} }), 'remove it, since `canary:` already chooses'],
  [strategy({ type: 'blue-green' }), 'write `blueGreen:` with an activeService in its place'],
  [strategy({ type: 'Canary' }), 'write `canary:` with its steps in its place'],
  [strategy({ rollingUpdate: {}, canary: {} }), 'put any maxSurge and maxUnavailable under `canary:`'],
  [
    template({ provider: { splunk: {} } }),
    /^unknown-field .* is not a metric provider; use one of prometheus, .*`plugin:`$/,
  ],
  [template({ provider: { promethus: prometheus().prometheus } }), 'did you mean prometheus?'],
  [routed({}, {}, { linkerd: {} }), /is not a router or a setting; use one of .*nginx.*`plugins:`$/],
  [routed({}, {}, { gatewayAPI: { httpRoute: 'a' } }), 'under `plugins: {argoproj-labs/gatewayAPI: ...}`'],
  [routed({ steps: [{ setWeight: 10 }] }, {}, {}), 'names no router, so traffic follows the pods'],
] as const)('one finding, whose advice fits: %#', async ([manifest, advice]) => {
  expect(await lintObjects(manifest)).toEqual(like([advice]));
});

const using = template({ provider: prometheus('up{release="{{args.release}}"}') });
const declaring = template({}, { args: [{ name: 'release', value: 'a' }] }, 'base');
const run = (...names) => ({ analysis: { templates: names.map((templateName) => ({ templateName })) } });
const experiment = {
  duration: '1m',
  templates: [{ name: 'a', specRef: 'canary' }],
  analyses: [{ name: 'a', templateName: 'health' }],
};

test.for([
  ['a step', step(run('health'))],
  ['the background', rollout(run('health'))],
  ['an experiment', step({ experiment })],
  ['one of two runs, where the other declares it', rollout({ steps: [run('health', 'base'), run('health')] })],
] as const)('an undeclared argument in %s is an error in lint and in a plan', async ([, manifest]) => {
  expect(await lintObjects(manifest, using, declaring)).toEqual(
    like([/^invalid-spec spec.metrics\[0\].provider.prometheus.query: uses the argument "release"/]),
  );
  expect((await plan(manifest, using, declaring)).outcome).toBe('invalid');
});

test('an argument that a patch may declare is no error', async () => {
  const patch = object('argoproj.io/v1alpha1', 'AnalysisTemplate', 'health', {
    $patch: 'merge',
    args: [{ name: 'release' }],
  });
  expect(await lintObjects(step(run('health')), using, patch)).toEqual([]);
});

test('an argument that a template outside the files may declare is an error in neither', async () => {
  const manifest = step(run('health', 'base'));
  expect(await lintObjects(manifest, using)).toEqual([]);
  expect((await plan(manifest, using)).outcome).toBe('promoted');
});

test.for([
  [{}, [/^missing-condition spec.metrics\[0\]: .* every value passes/]],
  [{ successCondition: '' }, [/^missing-condition /]],
  [{ provider: { web: { url: 'http://a' } } }, [/^missing-condition .* any 2xx reply passes/]],
  [{ failureCondition: 'result[0] > 1' }, []],
  [{ successCondition: 'true' }, []],
  [{ provider: { plugin: { 'a/b': {} } } }, [/^needs-plugin /]],
] as const)('a metric without a condition: %j', async ([metric, expected]) => {
  expect(await lintObjects(template({ successCondition: undefined, ...metric }))).toEqual(like(expected));
});

test.for([
  ['sum(rate(requests{app="{{args.x}}"}[1m]))', true],
  ['requests{app="{{args.x}}"}[1m]', true],
  ['rate({{args.x}})', true],
  ['requests{app="{{args.x}}"}', false],
  ['requests{app="a",{{args.x}}}', false],
  ['{{args.x}}', false],
  ['{{args.x}} {{args.x}}', false],
  ['{{args.x}}5xx{app="a"}', false],
] as const)('the selector %s of a comparison is refused: %s', async ([total, isRefused]) => {
  const sides = { canary: { total, bad: 'bad' }, baseline: { total: 'all', bad: 'bad' } };
  const provider = { compare: { prometheus: { address: 'http://a' }, ...sides } };
  const manifest = template({ successCondition: undefined, interval: '30s', provider }, { args: [{ name: 'x' }] });
  expect(await lintObjects(manifest)).toEqual(
    like(isRefused ? [/^invalid-spec .*canary.total: is not a series selector/] : []),
  );
});
