// The Start pages, from a clone of what is committed, with every command as it stands.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { test } from 'vitest';
import { refTo, rollout } from '../dashboard/harness.ts';
import { describeOnRig, type Rig, waitFor } from '../rig/index.ts';
import { followPage, READERS } from './helpers/manual.ts';

async function inClone(rig: Rig, page: string, given?: string) {
  const folder = rig.sandbox.path('clone');
  await promisify(execFile)('git', ['clone', '--quiet', '.', folder]);
  await followPage(rig, page, { folder, namespace: 'default', given });
}

describeOnRig('a cluster with nothing of Serin', { routerCrds: false, installed: false, people: READERS }, (rig) => {
  test('gets a first canary and a first abort', { timeout: 600_000 }, () => inClone(rig, 'docs/start/deployment.md'));
});

// Serin and an idle Deployment stand in for Argo Rollouts here. swap.full.test.ts takes over from the real one.
describeOnRig('a cluster with a Rollout', { routerCrds: false, people: READERS }, (rig) => {
  test('is taken over and given back', { timeout: 600_000 }, async () => {
    const former = rig.startController();
    await rig.cluster.apply('default', rollout('web'));
    await waitFor(
      'Healthy',
      async () => (await rig.cluster.get<any>(refTo('web', 'default'))).status?.phase === 'Healthy',
    );
    await former.stop();
    await inClone(
      rig,
      'docs/start/argo-rollouts.md',
      'kubectl -n argo-rollouts create deployment argo-rollouts --image argo',
    );
  });
});
