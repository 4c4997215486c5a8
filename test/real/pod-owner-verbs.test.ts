// The verbs on a StatefulSet and a DaemonSet, with Kubernetes' own controllers and the admission policies.
import { beforeAll, test } from 'vitest';
import { CONTROLLER_REVISION, DAEMON_SET, type Kind, NODE, ROLLOUT, STATEFUL_SET } from '../../src/api/kinds.ts';
import { CANARY } from '../../src/api/labels.ts';
import { serin } from '../cli/in-process.ts';
import { describeOnRig, POD } from '../rig/index.ts';

const labels = { app: 'web' };

const workload = ({ apiVersion, kind }: Kind, image: string, annotations = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'web', annotations },
  spec: {
    ...(kind === STATEFUL_SET.kind && { replicas: 2 }),
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { nodeSelector: { pool: 'web' }, containers: [{ name: 'web', image }] } },
  },
});

describeOnRig('the command line on a StatefulSet or DaemonSet', { routerCrds: false, concurrent: true }, (rig) => {
  beforeAll(async () => {
    for (const name of ['a', 'b']) {
      const metadata = { name, labels: { pool: 'web', 'topology.kubernetes.io/zone': `zone-${name}` } };
      await rig.cluster.apply('', { apiVersion: 'v1', kind: 'Node', metadata });
      await rig.cluster.patch({ kind: NODE, namespace: '', name }, { spec: { taints: null } });
    }
    rig.startController({ settleSeconds: 0 });
  });

  test.for([
    ['sts', STATEFUL_SET, /revision:2.*web-1 +Pod.*revision:1.*web-0 +Pod/s],
    ['ds', DAEMON_SET, /revision:2.*node:a, zone:zone-a.*revision:1.*node:b, zone:zone-b/s],
  ] as const)('%s/NAME is followed, aborted, undone, promoted and ejected', async ([short, kind, tree], { expect }) => {
    const namespace = await rig.namespace();
    const flags = [`--kubeconfig=${rig.kubeconfig}`, '-n', namespace];
    const run = (command: string) => serin([...flags, ...command.replace('@', `${short}/web`).split(' ')]);
    const ok = async (command: string) => {
      const { stdout, stderr, code } = await run(command);
      expect(code, `${command}: ${stderr}`).toBe(0);
      return stdout;
    };
    const list = async (each: Kind) => (await rig.cluster.list<any>(each, { namespace })).items;
    const images = async () => (await list(POD)).map(({ spec }) => spec.containers[0].image);
    const complete = async (...words: string[]) => (await serin(['__complete', '--', ...flags, ...words])).stdout;

    await rig.cluster.apply(namespace, workload(kind, 'v1'));
    await rig.kubectl('-n', namespace, 'rollout', 'status', `${short}/web`);
    const [{ spec: original }] = await list(kind);
    expect(await complete('adopt', '')).toBe(`${kind.kind.toLowerCase()}/web\n`);

    await rig.cluster.apply(namespace, workload(kind, 'v2', { [CANARY]: '50% manual' }));
    await ok('status @ --until paused');
    expect(await ok('get rollout @')).toMatch(tree);
    expect(await complete('why', `${short}/`)).toBe(`${short}/web\n`);
    expect(await run('eject @')).toMatchObject({ code: 1, stderr: expect.stringContaining('not been promoted') });
    await ok('abort @');
    expect(await run('status @')).toMatchObject({ code: 1, stderr: expect.stringContaining('Aborted') });
    await expect.poll(images, { timeout: 60_000 }).toEqual(['v1', 'v1']);
    await ok('undo @');
    await ok('status @');
    expect((await list(kind))[0].spec.template).toEqual(original.template);

    await ok('set image @ web=v3');
    await ok('status @ --image v3 --until paused');
    await ok('promote @');
    await ok('status @');
    expect(await images()).toEqual(['v3', 'v3']);

    const uids = async () => (await list(POD)).map(({ metadata }) => metadata.uid);
    const before = await uids();
    await ok('eject @');
    const left = (await Promise.all([kind, POD, CONTROLLER_REVISION, ROLLOUT].map(list))).flat();
    expect(JSON.stringify(left.map(({ metadata }) => [metadata.labels, metadata.annotations]))).not.toContain(
      'serin.dev',
    );
    expect([await uids(), left[0].spec.updateStrategy]).toEqual([before, original.updateStrategy]);
  });

  test('the annotation is refused on a StatefulSet under OnDelete', async ({ expect }) => {
    const namespace = await rig.namespace();
    const onDelete = (annotations = {}) => {
      const object = workload(STATEFUL_SET, 'v1', annotations);
      return { ...object, spec: { ...object.spec, updateStrategy: { type: 'OnDelete' } } };
    };
    await rig.cluster.apply(namespace, onDelete());
    await expect(rig.cluster.apply(namespace, onDelete({ [CANARY]: '50% manual' }))).rejects.toThrow(
      'allows no partition',
    );
  });

  test("a StatefulSet whose Rollout's name is taken is held, and still gets its lost pods back", async ({ expect }) => {
    const namespace = await rig.namespace();
    const list = async (kind: Kind) => (await rig.cluster.list<any>(kind, { namespace })).items;
    const pods = async () => (await list(POD)).filter(({ metadata }) => !metadata.deletionTimestamp);
    const images = async () => (await pods()).map(({ spec }) => spec.containers[0].image);
    const { spec } = workload(STATEFUL_SET, 'other');
    const other = { ...spec, replicas: 0, strategy: { canary: {} } };
    await rig.cluster.apply(namespace, {
      apiVersion: ROLLOUT.apiVersion,
      kind: ROLLOUT.kind,
      metadata: { name: 'web' },
      spec: other,
    });
    await rig.cluster.apply(namespace, workload(STATEFUL_SET, 'v1'));
    await rig.kubectl('-n', namespace, 'rollout', 'status', 'sts/web');

    await rig.cluster.apply(namespace, workload(STATEFUL_SET, 'v2', { [CANARY]: '50% manual' }));
    await expect.poll(() => list(CONTROLLER_REVISION), { timeout: 60_000 }).toHaveLength(2);
    // `kubectl delete` would wait for ever if the next pod of that name came before its watch had begun.
    await rig.cluster.delete({ kind: POD, namespace, name: 'web-1' });
    await expect.poll(images, { timeout: 60_000 }).toEqual(['v1', 'v1']);
  });
});
