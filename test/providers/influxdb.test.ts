// Against a mock that follows InfluxDB's reference for annotated CSV and its API's errors.
import { expect, test } from 'vitest';
import { Time } from '../../src/lang/expr/values/time.ts';
import { type Answer, bodyOf, failing, measure, mock, parametersOf } from './harness.ts';
import { CREDENTIAL, describeProvider } from './suite.ts';

function table(type: string, values: string[], fallback = '') {
  const records = values.map((value) => `,,0,"a,\n#b",${value}`);
  const head = [`#datatype,string,long,string,${type}`, `#default,_result,,,${fallback}`, ',result,table,host,_value'];
  return `${[...head, ...records].join('\r\n')}\r\n\r\n`;
}

const ERROR = '#datatype,string,string\r\n#default,,\r\n,error,reference\r\n,"out of memory, at 1:2",576\r\n';
const profileFor = (address: string) => ({ address: `${address}\n`, authToken: `${CREDENTIAL}\n`, org: 'a&b\n' });

describeProvider('InfluxDB', {
  at: (address) => ({
    provider: { influxdb: { query: 'q' } },
    secrets: { 'controller/influxdb': profileFor(address) },
  }),
  good: { text: table('double', ['0.25']) },
  empty: { answer: { text: '\r\n' }, ...failing('gives no data') },
  failure: (message) => ({ status: 400, json: { code: 'invalid', message } }),
  timeoutSeconds: 30,
  words: { unreadable: 'is not annotated CSV', misshapen: 'is not annotated CSV' },
});

async function ask(answer: Answer, changes = {}) {
  const { address, requests } = await mock(answer);
  const secrets = { 'controller/team': { ...profileFor(address), ...changes } };
  return {
    outcome: await measure({ influxdb: { query: 'from(bucket: "a")', profile: 'team' } }, { secrets }),
    requests,
  };
}

test('asks for annotated CSV', async () => {
  const { requests } = await ask({ text: '' });
  const headers = { authorization: `Token ${CREDENTIAL}`, 'content-type': 'application/json' };
  expect(requests).toMatchObject([{ method: 'POST', url: { pathname: '/api/v2/query' }, headers }]);
  expect(parametersOf(requests[0])).toEqual({ org: 'a&b' });
  const dialect = { annotations: ['datatype', 'default'], header: true };
  expect(bodyOf(requests[0])).toEqual({ type: 'flux', query: 'from(bucket: "a")', dialect });
});

test.each([
  ['two tables', table('double', ['0.5', '1e-3']) + table('long', ['-2']), [0.5, 0.001, -2], '[0.5 0.001 -2]'],
  [
    'what is not finite',
    table('double', ['NaN', '+Inf', '-Inf']),
    [Number.NaN, Infinity, -Infinity],
    '[NaN +Inf -Inf]',
  ],
  ['a null', table('double', ['', '0']), [null, 0], '[<nil> 0]'],
  ['a default', table('unsignedLong', [''], '7'), [7], '[7]'],
  ['an empty table first', table('string', []) + table('boolean', ['true', 'false']), [true, false], '[true false]'],
  ['text', table('string', ['1', '"a ""b"""']), ['1', 'a "b"'], '[1 a "b"]'],
  ['a time', table('dateTime:RFC3339', ['1970-01-01T00:00:01Z']), [new Time(1000)], '[1970-01-01T00:00:01Z]'],
  ['no _value', table('double', ['1']).replace('_value', 'rate'), [null], '[<nil>]'],
])('reads %s', async (_, text, result, value) => {
  expect((await ask({ text })).outcome).toEqual({ type: 'result', result, value });
});

test.each([
  ['an error after some data', { text: table('double', ['1']) + ERROR }, failing('200: out of memory, at 1:2')],
  ['a table with no record', { text: table('double', []) }, failing('gives no data')],
  ['a short record', { text: `${table('double', ['1'])},,0` }, failing('is not annotated CSV')],
  ['a quota that ends soon', { status: 429, headers: { 'retry-after': '20' } }, { type: 'pending' }],
  ['a quota that lasts', { status: 429, headers: { 'retry-after': '240' } }, failing('the read quota is reached')],
])('reads %s', async (_, answer, expected) => expect((await ask(answer)).outcome).toMatchObject(expected));

test('names the key that a profile lacks', async () => {
  expect(await ask({}, { org: '\n' })).toMatchObject({ outcome: failing('lacks org'), requests: [] });
});
