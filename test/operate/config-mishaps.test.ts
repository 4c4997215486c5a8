// Snapshots where two things go wrong at once: an abort, an undo or a switch meets a fault, a deletion or another tool.
import { expect, test } from 'vitest';
import { POD, REPLICA_SET, refTo } from '../../src/api/kinds.ts';
import { POD_HASH, UNDO } from '../../src/api/labels.ts';
import { abort, restart } from '../../src/operate/actions.ts';
import { undo } from '../../src/operate/undo.ts';
import type { Bench } from './bench.ts';
import {
  APP,
  base64,
  change,
  configured,
  copyOf,
  create,
  DB,
  promoted,
  SNAPSHOTS,
  stableLevel,
  templateWith,
} from './configured.ts';

const replicaSets = (bench: Bench) => bench.cluster.store.list<any>(REPLICA_SET);
const withoutCanaryService = { strategy: { canary: { canaryService: null } } };
const withMissingService = { strategy: { canary: { canaryService: 'missing' } } };

async function edit(bench: Bench, spec: object, seconds = 60) {
  await bench.cluster.patch(bench.ref, { spec } as any);
  await bench.pass(seconds);
}

/** How many pods are asked for with each `LEVEL`. */
function levels(bench: Bench) {
  const running = replicaSets(bench).filter(({ spec }) => spec.replicas > 0);
  const levelOf = ({ template }: any) =>
    bench.cluster.store.get<any>({ ...APP, name: template.spec.volumes[0].configMap.name })?.data.LEVEL;
  return Object.fromEntries(running.map(({ spec }) => [levelOf(spec), spec.replicas]));
}

async function abortedContent() {
  const bench = await configured();
  await change(bench, { LEVEL: 'bad' });
  await abort(bench.cluster, bench.ref);
  await bench.pass(60);
  return bench;
}

test('the old content returns to the stable after snapshots were switched off', async () => {
  const bench = await abortedContent();
  await edit(bench, { config: null });
  expect(bench.rollout.status.phase).toBe('Degraded');
  await change(bench, { LEVEL: 'info' });
  expect([bench.rollout.status.phase, levels(bench)]).toEqual(['Healthy', { info: 4 }]);
});

test.each([{ settleSeconds: 7200 }, { overrides: [{ kind: 'ConfigMap', name: 'flags-*', mode: 'Live' }] }])(
  'and while spec.config is at fault: %j',
  async (config) => {
    const bench = await configured();
    await change(bench, { LEVEL: 'bad' });
    await edit(bench, { config });
    expect(levels(bench)).toEqual({ info: 3, bad: 1 });
    await change(bench, { LEVEL: 'info' });
    expect(levels(bench)).toEqual({ info: 4 });
  },
);

test('switching on protects the stable while something else is at fault', async () => {
  const bench = await configured(null);
  await edit(bench, { config: SNAPSHOTS, ...withMissingService });
  await change(bench, { LEVEL: 'bad' });
  await edit(bench, withoutCanaryService);
  expect(levels(bench)).toEqual({ info: 3, bad: 1 });
});

test('what a webhook adds to a ReplicaSet stays live, also through an update', async () => {
  const bench = await configured();
  await create(bench, { ...APP, name: 'ca' }, {});
  const volumes = (replicaSet: any) => replicaSet.spec.template.spec.volumes;
  const inject = (replicaSet: any) => {
    const spec = { volumes: [...volumes(replicaSet), { name: 'ca', configMap: { name: 'ca' } }] };
    return bench.cluster.patch(refTo(REPLICA_SET, replicaSet), { spec: { template: { spec } } } as any);
  };
  await change(bench, { LEVEL: 'debug' });
  await Promise.all(replicaSets(bench).map(inject));
  await bench.pass(60);
  expect(replicaSets(bench).map((each) => volumes(each)[1].configMap.name)).toEqual(['ca', 'ca']);
});

test('an abort outlasts an original that is deleted and created again before its revision starts', async () => {
  const bench = await configured();
  await change(bench, { LEVEL: 'bad' }, 2);
  await abort(bench.cluster, bench.ref);
  await bench.pass(2);
  await bench.cluster.delete(APP);
  await bench.pass(1);
  await create(bench, APP, { LEVEL: 'bad' });
  await bench.pass(60);
  expect([bench.rollout.status.abort, levels(bench)]).toEqual([true, { info: 4 }]);
});

