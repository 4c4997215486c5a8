// The verbs on a StatefulSet or DaemonSet that is released in place.

import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import {
  CONTROLLER_REVISION,
  DAEMON_SET,
  type Kind,
  POD,
  POD_DISRUPTION_BUDGET,
  ROLLOUT,
  STATEFUL_SET,
} from '../../../src/api/kinds.ts';
import { CANARY, RESTORED_FROM } from '../../../src/api/labels.ts';
import { getRollout } from '../../../src/cli/verbs/get.ts';
import { adopt } from '../../../src/cli/verbs/handover.ts';
import { history } from '../../../src/cli/verbs/history.ts';
import { listRollouts } from '../../../src/cli/verbs/list.ts';
import { status } from '../../../src/cli/verbs/status.ts';
import { explain } from '../../../src/cli/verbs/why.ts';
import { intercept } from '../../../src/cluster/intercept.ts';
import { ApiError } from '../../../src/cluster/port.ts';
import { abort, promote, promoteFull, restart, retry } from '../../../src/operate/actions.ts';
import { eject } from '../../../src/operate/eject/eject.ts';
import { undoFull } from '../../../src/operate/full-undo.ts';
import { setImage } from '../../../src/operate/template-actions.ts';
import { undo } from '../../../src/operate/undo.ts';
import { WorkloadWait } from '../../../src/operate/wait/workload.ts';
import { Bench } from '../../operate/bench.ts';
import { running } from './embedded.ts';

const ANNOTATED = { [CANARY]: '50% manual' };
const STEPS = [{ setWeight: 50 }, { pause: {} }];

const verb = (bench: Bench, run, ...given) => running(bench, {}, (session) => run(session, ...given));
const json = async (bench: Bench, run, ...given) =>
  JSON.parse((await running(bench, { output: 'json' }, (session) => run(session, ...given))).stdout);
const failure = (words: string) => ({ code: 1, stderr: expect.stringContaining(words) });
const image = (name: string) => ({ spec: { template: { spec: { containers: [{ name: 'web', image: name }] } } } });
const annotation = (text: string | null) => ({ metadata: { annotations: { [CANARY]: text } } });
const refOf = (kind: Kind) => ({ kind, namespace: 'shop', name: 'web' });
const stored = (bench: Bench, kind: Kind) => bench.cluster.store.get<any>(refOf(kind));
const images = (bench: Bench) => bench.cluster.store.list<any>(POD).map(({ spec }) => spec.containers[0].image);
const without = (bench: Bench, ...kinds: string[]) =>
  intercept(bench.cluster, ({ kind }, send) =>
    kinds.includes(kind.kind) ? Promise.reject(new ApiError(403, 'forbidden')) : send(),
  );

async function edit(bench: Bench, kind: Kind, patch, seconds = 60) {
  await bench.cluster.patch(refOf(kind), patch);
  await bench.pass(seconds);
}

async function act(bench: Bench, action, ...given) {
  const result = await action(bench.cluster, bench.ref, ...given);
  await bench.pass(60);
  return result;
}

function follow(bench: Bench, kind: Kind, flags = {}) {
  return running(bench, { watch: true, ...flags }, (session) => status(session, [`${kind.plural}/web`], flags));
}

async function ejecting(bench: Bench, name = 'web') {
  const advice: string[] = [];
  const options = { clock: bench.cluster.clock, onWait() {}, onAdvice: (each) => advice.push(each) };
  const outcome = eject(bench.cluster, 'shop', name, options).catch(({ message }) => ({ error: message }));
  await bench.pass(90);
  return { ...(await outcome), advice: advice.join('\n') };
}

/** At its pause, with half of its pods on `web:2`. */
async function halfWay(kind: Kind, reference?: object) {
  const bench = await Bench.podOwner(kind, reference ? {} : ANNOTATED, reference && { steps: STEPS }, reference);
  await bench.ship('web:2', 60);
  return bench;
}

