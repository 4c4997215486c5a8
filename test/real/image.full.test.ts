// The Dockerfile's image, run as the pods that the chart makes. Each case goes on from the one before.
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { isBuiltin } from 'node:module';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, test } from 'vitest';
import { helm } from '../deploy/manifests.ts';
import { makeBaseImage } from '../rig/containers/base-image.ts';
import type { Container } from '../rig/containers/container.ts';
import { Pod } from '../rig/containers/pod.ts';
import { type Image, Workshop, whyNoImages } from '../rig/containers/workshop.ts';
import { describeOnRig, POD, waitFor } from '../rig/index.ts';
import { deployed, HOME } from '../rig/installation.ts';
import { App } from './helpers/app.ts';

const ROOT = deployed('..');
const PUBLIC_HOST = 'rollouts.test';
const JUDGE = { host: '10.96.0.80', port: 80 };

const VALUES = {
  controller: {
    args: ['--plugins=/plugins/plugins.yaml'],
    volumes: [{ name: 'plugins', configMap: { name: 'plugins' } }],
    volumeMounts: [{ name: 'plugins', mountPath: '/plugins' }],
  },
  dashboard: { enabled: true, publicUrl: `https://${PUBLIC_HOST}` },
};

// A plugin and a built-in provider each run on a thread whose file the image must have.
const STEPS = [
  { setWeight: 50 },
  { pause: {} },
  { plugin: { name: 'example/approval', config: { address: `http://${JUDGE.host}` } } },
  { analysis: { templates: [{ templateName: 'judge' }] } },
];

const TEMPLATE = {
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'AnalysisTemplate',
  metadata: { name: 'judge' },
  spec: {
    metrics: [
      {
        name: 'judge',
        successCondition: 'result.decision == "approved"',
        provider: { web: { url: `http://${JUDGE.host}/metric` } },
      },
    ],
  },
};

const options = {
  installed: false,
  routerCrds: false,
  workloads: false,
  unavailable: whyNoImages(['buildah', 'helm']),
};

