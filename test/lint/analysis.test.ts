import { expect, test } from 'vitest';
import { blueGreen, like, lintObjects, object, prometheus, rollout, template } from './fixtures.ts';

const judged = (query, more = {}) => template({ successCondition: 'result > 1', provider: prometheus(query, more) });
const using = (spec = {}) => template({ provider: prometheus('up{job="{{args.service}}"}') }, spec);
const declaring = template({}, { args: [{ name: 'service', value: 'a' }] }, 'base');
const analysis = (names, args?) => ({ templates: names.map((templateName) => ({ templateName })), args });
const running = (names, args?) => rollout({ steps: [{ analysis: analysis(names, args) }] });
const fromField = (fieldPath) => ({ name: 'service', valueFrom: { fieldRef: { fieldPath } } });
const inJob = (container) =>
  template(
    {
      successCondition: undefined,
      provider: { job: { spec: { template: { spec: { containers: [{ name: 'a', ...container }] } } } } },
    },
    { args: [{ name: 'key', valueFrom: { secretKeyRef: { name: 'keys', key: 'key' } } }] },
  );
const run = (manifest) => ({ ...manifest, kind: 'AnalysisRun' });
const experiment = (spec = {}) => {
  const { selector, template } = rollout().spec;
  return object('argoproj.io/v1alpha1', 'Experiment', 'a', { templates: [{ name: 'a', selector, template }], ...spec });
};

test.for([
  ['a refusal', template({ interval: '1d' }), [/^invalid-spec spec.metrics\[0\].interval/]],
  ['a condition', template({ successCondition: 'result[0] >' }), [/^invalid-condition /]],
  ['a plugin', template({ provider: { plugin: { a: {} } } }), [/^needs-plugin /]],
  [
    'a setting that can never work',
    template({ provider: { web: { url: 'http://checks.test', jsonPath: '{$.ok' } } }),
    [/^invalid-spec spec.metrics\[0\].provider.web.jsonPath: is not a path/],
  ],
  [
    "a secret argument in a Job's image",
    inJob({ image: '{{args.key}}' }),
    [/^invalid-spec .*containers\[0\].image: uses the secret/],
  ],
  ['the same beside its Rollout', [inJob({ image: '{{args.key}}' }), running(['health'])], ['uses the secret']],
  ['the same in a run', run(inJob({ image: '{{args.key}}' })), ['uses the secret']],
  ["one in a Job's args", inJob({ image: 'a', args: ['{{args.key}}'] }), []],
  ['no address', template({ provider: { prometheus: { query: 'up' } } }), [/^missing-address /]],
  ['a condition on a Job', template({ successCondition: 'true', provider: { job: { spec: {} } } }), [/^no-effect /]],

  ['a vector', judged('sum(up)'), [/^vector-comparison .*successCondition: .* result\[0\]/]],
  ['a vector beside a scalar', judged('scalar(sum(up)) / sum(up)'), ['vector-comparison']],
  ['a range', judged('scalar(up)', { rangeQuery: { start: 'now()', end: 'now()', step: '1m' } }), ['all(result']],
  ['scalars', judged('# up\n1e2 * scalar(sum(up{a=")"})) / (scalar (up) + time())'), []],
  [
    'a query from an argument',
    { ...judged('{{args.q}}'), spec: { ...judged('{{args.q}}').spec, args: [{ name: 'q' }] } },
    [],
  ],
  ['an element', template({ successCondition: 'len(result) == 0 || result[0] > 1' }), []],

  [
    'a limit equal to the count',
    template({ count: 3, interval: '1m', failureLimit: 3 }),
    [/^unreachable-limit .* at most 2/],
  ],
  ['a limit on one measurement', template({ failureLimit: 3 }), [/^unreachable-limit .* set count and interval/]],
  ['a limit below the count', template({ count: 3, interval: '1m', failureLimit: 2 }), []],
  ['a limit without an end', template({ interval: '1m', failureLimit: 30 }), []],
  [
    'a count from an argument',
    template({ count: '{{args.times}}', interval: '1m', failureLimit: 3 }, { args: [{ name: 'times' }] }),
    [],
  ],

  [
    'an undeclared argument',
    using(),
    [/^undeclared-argument spec.metrics\[0\].provider.prometheus.query: .*"service"/],
  ],
  ['a misspelt one', using({ args: [{ name: 'servise' }] }), ['did you mean "servise"?']],
  ['one that a Rollout runs into', [using(), running(['health'])], [/^invalid-spec /]],
  ['one from a nested template', [using({ templates: [{ templateName: 'base' }] }), declaring], []],
  ['one from a template beside it', [using(), declaring, running(['health', 'base'])], []],
  ['one from a template not at hand', [using(), running(['health', 'base'])], []],
  ['one in a run', run(using()), [/^invalid-spec .* not declared/]],
  [
    'one passed in vain',
    [declaring, running(['base'], [{ name: 'servic', value: 'a' }])],
    [/analysis.args\[0\].name: .* "service"\?/],
  ],
  ['one passed to a template not at hand', running(['base'], [{ name: 'a', value: 'a' }]), []],
  ['templates in a cycle', template({}, { templates: [{ templateName: 'health' }] }), []],

  [
    'an argument without a value',
    [using({ args: [{ name: 'service' }] }), running(['health'])],
    [/^invalid-spec steps.* no value/],
  ],
  [
    'the same in blue-green',
    [using({ args: [{ name: 'service' }] }), blueGreen({ prePromotionAnalysis: analysis(['health']) })],
    ['no value'],
  ],
  ["a template's fault, once", [template({ interval: '1d' }), running(['health'])], [/^invalid-spec spec.metrics/]],
  ['a field that a cluster sets', [declaring, running(['base'], [fromField('metadata.uid')])], []],
  ['a field that does not exist', running(['base'], [fromField('metadata.nom')]), ['has no single value']],
  [
    'an experiment step on a workload not at hand',
    rollout(
      { steps: [{ experiment: { duration: '1m', templates: [{ name: 'a', specRef: 'canary' }] } }] },
      { template: null, selector: null, workloadRef: { kind: 'Deployment', name: 'web' } },
    ),
    [],
  ],
  ['an Experiment', experiment(), []],
  ["an Experiment's refusal", experiment({ duration: '1d' }), [/^invalid-spec spec.duration/]],
  [
    "an Experiment's argument",
    [using({ args: [{ name: 'service' }] }), experiment({ analyses: [{ name: 'a', templateName: 'health' }] })],
    ['no value'],
  ],
] as const)('%s', async ([, objects, expected]) => {
  expect(await lintObjects(...[objects].flat())).toEqual(like(expected));
});

test.for([
  ['a step', running(['health']), { interval: '1m' }, [/^endless-analysis steps\[0\].analysis: .*"health"/]],
  ['a stage', blueGreen({ postPromotionAnalysis: analysis(['health']) }), { interval: '1m' }, [/^endless-analysis /]],
  ['the background', rollout({ analysis: analysis(['health']) }), { interval: '1m' }, []],
  [
    'an Experiment that does not wait',
    experiment({ analyses: [{ name: 'a', templateName: 'health' }] }),
    { interval: '1m' },
    [],
  ],
  ['a step, with a count', running(['health']), { interval: '1m', count: 3 }, []],
  ['a step, with a run of successes', running(['health']), { interval: '1m', consecutiveSuccessLimit: 3 }, []],
] as const)('a repeating metric in %s', async ([, user, metric, expected]) => {
  expect(await lintObjects(user, template(metric))).toEqual(like(expected));
});