describe.for([
  ['StatefulSet', STATEFUL_SET, 'sts', 2],
  ['DaemonSet', DAEMON_SET, 'ds', 3],
] as const)('a %s', ([name, kind, short, half]) => {
  test('is found by each spelling, with its revisions, pods and history', async () => {
    const bench = await halfWay(kind);
    const workload = { kind: name, name: 'web' };
    for (const prefix of [short, name, kind.plural, `${name.toLowerCase()}.apps`, `${kind.plural}.v1.apps`])
      expect(await json(bench, explain, `${prefix}/web`)).toMatchObject({ workload, state: 'paused' });
    expect(await verb(bench, explain, 'deploy/web')).toMatchObject(failure('There is no Deployment "web"'));
    expect(await verb(bench, explain, `${short}/`)).toMatchObject(failure(`names no ${name}`));
    const view = await json(bench, getRollout, `${short}/web`, {});
    expect(view).toMatchObject({ actualWeight: 50, replicas: { desired: 2 * half, updated: half }, denied: [] });
    expect(view.deployment).toBeUndefined();
    expect(
      view.revisions.map(({ roles, replicaSet }) => `${roles} ${replicaSet.images} ${replicaSet.pods.length}`),
    ).toEqual([`canary web:2 ${half}`, `stable web:1 ${half}`]);
    expect((await json(bench, listRollouts, {})).rollouts).toMatchObject([{ images: ['web:2'], place: view.place }]);
    expect((await json(bench, history, `${short}/web`)).revisions[0].changes).toEqual([
      { path: 'spec.containers[web].image', before: 'web:1', after: 'web:2' },
    ]);
  });

  test('is followed from before its Rollout exists, and succeeds only once every pod is updated', async () => {
    const bench = await Bench.podOwner(kind);
    await bench.stopController();
    await edit(bench, kind, { ...annotation('50% manual'), ...image('web:2') });
    expect(await follow(bench, kind, { watch: false })).toMatchObject(failure('no controller has created its Rollout'));
    expect(await ejecting(bench)).toMatchObject({ error: expect.stringContaining(`undo ${name.toLowerCase()}/web`) });
    const waiting = follow(bench, kind);
    await bench.pass(1);
    bench.startController();
    await bench.pass(60);
    expect([waiting.state.code, waiting.output.stdout]).toEqual([undefined, expect.stringMatching(/Paused - .*\n$/)]);
    await promote(bench.cluster, bench.ref);
    while (waiting.state.code === undefined) await bench.pass(0.25);
    expect([waiting.state.code, new Set(images(bench))]).toEqual([0, new Set(['web:2'])]);
  });

  test('gets no success from a status that is older than its template, or than itself', async () => {
    const unseen = { code: 1, stdout: 'Progressing - waiting for the controller to see the changed workload\n' };
    const bench = await Bench.podOwner(kind, {}, { steps: STEPS });
    await bench.stopController();
    const { apiVersion, spec } = stored(bench, kind);
    await edit(bench, kind, image('web:2'));
    expect(await follow(bench, kind, { watch: false, until: 'healthy' })).toMatchObject(unseen);
    await bench.cluster.delete(refOf(kind));
    await bench.cluster.create(kind, { apiVersion, kind: name, metadata: { name: 'web', namespace: 'shop' }, spec });
    expect(await follow(bench, kind, { watch: false, until: 'healthy' })).toMatchObject(unseen);
  });

  test.for([[[]], [['Node', 'Pod', 'ControllerRevision']]])(
    'fails a wait with its abort, when %j are denied',
    async ([denied]) => {
      const bench = await halfWay(kind);
      const through = without(bench, ...denied);
      const waiting = follow(bench, kind, { through });
      await bench.pass(1);
      await act(bench, abort);
      expect(await waiting).toMatchObject(failure('Aborted by hand'));
      expect(await follow(bench, kind, { through })).toMatchObject(failure('Aborted by hand'));
      for (const flags of [{ image: ['web:2'] }, { revision: 2 }])
        expect(await follow(bench, kind, flags)).toMatchObject(failure('Aborted by hand'));
      await bench.ship('web:3', 60);
      expect(await follow(bench, kind, { image: ['web:2'] })).toMatchObject(failure('Revision 2 was aborted'));
    },
  );

  test('is retried by the place that it had as it was aborted', async () => {
    const bench = await halfWay(kind);
    await bench.stopController();
    await abort(bench.cluster, bench.ref);
    const { place } = await bench.view();
    bench.startController();
    await bench.pass(60);
    await act(bench, retry, place);
    expect(images(bench).filter((each) => each === 'web:2')).toHaveLength(half);
  });

  test('is undone from a ControllerRevision, and in full only to one that was promoted', async () => {
    const bench = await Bench.podOwner(kind, {}, { steps: STEPS });
    const { template } = stored(bench, kind).spec;
    await bench.ship('web:2', 60);
    await act(bench, promoteFull);
    expect((await act(bench, undo)).note).toBe('returning to revision 1, which will run the steps');
    expect(stored(bench, kind).spec.template).toEqual(template);
    await bench.ship('web:4', 60);
    await act(bench, promoteFull);
    const { clock } = bench.cluster;
    await expect(undoFull(bench.cluster, bench.ref, { clock })).rejects.toThrow('was not promoted');
    const undoing = undoFull(bench.cluster, bench.ref, { clock, toRevision: 2 });
    await bench.pass(60);
    expect([(await undoing).note, new Set(images(bench))]).toEqual([
      'returning to revision 2, without the steps',
      new Set(['web:2']),
    ]);
  });

  test('gives a wait its promotion if the Rollout goes with that, and not if it is deleted before', async () => {
    for (const [reference, outcome] of [
      [undefined, 'promoted'],
      [{}, 'deleted'],
    ] as const) {
      const bench = await halfWay(kind, reference);
      const wait = new WorkloadWait(refOf(kind), {});
      wait.report(await wait.read(bench.cluster));
      await edit(bench, kind, annotation(null));
      await act(bench, reference ? () => bench.cluster.delete(bench.ref) : promote);
      expect(wait.report(await wait.read(bench.cluster)).ending).toMatchObject({ outcome });
    }
  });

  test('is held without the policies, and can still be aborted', async () => {
    const bench = await halfWay(kind);
    bench.cluster.deployments.policies = false;
    await bench.pass(120);
    expect(await bench.why()).toMatchObject({ state: 'policies-missing', summary: expect.stringContaining('is held') });
    expect((await bench.view()).actions).toContain('abort');
    await expect(promote(bench.cluster, bench.ref)).rejects.toThrow('policies are not in force, which holds it');
    expect(await ejecting(bench)).toMatchObject({ error: expect.stringContaining('has not been promoted') });
    await act(bench, abort);
    expect([(await bench.why()).state, new Set(images(bench))]).toEqual(['aborted', new Set(['web:1'])]);
    await act(bench, undo);
    expect(await ejecting(bench)).toMatchObject({ changed: true });
  });

  test('has why name the pod and the budget that it waits for', async () => {
    const bench = await Bench.podOwner(kind, ANNOTATED);
    await bench.ship('web:broken', 60);
    const pod = kind === STATEFUL_SET ? 'web-3' : String.raw`web-\S+ on node n0 in zone z0`;
    expect((await bench.why()).notes).toEqual([expect.stringMatching(`^Not ready: pod ${pod} .revision 2, Pending`)]);
    await act(bench, undo);
    await bench.cluster.create(POD_DISRUPTION_BUDGET, {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata: { name: 'all', namespace: 'shop' },
      spec: { selector: { matchLabels: { app: 'web' } }, minAvailable: 2 * half },
      status: { disruptionsAllowed: 0 },
    } as any);
    await bench.ship('web:2', 60);
    expect((await verb(bench, explain, 'web')).stdout).toContain('kubectl describe pdb all -n shop');
  });

  test('with onAbort: Hold says what an abort leaves, and what an undo does to that', async () => {
    const bench = await halfWay(kind, { onAbort: 'Hold' });
    expect((await verb(bench, explain, 'web')).stdout).toMatch(/leave the updated pods as they are +serin abort/);
    await act(bench, abort);
    const { stdout } = await verb(bench, explain, 'web');
    expect(stdout).toContain(`${half} pods will not return to revision 1, since onAbort is Hold.`);
    expect(stdout).toMatch(/apply a fix.*serin retry.*downgrades every updated pod +serin undo web --to-revision 1/s);
    expect((await restart(bench.cluster, bench.ref, 0)).note).toContain('waits for the update');
    expect(await ejecting(bench)).toMatchObject({ error: expect.stringContaining('was aborted') });
  });

  test('is adopted and ejected with its pods and its update strategy as they were', async () => {
    const bench = await Bench.podOwner(kind);
    const { store } = bench.cluster;
    const state = () => [store.list(POD).map(({ metadata }) => metadata.uid), stored(bench, kind).spec];
    const before = state();
    const { stdout, stderr } = await verb(bench, adopt, `${short}/web`);
    expect(stderr).toContain('That replaces no pod');
    await bench.cluster.create(ROLLOUT, parse(stdout));
    await bench.pass(60);
    expect(await follow(bench, kind)).toMatchObject({ code: 0 });
    expect(await ejecting(bench, `${short}/web`)).toMatchObject({ changed: true });
    expect([state(), store.list(ROLLOUT)]).toEqual([before, []]);
    const marks = [kind, POD, CONTROLLER_REVISION]
      .flatMap((each) => store.list(each))
      .map(({ metadata }) => [metadata.labels, metadata.annotations]);
    expect(JSON.stringify(marks)).not.toContain('serin.dev');
    expect(await ejecting(bench)).toMatchObject({ changed: false, workload: { kind } });
  });

  test('in the middle of a rolling update is not said to be adopted without a trace', async () => {
    const bench = await Bench.podOwner(kind);
    await edit(bench, kind, image('web:broken'));
    const { code, stderr } = await verb(bench, adopt, `${short}/web`);
    expect(stderr).toContain(`in the middle of an update, with ${2 * half - 1} pods left to replace`);
    expect([code, stderr.includes('replaces no pod')]).toEqual([kind === STATEFUL_SET ? 1 : 0, false]);
  });
});

