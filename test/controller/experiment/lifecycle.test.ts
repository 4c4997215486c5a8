import { expect, test } from 'vitest';
import { ANALYSIS_RUN, EXPERIMENT, REPLICA_SET, SERVICE } from '../../../src/api/kinds.ts';
import {
  CALLED_OFF,
  EXPERIMENT_TEMPLATE,
  IN_TRAFFIC,
  INSTANCE_ID,
  POD_HASH,
  SCALE_DOWN_DEADLINE,
} from '../../../src/api/labels.ts';
import { controlledBy } from '../../../src/api/objects.ts';
import { ApiError } from '../../../src/cluster/port.ts';
import { templateFor } from '../../core/experiment/fixtures.ts';
import { analysis, Lab, ref } from './lab.ts';

const required = { requiredForCompletion: true };
const FULL = { 'trial-a': 1, 'trial-b': 2 };
const EMPTY = { 'trial-a': 0, 'trial-b': 0 };
const terminate = { spec: { terminate: true } };

function running(spec = {}, metadata = {}) {
  const lab = new Lab(spec, metadata);
  lab.start();
  return lab;
}

test('runs for its duration from when the pods are available, keeps them for the delay, and then rests', async () => {
  const lab = running({ duration: '1m' });
  expect(await lab.after(9)).toBe('Pending');
  expect(lab.status().message).toBe('Template "a": 0 of 1 pods are available');
  expect(await lab.after(60)).toBe('Running');
  const { podTemplateHash, ...first } = lab.status().templateStatuses[0];
  expect(first).toMatchObject({ name: 'a', status: 'Running', availableReplicas: 1, serviceName: 'trial-a' });
  expect(lab.get(SERVICE, 'trial-a').spec.selector).toEqual({ app: 'web', [POD_HASH]: podTemplateHash });
  expect(lab.get(REPLICA_SET, 'trial-a').spec.template.metadata.labels[POD_HASH]).toBe(podTemplateHash);

  expect(await lab.after(30)).toBe('Successful');
  expect([lab.sizes(), lab.services()]).toEqual([FULL, ['trial-a']]);
  expect(lab.get(REPLICA_SET, 'trial-a').metadata.annotations).toHaveProperty([SCALE_DOWN_DEADLINE]);
  await lab.after(3);
  expect([lab.sizes(), lab.services()]).toEqual([EMPTY, []]);
  expect(lab.status().conditions).toMatchObject([
    { type: 'Progressing', status: 'False', reason: 'ExperimentCompleted' },
    { type: 'Completed', status: 'True' },
  ]);
  expect(lab.reasons().filter((each) => each.startsWith('Experiment'))).toEqual([
    'ExperimentPending',
    'ExperimentRunning',
    'ExperimentSuccessful',
  ]);

  const { version } = lab.store;
  lab.start();
  await lab.after(3600);
  expect(lab.store.version).toBe(version);
});

// The pods are available at 10 s. An analysis of 10 measurements ends at 100 s.
test.each([
  ['a required analysis ends it', undefined, [analysis('x', 'Successful', 10, required)], 100, 'Successful'],
  ['a required analysis outlasts the duration', '20s', [analysis('x', 'Successful', 10, required)], 100, 'Successful'],
  ['the duration outlasts a required analysis', '1m', [analysis('x', 'Successful', 1, required)], 70, 'Successful'],
  ['an open-ended analysis is ended with it', '55s', [analysis('x', 'Successful')], 65, 'Successful'],
  ['but is no success if it only had errors', '25s', [analysis('x', 'Error')], 35, 'Inconclusive'],
  ['a failure ends it early', '1h', [analysis('x', 'Successful'), analysis('y', 'Failed')], 10, 'Failed'],
  ['so does an inconclusive analysis', '1h', [analysis('x', 'Inconclusive')], 10, 'Inconclusive'],
  ['so do errors', '1h', [analysis('x', 'Error')], 50, 'Error'],
  ['an analysis that has measured nothing is no success', '15s', [analysis('x', 'Error', 10)], 25, 'Inconclusive'],
  ['nor is one that had no time to start', '0s', [analysis('x', 'Successful')], 10, 'Inconclusive'],
])('%s', async (_, duration, analyses, seconds, phase) => {
  const lab = running({ duration, analyses });
  expect(await lab.after(seconds - 1)).toMatch(/Pending|Running/);
  expect(await lab.after(3)).toBe(phase);
  expect(await lab.after(60)).toBe(phase);
  expect(lab.sizes()).toEqual(EMPTY);
  const phases = [...Object.values(lab.runs()), ...lab.status().analysisRuns.map((each) => each.phase)];
  expect(phases.join()).not.toMatch(/Running|Pending/);
});

