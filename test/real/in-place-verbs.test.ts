// The verbs on a Deployment, with Kubernetes' own Deployment controller and the admission policies.
import { beforeAll, expect, test } from 'vitest';
import { DEPLOYMENT, DEPLOYMENT_REPLICA_SET, ROLLOUT, SERVICE } from '../../src/api/kinds.ts';
import { CANARY } from '../../src/api/labels.ts';
import { serin } from '../cli/in-process.ts';
import { describeOnRig, POD, waitFor } from '../rig/index.ts';

const labels = { app: 'web' };
const WORKLOAD = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };

const deployment = (image: string, annotations = {}, replicas = 2) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', annotations },
  spec: {
    replicas,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: 'web', image }] } },
  },
});
const service = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'web' },
  spec: { selector: labels, ports: [{ port: 80 }] },
};
const blueGreen = (workloadRef: object, spec = {}) => ({
  apiVersion: ROLLOUT.apiVersion,
  kind: ROLLOUT.kind,
  metadata: { name: 'release' },
  spec: { workloadRef: { ...WORKLOAD, ...workloadRef }, strategy: { blueGreen: { activeService: 'web' } }, ...spec },
});

describeOnRig('the command line on a Deployment', { routerCrds: false, concurrent: true }, (rig) => {
  beforeAll(() => void rig.startController({ settleSeconds: 0 }));

  async function apply(...objects) {
    const namespace = await rig.namespace();
    await rig.cluster.apply(namespace, ...objects);
    const flags = [`--kubeconfig=${rig.kubeconfig}`, '-n', namespace];
    const run = (command: string) => serin([...flags, ...command.split(' ')]);
    const ok = async (command: string) => {
      const { stdout, stderr, code } = await run(command);
      expect(code, `${command}: ${stderr}`).toBe(0);
      return stdout.replace(/ +/g, ' ');
    };
    return {
      namespace,
      run,
      ok,
      kubectl: (...args: string[]) => rig.kubectl('-n', namespace, ...args),
      get: (kind) => rig.cluster.get<any>({ kind, namespace, name: 'web' }),
      names: async (kind) => (await rig.cluster.list(kind, { namespace })).items.map(({ metadata }) => metadata.name),
      complete: async (...words: string[]) => (await serin(['__complete', '--', ...flags, ...words])).stdout,
    };
  }

  test('an update is followed, promoted and undone', async () => {
    const { ok, get, names, complete } = await apply(deployment('v1', { [CANARY]: '50% manual' }));
    expect(await ok('status deployment/web')).toMatch(/Healthy\n$/);
    const { template } = (await get(DEPLOYMENT)).spec;
    expect(await complete('why', '')).toBe('web\ndeployment/web\n');
    expect(await complete('why', 'deploy/')).toBe('deploy/web\n');
    expect(await complete('adopt', '')).toBe('deployment/web\n');

    expect(await ok('set image deploy/web web=v2')).toBe('deployment "web" image updated\n');
    await ok('status deployment.apps/web --image v2 --until paused');
    expect(await ok('get rollout deploy/web')).toMatch(/Deployment web, in place.*revision:2.*Pod.*revision:1.*Pod/s);
    expect(await ok('list rollouts')).toMatch(/web Canary Paused 2\/2 50 \d\/\d 2 1 \d/);
    await ok('promote deploy/web');
    await ok('status deploy/web');

    await ok('undo deploy/web --full');
    await ok('status deploy/web');
    expect((await get(DEPLOYMENT)).spec.template).toEqual(template);
    expect(await names(DEPLOYMENT_REPLICA_SET)).toHaveLength(2);
    await waitFor('the former number', async () =>
      /Revision 3 stable .*a return to revision 1/.test(await ok('history web')),
    );
  });

  test('an aborted Deployment is not ejected until it is undone', async () => {
    const { namespace, run, ok, get, names, kubectl } = await apply(deployment('v1'));
    await kubectl('rollout', 'status', 'deployment/web');
    await rig.cluster.apply(namespace, deployment('v2', { [CANARY]: '50% manual' }));
    await ok('status deploy/web --until paused');
    await ok('abort deploy/web');
    expect(await run('eject web')).toMatchObject({ code: 1, stderr: expect.stringContaining('--to-revision 1') });
    await ok('undo web --to-revision 1');
    await ok('status web');
    expect(await ok('eject web')).toBe('deployment "web" handed back\n');
    expect([await names(ROLLOUT), JSON.stringify((await get(DEPLOYMENT)).metadata.annotations)]).toEqual([
      [],
      expect.not.stringContaining('serin.dev'),
    ]);
    await kubectl('set', 'image', 'deployment/web', 'web=v3');
    expect(await kubectl('rollout', 'status', 'deployment/web')).toContain('successfully rolled out');
  });

  test.for([false, true])(
    'what adopt prints can be applied beside the annotation (server-side: %s)',
    async (serverSide) => {
      const { namespace, ok, names, kubectl } = await apply(deployment('v1', { [CANARY]: '50% manual' }));
      await ok('status deploy/web');
      const pods = await names(POD);
      const { stdout } = await serin([`--kubeconfig=${rig.kubeconfig}`, '-n', namespace, 'adopt', 'deployment/web']);
      await kubectl('apply', `--server-side=${serverSide}`, '-f', rig.sandbox.write(`${namespace}.yaml`, stdout));
      await ok('status deploy/web');
      expect([await names(ROLLOUT), await names(POD)]).toEqual([['web-rollout'], pods]);
    },
  );

  test.for([
    ['in place', 2, blueGreen({ mode: 'InPlace' })],
    ['under scaleDown never', 0, blueGreen({ scaleDown: 'never' }, { replicas: 2 })],
    ['under scaleDown onsuccess', 1, blueGreen({ scaleDown: 'onsuccess' }, { replicas: 2 })],
  ] as const)('a Deployment is ejected %s with its pods and its Service', async ([, replicas, rollout]) => {
    const { ok, get, names } = await apply(service, deployment('v1', {}, replicas), rollout);
    await ok('status release');
    await ok('eject deployment/web');
    expect(await get(DEPLOYMENT)).toMatchObject({ spec: { replicas: 2 }, status: { availableReplicas: 2 } });
    expect([await names(ROLLOUT), (await get(SERVICE)).spec.selector]).toEqual([[], labels]);
  });
});