test("a StatefulSet's pods are shown by ordinal, and its partition is no change that a wait has to tell of", async () => {
  const bench = await halfWay(STATEFUL_SET);
  const { revisions } = await bench.view();
  expect(revisions.map(({ replicaSet }) => replicaSet.pods.map(({ ordinal }) => ordinal)).join(' ')).toBe('2,3 0,1');
  await bench.ship('web:broken', 60);
  await bench.stopController();
  await edit(bench, STATEFUL_SET, { spec: { updateStrategy: { rollingUpdate: { partition: 9 } } } });
  expect((await bench.view()).message).toContain('waiting for pods of revision 3');
});

test('a StatefulSet with OnDelete is refused with the fix, and can be ejected', async () => {
  const bench = await Bench.podOwner(STATEFUL_SET);
  await edit(bench, STATEFUL_SET, { spec: { updateStrategy: { type: 'OnDelete', rollingUpdate: null } } });
  expect(await verb(bench, adopt, 'sts/web')).toMatchObject(failure('Use RollingUpdate'));
  await edit(bench, STATEFUL_SET, annotation('50% manual'));
  expect((await verb(bench, explain, 'sts/web')).stdout).toMatch(
    /OnDelete.*kubectl patch statefulset\/web.*serin eject/s,
  );
  expect((await bench.why()).notes.join()).not.toContain('yet to create');
  expect(await follow(bench, STATEFUL_SET)).toMatchObject(failure('OnDelete'));
  expect(await ejecting(bench)).toMatchObject({ changed: true });
});