test('runs get variables, metadata, the instance id, and the rules for their own metrics', async () => {
  const note =
    '{{templates.a.podTemplateHash}} {{templates.b.replicaset.name}} {{experiment.availableAt}} {{experiment.finishedAt}}';
  const dry = analysis('x', 'Failed', 1);
  dry.args.push({ name: 'note', value: note });
  const spec = {
    duration: '1m',
    analyses: [dry, analysis('y', 'Successful', 10)],
    dryRun: [{ metricName: '^m1$' }],
    measurementRetention: [{ metricName: 'm10', limit: 3 }],
    analysisRunMetadata: { labels: { team: 'a' }, annotations: { note: 'b' } },
  };
  const lab = new Lab(spec, { labels: { [INSTANCE_ID]: 'blue' } });
  lab.start(undefined, 'blue');
  expect(await lab.after(75)).toBe('Successful');
  const [x, y] = ['trial-x', 'trial-y'].map((name) => lab.get(ANALYSIS_RUN, name));
  const { availableAt, templateStatuses } = lab.status();
  const times = [0, 60_000].map((ms) => `${new Date(Date.parse(availableAt) + ms).toISOString().slice(0, 19)}Z`);
  expect(x.spec.args[1].value).toBe(`${templateStatuses[0].podTemplateHash} trial-b ${times.join(' ')}`);
  expect(x.metadata).toMatchObject({ labels: { team: 'a', [INSTANCE_ID]: 'blue' }, annotations: { note: 'b' } });
  expect([x.spec.dryRun, x.spec.measurementRetention]).toEqual([spec.dryRun, undefined]);
  expect([y.spec.dryRun, y.spec.measurementRetention]).toEqual([undefined, spec.measurementRetention]);
});

test.each([
  [{ duration: 'soon' }, 'spec.duration: is "soon"'],
  [
    { analyses: [analysis('x', 'Successful', 7)] },
    'spec.analyses[0].templateName: AnalysisTemplate "count-7" does not',
  ],
  [{ analyses: [{ name: 'x', templateName: 'open' }] }, 'spec.analyses[0].args: '],
  [
    { analyses: [analysis('x', 'Successful')], dryRun: [{ metricName: 'typo' }] },
    'spec.dryRun[0].metricName: is "typo"',
  ],
])('%j is an Error that leaves nothing running', async (spec, message) => {
  const lab = running(spec);
  expect(await lab.after(60)).toBe('Error');
  expect(lab.status().message).toContain(message);
  expect([Object.values(lab.sizes()).filter(Boolean), lab.services(), lab.runs()]).toEqual([[], [], {}]);
  expect(lab.reasons()).not.toContain('ExperimentRunning');
});

test('a spec that is broken on the way still has its pods and runs cleared up', async () => {
  const lab = running({ analyses: [analysis('x', 'Successful')] });
  await lab.after(20);
  lab.edit({ spec: { templates: [] } });
  expect(await lab.after(40)).toBe('Error');
  expect(lab.status().conditions.at(-1)).toMatchObject({ type: 'InvalidSpec', status: 'True' });
  expect([lab.sizes(), lab.services(), lab.runs()]).toEqual([EMPTY, [], { 'trial-x': 'Successful' }]);
});

