// Adopting, updating and ejecting a Deployment beside Kubernetes' own Deployment controller.
import { beforeAll, expect, test } from 'vitest';
import { DEPLOYMENT, REPLICA_SET, ROLLOUT } from '../../src/api/kinds.ts';
import { CANARY } from '../../src/api/labels.ts';
import { describeOnRig } from '../rig/index.ts';
import { Deployed } from './helpers/deployed.ts';
import { deploymentOf, HALF, imageOf, rolloutOf, WORKLOAD } from './helpers/in-place-objects.ts';

const WAYS = {
  'the annotation': { adopt: (web: Deployed) => web.annotate(HALF), eject: (web: Deployed) => web.annotate(null) },
  'a Rollout': {
    adopt: (web: Deployed) => web.apply(rolloutOf()),
    eject: (web: Deployed) => web.kubectl('delete', 'rollout', 'web'),
  },
};

describeOnRig('a Deployment in place', { routerCrds: false, concurrent: true }, (rig) => {
  beforeAll(() => void rig.startController());

  /** Serin's writes to the Deployment, its ReplicaSets and its pods. */
  const writesTo = (web: Deployed) =>
    rig.writes(web.namespace).filter(({ resource }) => /^(deployments|replicasets|pods)/.test(resource));

  test.for(Object.entries(WAYS))('keeps its pods when it is adopted and ejected by %s', async ([, way]) => {
    const web = await Deployed.plain(rig);
    const [pods, { spec }] = await Promise.all([web.podUids(), web.get()]);
    await way.adopt(web);
    await web.isAdopted();
    await way.eject(web);
    await web.isHandedBack();
    await web.stays(3000, async () => expect(await web.podUids()).toEqual(pods));
    expect((await web.get()).spec).toEqual(spec);
    const metadata = [await web.get(), ...(await web.list(REPLICA_SET))].map((each) => each.metadata);
    expect(JSON.stringify(metadata.map(({ labels, annotations }) => [labels, annotations]))).not.toContain('serin.dev');

    const writes = writesTo(web);
    await web.setImage('v2');
    await web.restsOn('v2');
    expect(writesTo(web)).toEqual(writes);
  });

  test.for(Object.entries(WAYS))('has only its status written by Serin, under %s', async ([, way]) => {
    const web = await Deployed.plain(rig);
    const versions = await web.follow(DEPLOYMENT);
    await way.adopt(web);
    await web.isAdopted();
    await web.setImage('v2');
    await web.runsTheSteps('v2');
    await web.setImage('v3');
    await web.pauses();
    await web.abort();
    await web.restsOn('v2');
    await web.setImage('v2');
    await web.isAdopted();
    await way.eject(web);
    await web.isHandedBack();

    const written = writesTo(web).filter(({ resource }) => resource.startsWith('deployments'));
    expect(new Set(written.map(({ resource }) => resource))).toEqual(new Set(['deployments/status']));
    // The test set three images. To Kubernetes, adding or removing an annotation begins a generation too.
    const edits = way === WAYS['a Rollout'] ? 3 : 5;
    expect((await web.get()).metadata.generation).toBe(versions[0].metadata.generation + edits);
    expect(new Set(versions.map(({ spec }) => JSON.stringify(spec))).size).toBe(3);
  });

  test('holds an image that comes in one apply with the annotation', async () => {
    const web = await Deployed.plain(rig);
    const replicaSets = await web.follow(REPLICA_SET);
    await web.apply(deploymentOf('v2', HALF));
    await web.pauses();
    await web.has({ v1: 2, v2: 2 });
    await web.keeps({ v1: 2, v2: 2 });
    const sizes = replicaSets.filter(({ spec }) => imageOf(spec.template) === 'v2').map(({ spec }) => spec.replicas);
    expect(Math.max(...sizes)).toBe(2);
    expect(writesTo(web)).toContainEqual(
      expect.objectContaining({ verb: 'create', resource: 'replicasets', code: 201 }),
    );
    await web.runsTheSteps('v2');
  });

  test('is refused with both Recreate and the annotation, whichever comes first', async () => {
    const recreate = { strategy: { type: 'Recreate', rollingUpdate: null } };
    const refusal = /Recreate never runs two revisions/;
    const annotated = await Deployed.annotated(rig);
    await expect(annotated.patch(recreate)).rejects.toThrow(refusal);
    await expect(annotated.apply(deploymentOf('v1', HALF, recreate, 'other'))).rejects.toThrow(refusal);
    const plain = await Deployed.plain(rig, recreate);
    await expect(plain.annotate(HALF)).rejects.toThrow(refusal);
  });

  test('that is paused holds a new template and an open update, and still scales', async () => {
    const web = await Deployed.annotated(rig);
    await web.kubectl('rollout', 'pause', 'deployment/web');
    await web.setImage('v2');
    await web.keeps({ v1: 4 });
    await web.patch({ replicas: 6 });
    await web.has({ v1: 6 });
    await web.kubectl('rollout', 'resume', 'deployment/web');
    await web.pauses();
    await web.has({ v1: 3, v2: 3 });

    await web.kubectl('rollout', 'pause', 'deployment/web');
    await web.pauses();
    await web.promote();
    await web.keeps({ v1: 3, v2: 3 });
    await web.kubectl('rollout', 'resume', 'deployment/web');
    await web.restsOn('v2');
  });

  test('with no replicas runs the steps, and then scales up on the promoted revision', async () => {
    const web = await Deployed.annotated(rig, HALF, { replicas: 0 });
    await web.setImage('v2');
    await web.runsTheSteps('v2');
    await web.patch({ replicas: 4 });
    await web.has({ v2: 4 });
  });

  test('that is scaled up from no replicas at a pause gets the pods of that step', async () => {
    const web = await Deployed.annotated(rig, HALF, { replicas: 0 });
    await web.setImage('v2');
    await web.pauses();
    await web.patch({ replicas: 4 });
    await web.has({ v1: 2, v2: 2 });
    await web.keeps({ v1: 2, v2: 2 });
  });

  test('with revisionHistoryLimit: 0 can return to a stable that has no pods, and loses it once promoted', async () => {
    const web = await Deployed.annotated(rig, '100% manual', { revisionHistoryLimit: 0 });
    const images = async () => (await web.list(REPLICA_SET)).map(({ spec }) => imageOf(spec.template)).sort();
    await web.setImage('v2');
    await web.pauses();
    await web.has({ v2: 4 });
    await web.stays(3000, async () => expect(await images()).toEqual(['v1', 'v2']));
    await web.abort();
    await web.restsOn('v1');
    await web.setImage('v3');
    await web.runsTheSteps('v3');
    await web.until('one ReplicaSet', async () => (await images()).join() === 'v3');
  });

  test.for(Object.entries(WAYS))('runs the steps after kubectl replace, under %s', async ([, way]) => {
    const web = await Deployed.plain(rig);
    await way.adopt(web);
    await web.isAdopted();
    const canary = (await web.get()).metadata.annotations[CANARY];
    await web.kubectl('replace', '-f', rig.sandbox.write(`${web.namespace}.json`, deploymentOf('v2', canary)));
    await web.pauses();
    await web.has({ v1: 2, v2: 2 });
    await web.keeps({ v1: 2, v2: 2 });
    await web.runsTheSteps('v2');
  });

  test('keeps an aborted template held when its Rollout is deleted, until that is undone', async () => {
    const web = await Deployed.plain(rig);
    await WAYS['a Rollout'].adopt(web);
    await web.isAdopted();
    await web.setImage('v2');
    await web.pauses();
    await web.abort();
    await web.restsOn('v1');
    await WAYS['a Rollout'].eject(web);
    await web.until('the Warning', () => web.hasWarning('HandBackHeld'));
    await web.keeps({ v1: 4 });
    await web.kubectl('rollout', 'undo', 'deployment/web');
    await web.isHandedBack();
    await web.setImage('v3');
    await web.restsOn('v3');
  });

  test('follows its replicas, and says that it has failed, once its Rollout is deleted in mid-update', async () => {
    const web = await Deployed.plain(rig);
    await WAYS['a Rollout'].adopt(web);
    await web.isAdopted();
    await web.setImage('v2');
    await web.pauses();
    await WAYS['a Rollout'].eject(web);
    await web.patch({ replicas: 6 });
    await web.has({ v1: 6 });
    await web.until('the status', async () => (await web.get()).status.availableReplicas === 6);
    await expect(web.kubectl('rollout', 'status', 'deployment/web')).rejects.toThrow('exceeded its progress deadline');
  });

  test('keeps its pods under the strategy Recreate and a Rollout that cannot run', async () => {
    const web = await Deployed.plain(rig);
    await web.patch({ strategy: { type: 'Recreate', rollingUpdate: null } });
    await web.apply(rolloutOf({ canary: { trafficRouting: { nginx: { stableIngress: 'web' } } } }));
    await web.until('the hold', async () => (await web.list(REPLICA_SET))[0].metadata.labels['serin.dev/stable']);
    await web.setImage('v2');
    await web.keeps({ v1: 4 });
  });

  test("cannot have its Rollout's mode or name changed", async () => {
    const [inPlace, copied] = await Promise.all([Deployed.empty(rig), Deployed.empty(rig)]);
    await inPlace.apply(rolloutOf());
    await copied.apply(rolloutOf(undefined, WORKLOAD));
    const change = (web: Deployed, workloadRef: object | null) =>
      rig.cluster.patch(web.ref(ROLLOUT), { spec: { workloadRef } });
    for (const workloadRef of [{ mode: null }, { name: 'other' }, null])
      await expect(change(inPlace, workloadRef)).rejects.toThrow(/InPlace|mode/);
    await expect(change(copied, { mode: 'InPlace' })).rejects.toThrow(/InPlace|mode/);
    expect(await change(copied, { name: 'other' })).toMatchObject({ spec: { workloadRef: { name: 'other' } } });
  });
});
