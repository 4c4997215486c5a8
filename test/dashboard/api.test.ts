import { describe, expect, test } from 'vitest';
import { ANALYSIS_RUN, ROLLOUT } from '../../src/api/kinds.ts';
import { POD_HASH } from '../../src/api/labels.ts';
import { controlledBy } from '../../src/api/objects.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { runController } from '../../src/controllers/controller.ts';
import { withoutSignIn } from '../../src/dashboard/access/access.ts';
import { owner } from '../../src/dashboard/access/visitor.ts';
import { COMMANDS } from '../../src/dashboard/commands.ts';
import { RECHECK_MS } from '../../src/dashboard/live/rechecking.ts';
import { MOST_STREAMS_EACH } from '../../src/dashboard/live/streams.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { API, dashboard, refTo, rollout } from './harness.ts';

const WEB = '/rollouts/shop/web';
const asking = (may) => (defaults, cluster) => ({ access: withoutSignIn(owner(cluster, defaults.tools.signal, may)) });

/** An update to web:2 that waits at the first of two pauses. */
async function pausedUpdate(settings = {}) {
  const served = dashboard(settings);
  const { cluster, clock, options } = served;
  void runController({ ...options.tools, cluster, log: silentLog });
  const steps = [{ setWeight: 20 }, { pause: {} }, { setWeight: 60 }, { pause: {} }];
  cluster.store.create(ROLLOUT, rollout('web', { steps }));
  await clock.advance(10_000);
  cluster.store.patch(refTo('web'), { spec: rollout('web', { image: 'web:2', steps }).spec });
  await clock.advance(10_000);
  const { events } = await served.stream(WEB);
  const command = async (name, body = {}) => {
    const response = await served.post(`${WEB}/commands/${name}`, body);
    await clock.advance(20_000);
    return { status: response.status, ...(await response.json()) };
  };
  return { ...served, command, view: () => events.at(-1).detail.view };
}

describe('the list', () => {
  test('is sent whole, and then only what looks different', async () => {
    const { cluster, clock, stream } = dashboard();
    for (const name of ['a', 'b', 'c']) cluster.store.create(ROLLOUT, rollout(name));
    cluster.store.create(ROLLOUT, rollout('a', { namespace: 'other' }));
    const { events } = await stream('/rollouts/shop');
    cluster.store.patch(refTo('a'), { metadata: { labels: { unseen: 'yes' } } });
    await clock.advance(1000);
    for (const replicas of [6, 7]) cluster.store.patch(refTo('b'), { spec: { replicas } });
    cluster.store.delete(refTo('c'));
    await clock.advance(1000);
    const brief = events.map(({ rows, removed }) => [rows.map((row) => row.name + row.replicas.desired), removed]);
    expect(brief).toEqual([
      [['a5', 'b5', 'c5'], []],
      [['b7'], ['shop/c']],
    ]);
  });

  test('is not spoiled by a Rollout that makes no sense', async () => {
    const { cluster, stream } = dashboard();
    const specs = [
      {},
      { strategy: { canary: { steps: [{}] } }, template: { spec: { containers: 'text' } } },
      rollout('r2').spec,
    ];
    for (const [i, each] of specs.entries()) cluster.store.create(ROLLOUT, { ...rollout(`r${i}`), spec: each });
    expect((await stream('/rollouts')).events[0].rows).toHaveLength(3);
    for (const i of specs.keys()) expect((await stream(`/rollouts/shop/r${i}`)).events[0].type).toBe('detail');
  });

  test('says how to install missing CRDs', async () => {
    const { cluster, stream } = dashboard();
    cluster.setServed(ROLLOUT, false);
    expect(await stream('/rollouts')).toMatchObject({
      ended: true,
      events: [{ type: 'problem', status: 404, error: expect.stringContaining('serin crds') }],
    });
  });
});

describe('a stream', () => {
  test.each(['/rollouts', WEB])(
    'of %s ends when the right to it is withdrawn, though its watch is open',
    async (path) => {
      let allowed = true;
      const { cluster, clock, stream } = dashboard(asking(async () => allowed));
      cluster.store.create(ROLLOUT, rollout('web'));
      const opened = await stream(path);
      await clock.advance(3 * RECHECK_MS);
      expect(opened.ended).toBe(false);
      allowed = false;
      cluster.list = () => Promise.reject(new ApiError(403, 'forbidden'));
      await clock.advance(RECHECK_MS);
      expect([opened.ended, opened.events.at(-1)]).toEqual([
        true,
        { type: 'problem', status: 403, error: 'forbidden' },
      ]);
    },
  );

  test('tells of a cluster that stops answering, and of a Rollout that is deleted', async () => {
    const { cluster, clock, stream } = dashboard();
    cluster.store.create(ROLLOUT, rollout('web'));
    const [list, page] = [await stream('/rollouts'), await stream(WEB)];
    cluster.store.delete(refTo('web'));
    await clock.advance(1000);
    cluster.list = () => Promise.reject(new Error('connection refused'));
    cluster.watches.end();
    await clock.advance(1000);
    expect(page.events.at(-1)).toMatchObject({ status: 404, error: 'There is no Rollout "web" in namespace "shop".' });
    expect(list.events.at(-1)).toMatchObject({ status: 502, error: 'connection refused' });
  });

  test('gives up its watches and its place when it is closed', async () => {
    const { cluster, clock, stream } = dashboard();
    const watch = cluster.watch.bind(cluster);
    let watching = 0;
    cluster.watch = (...args) => {
      watching++;
      return watch(...args).finally(() => watching--);
    };
    const opened = [];
    while (opened.length < MOST_STREAMS_EACH) opened.push(await stream('/rollouts'));
    expect((await stream('/rollouts')).events).toMatchObject([{ status: 429 }]);
    // Each watches the Rollouts, and the two policies that `serin freeze` writes.
    expect(watching).toBe(3 * MOST_STREAMS_EACH);
    for (const each of opened) await each.close();
    await clock.advance(1000);
    expect(watching).toBe(0);
    expect((await stream('/rollouts')).events).toMatchObject([{ type: 'rows' }]);
  });
});

