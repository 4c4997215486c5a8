// The test plays the Job controller. test/real/suites/analysis-runs.ts has the real one.
import { expect, test } from 'vitest';
import { refTo } from '../../../src/api/kinds.ts';
import { controlledBy } from '../../../src/api/objects.ts';
import { ApiError } from '../../../src/cluster/port.ts';
import { JOB, JOB_POD } from '../../../src/core/analysis/jobs.ts';
import { jobProvider } from '../../../src/providers/built-in/job.ts';
import { Stage } from './stage.ts';

const providers = { job: jobProvider };
const template = { spec: { containers: [{ name: 'test', image: 'smoke:{{args.tag}}' }], restartPolicy: 'Never' } };
const specOf = (fields = {}, job = {}) => ({
  args: [{ name: 'tag', value: 'v2' }],
  metrics: [{ name: 'Smoke test', provider: { job: { spec: { template }, ...job } }, ...fields }],
});

class JobStage extends Stage {
  static async running(spec = specOf(), settings = {}) {
    const stage = new JobStage();
    stage.start(providers, settings);
    stage.create(spec);
    await stage.seconds(0);
    return stage;
  }

  jobs() {
    return this.store.list<any>(JOB);
  }

  serials() {
    return this.jobs().map(({ metadata }) => Number(metadata.name.split('-').at(-1)));
  }

  async end(type, message?) {
    const status = { conditions: [{ type, status: 'True', message }] };
    this.store.patch(refTo(JOB, this.jobs().at(-1)), { status }, 'status');
    await this.seconds(0);
  }

  strand(reason, list = 'containerStatuses') {
    return this.addPod({
      [list]: [{ name: 'test', image: 'smoke:v2', state: { waiting: { reason, message: 'why' } } }],
    });
  }

  async addPod(status, name = 'pod') {
    const job = this.jobs().at(-1);
    const metadata = {
      ...job.spec.template.metadata,
      name,
      namespace: 'shop',
      ownerReferences: [controlledBy(job)],
    };
    const pod = this.store.create(JOB_POD, { apiVersion: 'v1', kind: 'Pod', metadata });
    this.store.patch(refTo(JOB_POD, pod), { status }, 'status');
    await this.seconds(0);
  }
}

test("a Job has its arguments, its owner, the user's metadata and Argo Rollouts'", async () => {
  const metadata = { labels: { team: 'a' }, annotations: { note: 'b' } };
  const stage = await JobStage.running(specOf({}, { metadata, spec: { template, ttlSecondsAfterFinished: 0 } }));
  const run = stage.store.get<any>(stage.ref());
  const [job] = stage.jobs();
  expect(job.metadata).toMatchObject({
    name: expect.stringMatching(/^run-\w+-1$/),
    labels: { team: 'a', 'analysisrun.argoproj.io/uid': run.metadata.uid },
    annotations: {
      note: 'b',
      'analysisrun.argoproj.io/name': 'run',
      'analysisrun.argoproj.io/metric-name': 'Smoke test',
    },
    ownerReferences: [controlledBy(run)],
  });
  expect([job.spec.template.spec.containers[0].image, job.spec.ttlSecondsAfterFinished]).toEqual(['smoke:v2', 60]);
  expect(run.status.metricResults[0].measurements).toMatchObject([
    { phase: 'Pending', metadata: { 'job-name': job.metadata.name, 'job-namespace': 'shop' } },
  ]);
});

test.each([
  ['Complete', 'Successful', undefined],
  ['Failed', 'Failed', expect.stringMatching(/Job "run-.*" failed: backoff limit/)],
])('a Job that is %s ends the run at once, and stays', async (type, phase, message) => {
  const stage = await JobStage.running();
  await stage.end(type, 'backoff limit');
  expect([stage.status().phase, stage.status().message, stage.serials()]).toEqual([phase, message, [1]]);
});

test.each([
  ['ImagePullBackOff', 'containerStatuses'],
  ['InvalidImageName', 'initContainerStatuses'],
])('%s ends the run Inconclusive at once, whatever the limits', async (reason, list) => {
  const stage = await JobStage.running(specOf({ interval: '1m', inconclusiveLimit: 5 }));
  await stage.strand(reason, list);
  expect(stage.status().phase).toBe('Inconclusive');
  expect(stage.status().message).toContain(`container "test" with image "smoke:v2" is in ${reason}: why`);
  expect(stage.jobs()).toEqual([]);
});

