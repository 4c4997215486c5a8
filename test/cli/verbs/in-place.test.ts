// The verbs on a Deployment that is released in place.

import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { DEPLOYMENT, ROLLOUT } from '../../../src/api/kinds.ts';
import { CANARY } from '../../../src/api/labels.ts';
import * as act from '../../../src/cli/verbs/act.ts';
import { getRollout } from '../../../src/cli/verbs/get.ts';
import { adopt } from '../../../src/cli/verbs/handover.ts';
import { history } from '../../../src/cli/verbs/history.ts';
import { listRollouts } from '../../../src/cli/verbs/list.ts';
import { status } from '../../../src/cli/verbs/status.ts';
import { explain } from '../../../src/cli/verbs/why.ts';
import { abort, pause, promote, promoteFull, resume } from '../../../src/operate/actions.ts';
import { undoFull } from '../../../src/operate/full-undo.ts';
import { setImage } from '../../../src/operate/template-actions.ts';
import { undo } from '../../../src/operate/undo.ts';
import { WorkloadWait } from '../../../src/operate/wait/workload.ts';
import { Bench, ROUTED } from '../../operate/bench.ts';
import { rollout } from '../../plan/fixtures.ts';
import { running } from './embedded.ts';

const ANNOTATED = { [CANARY]: '25% manual' };
const STEPS = [{ setWeight: 25 }, { pause: {} }];

const verb = (bench: Bench, run, ...given) => running(bench, {}, (session) => run(session, ...given));
const json = async (bench: Bench, run, ...given) =>
  JSON.parse((await running(bench, { output: 'json' }, (session) => run(session, ...given))).stdout);
const follow = (bench: Bench, flags = {}) =>
  running(bench, { watch: true, ...flags }, (session) => status(session, ['deployment/web'], flags));
const failure = (words: string) => ({ code: 1, stderr: expect.stringContaining(words) });
const image = (name: string) => ({ spec: { template: { spec: { containers: [{ name: 'web', image: name }] } } } });
const edit = async (bench: Bench, patch, seconds = 30) => {
  await bench.cluster.patch(bench.deploymentRef, patch);
  await bench.pass(seconds);
};
const annotation = (text: string) => ({ metadata: { annotations: { [CANARY]: text } } });

test('each spelling of the Deployment finds a Rollout of another name, with its pods and routed traffic', async () => {
  const bench = await Bench.inPlace({}, { ...ROUTED, steps: STEPS }, 'release');
  await bench.ship('web:2', 60);
  for (const name of ['deployment/web', 'deploy/web', 'deployments/web', 'deployment.apps/web'])
    expect(await json(bench, explain, name)).toMatchObject({ name: 'release', deployment: 'web', state: 'paused' });
  const view = await json(bench, getRollout, 'deploy/web', {});
  expect(view).toMatchObject({ actualWeight: 25, traffic: { source: 'routers' }, replicas: { desired: 4 } });
  expect(view.revisions.map(({ number, roles, replicaSet }) => `${number} ${roles} ${replicaSet.pods.length}`)).toEqual(
    ['2 canary 1', '1 stable 4'],
  );
  expect((await verb(bench, getRollout, 'deploy/web', {})).stdout).toMatch(/Releases: +Deployment web, in place/);
  expect((await json(bench, listRollouts, {})).rollouts).toMatchObject([{ images: ['web:2'], deployment: 'web' }]);
  expect((await json(bench, history, 'deploy/web')).revisions[0].changes).toEqual([
    { path: 'spec.containers[web].image', before: 'web:1', after: 'web:2' },
  ]);
  expect((await verb(bench, act.abort, ['deploy/web'], {})).stdout).toBe("rollout 'release' aborted\n");
});

test('someone who may read only Rollouts sees the counts, and is refused a wait that could be stale', async () => {
  const bench = await Bench.inPlace(ANNOTATED);
  const listed = await running(bench, { output: 'json', rolloutsOnly: true }, (session) => listRollouts(session, {}));
  expect(JSON.parse(listed.stdout).rollouts).toMatchObject([{ phase: 'Healthy', replicas: { desired: 4 } }]);
  expect(await follow(bench, { rolloutsOnly: true })).toMatchObject(failure('forbidden'));
});

test('a Deployment that no Rollout releases is refused with the fix', async () => {
  const bench = await Bench.inPlace();
  expect(await verb(bench, explain, 'deploy/web')).toMatchObject(failure('serin adopt deployment/web'));
  expect(await follow(bench)).toMatchObject(failure('No Rollout releases Deployment "web" in place'));
  expect(await verb(bench, explain, 'deploy/api')).toMatchObject(failure('There is no Deployment "api"'));
  expect(await verb(bench, explain, 'deploy/')).toMatchObject(failure('names no Deployment'));
  await bench.cluster.create(ROLLOUT, rollout({}, { replicas: 0 }, { namespace: 'shop' }));
  await edit(bench, annotation('25% manual'));
  expect(await follow(bench)).toMatchObject(failure('which another Rollout has'));
});