test('pods that never start fail it at the deadline', async () => {
  const lab = running({ templates: [templateFor('a'), templateFor('broken')], progressDeadlineSeconds: 60 });
  expect([await lab.after(59), await lab.after(2)]).toEqual(['Pending', 'Failed']);
  expect(lab.status().message).toBe(
    'Template "broken": not available within progressDeadlineSeconds (60): 0 of 1 pods are available',
  );
});

test.each([
  ['come back', [], 'Successful'],
  ['stay away', ['b'], 'Failed'],
])('when pods are lost as the duration ends, and %s', async (_, broken, phase) => {
  const lab = running({ duration: '1m', progressDeadlineSeconds: 60 });
  await lab.after(65);
  lab.broken = new Set(broken);
  lab.cluster.pods.kill(lab.get(REPLICA_SET, 'trial-b'));
  expect([await lab.after(8), await lab.after(60)]).toEqual(['Running', phase]);
});

test.each([
  ['by a person while it runs', 30, 'Successful', {}, 'Successful'],
  ['before its pods are available', 5, 'Successful', {}, 'Inconclusive'],
  ['before any good measurement', 15, 'Error', {}, 'Inconclusive'],
  ['by its Rollout', 30, 'Successful', { annotations: { [CALLED_OFF]: 'true' } }, 'Inconclusive'],
])('terminated %s', async (_, seconds, verdict, metadata, phase) => {
  const lab = running({ analyses: [analysis('x', verdict, 10, required)] });
  await lab.after(seconds);
  lab.edit({ ...terminate, metadata });
  expect(await lab.after(1)).toBe(phase);
  lab.edit({ spec: { terminate: null } });
  expect([await lab.after(60), lab.sizes()]).toEqual([phase, EMPTY]);
});

test('terminated while pods are lost, it is no success', async () => {
  const lab = running();
  expect(await lab.after(3600)).toBe('Running');
  lab.cluster.pods.kill(lab.get(REPLICA_SET, 'trial-b'));
  await lab.after(1);
  lab.edit(terminate);
  expect(await lab.after(1)).toBe('Inconclusive');
});

test('follows its replicas and its list of templates, with the same ReplicaSets', async () => {
  const lab = running();
  await lab.after(20);
  lab.edit({ spec: { templates: [templateFor('b', { replicas: 1 }), templateFor('c', { replicas: 3 })] } });
  expect(await lab.after(20)).toBe('Running');
  expect([lab.sizes(), lab.services()]).toEqual([{ 'trial-a': 0, 'trial-b': 1, 'trial-c': 3 }, []]);
});

test('in traffic it loses no pod and no Service, and the delay counts from its end', async () => {
  const lab = running({ duration: '1m' }, { annotations: { [IN_TRAFFIC]: 'true' } });
  await lab.after(20);
  lab.edit({ spec: { templates: [templateFor('b', { replicas: 1 })] } });
  expect(await lab.after(3600)).toBe('Successful');
  expect([lab.sizes(), lab.services()]).toEqual([FULL, ['trial-a']]);
  lab.edit({ metadata: { annotations: null } });
  await lab.after(1);
  expect([lab.sizes(), lab.services()]).toEqual([EMPTY, []]);
});

test('makes a deleted ReplicaSet or Service again, and mends a selector', async () => {
  const lab = running();
  await lab.after(20);
  const { spec } = lab.get(SERVICE, 'trial-a');
  lab.store.delete(ref(REPLICA_SET, 'trial-a'));
  lab.store.delete(ref(SERVICE, 'trial-a'));
  await lab.after(1);
  lab.store.patch(ref(SERVICE, 'trial-a'), { spec: { selector: { [POD_HASH]: null } } });
  await lab.after(20);
  expect([lab.sizes(), lab.get(SERVICE, 'trial-a').spec]).toEqual([FULL, spec]);
});

