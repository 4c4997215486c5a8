// What people see of an update under a RolloutPolicy, and what they can do about it.
import { expect, onTestFinished, test, vi } from 'vitest';
import { intercept } from '../../src/cluster/intercept.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { abort, pause, promote, promoteFull, restart, resume, retry } from '../../src/operate/actions.ts';
import { approve, override } from '../../src/operate/approval.ts';
import { freeze } from '../../src/operate/freeze.ts';
import { confirmFreeze } from '../../src/operate/freeze-confirmation.ts';
import { approvableBy } from '../../src/status/policy.ts';
import { referToWorkload } from '../cli/verbs/embedded.ts';
import { Bench } from './bench.ts';
import { ANN, APPROVAL, BOB, bind, bound, DEV, deployAgain, FREEZE, HOME, OLI, STEPS } from './bound.ts';
import { change, configured } from './configured.ts';

const as = (bench: Bench, caller?: typeof ANN) => Object.assign(bench.cluster, { caller });
const commandsIn = ({ advice }) => advice.flatMap(({ action, command }) => action ?? command?.join(' ') ?? []);

test('why names who has approved and who may, and the summary tells whose approval is awaited', async () => {
  const bench = await bound({ ...APPROVAL, approval: { groups: ['releasers'], count: 2 } });
  expect((await approve(as(bench, ANN), bench.ref)).note).toContain('still needs 1 more approval');
  await bench.pass(5);
  const [why, view] = [await bench.why(), await bench.view()];
  expect(why).toMatchObject({
    state: 'approval-required',
    summary:
      'Revision 2 waits at step 1 of 2, since it needs 1 more approval from "releasers", under RolloutPolicy "shop/prod".',
    notes: ['Approved by "ann", under RolloutPolicy "shop/prod".'],
  });
  expect(commandsIn(why)).toEqual(['serin approve web', 'serin override web --reason TEXT', 'abort']);
  expect(view).toMatchObject({ heldByPolicy: true, actions: ['pause', 'abort', 'restart', 'undo'] });
  expect([ANN, BOB, DEV].map((each) => approvableBy(view.policy ?? {}, each).length)).toEqual([0, 1, 0]);

  expect(await approve(as(bench, ANN), bench.ref)).toMatchObject({ changed: false });
  await approve(as(bench, BOB), bench.ref);
  await bench.pass(30);
  expect(await bench.view()).toMatchObject({ heldByPolicy: false, setWeight: 25, message: 'CanaryPauseStep' });
});

test('a freeze at a pause takes the promote out of the advice, and says when it ends only if the update then goes on', async () => {
  const until = '2030-06-01T00:00:00Z';
  const freezes = [{ reason: 'Sale', until }];
  expect(await (await bound({ freezes })).why()).toMatchObject({ state: 'frozen', until });

  const bench = await bound({});
  await bind(bench, { freezes }, 'sale');
  const why = await bench.why();
  expect(why).toMatchObject({ state: 'frozen', until: undefined, summary: expect.stringContaining(until) });
  expect(commandsIn(why)).toEqual(['abort']);
  for (const act of [promote, promoteFull]) await expect(act(bench.cluster, bench.ref)).rejects.toThrow('"Sale"');
});

test('an approval that is still to come is told of at an earlier pause, which a promote passes', async () => {
  const bench = await bound({ approval: { groups: ['releasers'], aboveWeight: 30 } });
  const why = await bench.why();
  expect(why).toMatchObject({ state: 'paused', notes: [expect.stringContaining('It will need 1 approval')] });
  expect(commandsIn(why)).toEqual(['promote', 'abort', 'serin approve web']);
  expect((await promoteFull(bench.cluster, bench.ref)).note).toContain('passes no approval');
  await bench.pass(60);
  expect(await bench.why()).toMatchObject({ state: 'approval-required', notes: [expect.stringContaining('in full')] });
});

test('a freeze is told of beside a hold by hand and an abort', async () => {
  const bench = await bound(FREEZE);
  await pause(bench.cluster, bench.ref);
  await bench.pass(5);
  expect(await bench.why()).toMatchObject({ state: 'held', notes: [expect.stringContaining('"Incident"')] });
  await resume(bench.cluster, bench.ref);
  await abort(bench.cluster, bench.ref);
  await bench.pass(5);
  expect(await bench.why()).toMatchObject({
    state: 'aborted',
    notes: [expect.stringContaining('A retry would be held')],
  });
  expect(await bench.view()).toMatchObject({ heldByPolicy: false, policy: undefined });
});

