// The verbs under a RolloutPolicy, on the embedded cluster.
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { ROLLOUT_POLICY } from '../../../src/api/kinds.ts';
import { CANARY, OPT_OUT } from '../../../src/api/labels.ts';
import { getRollout } from '../../../src/cli/verbs/get.ts';
import { adopt, eject } from '../../../src/cli/verbs/handover.ts';
import { history } from '../../../src/cli/verbs/history.ts';
import { approve, freeze, override, unfreeze } from '../../../src/cli/verbs/policy.ts';
import { status } from '../../../src/cli/verbs/status.ts';
import { explain } from '../../../src/cli/verbs/why.ts';
import { intercept } from '../../../src/cluster/intercept.ts';
import { ApiError } from '../../../src/cluster/port.ts';
import { Bench } from '../../operate/bench.ts';
import {
  ANN,
  APPROVAL,
  bind,
  bound,
  DEV,
  deployAgain,
  FREEZE,
  HOME,
  OLI,
  policyRef,
  STEPS,
} from '../../operate/bound.ts';
import { without } from '../../operate/configured.ts';
import { running } from './embedded.ts';

/** The controller runs until the verb has ended. */
async function run(bench: Bench, verb: Parameters<typeof running>[2], flags = {}) {
  const command = running(bench, flags, verb);
  for (await delay(1); command.state.code === undefined; await delay(20)) await bench.pass(1);
  return command;
}

const STRATEGY = { strategy: { canary: { steps: STEPS } } };
const ALL = { allNamespaces: true, controllerNamespace: HOME };
const stored = (bench: Bench, name = 'serin-freeze', namespace = 'shop') =>
  bench.cluster.store.get<any>(policyRef(name, namespace));

test("approve takes a workload's name, and ends once the controller has counted it", async () => {
  const bench = await Bench.inPlace();
  await bind(bench, { ...APPROVAL, ...STRATEGY });
  await bench.ship('web:2');
  const give = () => run(bench, (session) => approve(session, 'deployment/web', {}));
  bench.cluster.caller = DEV;
  expect(await give()).toMatchObject({ code: 1, stderr: expect.stringContaining('you are "dev"') });
  bench.cluster.caller = ANN;
  expect(await give()).toEqual({ code: 0, stdout: "rollout 'web' approved\n", stderr: '' });
  expect((await bench.view()).heldByPolicy).toBe(false);
  expect(await give()).toMatchObject({ code: 0, stdout: expect.stringContaining('unchanged') });
});

test('approve fails if the controller does not count it', async () => {
  const bench = await bound(APPROVAL);
  Object.assign(bench.cluster, { caller: ANN, verifiesNames: false });
  const { code, stderr } = await run(bench, (session) => approve(session, 'web', {}));
  expect([code, stderr]).toEqual([1, expect.stringContaining('did not count')]);
});

