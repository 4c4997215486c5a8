import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeProblem } from '../../../src/api/problem.ts';
import { checkRun } from '../../../src/core/analysis/check.ts';
import { withSecretReferences } from '../../../src/core/analysis/job-secrets.ts';

const from = (key: string) => ({ secretKeyRef: { name: 'keys', key } });
const args = [
  { name: 'token', valueFrom: from('token') },
  { name: 'a-b', valueFrom: from('dash') },
  { name: 'a_b', valueFrom: from('underscore') },
  { name: 'price', value: '5$' },
  { name: 'plain', value: '{{args.token}}' },
];
const metricOf = (pod: object, metadata?: object) => ({
  name: 'smoke',
  provider: { job: { metadata, spec: { template: { spec: pod } } } },
});
const podOf = (pod: object) => (withSecretReferences(metricOf(pod), args) as any).provider.job.spec.template.spec;
const containerOf = (container: object) => podOf({ containers: [container] }).containers[0];
const TOKEN = { name: 'SERIN_ARG_TOKEN', valueFrom: from('token') };

test('an env value that is only the argument becomes a secretKeyRef', () => {
  expect(containerOf({ env: [{ name: 'KEY', value: '{{ args.token }}' }] })).toEqual({
    env: [{ name: 'KEY', valueFrom: from('token') }],
  });
});

test('other uses refer to one variable that comes first, in each container that has one', () => {
  const own = { name: 'HEADER', value: 'Bearer {{args.token}}' };
  const pod = podOf({
    initContainers: [{ command: ['login', '{{args.token}}'] }],
    containers: [{ env: [own], args: ['--key={{args.token}}'] }, { image: 'a:{{args.price}}' }],
  });
  expect(pod).toEqual({
    initContainers: [{ command: ['login', '$(SERIN_ARG_TOKEN)'], env: [TOKEN] }],
    containers: [
      { env: [TOKEN, { ...own, value: 'Bearer $(SERIN_ARG_TOKEN)' }], args: ['--key=$(SERIN_ARG_TOKEN)'] },
      { image: 'a:5$' },
    ],
  });
});

test("no variable takes another's name", () => {
  const own = { name: 'SERIN_ARG_TOKEN', value: 'mine' };
  const container = containerOf({ env: [own], args: ['{{args.token}} {{args.a-b}} {{args.a_b}}'] });
  expect(container).toEqual({
    args: ['$(SERIN_ARG_TOKEN_2) $(SERIN_ARG_A_B) $(SERIN_ARG_A_B_2)'],
    env: [
      { name: 'SERIN_ARG_TOKEN_2', valueFrom: from('token') },
      { name: 'SERIN_ARG_A_B', valueFrom: from('dash') },
      { name: 'SERIN_ARG_A_B_2', valueFrom: from('underscore') },
      own,
    ],
  });
});

test('a plain value cannot call up a secret one', () => {
  expect(containerOf({ args: ['{{args.plain}}'] })).toEqual({ args: ['{{args.token}}'] });
});

test.each([
  ['{{args.price}}{{args.token}}', '5$$$(SERIN_ARG_TOKEN)'],
  ['$${{args.token}}', '$$$(SERIN_ARG_TOKEN)'],
  ['x=$(get -k {{args.token}} $URL) $(HOME)', 'x=$$(get -k $(SERIN_ARG_TOKEN) $$URL) $(HOME)'],
])('%s is written %s', (written, expected) => expect(containerOf({ args: [written] }).args).toEqual([expected]));

test('after expansion, a container sees what it would with the value written in', () => {
  const variables = { a: 'own', SERIN_ARG_TOKEN: 'sesame' };
  const expanded = (text: string) =>
    text.replace(/\$\$|\$\(([^)]*)\)/g, (whole, name) => (whole === '$$' ? '$' : (variables[name] ?? whole)));
  const pieces = fc.array(fc.constantFrom('$', '$', '(', ')', '$(a)', 'a', ' ', '{{args.token}}'), { maxLength: 12 });
  const holds = fc.property(pieces, (list) => {
    const text = list.join('');
    expect(expanded(containerOf({ args: [text] }).args[0])).toBe(expanded(text.replaceAll('{{args.token}}', 'sesame')));
  });
  fc.assert(holds, { seed: 1, numRuns: 1000 });
});

const USE = '{{args.token}}';
const faultsOf = (metric: object) => checkRun({ args, metrics: [metric] }).map(describeProblem);

test.each([
  ['spec.template.spec.containers[0].image', metricOf({ containers: [{ image: USE }] })],
  ['spec.template.spec.containers[0].env[0].name', metricOf({ containers: [{ env: [{ name: USE }] }] })],
  [
    'spec.template.spec.containers[0].startupProbe.exec.command[0]',
    metricOf({ containers: [{ startupProbe: { exec: { command: [USE] } } }] }),
  ],
  ['metadata.annotations.note', metricOf({}, { annotations: { note: USE } })],
  ['metadata.labels', metricOf({}, { labels: { [USE]: 'a' } })],
])('a secret argument is refused in %s', (place, metric) => {
  expect(faultsOf(metric)).toEqual([expect.stringContaining(`spec.metrics[0].provider.job.${place}`)]);
  expect(faultsOf(metric)[0]).toMatch(/secret argument "token".*; use it only in a container's command, args or env/);
});

test('it is accepted where Kubernetes expands variables, and a plain one anywhere', () => {
  const container = { image: '{{args.plain}}', command: [USE], args: [USE], env: [{ name: 'A', value: USE }] };
  expect(faultsOf(metricOf({ initContainers: [container], containers: [container] }))).toEqual([]);
});