test('an invalid policy is told of at rest and during an update, and can be overridden', async () => {
  const bench = await Bench.start({ steps: STEPS });
  await bind(bench, { ...FREEZE, freezes: [{ reason: 'Weekend', schedule: 'never', duration: '1h' }] });
  expect(await bench.why()).toMatchObject({
    state: 'healthy',
    notes: [expect.stringContaining('Every update is held')],
  });
  await bench.ship('web:2');
  expect(await bench.why()).toMatchObject({ state: 'policy-unusable', summary: expect.stringContaining('schedule') });
  await override(as(bench, OLI), bench.ref, 'Outage');
  await bench.pass(30);
  expect(await bench.why()).toMatchObject({
    state: 'paused',
    notes: [expect.stringContaining('"oli" has overridden')],
  });
});

test('policies that cannot be read are the answer, and no override is offered or taken', async () => {
  const bench = await bound(FREEZE);
  await bench.stopController();
  const unreadable = 'RolloutPolicies cannot be read: forbidden';
  await bench.cluster.patch(bench.ref, { status: { serin: { policy: { unreadable } } } }, 'status');
  const why = await bench.why();
  expect(why).toMatchObject({ state: 'policy-unusable', summary: expect.stringContaining(unreadable) });
  expect(commandsIn(why)).toEqual(['abort']);
  await expect(override(as(bench, OLI), bench.ref, 'Outage')).rejects.toThrow(unreadable);
});

test('where names are not verified, no approval is offered or taken', async () => {
  const bench = await Bench.start({ steps: STEPS });
  bench.cluster.verifiesNames = false;
  await bind(bench, APPROVAL);
  await bench.ship('web:2');
  const why = await bench.why();
  expect(why.notes).toEqual([expect.stringContaining('No approval or override counts')]);
  expect(commandsIn(why)).toEqual(['abort']);
  await expect(approve(as(bench, ANN), bench.ref)).rejects.toThrow('is not in force');
});

test.for([
  ['its own template', () => Bench.start({ steps: STEPS })],
  ['snapshots', configured],
  ["a workload's template", () => Bench.start({ steps: STEPS }).then((it) => referToWorkload(it).then(() => it))],
] as const)('a first deploy with %s is explained, and can be approved', async ([, start]) => {
  const bench = await start();
  await bind(bench, APPROVAL);
  await deployAgain(bench);
  const why = await bench.why();
  expect(why).toMatchObject({ state: 'approval-required', summary: expect.stringMatching(/^Its first revision/) });
  expect(commandsIn(why)).toEqual(['serin approve web', 'serin override web --reason TEXT']);
  await approve(as(bench, ANN), bench.ref, (await bench.view()).place);
  await bench.pass(60);
  expect(bench.rollout.status.phase).toBe('Healthy');
});

test('an approval of a first deploy is refused for other configuration than its author saw', async () => {
  const bench = await configured();
  await bind(bench, APPROVAL);
  await deployAgain(bench);
  const { place } = await bench.view();
  await change(bench, { LEVEL: 'debug' });
  await expect(approve(as(bench, ANN), bench.ref, place)).rejects.toMatchObject({ reason: 'moved' });
});

test('approvals and overrides that would not count are refused, and write nothing', async () => {
  const bench = await bound(APPROVAL);
  const { ref } = bench;
  const { place } = await bench.view();
  await bench.ship('web:3');
  const { version } = bench.cluster.store;
  await expect(approve(as(bench, DEV), ref)).rejects.toThrow('allows only members of "releasers"');
  await expect(approve(as(bench), ref)).rejects.toThrow('did not say who you are');
  await expect(approve(as(bench, ANN), ref, place)).rejects.toThrow('another revision has started');
  await expect(override(as(bench, ANN), ref, 'Outage')).rejects.toThrow('allows only members of "on-call"');
  await expect(override(as(bench, OLI), ref, 'Outage', place)).rejects.toThrow('another revision has started');
  for (const reason of [' ', 'x'.repeat(201)])
    await expect(override(as(bench, OLI), ref, reason)).rejects.toThrow('needs a reason');
  expect(bench.cluster.store.version).toBe(version);

  await abort(bench.cluster, ref);
  await bench.pass(5);
  await expect(approve(as(bench, ANN), ref)).rejects.toThrow('the update is aborted');
});

