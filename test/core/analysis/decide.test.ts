import { describe, expect, test } from 'vitest';
import { timestamp } from '../../../src/api/time.ts';
import { decideRun } from '../../../src/core/analysis/decide.ts';
import { turnOf } from '../../../src/core/analysis/results.ts';

const PHASES = { S: 'Successful', F: 'Failed', I: 'Inconclusive', E: 'Error', P: 'Running' };
const metric = (fields = {}, name = 'm') => ({ name, provider: { web: { url: 'u' } }, ...fields });
const decide = (spec, status?, readings = [], now = 0) =>
  decideRun({ now, run: { metadata: { name: 'run' }, spec, status } as any, readings, providers: ['web'] });

/**
 * Gives each metric its letters, one a turn: Successful, Failed, Inconclusive, Error, Pending. In lower case it is final,
 * and T terminates the run. A letter that is left over fails the test.
 */
function play(spec, ...scripts: string[]) {
  const left = new Map<string, string[]>(spec.metrics.map(({ name }, i) => [name, [...(scripts[i] ?? '')]]));
  const times: number[] = [];
  let decision = decide(spec);
  const events = [...decision.events];
  for (;;) {
    const [next] = decision.open.filter(({ item }) => left.get(item.name).length > 0).sort((a, b) => a.dueAt - b.dueAt);
    if (!next) break;
    const { item, result, dueAt } = next;
    const letter = left.get(item.name).shift();
    const when = letter === 'P' ? { resumeAt: timestamp(dueAt + 3000) } : { finishedAt: timestamp(dueAt) };
    const measurement = { phase: PHASES[letter.toUpperCase()], value: String(times.push(dueAt / 1000)), ...when };
    const reading = { metric: item.name, turn: turnOf(result), measurement, final: letter > 'Z' };
    decision = decide({ ...spec, terminate: letter === 'T' }, decision.status, letter === 'T' ? [] : [reading], dueAt);
    events.push(...decision.events);
  }
  expect([...left.values()].flat()).toEqual([]);
  return { ...decision, ...decision.status, events, times };
}