test.each([
  ['CreateContainerConfigError', 'Inconclusive'],
  ['ContainerCreating', 'Running'],
])('%s is given time', async (reason, phase) => {
  const stage = await JobStage.running();
  await stage.strand(reason);
  await stage.seconds(29);
  expect(stage.status().phase).toBe('Running');
  await stage.seconds(16);
  expect(stage.status().phase).toBe(phase);
});

const unscheduled = {
  phase: 'Pending',
  conditions: [{ type: 'PodScheduled', status: 'False', message: '0/3 nodes are available' }],
};
const running = { phase: 'Running', containerStatuses: [{ name: 'test', state: { running: {} } }] };

test.each([
  ['gets no pod', () => {}, 'it has no pod'],
  ['gets no node', (stage) => stage.addPod(unscheduled), 'pod "pod" has no node: 0/3 nodes are available'],
  ['gets no volume', (stage) => stage.strand('ContainerCreating'), 'is in ContainerCreating: why'],
  [
    'gets no node for its second try',
    (stage) => stage.addPod({ phase: 'Failed' }, 'first').then(() => stage.addPod(unscheduled)),
    'has no node',
  ],
])('a Job that %s says so, and is given up after ten minutes', async (_, act, cause) => {
  const stage = await JobStage.running(specOf({ interval: '1m', inconclusiveLimit: 5 }));
  await act(stage);
  await stage.seconds(590);
  expect(stage.status().metricResults[0].measurements).toMatchObject([
    { phase: 'Pending', message: expect.stringContaining(cause) },
  ]);
  await stage.seconds(25);
  expect(stage.status()).toMatchObject({ phase: 'Inconclusive', message: expect.stringContaining(cause) });
  expect(stage.jobs()).toEqual([]);
});

test.each([
  ['runs', [running], {}, 'Running'],
  ['runs an init container', [{ phase: 'Pending', initContainerStatuses: running.containerStatuses }], {}, 'Running'],
  ['runs one pod while another waits', [running, unscheduled], {}, 'Running'],
  ['is between two tries', [{ phase: 'Failed' }], {}, 'Running'],
  ['waits for a node within its own deadline', [unscheduled], { activeDeadlineSeconds: 3600 }, 'Pending'],
])('a Job that %s is not given up', async (_, pods, spec, phase) => {
  const stage = await JobStage.running(specOf({}, { spec: { template, ...spec } }));
  for (const [i, status] of pods.entries()) await stage.addPod(status, `pod-${i}`);
  await stage.seconds(700);
  expect([stage.status().phase, stage.status().metricResults[0].measurements[0].phase]).toEqual(['Running', phase]);
});

test('old Jobs go with their measurements', async () => {
  const measurementRetention = [{ metricName: '.*', limit: 2 }];
  const stage = await JobStage.running({ ...specOf({ interval: '1s', count: 5 }), measurementRetention } as any);
  for (let i = 0; i < 5; i++) {
    await stage.end('Complete');
    await stage.seconds(1);
  }
  expect([stage.status().phase, stage.serials()]).toEqual(['Successful', [4, 5]]);
});

test('a Job that someone deletes is an error, and another is started', async () => {
  const stage = await JobStage.running();
  stage.store.delete(refTo(JOB, stage.jobs()[0]));
  await stage.seconds(10);
  expect(stage.status().metricResults[0].measurements[0].message).toContain('deleted');
  expect(stage.serials()).toEqual([2]);
});

test('an outage of the API server starts no second Job, and a Job that cannot be watched is polled', async () => {
  let isDown = true;
  const intercept = (method, [subject], send) => {
    if (method === 'list' && subject === JOB) return Promise.reject(new ApiError(403, 'no'));
    return isDown && method === 'get' ? Promise.reject(new ApiError(503, 'down')) : send();
  };
  const stage = await JobStage.running(specOf(), { intercept });
  await stage.seconds(120);
  await stage.end('Complete');
  isDown = false;
  await stage.seconds(15);
  expect([stage.status().phase, stage.serials()]).toEqual(['Successful', [1]]);
});

test('a Job that the API server refuses is an error in its words', async () => {
  const intercept = (method, [kind], send) =>
    method === 'create' && kind === JOB ? Promise.reject(new ApiError(422, 'restartPolicy: Required value')) : send();
  const stage = await JobStage.running(specOf(), { intercept });
  await stage.seconds(40);
  expect(stage.status()).toMatchObject({ phase: 'Error', message: expect.stringContaining('Required value') });
});