describe('commands', () => {
  test('a promote from a page that is out of date passes no step', async () => {
    const { command, view, logged } = await pausedUpdate();
    const { place } = view();
    expect(await command('promote', { place })).toEqual({ status: 200, changed: true });
    expect(await command('promote', { place })).toMatchObject({
      status: 409,
      error: expect.stringContaining('moved on'),
    });
    expect(view()).toMatchObject({ phase: 'Paused', step: { index: 3 } });
    expect(logged).toMatchObject([{ message: 'command', command: 'promote', namespace: 'shop', rollout: 'web' }]);
  });

  test('each has its effect', async () => {
    const { command, view } = await pausedUpdate();
    const pods = () => view().revisions.flatMap(({ replicaSet }) => replicaSet.pods.map(({ name }) => name));
    await command('abort');
    expect(view()).toMatchObject({ aborted: true, actualWeight: 0 });
    await command('retry');
    expect(view()).toMatchObject({ aborted: false, actualWeight: 20 });
    await command('pause');
    expect(view().message).toBe('manually paused');
    await command('resume');
    expect(view()).toMatchObject({ message: 'CanaryPauseStep', step: { index: 1 } });
    await command('promoteFull', { place: view().place });
    expect(view()).toMatchObject({ phase: 'Healthy', images: ['web:2'] });
    const before = pods();
    await command('restart');
    expect(pods().filter((name) => !before.includes(name))).toHaveLength(5);
    await command('setImage', { container: 'web', image: 'web:3' });
    expect(view().images).toEqual(['web:3']);
    await command('undo', { revision: 1 });
    expect(view().images).toEqual(['web:1']);
  });

  test.each([
    ['promote', {}, 400, 'place: '],
    ['abort', { force: true }, 400, 'force'],
    ['undo', { revision: 9 }, 422, 'Choose one of: 1, 2.'],
    ['setImage', { container: 'web', image: 'web 2' }, 422, '"web 2" is not the name of an image'],
    ['setImage', { container: 'web', image: ' ' }, 400, 'image: give the name of an image'],
    ['constructor', {}, 404, 'There is nothing here'],
  ])('%s with %j is refused', async (name, body, status, error) => {
    expect(await (await pausedUpdate()).command(name, body)).toEqual({ status, error: expect.stringContaining(error) });
  });

  test('none is taken or offered in read-only mode', async () => {
    const { command, cluster, ask } = await pausedUpdate({ readOnly: true });
    const { version } = cluster.store;
    for (const name of Object.keys(COMMANDS)) {
      expect(await command(name)).toEqual({ status: 403, error: 'This dashboard is read-only.' });
    }
    expect(cluster.store.version).toBe(version);
    expect(await (await ask(`${API}${WEB}/commands`)).json()).toEqual({ allowed: [] });
  });

  test('those are offered that RBAC allows', async () => {
    const { ask } = await pausedUpdate(
      asking(async (verb, _, subresource) => verb === 'watch' || subresource === 'status'),
    );
    const { allowed } = await (await ask(`${API}${WEB}/commands`)).json();
    expect(allowed).toEqual(['promote', 'promoteFull', 'abort', 'retry']);
  });
});

test("a comparison is plotted as each side's share of bad requests, and no provider's settings are sent", async () => {
  const { cluster, stream } = await pausedUpdate();
  const stored = cluster.store.get<any>(refTo('web'));
  const measurements = ['canary 0/0, baseline 1/10', 'canary 3/100, baseline 2/400'].map((value) => ({ value }));
  cluster.store.create(ANALYSIS_RUN, {
    ...ANALYSIS_RUN,
    metadata: {
      name: 'run',
      namespace: 'shop',
      labels: { [POD_HASH]: stored.status.currentPodHash },
      ownerReferences: [controlledBy(stored)],
    },
    spec: {
      args: [{ name: 'key', value: 'hunter2' }],
      metrics: [{ name: 'errors', provider: { compare: { bad: 'hunter2' } } }],
    },
    status: { phase: 'Successful', metricResults: [{ name: 'errors', phase: 'Successful', measurements }] },
  });
  const [{ detail }] = (await stream(WEB)).events;
  expect(detail.plots).toEqual([{ run: 'run', metric: 'errors', thresholds: [], values: [[], [3, 0.5]] }]);
  expect(JSON.stringify(detail)).not.toContain('hunter2');
});

test('the plan has the steps that remain', async () => {
  const { ask } = await pausedUpdate();
  const { steps } = await (await ask(`${API}${WEB}/plan`)).json();
  expect(steps.map(({ index, canary }) => [index, canary])).toEqual([
    [1, 1],
    [2, 3],
    [3, 3],
  ]);
});
