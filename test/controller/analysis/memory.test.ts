// What hundreds of calls hold at once must fit in the worker thread's heap.
import { expect, test, vi } from 'vitest';
import { UNPACED } from '../../../src/http/pace.ts';
import { Secrets } from '../../../src/runtime/secrets.ts';
import { Stage } from './stage.ts';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** The tasks of calls that hang, for 32 runs of so many metrics with bodies of this size. */
async function hanging(metrics, bodySize) {
  const stage = new Stage();
  const tasks: any[] = [];
  stage.start({ web: { measure: (task) => new Promise(() => tasks.push(task)) } });
  const web = { url: 'http://checks.test/{{args.path}}', method: 'POST', body: 'x'.repeat(bodySize) };
  const args = [
    { name: 'path', value: 'health' },
    { name: 'unused', value: 'x'.repeat(100_000) },
  ];
  const spec = { args, metrics: times(metrics, (index) => ({ name: `m${index}`, provider: { web } })) };
  for (let index = 0; index < 32; index++) stage.create(spec, `run-${index}`);
  await stage.seconds(1);
  return tasks;
}

test("a call takes along neither the run's other metrics nor its unused arguments", async () => {
  const tasks = await hanging(100, 6000);
  expect(tasks).toHaveLength(256);
  expect(tasks[0].metric.provider.web.url).toBe('http://checks.test/health');
  expect(JSON.stringify(tasks[0]).length).toBeLessThan(7000);
});

test('only a few large metrics are measured at a time', async () => {
  expect(await hanging(8, 100_000)).toHaveLength(8);
});

test.for([
  [100, ['get']],
  [100_000, ['get', 'room', 'get']],
] as const)('a Secret of %d bytes is read by %j', async ([bytes, expected]) => {
  const steps: string[] = [];
  const get = vi.fn(async () => steps.push('get') && { data: { key: btoa('x'.repeat(bytes)) } });
  const pace = { ...UNPACED, roomForLargeReply: async () => void steps.push('room') };
  const secrets = new Secrets({ get } as any, { run: 'shop', controller: 'serin' }, pace);
  expect((await secrets.whole('large', 'run'))?.key).toHaveLength(bytes);
  expect(steps).toEqual(expected);
});
