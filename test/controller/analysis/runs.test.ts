import { describe, expect, test } from 'vitest';
import { ANALYSIS_RUN, ROLLOUT } from '../../../src/api/kinds.ts';
import { INSTANCE_ID } from '../../../src/api/labels.ts';
import { sleep } from '../../../src/cluster/clock.ts';
import { ApiError } from '../../../src/cluster/port.ts';
import { template } from '../../core/fixtures.ts';
import { result, Stage, web } from './stage.ts';

const metric = (fields = {}) => ({ name: 'm', provider: web, successCondition: 'result > 0', ...fields });
const answering = (measure, more = {}) => ({ web: { measure: async (task, tools) => measure(task, tools), ...more } });
const good = answering(() => result(1));
const never = () => new Promise(() => {});

test('measures on schedule, ends, and then writes nothing', async () => {
  const stage = new Stage();
  const start = stage.clock.now();
  const times: number[] = [];
  stage.start(answering(() => times.push((stage.clock.now() - start) / 1000) && result(1)));
  stage.create({ metrics: [metric({ initialDelay: '1m', interval: '30s', count: 3 })] });
  await stage.seconds(120);
  expect(times).toEqual([60, 90, 120]);
  expect(stage.status()).toMatchObject({ phase: 'Successful', runSummary: { count: 1, successful: 1 } });
  expect(stage.events().map(({ reason }) => reason)).toEqual(['MetricSuccessful', 'AnalysisRunSuccessful']);
  const { version } = stage.store;
  await stage.seconds(3600);
  expect([stage.store.version, times.length]).toEqual([version, 3]);
});

test('a pending measurement is looked at again, with its state, and counts once', async () => {
  const stage = new Stage();
  const seen: unknown[] = [];
  stage.start(
    answering(({ serial, pending, state }, { clock }) => {
      seen.push([serial, pending?.metadata.id, state.looks]);
      const looks = String(Number(state.looks ?? 0) + 1);
      return looks === '3'
        ? result(1)
        : { type: 'pending', resumeAt: clock.now(), metadata: { id: 'a' }, state: { looks } };
    }),
  );
  stage.create({ metrics: [metric()] });
  await stage.seconds(5);
  expect(seen).toEqual([
    [1, undefined, undefined],
    [1, 'a', '1'],
    [1, 'a', '2'],
  ]);
  const times = { startedAt: '2030-01-01T00:00:00.000Z', finishedAt: '2030-01-01T00:00:02.000Z' };
  expect(stage.status().metricResults[0].measurements).toEqual([
    { phase: 'Successful', value: '1', metadata: { id: 'a' }, ...times },
  ]);
});

test('a run is deleted when its time to live is up', async () => {
  const stage = new Stage();
  stage.start(good);
  stage.create({ metrics: [metric()], ttlStrategy: { secondsAfterCompletion: 60 } });
  stage.create({ metrics: [metric()], ttlStrategy: { secondsAfterCompletion: 0 } }, 'brief');
  await stage.seconds(59);
  expect([stage.status()?.phase, stage.status('brief')]).toEqual(['Successful', undefined]);
  await stage.seconds(1);
  expect(stage.status()).toBeUndefined();
});

test("another instance's run is left alone", async () => {
  const stage = new Stage();
  stage.start(good, { instanceId: 'a' });
  stage.create({ metrics: [metric()] }, 'ours', { labels: { [INSTANCE_ID]: 'a' } });
  stage.create({ metrics: [metric()] }, 'theirs');
  await stage.seconds(1);
  expect([stage.status('ours').phase, stage.status('theirs')]).toEqual(['Successful', undefined]);
});

test.each([403, 404])('a Rollout runs although a list of AnalysisRuns gets %i', async (code) => {
  const stage = new Stage();
  const intercept = (_method, [kind], send) =>
    kind === ANALYSIS_RUN ? Promise.reject(new ApiError(code, 'no')) : send();
  stage.start({}, { intercept });
  const spec = { selector: { matchLabels: { app: 'web' } }, template: template('v1'), strategy: { canary: {} } };
  stage.store.create(ROLLOUT, { ...ROLLOUT, metadata: { name: 'web', namespace: 'shop' }, spec });
  await stage.seconds(10);
  expect(stage.store.list<any>(ROLLOUT)[0].status.phase).toBe('Healthy');
});

