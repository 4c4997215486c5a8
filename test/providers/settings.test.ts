import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { describeProblem } from '../../src/api/problem.ts';
import { checkMetric } from '../../src/core/analysis/check-metric.ts';
import { builtInProviders } from '../../src/providers/built-in/index.ts';
import { checkSettings } from '../../src/providers/built-in/sources.ts';

const address = 'http://server.test';
const ARG = '{{args.a}}';
const faultsOf = (provider: object) => checkSettings({ name: 'metric', provider }).map(describeProblem);

const cloudWatch = (...metricDataQueries: object[]) => ({ cloudWatch: { metricDataQueries } });
const stat = (changes = {}) => ({ id: 'a', metricStat: { metric: {}, stat: 'Sum', period: 60, ...changes } });

function kayenta(controlScope: object, experimentScope: object, changes = {}) {
  const scopes = [{ name: 'default', controlScope, experimentScope }];
  return { kayenta: { address, application: 'a', canaryConfigName: 'c', scopes, ...changes } };
}

test.each([
  [{ web: { url: address, jsonPath: '{$.a' } }, 'web.jsonPath: is not a path'],
  [{ web: { url: address, body: 'a' } }, 'web.body: is set, but a GET'],
  [{ datadog: { query: 'q', formula: 'a' } }, 'datadog.formula: needs apiVersion: v2'],
  [{ datadog: { interval: ARG } }, 'datadog: needs either query or queries'],
  [{ prometheus: { address } }, 'prometheus.query: is missing'],
  [{ newRelic: { query: '\n' } }, 'newRelic.query: is missing'],
  [{ newRelic: { query: 'q', timeout: -1 } }, 'newRelic.timeout: is negative'],
  [{ graphite: { query: 'target=a' } }, 'graphite.address: is missing'],
  [{ graphite: { address, query: 'sumSeries(a.*)' } }, 'graphite.query: has no target'],
  [{ influxdb: {} }, 'influxdb.query: is missing'],
  [{ wavefront: { address: 'https://a.test', query: 'q' } }, "wavefront.address: must be a host's name"],
  [{ skywalking: { address, query: 'q' } }, 'skywalking.interval: is missing'],
  [{ skywalking: { address: 'oap:12800', query: 'q', interval: '1m' } }, 'skywalking.address: is not a URL'],
  [cloudWatch(), 'cloudWatch.metricDataQueries: has 0 queries'],
  [cloudWatch({ id: 'error-rate', expression: '1' }), '[0].id: is "error-rate"; use a small letter'],
  [cloudWatch(stat(), stat()), '[1].id: is "a", as is an earlier'],
  [cloudWatch({ ...stat(), expression: '1' }), '[0]: needs either expression or metricStat'],
  [cloudWatch(stat({ period: '5m' })), '[0].metricStat.period: is "5m"; give it in seconds'],
  [cloudWatch(stat({ stat: undefined })), '[0].metricStat.stat: is missing'],
  [kayenta({}, {}), 'kayenta.scopes[0]: has no start'],
  [kayenta({}, { end: 'b' }, { lookback: true }), 'scopes[0].experimentScope.end: is set in only one'],
  [kayenta({}, {}, { scopes: [] }), 'kayenta.scopes: is empty'],
])('%j can never work', (provider, fault) => expect(faultsOf(provider)).toEqual([expect.stringContaining(fault)]));

test.each([
  { prometheus: { query: 'up' } },
  { prometheus: { address: ARG, query: ARG, rangeQuery: { start: ARG, end: 'now()', step: ARG } } },
  { web: { url: ARG, method: ARG, body: 'a', jsonPath: `{$.${ARG}}` } },
  { datadog: { apiVersion: ARG, queries: { a: 'q' }, formula: 'a', aggregator: ARG } },
  { graphite: { address: ARG, query: ARG } },
  { wavefront: { address: `${ARG}.test`, query: 'q' } },
  cloudWatch(stat({ period: ARG })),
  kayenta({ start: ARG }, { start: ARG }),
  { constructor: {} },
])('%j may work', (provider) => expect(faultsOf(provider)).toEqual([]));

test('a metric may name just the providers that there are', () => {
  const [problem] = checkMetric({ name: 'metric', provider: {} });
  const offered = problem?.message.split('use one of ')[1]?.split(', ');
  expect(offered?.sort()).toEqual([...Object.keys(builtInProviders({ env: {} })), 'plugin'].sort());
});

test('the checks load no HTTP client or SDK', () => {
  const flags = '--bundle --format=esm --platform=node --packages=external'.split(' ');
  const bundle = execFileSync('node_modules/.bin/esbuild', ['src/providers/built-in/sources.ts', ...flags], {
    encoding: 'utf8',
  });
  const imported = [...bundle.matchAll(/^import .*"(.+)";$/gm)].map(([, name]) => name);
  expect(imported).toContain('zod');
  expect(imported.filter((name) => /undici|aws|smithy|csv|kubernetes/.test(name as string))).toEqual([]);
});