test('an override names the policy that it does not pass', async () => {
  const bench = await bound(FREEZE);
  await bind(bench, { freezes: [{ reason: 'Audit' }] }, 'audit');
  expect((await override(as(bench, OLI), bench.ref, 'Outage')).note).toContain('"shop/audit", which still applies');
  await bench.pass(30);
  expect((await bench.why()).summary).toContain('"Audit"');
});

test.for([
  ['fails', () => Promise.reject(new ApiError(500, 'no'))],
  ['hangs', () => new Promise<never>(() => {})],
] as const)("an abort goes without a name if the request for the caller's %s", async ([, answer]) => {
  const bench = await bound({});
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const aborted = abort(
    intercept(as(bench, ANN), ({ verb }, send) => (verb === 'create' ? answer() : send())),
    bench.ref,
  );
  await vi.advanceTimersByTimeAsync(2000);
  expect(bench.rollout.status.abort).toBe(true);
  expect((await aborted).object).not.toHaveProperty('status.serin.requests');
});

test('an abort goes without a name that the API server refuses', async () => {
  const bench = await bound({});
  const refusing = {
    ...intercept(as(bench, ANN), (_, send) => send()),
    patch: (ref, patch, part) =>
      patch.status.serin ? Promise.reject(new ApiError(403, 'no')) : bench.cluster.patch(ref, patch, part),
  };
  await abort(refusing as any, bench.ref);
  expect(bench.rollout.status.abort).toBe(true);
});

test('only a command that goes on record asks who the caller is, and none writes what only a controller may', async () => {
  const bench = await bound(APPROVAL);
  const { ref } = bench;
  const [asked, written] = [vi.spyOn(bench.cluster, 'create'), new Set()];
  const reviews = () => asked.mock.calls.filter(([kind]) => kind.kind === 'SelfSubjectReview').length;
  const cluster: any = {
    ...intercept(as(bench, { username: 'max', groups: ['releasers', 'on-call'] }), (_, send) => send()),
    patch(target, patch, part) {
      const { serin = {}, ...status } = patch.status ?? {};
      for (const key of [...Object.keys(status), ...Object.keys(serin).map((each) => `serin.${each}`)])
        written.add(key);
      return bench.cluster.patch(target, patch, part);
    },
  };
  for (const act of [pause, resume, retry]) await act(cluster, ref);
  await restart(cluster, ref, bench.cluster.clock.now());
  expect(reviews()).toBe(0);

  for (const act of [abort, retry, approve, promote]) {
    await bench.pass(60);
    await act(cluster, ref);
  }
  await bench.pass(60);
  expect([reviews(), [...written].sort()]).toEqual([4, ['abort', 'abortedAt', 'pauseConditions', 'serin.requests']]);
  expect((await bench.view()).commands.map(({ user, command }) => `${user} ${command}`)).toEqual([
    'max abort',
    'max retry',
    'max approve',
    'max promote',
  ]);
});

test.for([
  [
    { namespace: 'elsewhere', everywhere: true },
    true,
    /binds no Rollout.*unfreeze -A --controller-namespace elsewhere/,
  ],
  [{ namespace: HOME, everywhere: true }, false, /binds no Rollout/],
  [{ namespace: 'shop' }, false, /^no Rollout shows the freeze yet/],
  [{ namespace: 'empty' }, true, /^there is no Rollout/],
] as const)('a freeze of %j that binds nothing says so, with a controller: %s', async ([scope, isRunning, words]) => {
  const bench = await Bench.start();
  const { cluster } = bench;
  if (!isRunning) await bench.stopController();
  await freeze(cluster, scope, { reason: 'Incident' }, cluster.clock.now());
  const told = confirmFreeze(cluster, scope, cluster.clock).catch(({ message }) => message);
  await bench.pass(11);
  expect(await told).toMatch(words);
});