test('status waits for the Rollout that an annotation asks for, and follows the image that came with it', async () => {
  const bench = await Bench.inPlace();
  await bench.stopController();
  await edit(bench, { ...annotation('25% manual'), ...image('web:2') });
  expect(await follow(bench, { watch: false })).toMatchObject(failure('no controller has created its Rollout'));
  const waiting = follow(bench);
  await bench.pass(1);
  bench.startController();
  await bench.pass(60);
  expect([waiting.state.code, waiting.output.stdout]).toEqual([undefined, expect.stringMatching(/Paused - .*\n$/)]);
  await promote(bench.cluster, bench.ref);
  await bench.pass(60);
  expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringMatching(/\nHealthy\n$/) });
});

test('status takes no status from before the template, the repair of an annotation, or a new Deployment', async () => {
  const unseen = { code: 1, stdout: 'Progressing - waiting for the controller to see the changed workload\n' };
  const look = (bench: Bench) => follow(bench, { watch: false, until: 'healthy' });
  const changed = await Bench.inPlace(ANNOTATED);
  await changed.stopController();
  await edit(changed, image('web:2'));
  expect(await look(changed)).toMatchObject(unseen);

  const mended = await Bench.inPlace({ [CANARY]: '25%' });
  expect(await look(mended)).toMatchObject(failure('does not say how long to wait'));
  await mended.stopController();
  await edit(mended, annotation('25% manual'));
  expect(await look(mended)).toMatchObject(unseen);

  const again = await Bench.inPlace({}, { steps: STEPS });
  await again.stopController();
  const { apiVersion, kind, spec } = again.deployment;
  await again.cluster.delete(again.deploymentRef);
  await again.cluster.create(DEPLOYMENT, { apiVersion, kind, metadata: { name: 'web', namespace: 'shop' }, spec });
  expect(await look(again)).toMatchObject(unseen);
});

test('status goes on with a Rollout that takes over from the annotation', async () => {
  const bench = await Bench.inPlace(ANNOTATED);
  await bench.ship('web:2');
  const waiting = follow(bench);
  const { stdout, stderr } = await verb(bench, adopt, 'deploy/web');
  expect(stderr).toContain('An update is open');
  await bench.cluster.create(ROLLOUT, parse(stdout));
  await bench.pass(60);
  expect([bench.rollout, waiting.state.code]).toEqual([undefined, undefined]);
  await promote(bench.cluster, { ...bench.ref, name: 'web-rollout' });
  await bench.pass(60);
  expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringMatching(/\nHealthy\n$/) });
});

test('status succeeds if the Rollout goes with the promotion, and fails if it is deleted before', async () => {
  const bench = await Bench.inPlace(ANNOTATED);
  await edit(bench, { ...annotation(null), ...image('web:2') });
  const wait = new WorkloadWait(bench.deploymentRef, {});
  wait.report(await wait.read(bench.cluster));
  await promote(bench.cluster, bench.ref);
  await bench.pass(60);
  expect(wait.report(await wait.read(bench.cluster)).ending).toMatchObject({ outcome: 'promoted' });

  const deleted = await Bench.inPlace({}, { steps: STEPS });
  await deleted.ship('web:2');
  const waiting = follow(deleted);
  await deleted.pass(1);
  await deleted.cluster.delete(deleted.ref);
  await deleted.pass(60);
  expect(await waiting).toMatchObject(failure('deleted'));
});

test('status follows a template that came while the Deployment was paused', async () => {
  const bench = await Bench.inPlace(ANNOTATED);
  await edit(bench, { spec: { paused: true } });
  await bench.ship('web:2');
  const waiting = follow(bench, { until: 'paused' });
  await bench.pass(60);
  expect(waiting.state.code).toBeUndefined();
  await edit(bench, { spec: { paused: false } });
  expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringMatching(/CanaryPauseStep\n$/) });
});

test('status tells how an earlier revision ended', async () => {
  const bench = await Bench.inPlace(ANNOTATED);
  await bench.ship('web:2');
  await abort(bench.cluster, bench.ref);
  await bench.pass(30);
  await bench.ship('web:3');
  expect(await follow(bench, { image: ['web:2'] })).toMatchObject(failure('Revision 2 was aborted'));
  expect(await follow(bench, { revision: 3, until: 'paused' })).toMatchObject({ code: 0 });
});