describeOnRig('the image', options, (rig) => {
  const asked: string[] = [];
  let image: Image;
  let pods: Record<'leader' | 'standby' | 'dashboard', Pod>;
  let leader: Container;
  let standby: Container;
  let app: App;
  let token: string;

  beforeAll(async () => {
    const workshop = await Workshop.open(rig.sandbox, ['buildah']);
    // This is a checkout made under umask 077, whose modes COPY would keep.
    const context = rig.sandbox.path('context');
    for (const name of readdirSync(ROOT).filter((each) => !['node_modules', '.git'].includes(each)))
      cpSync(join(ROOT, name), join(context, name), { recursive: true });
    await workshop.run(['chmod', '-R', 'go=', context]);
    await workshop.buildah('build', `--build-arg=NODE=${await makeBaseImage(workshop)}`, '--tag=serin', context);
    image = await workshop.unpack('localhost/serin');
  }, 900_000);

  beforeAll(async () => {
    const judge = createServer(({ method, url }, response) => {
      asked.push(`${method} ${url?.split('/')[1]}`);
      response.setHeader('content-type', 'application/json').end('{"decision": "approved"}');
    }).listen(0, '127.0.0.1');
    rig.onStop(() => judge.close());
    await once(judge, 'listening');
    const services = [{ ...JUDGE, localPort: (judge.address() as AddressInfo).port }];

    await rig.kubectl('create', 'configmap', 'plugins', '-n', HOME, `--from-file=${join(ROOT, 'examples/plugins')}`);
    const values = rig.sandbox.write('values.json', VALUES);
    await helm('install', 'serin', deployed('chart'), '-n', HOME, '--kubeconfig', rig.kubeconfig, '--values', values);
    await rig.startWorkloads();
    const [first, second, dashboard] = await waitFor('three pods with addresses', async () => {
      const { items } = await rig.cluster.list<any>(POD, { namespace: HOME });
      const nameOf = ({ spec }) => spec.containers[0].name;
      const placed = items.filter(({ status }) => status.podIP);
      return placed.length === 3 && placed.sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
    });
    pods = {
      leader: await Pod.prepare(rig, first, image, services),
      standby: await Pod.prepare(rig, second, image, services),
      dashboard: await Pod.prepare(rig, dashboard, image),
    };
  });

  async function started(pod: Pod): Promise<Container> {
    const container = pod.start();
    for (const probe of ['livenessProbe', 'readinessProbe'] as const)
      await container.until(`its ${probe} passes`, () => pod.passes(probe));
    return container;
  }

  /** Runs another command in the controller's container, as `kubectl exec` would. */
  async function outputOf(...command: string[]): Promise<string> {
    const container = pods.standby.start({ command, args: [] });
    expect(await container.exited, container.logs()).toEqual({ code: 0, signal: null });
    return container.logs().trim();
  }

  async function holder(): Promise<string | undefined> {
    const { items } = await rig.cluster.request('GET', `/apis/coordination.k8s.io/v1/namespaces/${HOME}/leases`);
    return items[0]?.spec.holderIdentity?.split('_')[0];
  }

  async function completesCanary(version: string): Promise<void> {
    await app.update(version);
    await app.pausesAt(50);
    await app.promote();
    await app.restsOn(version);
  }

  /** Deletes the Secret to which the token is bound. The API server remembers a token as valid for some seconds more. */
  async function revoke(token: string, secret: string): Promise<void> {
    await rig.kubectl('delete', 'secret', secret, '-n', HOME);
    const review = { spec: { token } };
    const reviewed = () => rig.cluster.request('POST', '/apis/authentication.k8s.io/v1/tokenreviews', review);
    await waitFor('the token to be refused', async () => !(await reviewed()).status.authenticated);
  }

  async function tokenBoundTo(name: string): Promise<string> {
    const secret = await rig.cluster.request('POST', `/api/v1/namespaces/${HOME}/secrets`, { metadata: { name } });
    return pods.leader.requestToken(secret);
  }

  /** The audit log names the token of each write. */
  function hasWritten(resource: string, token: string): boolean {
    const { jti } = JSON.parse(Buffer.from(token.split('.')[1] as string, 'base64url').toString());
    const writes = readFileSync(rig.controlPlane.auditLog, 'utf8').split('\n');
    return writes.some((line) => line.includes(`JTI=${jti}`) && line.includes(`"resource":"${resource}"`));
  }

  test('has the command on PATH, with the version of the package', async () => {
    const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    expect(await outputOf('serin', '--version')).toBe(version);
    expect(await outputOf('node', '--version')).toMatch(/^v26\./);
    expect(image.config.Cmd ?? []).toEqual([]);
  });

  test('can load every package that it imports, even those that it loads late', async () => {
    const imported = filesUnder(join(image.root, 'app/dist'))
      .filter((file) => file.endsWith('.js') && !file.includes('/page/'))
      .flatMap((file) => [
        ...readFileSync(file, 'utf8').matchAll(/(?:^(?:import\b.*|\}) from |\bimport\()"([@\w][^"]*)"/gm),
      ]);
    const packages = [...new Set(imported.map(([, name]) => name as string))].filter((name) => !isBuiltin(name));
    expect(packages).toEqual(expect.arrayContaining(['undici', 'nodemailer', '@aws-sdk/credential-providers']));
    const script = `for (const name of ${JSON.stringify(packages)}) await import(name)`;
    await outputOf('sh', '-c', 'cd /app && node --input-type=module --eval "$0"', script);
  });

  test('holds no program that was built for one platform, and no tool of the build', () => {
    const files = filesUnder(join(image.root, 'app'));
    expect(files.filter((file) => readFileSync(file).subarray(0, 4).toString('latin1') === '\x7fELF')).toEqual([]);
    expect(files.filter((file) => /\/node_modules\/(typescript|esbuild|vitest)\//.test(file))).toEqual([]);
  });

  test('passes its probes as leader and as standby: as PID 1, not root, and with a read-only root', async () => {
    expect(await pods.leader.passes('livenessProbe')).toBe(false);
    token = await tokenBoundTo('first');
    pods.leader.projectToken(token);
    leader = await started(pods.leader);
    await leader.until('it leads', async () => (await holder()) === pods.leader.name);
    standby = await started(pods.standby);
    await standby.until('it stands by', () => standby.logs().includes('standing by'));

    const seen = (file) => readFileSync(`/proc/${leader.pid()}/${file}`, 'utf8');
    for (const line of [
      /^NSpid:.*\t1$/m,
      /^Uid:(\t1000){4}$/m,
      /^Gid:(\t1000){4}$/m,
      /^CapPrm:\t0+$/m,
      /^NoNewPrivs:\t1$/m,
    ])
      expect(seen('status')).toMatch(line);
    expect(seen('mounts')).toMatch(/^\S+ \/ \S+ ro\b/m);
  });

  test('completes a canary with a plugin from a ConfigMap and an analysis, and reports it in its metrics', async () => {
    app = await App.withoutRollout(rig, { replicas: 2, weights: [50], canary: { steps: STEPS } });
    await rig.cluster.apply(app.namespace, TEMPLATE);
    await app.createRollout();
    await app.restsOn('v1');
    await completesCanary('v2');
    expect(new Set(asked)).toEqual(new Set(['PUT changes', 'GET metric']));
    const metrics = await text(await pods.leader.send('metrics', { path: '/metrics' }));
    expect(metrics).toMatch(new RegExp(`^rollout_info\\{.*namespace="${app.namespace}".*\\} 1$`, 'm'));
    expect(leader.logs()).not.toMatch(/"level":"(warn|error)"/);
  });

  test('picks up a rotated token, and keeps its Lease when the old one is refused', async () => {
    expect(hasWritten('replicasets', token)).toBe(true);
    const old = token;
    token = await tokenBoundTo('second');
    pods.leader.projectToken(token);
    await revoke(old, 'first');
    // The Lease has a connection of its own, which reads the file again when it is next refused.
    await waitFor('a renewal with the new token', () => hasWritten('leases', token));
    await completesCanary('v3');
    expect(hasWritten('replicasets', token)).toBe(true);
    expect(await holder()).toBe(pods.leader.name);
    expect(leader.logs()).not.toContain('lost the Lease');
  });

  test('runs the dashboard, which serves its page and shows a visitor the Rollout', async () => {
    const dashboard = await started(pods.dashboard);
    const visit = (path, headers = {}, body?: object) =>
      pods.dashboard.send(
        'http',
        {
          path,
          method: body ? 'POST' : 'GET',
          headers: { host: PUBLIC_HOST, 'content-type': 'application/json', ...headers },
        },
        body && JSON.stringify(body),
      );
    const page = await text(await visit('/rollouts/'));
    const script = await visit(/<script[^>]* src="([^"]+)"/.exec(page)?.[1]);
    expect([script.statusCode, script.headers['content-type']]).toEqual([200, 'text/javascript; charset=utf-8']);
    await text(script);

    const here = `--namespace=${app.namespace}`;
    await rig.kubectl('create', 'serviceaccount', 'visitor', here);
    await rig.kubectl(
      'create',
      'rolebinding',
      'visitor',
      '--clusterrole=view',
      `--serviceaccount=${app.namespace}:visitor`,
      here,
    );
    const visitor = (await rig.kubectl('create', 'token', 'visitor', here)).trim();
    const rollouts = `/rollouts/api/v1/rollouts/${app.namespace}`;
    expect((await visit(rollouts)).resume().statusCode).toBe(401);
    const session = (await visit('/rollouts/api/v1/session', {}, { token: visitor })).resume();
    const stream = await visit(rollouts, { cookie: session.headers['set-cookie']?.[0]?.split(';')[0] });
    const events: string[] = [];
    // The stream is still open when the dashboard is told to stop, and must not keep it running.
    createInterface({ input: stream })
      .on('line', (line) => events.push(line))
      .on('error', () => {});
    await waitFor(
      () => `a row in ${events}`,
      () => events.some((event) => event.includes('"name":"web"')),
    );
    expect(await dashboard.stop()).toEqual({ code: 0, signal: null });
  });

  test('turns unready while its token is refused, and recovers with no restart when a new one comes', async () => {
    expect(await standby.stop()).toEqual({ code: 0, signal: null });
    await revoke(token, 'second');
    await leader.until('it gives up', () => leader.logs().includes('lost the Lease'));
    await leader.until('it is unready', async () => !(await pods.leader.passes('readinessProbe')));
    expect(await pods.leader.passes('livenessProbe')).toBe(true);
    expect(leader.logs()).toContain('Unauthorized');
    expect(leader.logs()).not.toContain(token);

    pods.leader.projectToken(await pods.leader.requestToken());
    await leader.until('it is ready', () => pods.leader.passes('readinessProbe'));
    await completesCanary('v4');
  });

  test('on SIGTERM releases the Lease and exits with 0, and the standby finishes the canary', async () => {
    standby = await started(pods.standby);
    await app.update('v5');
    await app.pausesAt(50);
    expect(await leader.stop()).toEqual({ code: 0, signal: null });
    expect(leader.logs()).toContain('released the Lease');
    await app.promote();
    await app.restsOn('v5');
    expect(await holder()).toBe(pods.standby.name);
  });
});

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
}