describe('a provider that hangs', () => {
  test('is cut off at the time limit', async () => {
    const stage = new Stage();
    stage.start(answering(never));
    stage.create({ metrics: [metric({ consecutiveErrorLimit: 0 })] });
    await stage.seconds(300);
    expect(stage.status()).toMatchObject({ phase: 'Error', message: expect.stringContaining('within 5 minutes') });
  });

  test('holds up no other run', async () => {
    const stage = new Stage();
    let hanging = 0;
    stage.start(answering(({ run }) => (run.metadata.name === 'run' ? result(1) : ++hanging && never())));
    const metrics = Array.from({ length: 100 }, (_, i) => metric({ name: `m${i}` }));
    for (let i = 0; i < 20; i++) stage.create({ metrics }, `slow-${i}`);
    await stage.seconds(1);
    stage.create({ metrics: [metric()] });
    await stage.seconds(0);
    expect([stage.status().phase, hanging]).toEqual(['Successful', 20 * 8]);
  });

  test('for many runs at once holds up no other provider', async () => {
    const stage = new Stage();
    stage.start({ ...answering(never), job: { measure: async () => result(1) } });
    const metrics = Array.from({ length: 8 }, (_, i) => metric({ name: `m${i}` }));
    for (let i = 0; i < 32; i++) stage.create({ metrics }, `slow-${i}`);
    await stage.seconds(1);
    stage.create({ metrics: [metric({ provider: { job: { spec: {} } } })] });
    await stage.seconds(0);
    expect(stage.status().phase).toBe('Successful');
  });

  test.each([
    ['terminated', (stage) => stage.terminate()],
    ['deleted', (stage) => stage.store.delete(stage.ref())],
    ['left by its controller', (_stage, kill) => kill()],
  ])('is aborted when its run is %s', async (_, end) => {
    const stage = new Stage();
    const signals: AbortSignal[] = [];
    const kill = stage.start(answering((_task, { signal }) => signals.push(signal) && never()));
    stage.create({ metrics: [metric()] });
    await stage.seconds(1);
    expect(signals.map(({ aborted }) => aborted)).toEqual([false]);
    end(stage, kill);
    await stage.seconds(0);
    expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
  });
});

test('a run that is made anew under the same name gets no reading of the old one', async () => {
  const stage = new Stage();
  stage.start(
    answering(({ metric }, { clock }) => sleep(clock, 5000).then(() => result(Number(metric.provider.web.body)))),
  );
  stage.create({ metrics: [metric({ provider: { web: { ...web.web, body: '1' } } })] });
  await stage.seconds(1);
  stage.store.delete(stage.ref());
  stage.create({ metrics: [metric({ provider: { web: { ...web.web, body: '0' } } })] });
  await stage.seconds(10);
  expect(stage.status().phase).toBe('Failed');
});

test('terminating cancels a pending measurement', async () => {
  const stage = new Stage();
  const cancelled: unknown[] = [];
  const cancel = async ({ serial, pending }) => cancelled.push([serial, pending.phase]);
  stage.start(answering((_task, { clock }) => ({ type: 'pending', resumeAt: clock.now() + 60_000 }), { cancel }));
  stage.create({ metrics: [metric()] });
  await stage.seconds(1);
  stage.terminate();
  await stage.seconds(1);
  expect([stage.status().phase, cancelled]).toEqual(['Inconclusive', [[1, 'Running']]]);
});