test('a run that is deleted is an Error, and is not run again', async () => {
  const lab = running({ duration: '1m', analyses: [analysis('x', 'Successful')] });
  await lab.after(20);
  lab.store.delete(ref(ANALYSIS_RUN, 'trial-x'));
  expect([await lab.after(1), lab.runs()]).toEqual(['Error', {}]);
});

test.each([SERVICE, REPLICA_SET])("somebody else's $kind is an Error, and is left alone", async (kind) => {
  const lab = new Lab();
  lab.create(kind, { name: 'trial-a' }, kind === SERVICE ? {} : { replicas: 0, selector: {}, template: {} });
  await lab.after(1);
  const theirs = lab.get(kind, 'trial-a');
  lab.start();
  expect(await lab.after(60)).toBe('Error');
  expect(lab.status().message).toContain(`${kind.kind} "trial-a" exists and was not made for this template; `);
  expect(lab.get(kind, 'trial-a')).toBe(theirs);
});

test.each([
  ['has ended is waited for', { duration: '1s' }, 'Pending', 'Running'],
  ['goes on is an Error', {}, 'Error', 'Error'],
])('the Service of an Experiment that %s', async (_, spec, soon, later) => {
  const templates = [templateFor('a', { service: { name: 'shared' } })];
  const lab = running({ templates, ...spec });
  await lab.after(15);
  lab.add({ templates }, { name: 'next' });
  await lab.after(20);
  expect(lab.status('next').phase).toBe(soon);
  await lab.after(10);
  expect(lab.status('next').phase).toBe(later);
});

test('a retry starts afresh, and takes no verdict from the run before', async () => {
  const lab = running({ analyses: [analysis('x', 'Failed', 1, required)] });
  expect(await lab.after(60)).toBe('Failed');
  lab.verdict = 'Successful';
  lab.edit({ status: null });
  expect([await lab.after(5), await lab.after(10)]).toEqual(['Pending', 'Successful']);
  expect(lab.runs()).toEqual({ 'trial-x': 'Failed', 'trial-x.1': 'Successful' });
});

test('takes over a ReplicaSet that another controller made for it', async () => {
  const lab = new Lab({ templates: [templateFor('a', { service: {} })] });
  const labels = { app: 'web', [POD_HASH]: '5b9f7c' };
  const ownerReferences = [controlledBy(lab.get(EXPERIMENT, 'trial'))];
  const metadata = { name: 'theirs', labels, annotations: { [EXPERIMENT_TEMPLATE]: 'a' }, ownerReferences };
  lab.create(REPLICA_SET, metadata, {
    replicas: 1,
    selector: { matchLabels: labels },
    template: { metadata: { labels } },
  });
  lab.start();
  expect([await lab.after(20), lab.sizes()]).toEqual(['Running', { theirs: 1 }]);
  expect(lab.get(SERVICE, 'trial-a').spec.selector).toEqual(labels);
});

test.each([
  ['create', 'ReplicaSet', 422, 'Error', 'cannot write ReplicaSet "trial-a": no'],
  ['create', 'ReplicaSet', 403, 'Pending', 'cannot write ReplicaSet "trial-a": no'],
  ['create', 'Service', 403, 'Pending', 'cannot write Service "trial-a": no'],
  ['create', 'AnalysisRun', 422, 'Error', 'cannot write AnalysisRun "trial-x": no'],
  ['list', 'AnalysisTemplate', 403, 'Pending', 'grant Serin get, list and watch on analysistemplates'],
])('when a %s of a %s gets %i, it is %s and says why', async (verb, kind, code, phase, message) => {
  const lab = new Lab({ analyses: [analysis('x', 'Successful')] });
  lab.start((method, [target], send) =>
    method === verb && target.kind === kind ? Promise.reject(new ApiError(code, 'no')) : send(),
  );
  expect(await lab.after(60)).toBe(phase);
  expect(lab.status().message).toContain(message);
});
