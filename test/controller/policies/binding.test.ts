// Which policies bind a Rollout, and when. The scenarios show what a hold does to pods and traffic.
import { expect, test } from 'vitest';
import { NAMESPACE, REPLICA_SET, ROLLOUT_POLICY, refTo } from '../../../src/api/kinds.ts';
import { abort, retry } from '../../../src/operate/actions.ts';
import { approve, override } from '../../../src/operate/approval.ts';
import { INGRESS } from '../../../src/routers/ingress.ts';
import { Bench, SERVICES } from '../../operate/bench.ts';
import { deletePolicy, setPolicy, sizesIn } from './bench.ts';

const FROZEN = { freezes: [{ reason: 'Incident' }] };
const PRODUCTION = { matchLabels: { tier: 'production' } };
const label = (bench: Bench, tier: string | null) =>
  bench.cluster.store.patch(bench.ref, { metadata: { labels: { tier } } });
const as = (bench: Bench, username: string, ...groups: string[]) =>
  Object.assign(bench.cluster, { caller: { username, groups } });

test.for([
  ['go forward', '2031-03-28T15:00:00Z', '2031-03-31T07:00:00Z', '2031-04-04T14:00:00Z'],
  ['go back', '2031-10-24T14:00:00Z', '2031-10-27T06:00:00Z', '2031-10-31T15:00:00Z'],
])(
  'with no other event, a weekly freeze begins and ends to the second as the clocks %s',
  async ([, begins, ends, again]) => {
    const bench = await Bench.start({ steps: [{ setWeight: 25 }, { pause: {} }] });
    const { clock } = bench.cluster;
    const messageAt = async (time: string, seconds: number) => {
      await clock.advance(Date.parse(time) + seconds * 1000 - clock.now());
      return bench.rollout.status.message;
    };
    await bench.stopController();
    await messageAt(begins, -3600);
    bench.startController();
    const freezes = [{ reason: 'Weekend', schedule: '0 16 * * FRI', duration: '64h', timeZone: 'Europe/Berlin' }];
    await setPolicy(bench, { freezes });
    await bench.ship('web:2');

    const frozen = `Frozen: held by the freeze "Weekend" of RolloutPolicy "shop/rules", until ${ends}`;
    expect([await messageAt(begins, -1), await messageAt(begins, 1)]).toEqual(['CanaryPauseStep', frozen]);
    expect([await messageAt(ends, -1), await messageAt(ends, 1)]).toEqual([frozen, 'CanaryPauseStep']);
    expect([await messageAt(again, -1), await messageAt(again, 1)]).toEqual([
      'CanaryPauseStep',
      expect.stringMatching(/^Frozen/),
    ]);
  },
);

test('a freeze costs no write for a Rollout at rest', async () => {
  const bench = await Bench.start();
  await setPolicy(bench, { freezes: [{ reason: 'Hourly', schedule: '0 * * * *', duration: '10m' }] });
  const { version } = bench.cluster.store;
  await bench.pass(7200);
  expect([bench.cluster.store.version, bench.rollout.status.phase]).toEqual([version, 'Healthy']);
});

test('a Rollout that loses its label is bound until its next promotion', async () => {
  const bench = await Bench.start();
  label(bench, 'production');
  await setPolicy(bench, { selector: PRODUCTION, approval: { groups: ['releasers'] } });
  label(bench, null);
  await bench.pass(600);
  await bench.ship('web:2');
  expect(sizesIn(bench)).toEqual({ 'web:1': 4 });
  await approve(as(bench, 'ann', 'releasers'), bench.ref);
  await bench.pass(60);
  await bench.ship('web:3');
  expect([sizesIn(bench), bench.rollout.status.serin.policy]).toEqual([{ 'web:3': 4 }, undefined]);
});

test('a new selector lets such a Rollout go', async () => {
  const bench = await Bench.start();
  label(bench, 'production');
  await setPolicy(bench, { selector: PRODUCTION, ...FROZEN });
  label(bench, null);
  await bench.ship('web:2');
  expect(sizesIn(bench)).toEqual({ 'web:1': 4 });
  await setPolicy(bench, { selector: { matchLabels: { team: 'a' } } });
  await bench.pass(60);
  expect(sizesIn(bench)).toEqual({ 'web:2': 4 });
});

test.for([
  ['its own namespace', 'shop', {}, true],
  ['another namespace', 'other', { namespaceSelector: {} }, false],
  ["the controller's namespace", 'default', {}, false],
  ['every namespace', 'default', { namespaceSelector: {} }, true],
  ['a label that the namespace has', 'default', { namespaceSelector: PRODUCTION }, true],
  ['a label that it lacks', 'default', { namespaceSelector: { matchLabels: { tier: 'test' } } }, false],
  ['labels that the Rollout lacks', 'shop', { selector: PRODUCTION }, false],
  ['a malformed selector', 'shop', { selector: { matchExpressions: [{ key: 'a', operator: 'in' }] } }, true],
] as const)('a freeze for %s', async ([, namespace, spec, holds]) => {
  const bench = await Bench.start();
  const metadata = { name: 'shop', labels: PRODUCTION.matchLabels };
  bench.cluster.store.create(NAMESPACE, { apiVersion: 'v1', kind: 'Namespace', metadata });
  await setPolicy(bench, { ...spec, ...FROZEN }, 'rules', namespace);
  await bench.ship('web:2');
  expect(sizesIn(bench)).toEqual({ [holds ? 'web:1' : 'web:2']: 4 });
});