test('names and reasons stay text in history, why and get', async () => {
  const bench = await bound({ ...FREEZE, freezes: [{ reason: 'a\u009b2J\u202e' }] });
  const shown = [(await run(bench, (session) => explain(session, 'web'))).stdout];
  bench.cluster.caller = { ...OLI, username: 'oli\u009b\n' };
  const reason = 'Outage\u001b[2J\u202e';
  expect(await run(bench, (session) => override(session, 'web', { reason }))).toMatchObject({ code: 0 });
  for (const verb of [history, explain, (session, name) => getRollout(session, name, {})])
    shown.push((await run(bench, (session) => verb(session, 'web'))).stdout);
  expect(shown.join('').replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  expect(shown[1]).toMatch(/Commands\n {2}2030-\S+ {2}"oli\\u009b\\n" overrode the policies for revision 2 at step 1/);
  expect(shown[3]).toMatch(/Policies: +shop\/prod: overridden by "oli/);
  const { stdout } = await run(bench, (session) => history(session, 'web'), { output: 'json' });
  expect(JSON.parse(stdout)).toMatchObject({ revisions: [{}, {}], commands: [{ command: 'override', reason }] });
});

test.for([
  ['a namespace', {}, 'serin unfreeze -n shop'],
  ['all', ALL, 'serin unfreeze -A --controller-namespace default'],
] as const)('a freeze of %s holds an update until the command that why gives', async ([, scope, advice]) => {
  const bench = await Bench.start({ steps: STEPS });
  const frozen = await run(bench, (session) => freeze(session, { ...scope, reason: 'Incident' }));
  expect(frozen).toEqual({ code: 0, stdout: expect.stringMatching(/ frozen until it is unfrozen\n$/), stderr: '' });
  await bench.ship('web:2');
  expect(bench.rollout.status.message).toMatch(/^Frozen: .*"Incident"/);
  expect((await run(bench, (session) => explain(session, 'web'))).stdout).toContain(advice);
  expect(await run(bench, (session) => unfreeze(session, scope))).toMatchObject({ code: 0 });
  await bench.pass(30);
  expect(bench.rollout.status.message).toBe('CanaryPauseStep');
  const again = await run(bench, (session) => unfreeze(session, scope));
  expect([again.code, again.stderr]).toEqual([1, expect.stringContaining('There is no RolloutPolicy')]);
});

test('a second freeze takes the place of the first, with its end and its groups', async () => {
  const bench = await Bench.start();
  await run(bench, (session) => freeze(session, { reason: 'One', until: '2h', overrideGroup: ['on-call'] }));
  const { freezes, override } = stored(bench).spec;
  expect([Math.round((Date.parse(freezes[0].until) - Date.now()) / 60_000), override]).toEqual([
    120,
    { groups: ['on-call'] },
  ]);
  const { stderr } = await run(bench, (session) =>
    freeze(session, { reason: 'Two', until: '2099-01-01T02:00:00+02:00' }),
  );
  expect(stderr).toContain('takes the place of the freeze "One"');
  expect(stored(bench).spec).toEqual({ freezes: [{ reason: 'Two', until: '2099-01-01T00:00:00Z' }] });
});

test.for([
  [{ until: '2' }, 'Use a duration'],
  [{ until: '2099-01-01T00:00:00' }, 'with its zone'],
  [{ until: '2099-02-30T00:00:00Z' }, 'with its zone'],
  [{ until: '2001-01-01T00:00:00Z' }, 'is not in the future'],
  [{ until: '0s' }, 'is not in the future'],
  [{ reason: ' ' }, 'say why'],
  [{ overrideGroup: [''] }, 'name a group'],
  [{ controllerNamespace: HOME }, 'goes with -A'],
  [{ ...ALL, controllerNamespace: '' }, 'cannot be a namespace'],
  [{ ...ALL, controllerNamespace: 'shop' }, `"shop" is not the controller's namespace`],
] as const)('a freeze with %j is refused, and leaves no policy', async ([options, words]) => {
  const bench = await Bench.start();
  const result = await run(bench, (session) => freeze(session, { reason: 'Incident', ...(options as object) }));
  expect(result).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(words) });
  expect(bench.cluster.store.list(ROLLOUT_POLICY)).toEqual([]);
});

test('freeze and unfreeze tell a missing CRD from a missing namespace and a missing right', async () => {
  const bench = await Bench.start();
  const refusing = (code: number, ...verbs: string[]) => ({
    through: intercept(bench.cluster, ({ verb }, send) =>
      verbs.includes(verb) ? Promise.reject(new ApiError(code, `cannot ${verb}`)) : send(),
    ),
  });
  const begin = (session) => freeze(session, { allNamespaces: true, reason: 'Incident' });
  for (const verb of [begin, (session) => unfreeze(session, {})]) {
    expect((await run(bench, verb, refusing(404, 'create', 'list'))).stderr).toContain('no RolloutPolicy CRD');
    expect((await run(bench, verb, refusing(403, 'create', 'delete'))).stderr).toMatch(/^error: cannot/);
  }
  expect((await run(bench, begin, refusing(404, 'create'))).stderr).toContain('no namespace "argo-rollouts"');
  expect(await run(bench, begin, refusing(403, 'list'))).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('only if the controller runs in namespace "argo-rollouts"'),
  });
});