test("undo writes the Deployment's template without the hash, and a full one skips the steps", async () => {
  const bench = await Bench.inPlace({}, { steps: STEPS });
  const { template } = bench.deployment.spec;
  await bench.ship('web:2');
  await promoteFull(bench.cluster, bench.ref);
  await bench.pass(60);
  expect((await undo(bench.cluster, bench.ref)).note).toBe('returning to revision 1, which will run the steps');
  expect(bench.deployment.spec.template).toEqual(template);
  await bench.pass(30);
  await promoteFull(bench.cluster, bench.ref);
  await bench.pass(60);
  const undoing = undoFull(bench.cluster, bench.ref, { clock: bench.cluster.clock, toRevision: 2 });
  await bench.pass(60);
  expect((await undoing).note).toBe('returning to revision 2, without the steps');
  expect(await bench.view()).toMatchObject({ phase: 'Healthy', revision: 4, images: ['web:2'], revisions: [{}, {}] });
});

test('a paused Deployment is named by why, and no verb claims to have ended its hold', async () => {
  const bench = await Bench.inPlace(ANNOTATED);
  await bench.ship('web:2');
  await edit(bench, { spec: { paused: true } });
  const fix = 'kubectl rollout resume deployment/web';
  expect((await verb(bench, explain, 'web')).stdout).toContain(`${fix} -n shop`);
  expect((await bench.view()).actions).not.toContain('promote');
  for (const action of [promote, promoteFull, resume])
    await expect(action(bench.cluster, bench.ref)).rejects.toThrow(fix);
  expect(await follow(bench, { watch: false, until: 'paused' })).toMatchObject(
    failure('Someone paused Deployment web'),
  );
  await pause(bench.cluster, bench.ref);
  expect(await resume(bench.cluster, bench.ref)).toMatchObject({ changed: true, note: expect.stringContaining(fix) });
  expect((await setImage(bench.cluster, bench.ref, new Map([['web', 'web:3']]))).note).toContain(fix);
});

test.for([
  [annotation('25% 2'), /cannot run as written: The annotation.*whose wait is not a duration.*kubectl edit/s],
  [{ spec: { strategy: { type: 'Recreate', rollingUpdate: null } } }, /strategy Recreate.*kubectl patch.*serin eject/s],
] as const)('why explains a fault in the Deployment: %j', async ([patch, words]) => {
  const bench = await Bench.inPlace(ANNOTATED);
  await edit(bench, patch);
  expect((await verb(bench, explain, 'deploy/web')).stdout).toMatch(words);
});

test('without the policies, why says who updates the Deployment, and nothing pretends to steer it', async () => {
  const bench = await Bench.inPlace(ANNOTATED);
  bench.cluster.deployments.policies = false;
  await bench.pass(120);
  await bench.ship('web:2');
  expect(await bench.why()).toMatchObject({ state: 'policies-missing', summary: expect.stringContaining('by itself') });
  for (const action of [promote, abort, pause])
    await expect(action(bench.cluster, bench.ref)).rejects.toThrow('admission policies are not in force');
  expect((await bench.view()).revisions).toMatchObject([
    { share: 100, roles: [] },
    { share: 0, roles: [] },
  ]);
  expect((await undo(bench.cluster, bench.ref)).note).toBe('returning to revision 1');
});

test.for([
  [{}, 'web', [{ setWeight: 10 }, { pause: { duration: '2m' } }, { setWeight: 50 }, { pause: {} }]],
  [ANNOTATED, 'web-rollout', STEPS],
] as const)('adopt prints a Rollout that can be created beside %j', async ([annotations, name, steps]) => {
  const bench = await Bench.inPlace(annotations);
  const before = bench.deployment;
  const { stdout, stderr } = await verb(bench, adopt, 'deployment/web');
  expect([bench.deployment, stderr]).toEqual([before, expect.stringMatching(/^note: Nothing was changed/)]);
  expect(parse(stdout)).toMatchObject({ metadata: { name }, spec: { strategy: { canary: { steps } } } });
  await bench.cluster.create(ROLLOUT, parse(stdout));
  await bench.pass(60);
  expect((await json(bench, listRollouts, {})).rollouts).toMatchObject([{ name, phase: 'Healthy' }]);
  expect(await verb(bench, adopt, 'web')).toMatchObject(failure(`already released by Rollout "${name}"`));
});

test.for([
  [{ spec: { strategy: { type: 'Recreate', rollingUpdate: null } } }, 'Use RollingUpdate'],
  [annotation('soon'), 'does not begin with a whole percentage'],
] as const)('adopt refuses %j', async ([patch, words]) => {
  const bench = await Bench.inPlace();
  await edit(bench, patch);
  expect(await verb(bench, adopt, 'deployment/web')).toMatchObject({ ...failure(words), stdout: '' });
});