describe('one metric', () => {
  const every = { interval: '1m' };
  test.each([
    [{}, 'S', 'Successful'],
    [{}, 'F', 'Failed'],
    [{}, 'I', 'Inconclusive'],
    [{}, 'PPS', 'Successful'],
    [{}, 'EEEES', 'Successful'],
    [{}, 'EEEEE', 'Error'],
    [{ count: 0 }, 'S', 'Successful'],
    [{ consecutiveErrorLimit: 0 }, 'E', 'Error'],
    [every, 'SSSSSSSSSSSS', 'Running'],
    [{ ...every, consecutiveErrorLimit: 1 }, 'ESESEE', 'Error'],
    [{ ...every, count: '3' }, 'SESES', 'Successful'],
    [{ ...every, count: 3, failureLimit: 1 }, 'SFS', 'Successful'],
    [{ ...every, count: 3, failureLimit: 1 }, 'FSF', 'Failed'],
    [{ ...every, count: 3, inconclusiveLimit: 1 }, 'ISS', 'Successful'],
    [{ ...every, count: 3, inconclusiveLimit: 1 }, 'II', 'Inconclusive'],
    [{ ...every, failureLimit: -1, consecutiveSuccessLimit: 2 }, 'FFFSFSESS', 'Successful'],
    [{ ...every, failureLimit: 1, consecutiveSuccessLimit: 2 }, 'SFSF', 'Failed'],
    [{ ...every, count: 3, failureLimit: 1, consecutiveSuccessLimit: 2 }, 'SFS', 'Inconclusive'],
    [{ ...every, count: 9, consecutiveSuccessLimit: 2 }, 'SS', 'Successful'],
    [{ ...every, count: 9, inconclusiveLimit: 5 }, 'Si', 'Inconclusive'],
    [{ ...every, count: 9 }, 's', 'Successful'],
    [{ ...every, count: 5, failureLimit: 2 }, 'EEEFT', 'Inconclusive'],
    [{ ...every, count: 5, failureLimit: 2 }, 'FST', 'Successful'],
    [{}, 'T', 'Inconclusive'],
    [{}, 'PT', 'Inconclusive'],
    [every, 'T', 'Inconclusive'],
    [every, 'ET', 'Inconclusive'],
    [every, 'ST', 'Successful'],
    [{ ...every, failureLimit: 2 }, 'FET', 'Successful'],
    [{ ...every, failureLimit: -1, consecutiveSuccessLimit: 2 }, 'FT', 'Successful'],
  ])('%j after %s is %s', (fields, script, phase) => {
    const run = play({ metrics: [metric(fields)] }, script);
    expect([run.phase, run.metricResults[0].phase, 'completedAt' in run]).toEqual([phase, phase, phase !== 'Running']);
  });

  test.each([
    [{ initialDelay: '5m', interval: '1m' }, 'SSS', [300, 360, 420]],
    [{ interval: '1m' }, 'SEESS', [0, 60, 70, 80, 140]],
    [{ interval: '1m' }, 'PPSS', [0, 3, 6, 66]],
    [{ interval: '0s' }, 'SS', [0, 1]],
  ])('%j takes %s at %j', (fields, script, times) => {
    expect(play({ metrics: [metric(fields)] }, script).times).toEqual(times);
  });

  test('takes its schedule from arguments', () => {
    const args = [{ name: 'n', value: '2' }];
    const run = play({ args, metrics: [metric({ count: '{{args.n}}', interval: '{{ args.n }}m' })] }, 'SS');
    expect([run.phase, run.times]).toEqual(['Successful', [0, 120]]);
  });

  test('counts errors apart, and says which limit was broken', () => {
    const run = play({ metrics: [metric({ interval: '1s', failureLimit: 1, inconclusiveLimit: 1 })] }, 'SEFISF');
    expect(run.metricResults[0]).toMatchObject({ count: 5, successful: 2, failed: 2, inconclusive: 1, error: 1 });
    expect(run.message).toBe('m failed: 2 failed measurements, above failureLimit (1); the last value was 6');
    expect(run.events.map(({ type, reason }) => `${type} ${reason}`)).toEqual([
      'Warning MetricFailed',
      'Warning AnalysisRunFailed',
    ]);
  });

  test.each([
    [undefined, 10],
    [[{ metricName: 'm', limit: 0 }], 10],
    [[{ metricName: 'm', limit: 1 }], 1],
    [[{ metricName: '.*', limit: 12 }], 12],
  ])('with retention %j keeps the last %i', (measurementRetention, kept) => {
    const [result] = play(
      { metrics: [metric({ interval: '1s' })], measurementRetention },
      'S'.repeat(15),
    ).metricResults;
    expect([result.count, result.measurements.length, result.measurements.at(-1).value]).toEqual([15, kept, '15']);
  });
});

describe('several metrics', () => {
  const metrics = [metric({}, 'a'), metric({ interval: '1m', count: 2 }, 'ab')];
  test.each([
    [[], 'S', 'S', 'Running', { count: 2, successful: 1 }, {}],
    [[], 'S', 'SS', 'Successful', { count: 2, successful: 2 }, {}],
    [[], 'P', 'F', 'Failed', { count: 2, failed: 1, inconclusive: 1 }, {}],
    [[], 'PI', 'S', 'Inconclusive', { count: 2, successful: 1, inconclusive: 1 }, {}],
    [['a'], 'F', 'S', 'Running', { count: 1 }, { count: 1, failed: 1 }],
    [['a'], 'F', 'SS', 'Successful', { count: 1, successful: 1 }, { count: 1, failed: 1 }],
    [['b$'], 'S', 'ST', 'Successful', { count: 1, successful: 1 }, { count: 1, successful: 1 }],
    [['.*'], 'F', 'I', 'Successful', {}, { count: 2, failed: 1, inconclusive: 1 }],
  ])('dry runs %j, after %s and %s: %s', (names, a, b, phase, runSummary, dryRunSummary) => {
    const run = play({ metrics, dryRun: names.map((metricName) => ({ metricName })) }, a, b);
    expect([run.phase, run.runSummary, run.dryRunSummary]).toEqual([phase, runSummary, dryRunSummary]);
  });

  test('the one that ends the run is named, and a pending measurement of another is cancelled', () => {
    const run = play({ metrics }, 'P', 'I');
    expect(run.message).toMatch(/^ab was inconclusive/);
    expect(run.cancelled.map(({ item }) => item.name)).toEqual(['a']);
    expect(run.metricResults[0].measurements).toMatchObject([
      { phase: 'Inconclusive', message: 'the run ended first' },
    ]);
  });
});