test("a DaemonSet's pods are shown by node and zone, and by node to someone who may not list the nodes", async () => {
  const bench = await Bench.podOwner(DAEMON_SET, {}, { steps: [{ nodeSelector: { pool: 'canary' } }, { pause: {} }] });
  await bench.ship('web:2', 60);
  const { stdout } = await verb(bench, getRollout, 'ds/web', {});
  expect(stdout).toMatch(/1 nodeSelector pool=canary.*z1 +2\/2 ready +1 on revision 2.*node:n4, zone:z1/s);
  const seen = await running(bench, { through: without(bench, 'Node') }, (session) =>
    getRollout(session, 'ds/web', {}),
  );
  expect(seen.stdout).toMatch(/revision:2.*node:n4\n.*revision:1.*may not read them: Node/s);
  const counted = await running(bench, { through: without(bench, 'Pod') }, (session) => getRollout(session, 'web', {}));
  expect(counted.stdout).toMatch(/canary, 1\/1 ready.*stable, 5\/5 ready/s);
});

test('a DaemonSet is not Healthy by a status that has counted none of its nodes', async () => {
  const bench = await Bench.podOwner(DAEMON_SET, ANNOTATED);
  await bench.stopController();
  await bench.cluster.patch(bench.ref, { status: { serin: { replicas: 0 } } }, 'status');
  const { code, stdout } = await follow(bench, DAEMON_SET, { watch: false, until: 'healthy' });
  expect([code, stdout]).toEqual([1, expect.stringContaining('to be counted')]);
});

