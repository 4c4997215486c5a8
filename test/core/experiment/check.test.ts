import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkExperiment } from '../../../src/api/checks/experiment.ts';
import { SERVICE_NAME } from '../../../src/api/checks/names.ts';
import { POD_HASH, SERVICE_PORTS } from '../../../src/api/labels.ts';
import { describeProblem } from '../../../src/api/problem.ts';
import { namesOf } from '../../../src/core/experiment/names.ts';
import { experimentServiceChanges } from '../../../src/core/gate/experiment-changes.ts';
import { experiment, templateFor } from './fixtures.ts';

const one = (rest) => ({ templates: [templateFor('a', rest)] });
const using = (value) => ({ analyses: [{ name: 'x', templateName: 't', args: [{ name: 'v', value }] }] });

test.each([
  {},
  { duration: '1h30m', ...using('{{templates.a.podTemplateHash}} {{ experiment.finishedAt }} {{args.other}}') },
  one({ selector: { matchLabels: { app: 'web', [POD_HASH]: 'abc' } }, replicas: 0 }),
])('accepts %j', (spec) => expect(checkExperiment(experiment(spec).spec)).toEqual([]));

test.each([
  [{ templates: undefined }, 'templates: is missing'],
  [{ templates: [] }, 'templates: is empty'],
  [{ templates: Array(101).fill(templateFor('a')) }, 'templates: has 101 entries'],
  [{ templates: [templateFor('a'), templateFor('a')] }, 'templates[1].name: is "a", as an earlier'],
  [one({ name: '' }), 'templates[0].name: is empty'],
  [one({ replicas: -1 }), 'templates[0].replicas: is -1'],
  [one({ minReadySeconds: 600 }), 'templates[0].minReadySeconds: is 600'],
  [one({ selector: {} }), 'templates[0].selector: is empty'],
  [one({ selector: { matchLabels: { app: 'db' } } }), 'templates[0].selector: is "app=db"'],
  [one({ service: { name: '1st' } }), 'templates[0].service.name: is "1st"'],
  [{ templates: ['a', 'b'].map((name) => templateFor(name, { service: { name: 's' } })) }, 'templates[1].service.name'],
  [{ duration: '1 day' }, 'duration: is "1 day"'],
  [{ duration: 60 }, 'duration: is 60, not a string'],
  [{ progressDeadlineSeconds: 0 }, 'progressDeadlineSeconds: is 0'],
  [{ scaleDownDelaySeconds: -1 }, 'scaleDownDelaySeconds: is -1'],
  [{ analyses: [{ name: 'x', templateName: '' }] }, 'analyses[0].templateName: is empty'],
  [using('{{templates.c.podTemplateHash}}'), 'analyses[0].args[0].value: uses "templates.c.podTemplateHash"'],
  [using('{{experiment.finishedAt}}'), 'analyses[0].args[0].value: uses "experiment.finishedAt", but'],
  [{ analysisRunMetadata: { labels: { a: 'b c' } } }, 'analysisRunMetadata.labels: gives'],
])('refuses case %#, with the place, the cause and the fix', (spec, start) => {
  const [problem, ...rest] = checkExperiment(experiment(spec).spec).map(describeProblem);
  expect([problem?.slice(0, start.length + 5), rest]).toEqual([`spec.${start}`, []]);
  expect(problem).toMatch(/; .+/);
});

test("a template's names are the usual ones, and its hash follows its pods but not their number", () => {
  const names = namesOf('trial', templateFor('a'));
  expect(names).toMatchObject({ replicaSet: 'trial-a', service: 'trial-a', hash: expect.stringMatching(/^x/) });
  expect(namesOf('trial', templateFor('a', { replicas: 9, service: { name: 's' } }))).toEqual({
    ...names,
    service: 's',
  });
  const others = [
    namesOf('other', templateFor('a')),
    namesOf('trial', templateFor('a', { name: 'b' })),
    namesOf('trial', templateFor('b', { name: 'a' })),
  ];
  expect(others.map(({ hash }) => hash)).not.toContain(names.hash);
});

test('any names give a valid Service name, and different templates different ones', () => {
  const names = fc.stringMatching(/^[a-z0-9][a-z0-9.-]{0,250}$/, { size: 'max' });
  const property = fc.property(names, fc.string({ minLength: 1 }), (name, part) => {
    const { service } = namesOf(name, templateFor(part));
    expect(service).toMatch(SERVICE_NAME);
    expect(namesOf(name, templateFor(`${part}2`)).service).not.toBe(service);
  });
  fc.assert(property, { seed: 7 });
});

const http = { name: 'http', containerPort: 8080 };
const admin = { name: 'admin', containerPort: 9000 };

test.each([
  [undefined, [http], ['http 8080>8080']],
  [
    'not JSON',
    [{ containerPort: 53 }, { containerPort: 53, protocol: 'UDP' }],
    ['port-53-tcp 53>53', 'port-53-udp 53>53'],
  ],
  [[{ port: 80, targetPort: 8080, nodePort: 30080 }], [http], ['undefined 80>8080']],
  [[{ port: 80, targetPort: 'http' }], [http, admin], ['port-80-tcp 80>http', 'admin 9000>9000']],
  [[{ name: 'web', port: 9000, targetPort: 8080 }], [http, admin], ['web 9000>8080']],
  [undefined, [], undefined],
])("a Service has the routers' ports %j and the containers' that do not clash", (given, ports, expected) => {
  const template = templateFor('a');
  template.template.spec.containers[0].ports = ports;
  const annotations = { [SERVICE_PORTS]: typeof given === 'object' ? JSON.stringify(given) : given };
  const move: any = { experiment: experiment({}, { annotations }), template, pods: { hash: 'x1' }, ref: { kind: {} } };
  const { spec } = (experimentServiceChanges(move)[0] as any).object;
  expect(spec.ports?.map(({ name, port, targetPort }) => `${name} ${port}>${targetPort}`)).toEqual(expected);
  expect(spec.clusterIP).toBe(expected ? undefined : 'None');
  expect(JSON.stringify(spec)).not.toContain('nodePort');
});