test.each([undefined, 'Background', 'Step', 'PrePromotion'])(
  'an open-ended run of type %s that is terminated with no measurement is Inconclusive',
  (type) => {
    const spec = { terminate: true, metrics: [metric({ interval: '1m' })] };
    const run: any = { metadata: { name: 'run', labels: { 'rollout-type': type } }, spec };
    expect(decideRun({ now: 0, run, readings: [], providers: ['web'] }).status.phase).toBe('Inconclusive');
  },
);

test('a reading counts once, and a failure that arrives with terminate still counts', () => {
  const spec = { metrics: [metric({ interval: '1m', failureLimit: 1 })] };
  const failure = (turn) => [{ metric: 'm', turn, measurement: { phase: 'Failed', finishedAt: timestamp(0) } }];
  const { status, open } = decide(spec, undefined, failure('1@'));
  expect(status.metricResults[0].failed).toBe(1);
  expect(decide(spec, status, failure('1@')).status).toEqual(status);
  expect(decide({ ...spec, terminate: true }, status, failure(turnOf(open[0].result))).status.phase).toBe('Failed');
});

test.each([
  [{ secondsAfterCompletion: 1, secondsAfterSuccess: 2, secondsAfterFailure: 3 }, 'S', 2000],
  [{ secondsAfterCompletion: 1, secondsAfterSuccess: 2, secondsAfterFailure: 3 }, 'F', 3000],
  [{ secondsAfterCompletion: 1, secondsAfterSuccess: 2, secondsAfterFailure: 3 }, 'I', 1000],
  [{ secondsAfterCompletion: 1, secondsAfterSuccess: 0 }, 'S', 0],
  [{ secondsAfterCompletion: 1 }, 'P', undefined],
  [{ secondsAfterSuccess: 2 }, 'F', undefined],
])('%j after %s deletes at %s', (ttlStrategy, script, deleteAt) => {
  expect(play({ metrics: [metric()], ttlStrategy }, script).deleteAt).toBe(deleteAt);
});

test.each([
  [undefined, 'spec.metrics: is missing'],
  [{ metrics: [metric({ interval: 'often' })] }, 'spec.metrics[0].interval: is "often", not a duration'],
  [{ metrics: [metric({ provider: { plugin: {} } })] }, 'provider.plugin: does not name one plugin'],
  [
    { metrics: [metric({ provider: { datadog: {} } })] },
    'provider.datadog: is not among the providers of this controller',
  ],
  [{ metrics: [metric()], args: [{ name: 'x' }] }, 'spec.args[0]: the argument "x" has no value'],
])('an invalid run ends in an error: %j', (spec, message) => {
  const { status, events, open } = decide(spec);
  expect(status).toMatchObject({
    phase: 'Error',
    message: expect.stringContaining(message),
    completedAt: timestamp(0),
  });
  expect([events.map(({ reason }) => reason), open]).toEqual([['AnalysisRunError'], []]);
  expect(decide(spec, status, [], 5000)).toMatchObject({ status, events: [] });
});