test.each([
  ['takes it up', false, 'Running', [1]],
  ['deletes it if the run has been terminated', true, 'Inconclusive', []],
])(
  'after a crash between starting a Job and recording it, the next controller %s',
  async (_, terminate, phase, serials) => {
    const intercept = (method, [kind], send, kill) =>
      send().finally(() => method === 'create' && kind === JOB && kill());
    const stage = await JobStage.running(specOf(), { intercept });
    expect([stage.serials(), stage.status().metricResults[0].measurements]).toEqual([[1], undefined]);
    if (terminate) stage.terminate();
    stage.start(providers);
    await stage.seconds(60);
    expect([stage.status().phase, stage.serials()]).toEqual([phase, serials]);
  },
);

test.each([
  ['followed', (stage) => stage.end('Complete'), 'Successful', 1],
  ['cancelled', (stage) => stage.terminate(), 'Inconclusive', 0],
])('a Job that Argo Rollouts began is %s', async (_, act, phase, jobs) => {
  const stage = new JobStage();
  stage.create(specOf());
  const measurements = [
    { phase: 'Running', startedAt: '2030-01-01T00:00:00Z', metadata: { 'job-name': 'uid.smoke.1' } },
  ];
  const metricResults = [{ name: 'Smoke test', phase: 'Running', measurements }];
  const run = stage.store.patch(stage.ref(), { status: { phase: 'Running', metricResults } });
  const labels = { 'analysisrun.argoproj.io/uid': run.metadata.uid };
  const metadata = { name: 'uid.smoke.1', namespace: 'shop', labels, ownerReferences: [controlledBy(run)] };
  stage.store.create<any>(JOB, { apiVersion: JOB.apiVersion, kind: JOB.kind, metadata });
  stage.start(providers);
  await stage.seconds(60);
  await act(stage);
  await stage.seconds(15);
  expect([stage.status().phase, stage.jobs().length]).toEqual([phase, jobs]);
});

test("a Job refers to a secret argument's Secret, which the controller does not read, and says if it is missing", async () => {
  const valueFrom = { secretKeyRef: { name: 'keys', key: 'token' } };
  const containers = [{ name: 'test', image: 'smoke', env: [{ name: 'TOKEN', value: '{{args.token}}' }] }];
  const { metrics } = specOf({}, { spec: { template: { spec: { containers } } } });
  const reads: unknown[] = [];
  const intercept = (_, [subject], send) => {
    if (subject.kind?.plural === 'secrets') reads.push(subject);
    return send();
  };
  const stage = await JobStage.running({ args: [{ name: 'token', valueFrom }], metrics } as any, { intercept });
  expect(stage.jobs()[0].spec.template.spec.containers[0].env).toEqual([{ name: 'TOKEN', valueFrom }]);
  const waiting = { reason: 'CreateContainerConfigError', message: 'secret "keys" not found' };
  await stage.addPod({ containerStatuses: [{ name: 'test', image: 'smoke', state: { waiting } }] });
  await stage.seconds(45);
  expect(stage.status()).toMatchObject({ phase: 'Inconclusive', message: expect.stringContaining(waiting.message) });
  expect(reads).toEqual([]);
});

const QUOTA_CONFLICT = 'Operation cannot be fulfilled on resourcequotas "shop": the object has been modified';

test("a Job whose creation meets a ResourceQuota's conflict is tried again, less and less often, with no error", async () => {
  let [tries, isContended] = [0, true];
  const intercept = (method, [kind], send) =>
    method === 'create' && kind.kind === 'Job' && ++tries && isContended
      ? Promise.reject(new ApiError(409, QUOTA_CONFLICT))
      : send();
  const stage = await JobStage.running(specOf(), { intercept });
  await stage.seconds(60);
  expect(stage.status().metricResults[0].measurements).toMatchObject([
    { phase: 'Pending', message: expect.stringContaining(QUOTA_CONFLICT) },
  ]);
  expect(tries).toBe(8);
  isContended = false;
  await stage.seconds(15);
  await stage.end('Complete');
  expect([stage.status().phase, stage.status().metricResults[0].error, stage.serials()]).toEqual([
    'Successful',
    undefined,
    [1],
  ]);
});