test('why gives the command for a nodeSelector step that no node meets', async () => {
  const bench = await Bench.podOwner(DAEMON_SET, {}, { steps: [{ nodeSelector: { pool: 'none' } }] });
  await bench.ship('web:2', 60);
  expect((await verb(bench, explain, 'ds/web')).stdout).toContain('kubectl label node NODE pool=none');
});

describe('a DaemonSet that an abort has restored', () => {
  /** Revision 2 was replaced, and 3 aborted. */
  async function restored() {
    const bench = await halfWay(DAEMON_SET);
    await bench.ship('web:3', 60);
    await act(bench, abort);
    expect(stored(bench, DAEMON_SET).spec.template.spec.containers[0].image).toBe('web:1');
    return bench;
  }

  test('is explained, and is undone to the stable by the annotation alone', async () => {
    const bench = await restored();
    expect((await verb(bench, explain, 'ds/web')).stdout).toMatch(
      /No pod runs another revision than 1.*the stable's template.*helm rollback.*End the abort.*--to-revision 1/s,
    );
    expect((await json(bench, listRollouts, {})).rollouts).toMatchObject([{ images: ['web:3'], aborted: true }]);
    await bench.stopController();
    const { generation } = stored(bench, DAEMON_SET).metadata;
    expect((await undo(bench.cluster, bench.ref)).note).toMatch(/^returning to revision 1; revert your manifest/);
    const { metadata } = stored(bench, DAEMON_SET);
    expect([metadata.generation, metadata.annotations[RESTORED_FROM]]).toEqual([generation, undefined]);
    const waiting = follow(bench, DAEMON_SET);
    await bench.pass(5);
    bench.startController();
    await bench.pass(60);
    expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Progressing.*\nHealthy\n$/s) });
  });

  test("stays aborted for the aborted image, and is Healthy for the stable's", async () => {
    const bench = await restored();
    const ship = (tag: string) => act(bench, setImage, new Map([['web', tag]]));
    expect(await ship('web:3')).toMatchObject({ changed: false, note: expect.stringContaining('retry') });
    expect(await ship('web:1')).toMatchObject({ changed: true });
    expect((await bench.view()).phase).toBe('Healthy');
  });

  test('can be promoted in full', async () => {
    const bench = await restored();
    await act(bench, promoteFull);
    expect([(await bench.view()).phase, new Set(images(bench))]).toEqual(['Healthy', new Set(['web:3'])]);
  });

  test('can be ejected, with a word on the manifest', async () => {
    const bench = await restored();
    expect(await ejecting(bench)).toMatchObject({ changed: true, advice: expect.stringContaining('aborted template') });
    expect([stored(bench, DAEMON_SET).spec.updateStrategy.type, new Set(images(bench))]).toEqual([
      'RollingUpdate',
      new Set(['web:1']),
    ]);
  });
});
