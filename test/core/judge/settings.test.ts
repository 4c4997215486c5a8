import { expect, test } from 'vitest';
import { describeProblem } from '../../../src/api/problem.ts';
import { checkMetric } from '../../../src/core/analysis/check-metric.ts';
import { limitsOf } from '../../../src/core/analysis/limits.ts';
import { verdictOn, verdictWhenCutShort } from '../../../src/core/analysis/verdict.ts';
import { settingsOf } from '../../../src/core/judge/settings.ts';

const side = (name) => ({ total: `requests{side="${name}"}`, bad: `errors{side="${name}"}` });

function metricWith(compare = {}, fields = {}) {
  const provider = { compare: { canary: side('canary'), baseline: side('stable'), ...compare } };
  return { name: 'errors', interval: '30s', provider, ...fields };
}

const canary = (total) => ({ canary: { total, bad: 'errors' } });

test.each([
  {},
  { alpha: '1%', beta: '0.5%', tolerance: '100%', cleanRate: '0%', deadline: '20m', lag: '0s' },
  { alpha: '{{args.alpha}}', lag: '{{args.lag}}', ...canary('{{args.selector}}') },
  canary('job:requests:total'),
  canary('{__name__="requests"}'),
  canary('requests{\n  path=~"/a{2}\\"[#]",\n}\n'),
])('%j is accepted', (compare) => expect(checkMetric(metricWith(compare))).toEqual([]));

test.each([
  [canary('sum(requests)'), {}, 'provider.compare.canary.total is not a series selector'],
  [canary('requests{a="b"}[5m]'), {}, 'is not a series selector'],
  [canary('requests{a="b"} or more{a="b"}'), {}, 'is not a series selector'],
  [canary(' '), {}, 'is not a series selector'],
  [{ canary: { total: 'requests' } }, {}, 'needs exactly one of bad and good'],
  [{ canary: { ...side('canary'), good: 'fast' } }, {}, 'needs exactly one of bad and good'],
  [{ canary: side('stable') }, {}, "is the same as the canary's"],
  [{ alpha: '0.05' }, {}, 'is "0.05"; write a percentage from 0.0001% to 50%'],
  [{ beta: '0%' }, {}, 'write a percentage'],
  [{ tolerance: '5%' }, {}, 'from 10%'],
  [{ deadline: '1d' }, {}, 'not a duration'],
  [{}, { interval: undefined }, 'must be at least 1s'],
  [{}, { interval: '10ms' }, 'must be at least 1s'],
  [{}, { count: 3 }, 'does not apply to compare'],
  [{}, { successCondition: 'true' }, 'does not apply to compare'],
])('%j %j is refused', (compare, fields, message) => {
  const problems = checkMetric(metricWith(compare, fields)).map((each) => describeProblem(each).replace(': ', ' '));
  expect(problems).toEqual([expect.stringContaining(message)]);
});

test("alpha is shared by a run's comparisons, and beta is not", () => {
  const metric = metricWith({ tolerance: '100%' });
  expect(settingsOf(metric, metric.provider.compare, 2)).toEqual({
    alpha: 0.025,
    beta: 0.05,
    toleratedOddsRatio: 2,
    cleanRate: 0.001,
    windowMs: 30_000,
    lagMs: 30_000,
    deadlineMs: 3_600_000,
  });
});

test('a comparison goes on while it has no verdict, and has passed nothing if it is cut short', () => {
  const [result, limits] = [{ name: 'errors', phase: 'Running', count: 50, inconclusive: 50 }, limitsOf(metricWith())];
  expect(verdictOn(result, limits)).toBeUndefined();
  expect(verdictWhenCutShort(result, { limits }).phase).toBe('Inconclusive');
});
