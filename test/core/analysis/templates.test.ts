import { describe, expect, test } from 'vitest';
import { describeProblem } from '../../../src/api/problem.ts';
import { argumentsUsed, checkMetrics, runSpecOf } from '../../../src/core/analysis/templates.ts';
import { readManifests } from '../../../src/manifests/read.ts';

const metric = (name, fields = {}) => ({ name, provider: { web: { url: 'u' } }, ...fields });
const secret = { secretKeyRef: { name: 's', key: 'k' } };

/** A name in upper case is a ClusterAnalysisTemplate's. */
const refs = (...names) => names.map((templateName) => ({ templateName, clusterScope: templateName < 'a' }));
function merge(specs, names, request = {}): any {
  const get = ({ kind, namespace, name }) => {
    const place = name < 'a' ? 'ClusterAnalysisTemplate/' : 'AnalysisTemplate/shop';
    return name in specs && `${kind.kind}/${namespace}` === place ? ({ spec: specs[name] } as any) : undefined;
  };
  return runSpecOf({ templates: refs(...names), args: [], ...request }, 'shop', get);
}
const complaints = ({ problems }) => problems.map(describeProblem);

test('templates are merged once each, through nesting, scopes and cycles', () => {
  const specs = {
    a: { metrics: [metric('a')], templates: refs('B', 'c'), dryRun: [{ metricName: 'a' }] },
    B: { metrics: [metric('b')], templates: refs('a', 'c') },
    c: { metrics: [metric('c')], measurementRetention: [{ metricName: 'c', limit: 3 }] },
  };
  expect(merge(specs, ['a', 'a'], { dryRun: [{ metricName: 'b|c' }] }).spec).toEqual({
    metrics: [metric('a'), metric('b'), metric('c')],
    dryRun: [{ metricName: 'a' }, { metricName: 'b|c' }],
    measurementRetention: [{ metricName: 'c', limit: 3 }],
  });
});

test('templates nest ten deep', () => {
  const level = (i) => ({ metrics: [metric(`m${i}`)], templates: i < 11 ? refs(`t${i + 1}`) : [] });
  const specs = Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`t${i}`, level(i)]));
  expect(merge(specs, ['t2']).spec.metrics).toHaveLength(10);
  expect(complaints(merge(specs, ['t1']))).toEqual([expect.stringContaining('past the limit of 10')]);
});

test('a missing template is named, with the one that refers to it', () => {
  const refusal = merge({ a: { templates: refs('B') } }, ['a']);
  expect(refusal.missing).toMatchObject({ kind: { kind: 'ClusterAnalysisTemplate' }, namespace: '', name: 'B' });
  expect(complaints(refusal)).toEqual([
    'templates[0]: AnalysisTemplate "a": spec.templates[0]: ClusterAnalysisTemplate "B" does not exist; create it, or correct the name',
  ]);
});

test.each([
  [{}, {}, { value: 'given' }, { value: 'given' }],
  [{}, { value: 'default' }, {}, { value: 'default' }],
  [{ value: 'default' }, { value: 'default' }, { value: '' }, { value: '' }],
  [{ valueFrom: secret }, {}, {}, { valueFrom: secret }],
  [{ valueFrom: secret }, {}, { value: 'given' }, { value: 'given' }],
  [{ value: 'default' }, {}, { valueFrom: secret }, { valueFrom: secret }],
])('an argument declared as %j and %j, given %j, is %j', (a, b, given, expected) => {
  const spec = (name, argument) => ({ metrics: [metric(name)], args: [{ name: 'x', ...argument }] });
  const args = [
    { name: 'x', ...given },
    { name: 'undeclared', value: '1' },
  ];
  expect(merge({ a: spec('a', a), b: spec('b', b) }, ['a', 'b'], { args }).spec.args).toEqual([
    { name: 'x', ...expected },
  ]);
});

test('one template is judged anew for each value', () => {
  const specs = { a: { args: [{ name: 'n' }], metrics: [metric('a', { failureLimit: '{{args.n}}' })] } };
  const accepts = (value) => 'spec' in merge(specs, ['a'], { args: [{ name: 'n', value }] });
  expect(['1', 'x', 'x', '2'].map(accepts)).toEqual([true, false, false, true]);
});

