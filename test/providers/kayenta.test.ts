// Against a mock that follows the controllers in Kayenta's source.
import { expect, test } from 'vitest';
import { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { type Answer, bodyOf, controller, failing, mock, parametersOf, type Seen } from './harness.ts';
import { describeProvider } from './suite.ts';

const START = Date.parse('2030-01-01T00:00:00Z');
const ACCOUNTS = { metricsAccountName: 'prom', configurationAccountName: 'git', storageAccountName: 's3' };
const CONFIGS = [
  { id: 'other', name: 'other' },
  { id: 'c/1', name: 'latency' },
];
const ULID = '01HZX3K9Q4T8V2M6N7P5R0S1WB';
const pending = { startedAt: new Date(START).toISOString(), metadata: { canaryExecutionId: 'e1' } };
const metric = { interval: '10m' };

function at(address: string, changes = {}, times = {}) {
  const side = (scope: string) => ({ scope, region: 'west', step: 60, ...times });
  const scopes = [{ name: 'default', controlScope: side('stable'), experimentScope: side('canary') }];
  const names = { application: 'a&b', canaryConfigName: 'latency', ...ACCOUNTS };
  return { kayenta: { address, ...names, threshold: { pass: 90, marginal: 75 }, scopes, ...changes } };
}

function scored(score: number, classificationReason = '') {
  const result = { judgeResult: { score: { score, classificationReason } } };
  return { json: { complete: true, status: 'succeeded', result } };
}

const common = {
  credentialInAddress: true,
  failure: (message: string) => ({ status: 400, json: { message } }),
  timeoutSeconds: 15,
};

describeProvider('Kayenta, at the start', {
  ...common,
  at: (address) => ({ provider: at(address), metric }),
  first: ({ method, url }) =>
    method === 'GET' ? { json: url.pathname === '/canaryConfig' ? CONFIGS : [] } : undefined,
  good: { json: { canaryExecutionId: ULID } },
  reading: { type: 'pending', metadata: { canaryExecutionId: ULID } },
  empty: { answer: { json: { canaryExecutionId: '' } }, ...failing('does not follow its API') },
});

describeProvider('Kayenta, at the end', {
  ...common,
  at: (address) => ({ provider: at(address), metric, pending }),
  good: scored(95.5),
  reading: { type: 'verdict', phase: 'Successful', value: '95' },
  empty: { answer: { json: { complete: true, status: 'canceled' } }, ...failing('ended as canceled with no score') },
});

async function kayenta({ listing }: { listing?: Answer } = {}) {
  const started: Seen[] = [];
  const server = await mock((request) => {
    if (request.method === 'POST') return { json: { canaryExecutionId: `e${started.push(request)}` } };
    if (request.url.pathname === '/canaryConfig') return { json: CONFIGS };
    return listing ?? { json: started.map((each, i) => ({ pipelineId: `e${i + 1}`, ...parametersOf(each) })) };
  });
  return { ...server, started };
}

test.each([
  ['the last interval', {}, {}, { start: '2030-01-01T00:50:00Z', end: '2030-01-01T01:00:00Z' }],
  ['the whole run', { lookback: true }, {}, { start: '2030-01-01T00:00:00Z', end: '2030-01-01T01:00:00Z' }],
  ['the times that are given', { lookback: true }, { start: 'a', end: 'b' }, { start: 'a', end: 'b' }],
])('has %s compared', async (_, changes, times, window) => {
  const { address, requests, started } = await kayenta();
  const { measure, clock } = controller({}, new VirtualClock(START));
  await clock.advance(3_600_000);
  expect((await measure(at(address, changes, times), { metric })).resumeAt).toBe(clock.now() + 15_000);
  expect(parametersOf(requests[1])).toEqual({ application: 'a&b', configurationAccountName: 'git' });
  expect(started).toMatchObject([{ url: { pathname: '/canary/c%2F1' } }]);
  expect(parametersOf(started[0])).toMatchObject({ application: 'a&b', ...ACCOUNTS });
  const side = (scope: string) => ({ scope, location: 'west', step: 60, ...window });
  expect(bodyOf(started[0])).toEqual({
    scopes: { default: { controlScope: side('stable'), experimentScope: side('canary') } },
    thresholds: { pass: 90, marginal: 75 },
  });
});

test("a new controller takes up its predecessor's execution, and no other", async () => {
  const { address, started } = await kayenta();
  const ids = [];
  for (const task of [{ metric }, { metric }, { metric, serial: 2 }, { metric: { ...metric, name: 'other' } }]) {
    ids.push((await controller().measure(at(address), task)).metadata.canaryExecutionId);
  }
  expect([ids, started.length]).toEqual([['e1', 'e1', 'e2', 'e3'], 3]);
});

test('starts an execution where Kayenta will not list them', async () => {
  const { address } = await kayenta({ listing: { status: 500 } });
  expect((await controller().measure(at(address), { metric })).metadata).toEqual({ canaryExecutionId: 'e1' });
});

test('names a configuration that is missing', async () => {
  const { address, started } = await kayenta();
  const { error } = await controller().measure(at(address, { canaryConfigName: 'gone' }), { metric });
  expect([error, started]).toEqual([expect.stringContaining('no canary configuration "gone"'), []]);
});

const RUNNING = { json: { complete: false, status: 'running' } };
const failed = (exception: unknown) => ({ json: { complete: true, status: 'terminal', exception } });

test.each([
  ['a pass', scored(90), 0, { phase: 'Successful', value: '90' }],
  ['nearly a pass', scored(89.9), 0, { phase: 'Inconclusive', value: '89' }],
  ['the margin', scored(75), 0, { phase: 'Inconclusive' }],
  ['a failure', scored(0, 'latency is high'), 0, { phase: 'Failed', value: '0', message: 'latency is high' }],
  ['work in progress', RUNNING, 3599, { type: 'pending' }],
  ['work without end', RUNNING, 3600, failing('has not finished in an hour')],
  ['a fault', failed({ details: { error: 'Failure', errors: ['no such account'] } }), 0, failing(/: no such account$/)],
  ['a fault of another shape', failed('odd'), 0, failing(/terminal with no score$/)],
])('reads %s', async (_, answer, seconds, expected) => {
  const { address, requests } = await mock(answer);
  const { measure } = controller({}, new VirtualClock(START + seconds * 1000));
  expect(await measure(at(address), { metric, pending })).toMatchObject(expected);
  expect(requests).toMatchObject([
    { method: 'GET', url: { pathname: '/canary/e1', search: '?storageAccountName=s3' } },
  ]);
});