test('a namespace whose labels are not known is held', async () => {
  const bench = await Bench.start();
  await setPolicy(bench, { namespaceSelector: PRODUCTION, ...FROZEN }, 'rules', 'default');
  await bench.ship('web:2');
  expect(bench.rollout.status.message).toMatch(/^PolicyUnusable: .*needs the labels of this namespace/);
  bench.cluster.store.create(NAMESPACE, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } });
  await bench.pass(60);
  expect(sizesIn(bench)).toEqual({ 'web:2': 4 });
});

test('where the kind is not installed, nothing is held', async () => {
  const bench = await Bench.start();
  await bench.stopController();
  bench.cluster.setServed(ROLLOUT_POLICY, false);
  bench.startController();
  await bench.ship('web:2');
  expect(sizesIn(bench)).toEqual({ 'web:2': 4 });
});

test('an override passes only the policies that name its group and were there, for its revision', async () => {
  const bench = await Bench.start({ steps: [{ setWeight: 50 }, { pause: {} }] });
  const onCall = { ...FROZEN, override: { groups: ['on-call'] } };
  await setPolicy(bench, onCall);
  await setPolicy(bench, { ...FROZEN, override: { groups: ['directors'] } }, 'strict');
  await bench.ship('web:2');
  await override(as(bench, 'oli', 'on-call'), bench.ref, 'Hotfix');
  await bench.pass(60);
  expect(bench.rollout.status.message).toContain('shop/strict');
  await setPolicy(bench, onCall, 'later');
  await deletePolicy(bench, 'strict');
  expect([sizesIn(bench), bench.rollout.status.message]).toEqual([
    { 'web:1': 4 },
    expect.stringContaining('shop/later'),
  ]);
  await deletePolicy(bench, 'later');

  for (const command of [abort, retry]) {
    await command(bench.cluster, bench.ref);
    await bench.pass(60);
  }
  expect(sizesIn(bench)).toEqual({ 'web:1': 2, 'web:2': 2 });
  await bench.ship('web:3');
  expect([sizesIn(bench)['web:3'], bench.rollout.status.message]).toEqual([
    undefined,
    expect.stringMatching(/^Frozen/),
  ]);
});

test('a new template does not become the stable by the loss of every ReplicaSet, and the old one still can', async () => {
  const bench = await Bench.start();
  const { store } = bench.cluster;
  await setPolicy(bench, FROZEN);
  await bench.stopController();
  for (const each of store.list(REPLICA_SET)) store.delete(refTo(REPLICA_SET, each));
  await bench.ship('web:2');
  bench.startController();
  await bench.pass(600);
  store.patch(bench.ref, { spec: { replicas: 5 } });
  await bench.pass(60);
  expect([sizesIn(bench), bench.rollout.status.message]).toEqual([{}, expect.stringMatching(/^Frozen/)]);
  await bench.ship('web:1');
  expect(sizesIn(bench)).toEqual({ 'web:1': 5 });
});

test('an override ends for a policy that is changed after it', async () => {
  const bench = await Bench.start({ steps: [{ setWeight: 50 }, { pause: {} }] });
  await setPolicy(bench, { ...FROZEN, override: { groups: ['on-call'] } });
  await bench.ship('web:2');
  const messages = [];
  for (const reason of ['Stop', 'Stop again']) {
    await override(as(bench, 'oli', 'on-call'), bench.ref, 'Hotfix');
    await bench.pass(60);
    messages.push(bench.rollout.status.message);
    await setPolicy(bench, { freezes: [{ reason }] });
    messages.push(bench.rollout.status.message);
  }
  expect(messages).toEqual([
    'CanaryPauseStep',
    expect.stringContaining('"Stop"'),
    'CanaryPauseStep',
    expect.stringContaining('"Stop again"'),
  ]);
  expect(bench.rollout.status.serin.commands.map(({ ignored }) => ignored)).toEqual([undefined, undefined]);
});

test('a first deploy that is aborted in a freeze does not start when that ends, but at a retry', async () => {
  const bench = await Bench.start();
  const { store } = bench.cluster;
  const { spec } = bench.rollout;
  await setPolicy(bench, FROZEN);
  store.delete(bench.ref);
  await bench.pass(60);
  store.create(bench.ref.kind, { ...bench.ref.kind, metadata: { name: 'web', namespace: 'shop' }, spec });
  await bench.pass(60);
  expect(await abort(bench.cluster, bench.ref)).toMatchObject({ changed: true });
  await deletePolicy(bench);
  await bench.pass(600);
  expect([sizesIn(bench), bench.rollout.status.phase]).toEqual([{}, 'Degraded']);
  await retry(bench.cluster, bench.ref);
  await bench.pass(60);
  expect([sizesIn(bench), bench.rollout.status.phase]).toEqual([{ 'web:1': 4 }, 'Healthy']);
});

test("neither NGINX's annotations nor the stable's labels are changed in a freeze", async () => {
  const trafficRouting = { nginx: { stableIngress: 'web' } };
  const bench = await Bench.start({ ...SERVICES, trafficRouting, steps: [{ setWeight: 25 }, { pause: {} }] });
  await bench.ship('web:2', 60);
  await setPolicy(bench, FROZEN);
  const nginx = { additionalIngressAnnotations: { 'canary-by-header': 'opened' } };
  const canary = { trafficRouting: { nginx }, stableMetadata: { labels: { role: 'relabelled' } } };
  bench.cluster.store.patch(bench.ref, { spec: { strategy: { canary } } });
  const changed = async () => {
    await bench.pass(60);
    const objects = [REPLICA_SET, INGRESS].flatMap((kind) => bench.cluster.store.list(kind));
    return ['opened', 'relabelled'].filter((word) =>
      JSON.stringify(objects.map(({ metadata }) => metadata)).includes(word),
    );
  };
  expect(await changed()).toEqual([]);
  await deletePolicy(bench);
  expect(await changed()).toEqual(['opened', 'relabelled']);
});
