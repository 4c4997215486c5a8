// The unchanged chart of `helm create`, with its HPA on, under Helm 4 and `kubectl rollout`.
import { beforeAll, expect, test } from 'vitest';
import { HORIZONTAL_POD_AUTOSCALER, ROLLOUT } from '../../src/api/kinds.ts';
import { CANARY } from '../../src/api/labels.ts';
import { whyMissing } from '../rig/binaries.ts';
import { describeOnRig } from '../rig/index.ts';
import { Deployed } from './helpers/deployed.ts';
import { judged } from './helpers/health.ts';
import { HALF, imageOf } from './helpers/in-place-objects.ts';
import { fails, keepWaiting, Release, rolloutStatus, succeedOncePromoted, succeeds } from './helpers/pipeline.ts';

const DEADLINE_SECONDS = 10;

describeOnRig('in place', { routerCrds: false, concurrent: true, unavailable: whyMissing(['helm']) }, (rig) => {
  beforeAll(() => void rig.startController());

  test('helm upgrade --wait outlasts a pause that is longer than the progress deadline', async () => {
    const release = await Release.annotated(rig, 4, 4, HALF);
    const { web } = release;
    await web.patch({ progressDeadlineSeconds: DEADLINE_SECONDS });
    const endsAs = await judged(web);
    const upgrade = release.upgrade(2);
    await web.pauses();
    const commands = [upgrade, await rolloutStatus(web)];
    await keepWaiting(web, commands, (DEADLINE_SECONDS + 5) * 1000);
    expect(await web.podCounts()).toEqual({ 'nginx:1': 2, 'nginx:2': 2 });
    await succeedOncePromoted(web, commands);
    await endsAs('nginx:2', 'done');
    await web.restsOn('nginx:2');
    expect((await web.get(HORIZONTAL_POD_AUTOSCALER)).spec.scaleTargetRef.kind).toBe('Deployment');
  });

  test('helm upgrade --rollback-on-failure rolls an abort back, and the next upgrade runs the steps', async () => {
    const release = await Release.annotated(rig, 4, 4, HALF);
    const { web } = release;
    const upgrade = release.upgrade(2, '--rollback-on-failure');
    await web.pauses();
    await web.abort();
    await fails(upgrade, /has been rolled back/);
    expect(imageOf((await web.get()).spec.template)).toBe('nginx:1');
    await web.restsOn('nginx:1');
    await web.isAdopted();

    const again = release.upgrade(2);
    await web.pauses();
    await succeedOncePromoted(web, [again]);
  });

  test('helm rollback skips the steps, after a promotion and after an abort', async () => {
    const release = await Release.annotated(rig, 4, 4, HALF);
    const { web } = release;
    const promoted = release.upgrade(2);
    await web.pauses();
    await succeedOncePromoted(web, [promoted]);
    await succeeds(release.helm('rollback', 'web', '--wait', '--timeout=60s'));
    await web.restsOn('nginx:1');

    const aborted = release.upgrade(3);
    await web.pauses();
    await web.abort();
    await fails(aborted, /Progress deadline exceeded/i);
    await succeeds(release.helm('rollback', 'web', '--wait', '--timeout=60s'));
    await web.restsOn('nginx:1');
    await web.isAdopted();
  });

  test('kubectl rollout undo returns to a revision from before the annotation, and keeps the annotation', async () => {
    const web = await Deployed.plain(rig);
    await web.setImage('v2');
    await web.restsOn('v2');
    await web.annotate(HALF);
    await web.isAdopted();
    await web.kubectl('rollout', 'undo', 'deployment/web', '--to-revision=1');
    // It has never been the stable under Serin, so the rollback window does not cover it.
    await web.runsTheSteps('v1');
    await succeeds(rolloutStatus(web));
    expect((await web.get()).metadata.annotations[CANARY]).toBe(HALF);

    await web.setImage('v3');
    await web.runsTheSteps('v3');
  });

  test('kubectl rollout undo leaves an aborted revision, and runs the steps on a return to it', async () => {
    const web = await Deployed.annotated(rig);
    const pods = await web.podUids();
    await web.setImage('v2');
    await web.pauses();
    await web.abort();
    await web.restsOn('v1');
    await fails(await rolloutStatus(web), /exceeded its progress deadline/);
    await web.kubectl('rollout', 'undo', 'deployment/web');
    await succeeds(rolloutStatus(web));
    await web.isAdopted();
    expect((await web.podUids()).filter((uid) => pods.includes(uid))).toHaveLength(2);
    expect((await web.kubectl('rollout', 'history', 'deployment/web')).match(/^\d+/gm)).toEqual(['2', '3']);

    await web.kubectl('rollout', 'undo', 'deployment/web');
    await web.pauses();
    await web.keeps({ v1: 2, v2: 2 });
    await web.runsTheSteps('v2');
  });

  test('kubectl rollout restart runs the steps', async () => {
    const web = await Deployed.annotated(rig);
    const old = await web.podUids();
    const left = async () => (await web.podUids()).filter((uid) => old.includes(uid)).length;
    await web.kubectl('rollout', 'restart', 'deployment/web');
    await web.pauses();
    const status = await rolloutStatus(web);
    await keepWaiting(web, [status]);
    expect(await left()).toBe(2);
    await succeedOncePromoted(web, [status]);
    await web.until('the old pods to go', async () => (await left()) === 0);
  });

  // It runs alone, since it prints a time.
  test.sequential('helm upgrade --wait fails at an abort', async ({ annotate }) => {
    const release = await Release.annotated(rig, 4, 4, HALF);
    const { web } = release;
    const endsAs = await judged(web);
    const times: number[] = [];
    for (const tag of [2, 3, 4, 5, 6]) {
      const upgrade = release.upgrade(tag);
      await web.pauses();
      await keepWaiting(web, [upgrade], 1000);
      const began = Date.now();
      await web.abort();
      await fails(upgrade, /Progress deadline exceeded/i);
      times.push(Date.now() - began);
      await endsAs(`nginx:${tag}`, 'failed');
      await web.restsOn('nginx:1');
      expect((await web.get(ROLLOUT)).status.phase).toBe('Degraded');
    }
    await annotate(`from the abort until Helm has failed: ${times.join(', ')} ms`);
  });
});