test('an abort outlasts the ReplicaSet of a candidate from before the switch', async () => {
  const bench = await configured(null);
  await bench.ship('web:2', 60);
  await edit(bench, { config: SNAPSHOTS });
  await abort(bench.cluster, bench.ref);
  await bench.pass(60);
  await bench.stopController();
  await bench.cluster.delete(
    refTo(
      REPLICA_SET,
      replicaSets(bench).find(({ spec }) => spec.replicas === 0),
    ),
  );
  await edit(bench, { replicas: 5 });
  bench.startController();
  await bench.pass(60);
  expect(bench.rollout.status.abort).toBe(true);
});

test('a restart leaves the pods of a revision that has lost a copy, until that is back', async () => {
  const bench = await abortedContent();
  const pods = () => bench.cluster.store.list(POD).map(({ metadata }) => metadata.name);
  const before = pods();
  await bench.cluster.delete(await copyOf(bench, bench.rollout.status.stableRS));
  await restart(bench.cluster, bench.ref, bench.cluster.clock.now());
  await bench.pass(120);
  expect(pods()).toEqual(expect.arrayContaining(before));
  await change(bench, { LEVEL: 'info' }, 300);
  expect(pods().filter((name) => !before.includes(name))).toHaveLength(4);
});

test('an undo under a fault does not swallow the change that comes with the mend', async () => {
  const bench = await configured();
  await change(bench, { LEVEL: 'bad' });
  await edit(bench, withMissingService);
  await undo(bench.cluster, bench.ref);
  await bench.pass(60);
  await change(bench, { LEVEL: 'fixed' }, 1);
  await edit(bench, withoutCanaryService);
  expect(levels(bench)).toEqual({ info: 3, fixed: 1 });
});

test('an undo that ends while no controller runs, and the ReplicaSets are gone, leaves the stable its content', async () => {
  const bench = await abortedContent();
  await undo(bench.cluster, bench.ref);
  await bench.pass(60);
  await bench.stopController();
  for (const each of replicaSets(bench)) await bench.cluster.delete(refTo(REPLICA_SET, each));
  await bench.cluster.patch(bench.ref, { metadata: { annotations: { [UNDO]: null } } });
  expect((await bench.view()).phase).toBe('Progressing');
  bench.startController();
  await bench.pass(120);
  expect([await stableLevel(bench), levels(bench)]).toEqual(['info', { info: 3, bad: 1 }]);
});

test('an undo outlasts the template as it was applied, which lacks the defaults of its ReplicaSet', async () => {
  const bench = await configured();
  const defaults = { spec: { template: { spec: { terminationGracePeriodSeconds: 30 } } } };
  await bench.cluster.patch(refTo(REPLICA_SET, replicaSets(bench)[0]), defaults);
  await change(bench, { LEVEL: 'bad' }, 1);
  await bench.ship('web:2', 60);
  await undo(bench.cluster, bench.ref);
  await bench.pass(60);
  await edit(bench, { template: { spec: { ...templateWith().spec, terminationGracePeriodSeconds: null } } });
  expect(levels(bench)).toEqual({ info: 4 });
});

test('an undo outlasts a label on a Secret whose change had yet to start', async () => {
  const bench = await configured();
  await bench.cluster.patch(DB, { data: { password: base64('second-secret') } } as any);
  await bench.pass(2);
  await undo(bench.cluster, bench.ref);
  await bench.pass(60);
  await bench.cluster.patch(DB, { metadata: { labels: { team: 'shop' } } });
  await bench.pass(60);
  expect([bench.rollout.status.phase, replicaSets(bench).length]).toEqual(['Healthy', 1]);
});

test('an undo says so if an abort waits for whichever revision starts next', async () => {
  const bench = await configured();
  await change(bench, { LEVEL: 'debug' });
  await promoted(bench);
  await change(bench, { LEVEL: 'bad' }, 2);
  await abort(bench.cluster, bench.ref);
  await bench.pass(2);
  expect((await undo(bench.cluster, bench.ref, 1)).note).toContain('stays aborted until it is retried');
});

test("a ReplicaSet's template in the Rollout, as Argo Rollouts' undo leaves it, is refused until `serin undo`", async () => {
  const bench = await configured();
  const template = structuredClone(replicaSets(bench)[0].spec.template);
  delete template.metadata.labels[POD_HASH];
  await bench.ship('web:2', 60);
  await edit(bench, { template });
  expect(bench.rollout.status.message).toMatch(/names web-app-\w+, which is a copy of ConfigMap "app"/);
  await undo(bench.cluster, bench.ref, 1);
  await bench.pass(60);
  expect([bench.rollout.status.phase, bench.rollout.spec.template]).toEqual(['Healthy', templateWith()]);
});