test('status --until paused waits through a freeze at the pause, since a promote would fail', async () => {
  const bench = await bound({});
  await bind(bench, FREEZE, 'stop');
  const wait = running(bench, { watch: true }, (session) => status(session, ['web'], { until: 'paused' }));
  await vi.waitFor(() => expect(wait.output.stderr).toContain('since it is held by the freeze'));
  expect(wait.state.code).toBeUndefined();
  await bench.cluster.delete(policyRef('stop'));
  await bench.pass(5);
  expect(await wait).toMatchObject({ code: 0, stdout: expect.stringMatching(/Paused - CanaryPauseStep\n$/) });
});

test.for([{}, { image: ['web:1'] }, { revision: 1 }, { until: 'paused' as const }])(
  'status with %j follows a first deploy through its hold',
  async (options) => {
    const bench = await Bench.start({ steps: STEPS });
    await bind(bench, FREEZE);
    await deployAgain(bench);
    expect((await run(bench, (session) => getRollout(session, 'web', {}))).stdout).toContain('shop/prod: frozen');
    const wait = running(bench, { watch: true }, (session) => status(session, ['web'], options));
    await vi.waitFor(() => expect(wait.output['revision' in options ? 'stderr' : 'stdout']).toContain('Frozen:'));
    await bench.cluster.delete(policyRef());
    await bench.pass(60);
    expect(await wait).toMatchObject({ code: 0, stdout: expect.stringMatching(/Healthy\n$/) });
  },
);

test.for([
  ['that allows no opt-out', {}, {}, 'to set allowOptOut'],
  ['that allows one', { allowOptOut: true }, {}, `kubectl label deployment/web ${OPT_OUT}=true`],
  ['that would follow its annotation', {}, { [CANARY]: '10% manual' }, 'to set allowOptOut'],
] as const)('eject refuses a Deployment under a policy %s, and changes nothing', async ([, more, annotations, fix]) => {
  const bench = await Bench.inPlace(annotations);
  await bind(bench, { ...STRATEGY, ...more });
  await bench.pass(60);
  const { version } = bench.cluster.store;
  const { code, stderr } = await running(bench, {}, (session) => eject(session, 'deployment/web', {}));
  expect([code, bench.cluster.store.version]).toEqual([1, version]);
  for (const words of ['RolloutPolicy "shop/prod"', OPT_OUT, fix]) expect(stderr).toContain(words);
});

test('eject names a policy that may not be read, and works once the Deployment has opted out', async () => {
  const bench = await Bench.inPlace();
  await bind(bench, { ...STRATEGY, allowOptOut: true, namespaceSelector: {} }, 'all', HOME);
  await bench.pass(60);
  const verb = (session) => eject(session, 'web', {});
  const { stderr } = await running(bench, { through: without(bench, ['RolloutPolicy']) }, verb);
  expect(stderr).toMatch(/"default\/all".*opt-out=true/);
  await bench.cluster.patch(bench.deploymentRef, { metadata: { labels: { [OPT_OUT]: 'true' } } });
  expect([(await run(bench, verb)).code, bench.rollout]).toEqual([0, undefined]);
});

test("adopt starts from the policy's strategy", async () => {
  const bench = await Bench.inPlace();
  await bind(bench, STRATEGY);
  const { stdout, stderr } = await run(bench, (session) => adopt(session, 'deployment/web'), { output: 'json' });
  const { metadata, spec } = JSON.parse(stdout);
  expect([metadata, spec.strategy]).toEqual([{ name: 'web-rollout', namespace: 'shop' }, STRATEGY.strategy]);
  expect(stderr).toContain('the strategy of RolloutPolicy "shop/prod"');
});
