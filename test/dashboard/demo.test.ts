import { expect, test } from 'vitest';
import { ROLLOUT } from '../../src/api/kinds.ts';
import { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { withoutSignIn } from '../../src/dashboard/access/access.ts';
import { APPLICATIONS } from '../../src/dashboard/demo/applications.ts';
import { Demo } from '../../src/dashboard/demo/demo.ts';
import { dashboard, toolsOn } from './harness.ts';

async function openDemo() {
  const demo = new Demo(toolsOn(new VirtualClock()));
  await demo.prepare();
  const served = dashboard({ demo, access: withoutSignIn(demo.visitor) }, demo.cluster);
  const paths = APPLICATIONS.map(({ namespace, name }) => `/rollouts/${namespace}/${name}`);
  const look = async (path) => {
    const { events, close } = await served.stream(path);
    await close();
    return events[0].detail;
  };
  return { ...served, paths, look, demo };
}

test('the annotated Deployment is listed with its image, and can be promoted and rolled back', async () => {
  const { look, post, clock, stream } = await openDemo();
  const path = '/rollouts/shop/search';
  const list = await stream('/rollouts/shop');
  const row = () => list.events.flatMap(({ rows }) => rows).findLast(({ name }) => name === 'search');
  expect(row()).toMatchObject({ deployment: 'search', phase: 'Healthy', images: ['registry.example/search:1.9.0'] });
  await post(`${path}/releases`, { release: 'good' });
  await clock.advance(60_000);
  expect(row()).toMatchObject({ phase: 'Paused', revision: 3, replicas: { desired: 4, updated: 2 } });
  expect(row().images).toEqual(['registry.example/search:1.10.0']);
  const { view, history, containers } = await look(path);
  expect(view.revisions.map(({ share, replicaSet }) => [share, replicaSet.pods.length]).join(' ')).toBe(
    '50,2 50,2 0,0',
  );
  expect([history.map(({ number }) => number), containers.length]).toEqual([[3, 2, 1], 1]);
  await post(`${path}/commands/promote`, { place: view.place });
  await clock.advance(60_000);
  await post(`${path}/commands/undo`, { revision: 2 });
  await clock.advance(60_000);
  expect(row()).toMatchObject({ phase: 'Healthy', revision: 4, images: ['registry.example/search:1.9.0'] });
});

test('the StatefulSet and the DaemonSet show where their pods run, and a rollback ends an abort', async () => {
  const { look, post, clock } = await openDemo();
  const paths = ['/rollouts/shop/sessions', '/rollouts/payments/auditor'];
  for (const path of paths) await post(`${path}/releases`, { release: 'good' });
  await clock.advance(90_000);
  const [sessions, auditor] = await Promise.all(paths.map(look));
  expect(sessions.view.revisions[0].replicaSet.pods.map(({ ordinal }) => ordinal)).toEqual([2, 3, 4]);
  expect(auditor.view).toMatchObject({
    workload: { kind: 'DaemonSet' },
    zones: [{ name: 'zone-a', updated: 3 }, {}, { updated: 0 }],
  });
  for (const path of paths) await post(`${path}/commands/abort`, { place: (await look(path)).view.place });
  await clock.advance(60_000);
  for (const path of paths) await post(`${path}/commands/undo`, { revision: 2, place: (await look(path)).view.place });
  await clock.advance(5000);
  for (const path of paths) expect((await look(path)).view, path).toMatchObject({ phase: 'Healthy', updating: false });
});

test('in each Rollout a bad release is caught by an analysis, and a good one can be promoted', async () => {
  const { paths: all, look, post, clock } = await openDemo();
  const paths = all.filter((_, i) => typeof APPLICATIONS[i].strategy !== 'string');
  const opening = await Promise.all(paths.map(look));
  expect(opening.map(({ why }) => why.state)).toEqual([
    'paused',
    'healthy',
    'healthy',
    'aborted',
    'healthy',
    'approval-required',
  ]);
  for (const path of paths) await post(`${path}/releases`, { release: 'bad' });
  await clock.advance(45_000);
  for (const path of paths) {
    const { view, plots } = await look(path);
    const [run] = view.revisions[0].analysisRuns;
    const { thresholds, values } = plots.find((plot) => plot.run === run.name && plot.metric === 'success-rate');
    expect([view.aborted, run.phase], path).toEqual([true, 'Failed']);
    expect(thresholds).toEqual([{ condition: 'success', operator: '>=', value: 0.99 }]);
    expect([values[0][0] > 0.99, values.at(-1)[0] < 0.99]).toEqual([true, true]);
    await post(`${path}/releases`, { release: 'good' });
  }
  await clock.advance(80_000);
  for (const path of paths) {
    const { view, grants } = await look(path);
    await post(`${path}/commands/${grants.approve.length > 0 ? 'approve' : 'promote'}`, { place: view.place });
  }
  await clock.advance(80_000);
  for (const path of paths) expect((await look(path)).view, path).toMatchObject({ phase: 'Healthy', updating: false });
});

test.for([
  ['crashing', 40, /^container "\w+" of revision \d crashed \d+ times \(exit code 1\)$/],
  ['unpullable', 45, /^\d pods? of revision \d cannot pull registry.example\/.*has timed out progressing$/],
] as const)(
  'in each application a release that is %s is aborted within %i seconds',
  async ([release, seconds, cause]) => {
    const { paths, look, post, clock, demo } = await openDemo();
    for (const path of paths) await post(`${path}/releases`, { release });
    await clock.advance(seconds * 1000);
    const causes = demo.cluster.store.list<any>(ROLLOUT).map(({ status }) => status.abort && status.serin.cause);
    expect(causes).toEqual(paths.map(() => expect.stringMatching(cause)));
    for (const [i, path] of paths.entries())
      expect(JSON.stringify(await look(path))).toContain(JSON.stringify(causes[i]).slice(1, -1));
  },
);

test("one application awaits the visitor's approval", async () => {
  const { look, post, clock, stream } = await openDemo();
  const [{ rows }] = (await stream('/rollouts')).events;
  expect(rows.filter((row) => row.awaitsVisitor).map(({ name }) => name)).toEqual(['transfers']);
  const path = '/rollouts/banking/transfers';
  await post(`${path}/commands/approve`, { place: (await look(path)).view.place });
  await clock.advance(60_000);
  const { view } = await look(path);
  expect([view.phase, view.commands.at(-1)]).toMatchObject(['Healthy', { command: 'approve', user: 'visitor' }]);
});

test('a real cluster takes no releases', async () => {
  expect((await dashboard().post('/rollouts/shop/checkout/releases', { release: 'good' })).status).toBe(404);
});
