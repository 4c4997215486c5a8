import { Socket } from 'node:net';
import { describe, expect, test, vi } from 'vitest';
import { analysis, blueGreen, plan, planWith, rollout, routed, stepLines, template, weights } from './fixtures.ts';

const times = ({ steps }) => steps.map(({ seconds }) => Math.round(seconds));
const failAt = (step) => ({ whatIf: { type: 'failedAnalysis', step } });
const counted = template('errors', { initialDelay: '2h', interval: '1m', count: 5, failureLimit: 2 });
const endless = template('errors', { interval: '30s', failureLimit: 3 });
const gated = rollout({ steps: [...weights(10), { analysis: analysis('errors') }] });

test('an analysis step takes as long as its schedule, is marked, and connects to nothing', async () => {
  const connect = vi.spyOn(Socket.prototype, 'connect');
  const result = await plan(gated, counted);
  expect([result.outcome, result.analysisAssumed, result.notes]).toEqual(['promoted', true, []]);
  expect(times(result)).toEqual([10, 10 + 7200 + 4 * 60]);
  expect(result.steps.map((step) => step.analysisAssumed)).toEqual([false, true]);
  expect(connect).not.toHaveBeenCalled();
});

test('a failed analysis step aborts once it is past its failureLimit', async () => {
  const result = await planWith(failAt(1), gated, counted);
  expect(result).toMatchObject({ outcome: 'aborted', abort: { seconds: expect.closeTo(10 + 7200 + 2 * 60, 0) } });
});

describe('background analysis', () => {
  const watched = (duration) =>
    rollout({ analysis: analysis('errors'), steps: [...weights(10, 50), { pause: { duration } }] });

  test('does not hold up a long pause', async () => {
    const result = await plan(watched('8760h'), endless);
    expect([result.outcome, result.notes]).toEqual(['promoted', [expect.stringContaining('In the background')]]);
  });

  test('stops a bad version only if the steps leave it the time', async () => {
    expect(await planWith(failAt(2), watched('10m'), endless)).toMatchObject({
      outcome: 'aborted',
      message: expect.stringContaining('4 failed measurements'),
    });
    expect(await planWith(failAt(2), watched('10s'), endless)).toMatchObject({
      outcome: 'promoted',
      whatIf: { at: { afterSteps: 2 } },
    });
  });

  test('does not hide a stall', async () => {
    expect((await planWith({ whatIf: { type: 'neverStarts' } }, watched('1m'), endless)).outcome).toBe('stalled');
  });
});

test('templates and Secrets that are not in the files get stand-ins', async () => {
  const args = [{ name: 'token', valueFrom: { secretKeyRef: { name: 'keys', key: 'token' } } }];
  const web = { url: 'https://checks.invalid', headers: [{ key: 'Authorization', value: '{{args.token}}' }] };
  const templates = [{ templateName: 'shared', clusterScope: true }];
  const steps = [
    { analysis: analysis('errors') },
    { analysis: { ...analysis('absent'), dryRun: [{ metricName: 'p99' }] } },
  ];
  expect(await plan(rollout({ steps }), template('errors', { provider: { web } }, { args, templates }))).toMatchObject({
    outcome: 'promoted',
    notes: ['Not in the files, so assumed: AnalysisTemplate "absent", ClusterAnalysisTemplate "shared".'],
  });
});

test('a fault in a template is placed there', async () => {
  const { outcome, problems } = await plan(template('errors', { interval: 'often' }), gated);
  expect([outcome, problems]).toMatchObject(['invalid', [{ line: 2, message: expect.stringContaining('"often"') }]]);
});

test("blue-green's analyses are stages, and a failure after the switch moves the traffic back", async () => {
  const analyses = { prePromotionAnalysis: analysis('errors'), postPromotionAnalysis: analysis('errors') };
  const objects = [
    blueGreen({ ...analyses, autoPromotionEnabled: false }),
    template('errors', { interval: '1m', count: 2 }),
  ];
  const result = await plan(...objects);
  expect(
    result.steps.map(({ step, weight, abortSeconds }) => `${Object.keys(step)} ${weight} ${abortSeconds}`),
  ).toEqual(['preview 0 0', 'analysis 0 0', 'pause 0 0', 'switch 100 0', 'analysis 100 0', 'scaleDown 100 null']);
  const failed = await planWith(failAt(4), ...objects);
  expect([failed.outcome, failed.steps.length, failed.end.weight]).toEqual(['aborted', 4, 0]);
});

describe('an experiment', () => {
  const templatesAt = (weight?) => [
    { name: 'baseline', specRef: 'stable', weight },
    { name: 'trial', specRef: 'canary', weight, replicas: 3 },
  ];
  const running = (stable, canary) => [
    { name: 'baseline', ...stable },
    { name: 'trial', ...canary },
  ];

  test.for([
    ['with a duration', { duration: '2h' }, false],
    ['without an end', {}, true],
    [
      'whose analysis outlasts it',
      { duration: '1m', analyses: [{ name: 'a', templateName: 'errors', requiredForCompletion: true }] },
      false,
    ],
  ] as const)('%s shows its pods and weights', async ([, settings, manual]) => {
    const steps = [...weights(10), { experiment: { templates: templatesAt(15), ...settings } }];
    const result = await plan(rollout(routed({ steps })), counted);
    expect([result.outcome, stepLines(result)]).toEqual(['promoted', ['1/10 10%', '1/10 10%']]);
    expect(result.steps[1]).toMatchObject({
      manual,
      abortSeconds: 0,
      experiment: running({ pods: 2, weight: 15 }, { pods: 3, weight: 15 }),
    });
  });

  test('without a router takes requests by its pods, which count toward the peak', async () => {
    const steps = [{ experiment: { templates: templatesAt(), duration: '5m', scaleDownDelaySeconds: 0 } }];
    const result = await plan(rollout({ maxSurge: 1, steps }, { replicas: 6 }));
    expect(result.steps[0].experiment).toEqual(running({ pods: 1, weight: 10 }, { pods: 3, weight: 30 }));
    expect(result.peakPods).toBeGreaterThanOrEqual(10);
  });
});
