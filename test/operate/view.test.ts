import { expect, test } from 'vitest';
import { SERVICE } from '../../src/api/kinds.ts';
import { applyPatch } from '../../src/api/merge-patch.ts';
import { historyOf } from '../../src/operate/history.ts';
import { rolloutView } from '../../src/operate/view/rollout.ts';
import { why } from '../../src/operate/why/why.ts';
import { VIRTUAL_SERVICE } from '../../src/routers/built-in/istio/settings.ts';
import { Bench, ROUTED } from './bench.ts';

async function paused(canary = {}) {
  const bench = await Bench.start({ ...ROUTED, steps: [{ setWeight: 30 }, { pause: {} }], ...canary });
  await bench.ship('web:2');
  await bench.stopController();
  return bench;
}

test("real traffic is the router's, whatever the status says", async () => {
  const bench = await paused();
  const ref = { ...bench.ref, kind: VIRTUAL_SERVICE };
  const [rule] = (await bench.cluster.get<any>(ref)).spec.http;
  const route = rule.route.map((each) => ({ ...each, weight: each.destination.host === 'canary' ? 60 : 40 }));
  await bench.cluster.patch(ref, { spec: { http: [{ ...rule, route }] } });
  expect(await bench.view()).toMatchObject({
    setWeight: 30,
    actualWeight: 60,
    revisions: [{ share: 60 }, { share: 40 }],
  });
});

test('with a Service missing it is the status that is shown, and that is said', async () => {
  const bench = await paused();
  await bench.cluster.delete({ ...bench.ref, kind: SERVICE, name: 'canary' });
  const traffic = { source: 'status', problem: expect.stringContaining('Service "canary" does not exist') };
  expect(await bench.view()).toMatchObject({ actualWeight: 30, traffic });
});

test('without a router it follows the available pods', async () => {
  const bench = await paused({ trafficRouting: undefined });
  expect(await bench.view()).toMatchObject({ setWeight: 30, actualWeight: 25, traffic: { source: 'pods' } });
});

test('weights are percentages under maxTrafficWeight', async () => {
  const trafficRouting = { nginx: { stableIngress: 'web' }, maxTrafficWeight: 10_000 };
  expect(await (await paused({ trafficRouting })).view()).toMatchObject({ setWeight: 0.3, actualWeight: 0.3 });
});

test('pingPong roles follow the promotion', async () => {
  const pingPong = { pingService: 'stable', pongService: 'canary' };
  const bench = await paused({ pingPong, stableService: undefined, canaryService: undefined });
  const { revisions, traffic } = await bench.view();
  const selected = traffic.selectors.map(({ name, hash }) => [name === 'stable' ? 'ping' : 'pong', hash]);
  expect(Object.fromEntries(revisions.map(({ roles, replicaSet }) => [roles[1], replicaSet.hash]))).toEqual(
    Object.fromEntries(selected),
  );
});

test.for([
  { status: null },
  { spec: { strategy: null } },
  { spec: { template: null, workloadRef: { kind: 'Deployment', name: 'absent' } } },
  { spec: { template: { spec: { containers: 'none' } } } },
  { spec: { strategy: { canary: { steps: [{}, { pause: { duration: 'soon' } }] } } } },
  { spec: { strategy: { canary: { trafficRouting: { maxTrafficWeight: 0 } } } } },
  { spec: { strategy: { blueGreen: { activeService: 'absent' } } } },
  { status: { currentStepIndex: 99 } },
])('a Rollout with %j can still be shown, as plain data', async (patch) => {
  const read = await (await paused()).objects();
  const objects = { ...read, subject: applyPatch(read.subject, patch) as any };
  const shown = { view: rolloutView(objects), why: why(objects), history: historyOf(objects) };
  expect(shown.view.revisions).toHaveLength(2);
  expect(JSON.parse(JSON.stringify(shown))).toEqual(shown);
});
