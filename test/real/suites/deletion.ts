import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { DEPLOYMENT, REPLICA_SET, ROLLOUT } from '../../../src/api/kinds.ts';
import { type Site, shopOn } from '../../controller/deletion/suite.ts';
import { binary } from '../../rig/binaries.ts';
import { type Child, kindOf, type Rig, waitFor } from '../../rig/index.ts';

const SETTLE_SECONDS = 1;

/** A namespace and a controller, which stops with the test. Unless it is `confined`, no other test may run meanwhile. */
export async function openSite(
  rig: Rig,
  onFinished: (cleanup: () => Promise<void>) => void,
  { confined = true } = {},
): Promise<Site> {
  const namespace = await rig.namespace();
  let controller: Child;
  const site: Site = {
    cluster: rig.cluster,
    namespace,
    startController() {
      const args = confined ? ['--namespaced', '--namespace', namespace] : [];
      controller = rig.startController({ settleSeconds: SETTLE_SECONDS, args });
    },
    stopController: async () => void (await controller.stop()),
    async remove({ plural }, name, cascade) {
      await rig.kubectl('delete', plural, name, '-n', namespace, `--cascade=${cascade}`, '--wait=false');
    },
    breakPods: (image) => rig.kubelet.set(namespace, image, { neverStarts: true }),
    async run(command) {
      const PATH = `${dirname(await binary('kubectl'))}:${process.env.PATH}`;
      const env = { PATH, KUBECONFIG: rig.kubeconfig, KUBECACHEDIR: rig.sandbox.path('kubectl') };
      await promisify(execFile)('sh', ['-ec', command], { env });
    },
    until: (what, condition) => waitFor(what, condition, { timeoutMs: 90_000, signal: rig.crashed }),
    letTimePass: () => delay(4 * SETTLE_SECONDS * 1000),
  };
  site.startController();
  onFinished(site.stopController);
  return site;
}

/** What only a real cluster can show. deletion.full.test.ts adds the cases that the embedded cluster plays too. */
export function testRealDeletion(rig: Rig): void {
  test.concurrent('a namespace with a migrated Rollout can be deleted', async ({ onTestFinished }) => {
    const site = await openSite(rig, onTestFinished);
    const shop = await shopOn(site);
    await shop.migrated();
    expect((await shop.get(ROLLOUT)).metadata.finalizers).toHaveLength(1);
    const ref = { kind: kindOf({ apiVersion: 'v1', kind: 'Namespace' }), namespace: '', name: site.namespace };
    await rig.cluster.delete(ref);
    await shop.gone();
    await site.until('the Deployment to go', async () => !(await shop.get(DEPLOYMENT, 'legacy')));
  });

  test.concurrent('a Deployment at 0 takes the pods of orphans, which is why Serin hands back to one at once', async ({
    onTestFinished,
  }) => {
    const site = await openSite(rig, onTestFinished);
    const shop = await shopOn(site);
    await shop.migrated();
    const name = `web-${await shop.hash()}`;
    await site.stopController();
    await site.remove(ROLLOUT, 'web', 'orphan');
    await site.until('the orphan to shrink', async () => (await shop.get(REPLICA_SET, name)).spec.replicas === 0);
    expect((await shop.get(REPLICA_SET, name)).metadata.ownerReferences).toMatchObject([{ kind: 'Deployment' }]);
  });

  test.concurrent('with no controller, the commands in docs/tasks/leave.md hand back and free the Rollout', async ({
    onTestFinished,
  }) => {
    const site = await openSite(rig, onTestFinished);
    const shop = await shopOn(site);
    await shop.migrated();
    await site.stopController();
    await site.remove(ROLLOUT, 'web', 'background');
    const [, section = ''] = readFileSync('docs/tasks/leave.md', 'utf8').split('## If Serin is already gone');
    const blocks = [...section.matchAll(/```shell\n([^`]*)```/g)].map(([, commands = '']) => commands);
    const [handBack = '', free = ''] = blocks.map((text) => text.replaceAll('-n shop', `-n ${site.namespace}`));
    await site.run(handBack);
    expect([(await shop.get(DEPLOYMENT, 'legacy')).status.availableReplicas, await shop.hash()]).toEqual([
      4,
      undefined,
    ]);
    expect(await shop.get(ROLLOUT)).toBeDefined();
    await site.run(free);
    await shop.gone();
  });
}