test('what is stored is bounded', async () => {
  const stage = new Stage();
  const huge = 'x'.repeat(100_000);
  stage.start(
    answering(() => ({ type: 'verdict', phase: 'Successful', value: huge, message: huge, metadata: { huge } })),
  );
  stage.create({ metrics: [metric({ interval: '1s' })], measurementRetention: [{ metricName: 'm', limit: 1e6 }] });
  await stage.seconds(60);
  const [{ count, measurements }] = stage.status().metricResults;
  expect([count, measurements[0].value.length]).toEqual([61, 1024]);
  expect(JSON.stringify(measurements).length).toBeLessThan(256 * 1024);
});

describe('secrets', () => {
  const TOKEN = 'p@ss "w/ord" {{args.plain}}\n';
  const args = [
    { name: 'token', valueFrom: { secretKeyRef: { name: 'keys', key: 'token' } } },
    { name: 'user', valueFrom: { secretKeyRef: { name: 'keys', key: 'user' } } },
    { name: 'unused', valueFrom: { secretKeyRef: { name: 'absent', key: 'x' } } },
    { name: 'plain', value: '{{args.token}}' },
  ];
  const provider = { web: { url: '{{args.plain}}', body: '{{args.user}}:{{ args.token }}' } };

  test('reach the provider as they are, by one request and no watch', async () => {
    const stage = new Stage();
    const requests: string[] = [];
    const intercept = (method, [subject], send) => {
      if (JSON.stringify(subject).includes('secrets')) requests.push(`${method} ${subject.namespace}/${subject.name}`);
      return send();
    };
    const seen: unknown[] = [];
    stage.start(
      answering((task) => seen.push(task.metric.provider.web) && result(1)),
      { intercept },
    );
    stage.secret('shop', 'keys', { token: TOKEN, user: 'ann' });
    stage.create({ args, metrics: [metric({ provider })] });
    await stage.seconds(1);
    expect(seen).toEqual([{ url: '{{args.token}}', body: `ann:${TOKEN}` }]);
    expect(requests).toEqual(['get shop/keys']);
  });

  test('appear in no status, event or log', async () => {
    const stage = new Stage();
    const leak = async ({ metric: { name, provider }, serial }, tools) => {
      const { key } = await tools.secret('profile', 'run');
      tools.conceal('issued-bearer');
      const { body } = provider.web;
      const twice = JSON.stringify(JSON.stringify(body));
      const reversed = [...body].reverse().join('');
      const text = [body, encodeURIComponent(body), twice, reversed, btoa(body), key, 'issued-bearer'].join(' ');
      if (serial === 1) throw new Error(text);
      return { type: 'result', result: text, value: text, metadata: { [name]: text }, state: { query: text } };
    };
    stage.start(answering(leak), { namespace: 'serin' });
    stage.secret('shop', 'keys', { token: TOKEN, user: 'annabel' });
    stage.secret('shop', 'profile', { key: 'profile-key' });
    stage.create({
      args,
      metrics: [metric({ provider, successCondition: 'asInt(result) > 0', consecutiveErrorLimit: 1 })],
    });
    await stage.seconds(20);
    expect(stage.status()).toMatchObject({ phase: 'Error', metricResults: [{ error: 2 }] });
    const written = JSON.stringify([stage.status(), stage.events(), stage.logs]);
    expect(written).toContain('*****');
    expect(written).not.toMatch(/p@ss|lebanna|p%40ss|annabel|YW5uYWJl|dy9vcmQ|cvb3Jk|3L29yZ|profile-key|issued-bearer/);
  });

  test.each([
    ['other', { token: 't', user: 'u' }, 'needs Secret "keys", which does not exist in namespace "shop"'],
    ['shop', { user: 'zed' }, 'the argument "token" needs Secret "keys", which has no key "token"'],
  ])('that are missing end the run in an error (%s)', async (namespace, values, message) => {
    const stage = new Stage();
    stage.start(good, { namespace: 'other' });
    stage.secret(namespace, 'keys', values);
    stage.create({ args, metrics: [metric({ provider })] });
    await stage.seconds(40);
    expect(stage.status()).toMatchObject({ phase: 'Error', message: expect.stringContaining(message) });
  });
});
