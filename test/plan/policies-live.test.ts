import { expect, onTestFinished, test } from 'vitest';
import { DEPLOYMENT, ROLLOUT, ROLLOUT_POLICY } from '../../src/api/kinds.ts';
import { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { runController } from '../../src/controllers/controller.ts';
import { planLive } from '../../src/plan/live.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { approval, deployment, policy, rollout, SATURDAY, stepLines, weekend, weights } from './fixtures.ts';

const where = { namespace: 'shop', name: 'web' };
const ref = { kind: ROLLOUT, ...where };
const web = rollout({ steps: [...weights(10), { pause: { duration: '5m' } }, ...weights(50)] }, {}, where);
const local = (spec) => policy(spec, { namespace: 'shop' });
const central = (spec) => policy({ ...spec, namespaceSelector: {} }, { namespace: 'serin' });
const KINDS = { Rollout: ROLLOUT, RolloutPolicy: ROLLOUT_POLICY, Deployment: DEPLOYMENT };

/** A cluster on a Saturday, whose controller is in the namespace `serin`. Each object has a minute to take effect. */
async function running(...objects) {
  const clock = new VirtualClock(SATURDAY);
  const cluster = new EmbeddedCluster({ clock });
  const stop = new AbortController();
  const controller = runController({ cluster, clock, log: silentLog, signal: stop.signal, namespace: 'serin' });
  onTestFinished(() => {
    stop.abort();
    return controller;
  });
  const apply = async (object) => {
    cluster.store.create(KINDS[object.kind], object);
    await clock.advance(60_000);
  };
  for (const object of objects) await apply(object);
  const status = () => (cluster.store.get(ref) as any).status;
  return {
    apply,
    status,
    async update(seconds) {
      cluster.store.patch(ref, { spec: { template: { metadata: { annotations: { version: '2' } } } } });
      await clock.advance(seconds * 1000);
    },
    async command(command, user, more = {}) {
      const request = { command, user, groups: ['leads'], candidate: status().serin.policy.candidate, ...more };
      cluster.store.patch(ref, { status: { serin: { requests: [request] } } }, 'status');
      await clock.advance(1000);
    },
    planned(forbidden: string[] = []): Promise<any> {
      const check = (kind, namespace) => {
        if (kind === ROLLOUT_POLICY && forbidden.includes(namespace)) throw new ApiError(403, 'forbidden');
      };
      const reader: any = {
        get: async (each) => check(each.kind, each.namespace) ?? cluster.get(each),
        list: async (kind, options) => check(kind, options.namespace) ?? cluster.list(kind, options),
      };
      return planLive(reader, where, { now: clock.now() });
    },
  };
}

const rules = { ...approval(10, 2), freezes: [weekend] };
const freeze = { reason: 'Weekend', until: '2031-01-06T08:00:00Z' };

test.for([
  ['shop/prod', local(rules)],
  ['serin/prod', central(rules)],
])('%s bears on the next update', async ([name, object]) => {
  const { planned } = await running(web, object);
  expect(await planned()).toMatchObject({
    outcome: 'promoted',
    policies: [{ name, freeze }],
    approvals: [{ policy: name, index: 2 }],
  });
});

test('an update that has been frozen for longer than its deadline is planned to its end, by the status if need be', async () => {
  const { planned, update, status } = await running(web, central(rules));
  await update(3600);
  expect(status().message).toMatch(/^Frozen:/);
  const expected = {
    outcome: 'promoted',
    missedDeadline: null,
    live: { state: 'updating' },
    approvals: [{ index: 2 }],
  };
  expect(await planned()).toMatchObject({ ...expected, policies: [{ freeze }] });
  expect(await planned(['serin', 'shop'])).toMatchObject({
    ...expected,
    policies: [{ freeze, unknown: 'laterFreezes' }],
  });
});

test('at rest, the status has only the name of a policy that may not be read', async () => {
  const { planned } = await running(web, central(rules));
  expect((await planned(['serin'])).policies).toEqual([{ name: 'serin/prod', unknown: 'everything' }]);
});

test('the approvals that have been given count', async () => {
  const { planned, update, command, status } = await running(web, local(approval(10, 2)));
  await update(3600);
  await command('approve', 'ann');
  expect(status().message).toMatch(/^ApprovalRequired:/);
  expect(await planned()).toMatchObject({
    outcome: 'promoted',
    policies: [{ approval: { approvers: ['ann'] } }],
    approvals: [{ index: 2, seconds: 0 }],
  });
  await command('approve', 'bob');
  expect(await planned()).not.toHaveProperty('approvals');
});

test('so does an override', async () => {
  const { planned, update, command } = await running(web, local({ ...rules, override: { groups: ['leads'] } }));
  await update(60);
  await command('override', 'ann', { reason: 'Fix' });
  const result = await planned();
  expect([result.policies[0].override.user, result.approvals]).toEqual(['ann', undefined]);
});

test('a first deploy that is held is assumed to be let through', async () => {
  const { planned, status } = await running(local(rules), web);
  expect(status().serin.policy.firstDeploy).toBe(true);
  const result = await planned();
  expect(result).toMatchObject({ outcome: 'promoted', live: { state: 'resting' }, policies: [{ freeze }] });
  expect(result.notes.join()).toMatch(/first deploy is held.*needs 2 approvals from "leads", under/);
});

test('an invalid policy holds the update, whether or not it may be read', async () => {
  const { planned } = await running(web, central({ freezes: [{ reason: '' }] }));
  const problems = [{ message: expect.stringMatching(/"serin\/prod" holds every update.*reason: is empty/) }];
  for (const forbidden of [[], ['serin']])
    expect(await planned(forbidden)).toMatchObject({ outcome: 'invalid', problems });
});

test("a Deployment is planned with its policy's strategy", async () => {
  const strategy = { canary: { steps: weights(20, 60) } };
  const { planned } = await running(deployment(undefined, {}, where), central({ strategy, ...approval(20) }));
  const result = await planned();
  expect(result).toMatchObject({ outcome: 'promoted', policies: [{ givesStrategy: true }], approvals: [{ index: 1 }] });
  expect(stepLines(result)).toEqual(['2/8 20%', '6/4 60%']);
});
