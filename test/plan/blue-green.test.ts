import { expect, test } from 'vitest';
import { blueGreen, plan, stepLines } from './fixtures.ts';

const timeline = ({ steps }) => steps.map(({ step, seconds }) => `${Object.keys(step)} ${seconds}`);

test('previews, waits for a person, switches and scales down, on Services that the files lack', async () => {
  const result = await plan(
    blueGreen({ previewService: 'preview', previewReplicaCount: 2, autoPromotionEnabled: false }),
  );
  expect(result).toMatchObject({
    outcome: 'promoted',
    strategy: 'blueGreen',
    routers: [],
    peakPods: 20,
    minAvailable: 10,
    notes: ['Not in the files, so assumed: Service "active", Service "preview".'],
  });
  expect(stepLines(result)).toEqual(['2/10 0%', '2/10 0%', '10/10 100%', '10/0 100%']);
  expect(result.steps).toMatchObject([
    { index: 0, step: { preview: { service: 'preview' } }, seconds: 10, askedWeight: 0, manual: false },
    { index: 1, step: { pause: {} }, seconds: 10, askedWeight: 0, manual: true },
    { index: 2, step: { switch: { service: 'active' } }, seconds: 20, askedWeight: 100, manual: false },
    { index: 3, step: { scaleDown: {} }, seconds: 50, askedWeight: 100, manual: false },
  ]);
});

test.for([
  [{}, ['preview 10', 'switch 10', 'scaleDown 40']],
  [{ previewReplicaCount: 1 }, ['preview 10', 'switch 20', 'scaleDown 50']],
  [{ autoPromotionSeconds: 86_400 }, ['preview 10', 'pause 86410', 'switch 86410', 'scaleDown 86440']],
  [{ autoPromotionSeconds: 60, autoPromotionEnabled: false }, ['preview 10', 'pause 10', 'switch 10', 'scaleDown 40']],
  [{ scaleDownDelaySeconds: 86_400 }, ['preview 10', 'switch 10', 'scaleDown 86410']],
  [{ scaleDownDelaySeconds: 0 }, ['preview 10', 'switch 10', 'scaleDown 15']],
] as const)('%j', async ([strategy, expected]) => {
  const result = await plan(blueGreen(strategy));
  expect([result.outcome, timeline(result)]).toEqual(['promoted', expected]);
});

test('with no replicas, every stage is still passed', async () => {
  const result = await plan(blueGreen({ autoPromotionEnabled: false }, { replicas: 0 }));
  expect([result.outcome, stepLines(result)]).toEqual(['promoted', Array(4).fill('0/0 0%')]);
});

test("a fault in the files' own active Service is placed there", async () => {
  const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'active' }, spec: { selector: { app: 'x' } } };
  expect((await plan(service, blueGreen())).problems).toMatchObject([
    { line: 2, message: expect.stringContaining('app=x') },
  ]);
});

test('pod metadata and antiAffinity change no count, at any size', async () => {
  const antiAffinity = { requiredDuringSchedulingIgnoredDuringExecution: {} };
  const roles = { activeMetadata: { labels: { role: 'active' } }, previewMetadata: { labels: { role: 'preview' } } };
  const spec = { replicas: 1_000_000 };
  const result = await plan(blueGreen({ ...roles, antiAffinity }, spec));
  expect([result.outcome, result.steps]).toEqual(['promoted', (await plan(blueGreen({}, spec))).steps]);
});