const IN_B = 'templates[1]: AnalysisTemplate "b": spec';
test.each([
  [{ metrics: [metric('b'), metric('a')] }, {}, `${IN_B}.metrics[1].name: is "a", as is an earlier metric's`],
  [{ args: [{ name: 'x', value: '2' }] }, {}, `${IN_B}.args[0]: gives "x" another default`],
  [{ args: [{ name: 'y' }] }, {}, 'args: the argument "y" has no value'],
  [{ metrics: [metric('b', { count: '{{args.y}}' })] }, {}, `${IN_B}.metrics[0]: uses the argument "y", which is not`],
  [
    { metrics: [metric('b', { count: '{{args.x}}' })] },
    { args: [{ name: 'x', value: 'many' }] },
    `${IN_B}.metrics[0].count: is "many"`,
  ],
  [
    { metrics: [metric('{{args.x}}')] },
    { args: [{ name: 'x', valueFrom: secret }] },
    `${IN_B}.metrics[0].name: must be known`,
  ],
  [{ dryRun: [{ metricName: 'z' }] }, {}, `${IN_B}.dryRun[0].metricName: is "z", which matches no metric`],
  [{}, { measurementRetention: [{ metricName: '(', limit: 1 }] }, 'measurementRetention[0].metricName: is "("'],
  [{ metrics: 'none' }, {}, `${IN_B}.metrics: is a string, not a list`],
  [undefined, {}, `${IN_B}: is missing`],
  [{}, { templates: [] }, 'templates: their combined metrics list is empty'],
  [{}, { templates: [{}] }, 'templates[0]: names no template'],
])('a fault is put where it can be mended: %j %j', (b, request, message) => {
  const a = { metrics: [metric('a')], args: [{ name: 'x', value: '1' }] };
  expect(complaints(merge({ a, b }, ['a', 'b'], request))).toEqual([expect.stringContaining(message)]);
});

test.each([
  [{ provider: {} }, 'provider: names no provider'],
  [{ provider: { web: { url: 'u' }, datadog: {} } }, 'provider: has web and datadog'],
  [{ provider: { plugin: {} } }, 'provider.plugin: does not name one plugin'],
  [{ initialDelay: '-5m' }, 'initialDelay: is "-5m", not a duration'],
  [{ count: 2 }, 'interval: is missing, though count is 2'],
  [{ count: -1 }, 'count: is -1; use a whole number from 0'],
  [{ failureLimit: -2 }, 'failureLimit: is -2; use a whole number from -1'],
  [{ failureLimit: -1 }, 'failureLimit: is -1, so nothing could fail'],
  [{ count: 1, failureLimit: 2 }, 'count: is 1, below failureLimit (2)'],
  [{ count: 1, inconclusiveLimit: 2 }, 'count: is 1, below inconclusiveLimit (2)'],
  [
    { count: 1, failureLimit: 1, consecutiveSuccessLimit: 1 },
    'count: is 1, below failureLimit plus consecutiveSuccessLimit (2)',
  ],
  [{ successCondition: 'result >' }, 'successCondition: '],
  [{ failureCondition: 'results[0] > {{args.x}}' }, 'failureCondition: '],
])('checkMetrics finds %j', (fields, message) => {
  const problems = checkMetrics({ metrics: [metric('m', fields)] });
  expect(complaints({ problems })).toEqual([expect.stringContaining(`spec.metrics[0].${message}`)]);
});

test('checkMetrics leaves unknown values alone, and has limits', () => {
  const open = { count: '{{args.n}}', interval: '{{ args.every }}', successCondition: 'result < {{args.most}}' };
  expect(checkMetrics({ metrics: [metric('m', open)] })).toEqual([]);
  const many = Array.from({ length: 101 }, (_, i) => metric(`m${i}`));
  expect(checkMetrics({ metrics: many })[0].message).toContain('limit of 100');
  const args = [{ name: 'x', value: 'x'.repeat(100_000) }];
  const swelling = metric('m', { successCondition: '{{args.x}}'.repeat(50_000) });
  expect(checkMetrics({ args, metrics: [swelling] })[0].message).toContain('limit of 256 KiB');
  expect(checkMetrics({ args, metrics: [metric('{{args.x}}')] })[0].message).toContain('limit of 253');
  const deep = JSON.parse(`${'{"a":'.repeat(100)}1${'}'.repeat(100)}`);
  expect(checkMetrics({ metrics: [metric('m', { provider: { job: { spec: deep } } })] })[0].message).toContain(
    'nested',
  );
});

test('arguments are found in keys and values, and other braces are not arguments', () => {
  const jsonBody = { '{{args.key}}': ['{{ args.a-b.c }}', '{{ .Name }} {{args.key}}'] };
  expect(argumentsUsed(metric('m', { provider: { web: { jsonBody } } }))).toEqual(['key', 'a-b.c']);
});

// Other people's templates, from the folder that SERIN_MANIFESTS names. Nothing is measured.
describe.runIf(process.env.SERIN_MANIFESTS)('public templates', () => {
  test('are accepted', async () => {
    const manifests = await readManifests([process.env.SERIN_MANIFESTS]);
    const templates = manifests
      .map(({ object }) => object as any)
      .filter(({ kind }) => kind.endsWith('AnalysisTemplate'));
    expect(templates).not.toEqual([]);
    for (const { metadata, spec } of templates) {
      const args = (spec.args ?? [])
        .filter((arg) => !arg.value && !arg.valueFrom)
        .map(({ name }) => ({ name, value: '1' }));
      const { problems = [] } = merge({ t: spec }, ['t'], { args });
      expect.soft(complaints({ problems }), metadata.name).toEqual([]);
    }
  });
});
