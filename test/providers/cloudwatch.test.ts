// Against a mock that follows the models in AWS's SDK. Every controller that measures is given the mock's address.
import { beforeEach, expect, test, vi } from 'vitest';
import { judgeResult } from '../../src/core/analysis/conditions.ts';
import { callFor } from '../../src/providers/built-in/cloudwatch/provider.ts';
import { bodyOf, controller, failing, fakeAwsIdentity, mock, type Respond, type Seen } from './harness.ts';
import { expectSigned } from './signature.ts';
import { CREDENTIAL, describeProvider } from './suite.ts';

beforeEach(() => {
  fakeAwsIdentity();
  vi.stubEnv('AWS_SESSION_TOKEN', CREDENTIAL);
});

function series(Id: string, Values: unknown[], more = {}) {
  return { Id, Label: Id, StatusCode: 'Complete', Timestamps: Values.map((_, i) => 600 - 60 * i), Values, ...more };
}

const page = (MetricDataResults: object[], more = {}) => ({ json: { MetricDataResults, Messages: [], ...more } });
const fault = (code: string, message: string) => ({ status: 400, json: { __type: `com.amazon#${code}`, message } });
const envFor = (address: string) => ({ AWS_REGION: 'eu-west-1', AWS_ENDPOINT_URL_CLOUDWATCH: address });
const metricDataQueries = [{ id: 'rate', expression: 'errors / requests' }];

describeProvider('CloudWatch', {
  at: (address) => ({ provider: { cloudWatch: { metricDataQueries } }, env: envFor(address) }),
  good: page([series('rate', [0.25])]),
  reading: { result: [{ Id: 'rate', Values: [0.25] }], value: '[[0.25]]' },
  empty: { answer: page([series('rate', [])]), result: [{ Values: [] }], value: '[[]]' },
  failure: (words) => fault('InvalidParameterValueException', words),
  timeoutSeconds: 30,
});

async function ask(respond: Respond, settings = {}) {
  const { address, requests } = await mock(respond);
  const { measure, clock } = controller({ env: envFor(address) });
  const outcome = await measure({ cloudWatch: { metricDataQueries, ...settings } });
  return { outcome, requests, now: Math.floor(clock.now() / 1000) };
}

test("sends signed queries in AWS's spelling", async () => {
  const metric = { namespace: 'app', metricName: 'errors', dimensions: [{ name: 'env', value: 'é' }] };
  const queries = [
    { id: 'rate', label: 'Rate', expression: 'errors / 2', period: 60 },
    { id: 'errors', metricStat: { metric, period: '300', stat: 'Sum', unit: 'Count' }, returnData: false },
  ];
  const { requests, now } = await ask(page([]), { metricDataQueries: queries, interval: '30m' });
  expectSigned(requests[0] as Seen, 'AKIDFAKE', 'fake-secret', 'monitoring');
  expect(requests[0]?.headers).toMatchObject({
    'content-type': 'application/x-amz-json-1.0',
    'x-amz-target': 'GraniteServiceVersion20100801.GetMetricData',
  });
  const Metric = { Namespace: 'app', MetricName: 'errors', Dimensions: [{ Name: 'env', Value: 'é' }] };
  expect(bodyOf(requests[0])).toEqual({
    StartTime: now - 1800,
    EndTime: now,
    MetricDataQueries: [
      { Id: 'rate', Label: 'Rate', Expression: 'errors / 2', Period: 60 },
      { Id: 'errors', MetricStat: { Metric, Period: 300, Stat: 'Sum', Unit: 'Count' }, ReturnData: false },
    ],
  });
});

test("gives conditions AWS's fields", async () => {
  const { outcome } = await ask(page([series('rate', [0.005, 0.01])]));
  const successCondition =
    'len(result[0].Values) >= 2 and all(result[0].Values, {# <= 0.01}) and result[0].Timestamps[0] == now()';
  expect(judgeResult(outcome.result, { successCondition }, 600_000)).toEqual({ phase: 'Successful' });
});

test('joins pages, and keeps apart the series of one search', async () => {
  const partial = { StatusCode: 'PartialData' };
  const first = page([series('a', [1], partial), series('a', [2], partial)], { NextToken: 'next' });
  const second = page([series('a', [3]), series('a', [4]), series('a', [5], { Label: 'other' })]);
  const { outcome, requests, now } = await ask((request) => (bodyOf(request).NextToken === 'next' ? second : first));
  expect(outcome.value).toBe('[[1 3] [2 4] [5]]');
  expect(outcome.result[0]).toMatchObject({ StatusCode: 'Complete', Timestamps: { length: 2 } });
  expect(requests.map(bodyOf)).toMatchObject(Array(2).fill({ StartTime: now - 300, EndTime: now }));
});

const Messages = [{ Code: 'MaxMetricsExceeded', Value: 'too many' }];

test.each([
  ['what is not finite', page([series('a', ['NaN', 'Infinity'])]), { value: '[[NaN +Inf]]' }],
  ['a message', page([], { Messages }), { metadata: { messages: 'MaxMetricsExceeded' } }],
  [
    'a forbidden series',
    page([series('a', [], { StatusCode: 'Forbidden', Messages })]),
    failing(/Forbidden; its reason is not shown/),
  ],
  ['a failed series', page([series('a', [0], { StatusCode: 'InternalError' })]), failing(/InternalError$/)],
  ['pages without end', page([], { NextToken: 'next' }), failing('over 10 pages')],
  ['throttling', fault('ThrottlingException', 'Rate exceeded'), { type: 'pending' }],
  ['a bad signature', fault('InvalidSignatureException', 'echoed'), failing(/400: InvalidSignatureException$/)],
])('reads %s', async (_, answer, expected) => expect((await ask(answer)).outcome).toMatchObject(expected));

test.each([
  [{ AWS_REGION: 'us-east-1\n' }, 'https://monitoring.us-east-1.amazonaws.com/'],
  [{ AWS_DEFAULT_REGION: 'cn-north-1' }, 'https://monitoring.cn-north-1.amazonaws.com.cn/'],
  [{ AWS_REGION: 'us-east-1', AWS_ENDPOINT_URL: 'https://aws.test' }, 'https://aws.test/'],
])('works out the address from %j', (env, address) => expect(callFor(env).url.href).toBe(address));

test('needs a region', () => expect(() => callFor({})).toThrow("needs the controller's AWS_REGION"));
