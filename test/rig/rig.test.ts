import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { REPLICA_SET } from '../../src/api/kinds.ts';
import { describeOnRig, POD, waitFor } from './index.ts';

function replicaSet(name: string, replicas: number) {
  const template = { metadata: { labels: { name } }, spec: { containers: [{ name: 'app', image: name }] } };
  const spec = { replicas, selector: { matchLabels: { name } }, template };
  return { apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata: { name }, spec };
}

describeOnRig('the stand-in kubelet', { routerCrds: false }, (rig) => {
  const status = async (namespace: string, name: string) =>
    (await rig.cluster.get<any>({ kind: REPLICA_SET, namespace, name })).status;
  const available = (namespace: string, name: string, count: number) =>
    waitFor(`${count} of ${name}`, async () => ((await status(namespace, name)).availableReplicas ?? 0) === count);

  test('starts pods as told, fails and heals them, and finishes their deletion', async () => {
    const namespace = await rig.namespace();
    rig.kubelet.set(namespace, 'stuck', { neverStarts: true });
    rig.kubelet.set(namespace, '*', { startMs: 500 });
    await rig.cluster.apply(namespace, replicaSet('stuck', 2), replicaSet('web', 20));
    await available(namespace, 'web', 20);
    expect(await status(namespace, 'stuck')).not.toHaveProperty('readyReplicas');

    rig.kubelet.set(namespace, 'stuck', {});
    rig.kubelet.setUnready(namespace, 'web', 3);
    await available(namespace, 'stuck', 2);
    await available(namespace, 'web', 17);
    rig.kubelet.setUnready(namespace, 'web', 0);
    await available(namespace, 'web', 20);

    await rig.cluster.delete({ kind: REPLICA_SET, namespace, name: 'web' });
    await waitFor('the pods to go', async () => (await rig.cluster.list(POD, { namespace })).items.length === 2);
  });
});

test('a sandbox leaves no process or folder when its owner is killed', async () => {
  const script = `
    import { Sandbox } from './test/rig/sandbox.ts';
    const sandbox = new Sandbox();
    const child = sandbox.spawn('listener', [process.execPath, '-e', \`
      const server = require('net').createServer().listen(0, '127.0.0.1', () => console.log(server.address().port))\`]);
    await child.until('it listens', () => child.logs());
    console.log(JSON.stringify({ folder: sandbox.folder, port: parseInt(child.logs()) }));`;
  const owner = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script]);
  const { folder, port } = JSON.parse(String(await once(owner.stdout, 'data')));
  const listens = () => {
    const socket = connect(port, '127.0.0.1');
    return once(socket, 'connect').then(
      () => Boolean(socket.destroy()),
      () => false,
    );
  };
  expect([existsSync(folder), await listens()]).toEqual([true, true]);

  owner.kill('SIGKILL');
  await waitFor('the folder and the process to go', async () => !existsSync(folder) && !(await listens()));
});
