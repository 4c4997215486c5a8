// Every verb of the command line, on a real control plane with the real controller.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { ANALYSIS_RUN, DEPLOYMENT, EXPERIMENT, refTo } from '../../src/api/kinds.ts';
import { serin } from '../cli/in-process.ts';
import { describeOnRig, POD, waitFor } from '../rig/index.ts';
import { SERIN } from '../suite/program.ts';
import { App, type AppOptions } from './helpers/app.ts';

const ARGO = 'argoproj.io/v1alpha1';
const RBAC = 'rbac.authorization.k8s.io';
const WAIT = { timeoutMs: 120_000, intervalMs: 100 };

/** It never ends by itself: its Job's pod runs for good. */
const endless = (name = 'check') => ({
  name,
  provider: {
    job: {
      spec: {
        template: {
          spec: { restartPolicy: 'Never', containers: [{ name: 'c', image: 'check', command: ['sleep', 'infinity'] }] },
        },
      },
    },
  },
});

const object = (kind: string, name: string, spec: object) => ({ apiVersion: ARGO, kind, metadata: { name }, spec });
const squeezed = (text: string) => text.replace(/ +/g, ' ');
const oneLine = (words: RegExp) => ({
  code: 1,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^error: .*${words.source}.*\\n$`)),
});

describeOnRig('the command line', { routerCrds: ['HTTPRoute'] }, (rig) => {
  beforeAll(() => void rig.startController({ settleSeconds: 0 }));

  const cliIn = (namespace: string) => {
    const start = (command: string, size?: Parameters<typeof serin>[1]) =>
      serin([`--kubeconfig=${rig.kubeconfig}`, '-n', namespace, ...command.split(' ')], size);
    const ok = async (command: string) => {
      const { stdout, stderr, code } = await start(command);
      expect(code, `${command}: ${stderr}`).toBe(0);
      return squeezed(stdout);
    };
    const json = async (command: string) => JSON.parse(await ok(`${command} -o json`));
    const shows = (command: string, words: string) => {
      let last = '';
      const check = async () => {
        last = await ok(command);
        return last.includes(words) && last;
      };
      return waitFor(async () => `"${words}" from ${command}:\n${last}`, check, { ...WAIT, intervalMs: 400 });
    };
    return { start, ok, json, shows };
  };
  const deploy = async (options: Partial<AppOptions> = {}) => {
    const app = await App.deploy(rig, { replicas: 2, weights: [50], ...options });
    return { app, ...cliIn(app.namespace) };
  };
  const printed = (running: ReturnType<typeof serin>, words: RegExp) =>
    waitFor(
      async () => `${words} in:\n${JSON.stringify(running.output)}`,
      () => words.test(squeezed(running.output.stdout)),
      WAIT,
    );
  const file = (name: string, ...objects: object[]) =>
    rig.sandbox.write(name, objects.map((each) => stringify(each)).join('---\n'));

  test.concurrent('a change to a ConfigMap is followed, shown and undone', async () => {
    const app = await App.withoutRollout(rig, { replicas: 2, weights: [50] });
    const { ok, start } = cliIn(app.namespace);
    const apply = (...objects: object[]) =>
      rig.kubectl('apply', '-n', app.namespace, '-f', file('configured.yaml', ...objects));
    const settings = (level: string) => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'app', labels: { 'kustomize.toolkit.fluxcd.io/name': 'shop' } },
      data: { 'app.yaml': `port: 80\nlevel: ${level}\n` },
    });
    const rollout = app.manifests('v1').find(({ kind }) => kind === 'Rollout');
    rollout.spec.config = { configMaps: 'Snapshot', settleSeconds: 2 };
    rollout.spec.template.spec.volumes = [{ name: 'settings', configMap: { name: 'app' } }];
    await apply(settings('info'), rollout);
    await ok('status web');

    await apply(settings('debug'));
    expect(await ok('status web --until paused')).toMatch(/^Progressing.*Paused - CanaryPauseStep\n$/s);
    expect(await ok('why web')).toContain('only in its configuration: ConfigMap "app"');
    expect(await ok('history web')).toContain('~ app.yaml\n 2 - level: info\n 2 + level: debug\n');
    await ok('promote web');
    await ok('status web');

    const { generation } = (await app.rollout()).metadata;
    expect((await start('undo web --full')).stderr).toContain('revert the change in the source that Flux syncs');
    await apply(settings('debug'), rollout);
    await ok('status web');
    expect(await ok('why web')).toMatch(/revision 3 is stable.*what revision 1 had of ConfigMap "app"/s);
    expect((await app.rollout()).metadata.generation).toBe(generation);

    await apply(settings('trace'));
    await ok('abort web');
    expect(await start('status web')).toMatchObject({ code: 1, stderr: expect.stringContaining('revision 4') });
  });

  test.concurrent('set image, get, why, promote, status, history and undo', async () => {
    const { app, ok, json, start } = await deploy({ route: 'HTTPRoute', replicas: 4, weights: [25] });
    expect(await ok('set image web web=v2')).toBe('rollout "web" image updated\n');
    const waiting = start('status web');
    await app.pausesAt(25);

    const tree = await ok('get ro web');
    expect(tree).toContain('Status: ‖ Paused\n');
    expect(tree).toContain('Step: 2 of 2\n SetWeight: 25\n ActualWeight: 25\n');
    expect(tree).toContain('25% revision 2, 75% revision 1\n read from HTTPRoute web\n');
    expect(tree).toMatch(/revision:2.*ReplicaSet ✔ Healthy.*Pod ✔ Running.*revision:1/s);
    const view = await json('get rollout web');
    expect(view.revisions.map(({ replicaSet }) => replicaSet.pods.length)).toEqual([1, 4]);
    expect(parse((await start('get rollout web -o yaml')).stdout)).toEqual(view);
    expect(await ok('why web')).toContain(`serin promote web -n ${app.namespace} --kubeconfig ${rig.kubeconfig}\n`);
    expect(await ok('status web --watch=false')).toBe('Paused - CanaryPauseStep\n');
    expect(await start('status web -t 300ms')).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error: /m) });

    await printed(waiting, /Paused - CanaryPauseStep\n$/);
    expect(await ok('promote web')).toBe("rollout 'web' promoted\n");
    expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringMatching(/\nHealthy\n$/) });
    expect(await ok('promote web')).toBe("rollout 'web' unchanged: no update is under way\n");
    expect(await ok('history web')).toMatch(
      /Revision 2 stable.*\n ~ spec.containers\[web\].image v1 → v2\n\nRevision 1/,
    );

    expect(await start('undo web --to-revision=7')).toEqual(oneLine(/no revision 7.*1, 2/));
    expect(await ok('undo web')).toBe("rollout 'web' undo\n");
    expect(await ok('promote web --full')).toBe("rollout 'web' fully promoted\n");
    expect(await ok('status web')).toMatch(/Healthy\n$/);
    expect((await json('history web')).revisions).toMatchObject([
      { number: 3, formerNumbers: [1], images: ['v1'], roles: ['stable'] },
      { number: 2 },
    ]);
  });

  test.concurrent('abort, retry, pause and resume, seen by watches', async () => {
    const { app, ok, start } = await deploy();
    const [listing, tree] = [start('list ro -w --timestamps'), start('get rollout web -w', { columns: 100, rows: 50 })];
    await printed(listing, /Z web Canary Healthy 2\/2 100 2\/2 2 2 2\n/);

    await ok('set image web *=v2');
    expect(await ok('abort web')).toBe("rollout 'web' aborted\n");
    expect(await start('status web')).toMatchObject({ code: 1, stderr: expect.stringContaining('RolloutAborted') });
    expect(await start('status web -w=false')).toMatchObject({ code: 1, stdout: 'Degraded\n' });
    expect(await ok('promote web')).toContain('unchanged: the update is aborted');
    await Promise.all([printed(tree, /Degraded/), printed(listing, /Degraded - 0 /)]);

    expect(await ok('pause web')).toBe("rollout 'web' paused\n");
    expect(await ok('retry rollout web')).toBe("rollout 'web' retried\n");
    await app.until('the hold', ({ status }) => status.message === 'manually paused');
    expect(await ok('resume web')).toBe("rollout 'web' resumed\n");
    await app.pausesAt(50);

    await printed(listing, /Degraded - 0 .*Paused 2\/2 50 /s);
    await printed(tree, /CanaryPauseStep/);
    for (const watch of [listing, tree]) {
      watch.interrupt();
      expect(await watch).toMatchObject({ code: 0, stderr: '' });
    }
    expect(listing.output.stdout.match(/NAME/g)).toHaveLength(1);
    expect(tree.output.stdout).toContain('\x1b[33m‖ Paused');
    expect(await ok('get rollout web -w --timeout-seconds 2')).not.toContain('\x1b');
  });

  test.concurrent('two promotes 0.4 s apart pass one pause, and one that names its place passes the next', async () => {
    const { app, ok, json, start, shows } = await deploy({ replicas: 3, weights: [5, 10] });
    await ok('set image web web=v2');
    await shows('why web', 'paused at step 2 of 4');
    const before = await json('status web --watch=false');
    const both = await Promise.all([0, 400].map((ms) => setTimeout(ms).then(() => start('promote web'))));
    // The other is refused, or finds that the controller has yet to act on the first.
    expect(both.filter(({ stdout }) => stdout === "rollout 'web' promoted\n")).toHaveLength(1);
    await shows('why web', 'paused at step 4 of 4');

    expect(await start(`promote web --place ${before.place}`)).toEqual(oneLine(/it is now at step 4 of 4/));
    const { place } = await json('status web --watch=false');
    expect(await ok(`promote web --place ${place}`)).toBe("rollout 'web' promoted\n");
    await app.restsOn('v2');
    await ok('set image web web=v3');
    expect(await start(`abort web --place ${place}`)).toEqual(oneLine(/has moved on: .*(revision|template)/));
  });

  test.concurrent('a pipeline waits for its image and its pause, and undoes in full', async () => {
    const { app, ok, start } = await deploy();
    await rig.kubectl('label', 'rollout', 'web', 'tier=front', '-n', app.namespace);
    const waiting = start('status -l tier=front --image v2 --until paused');
    await printed(waiting, /^web: Progressing - waiting for v2 to be applied\n$/);
    await ok('set image web web=v2');
    expect(await waiting).toMatchObject({ code: 0, stderr: expect.stringContaining('web: step 1 of 2 passed') });
    await ok('promote web');
    await ok('status web --revision 2');

    expect(await ok('undo web --full')).toBe("rollout 'web' undo\n");
    expect(await ok('status web --image v1')).toMatch(/Healthy\n$/);
    const late = await start('status web --image v2');
    expect(late).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error: Revision 2 was rolled back/) });
    expect(await start('status -l tier=back')).toEqual(oneLine(/No Rollout in namespace .* has the labels/));
  });

  test.concurrent('restart replaces the pods', async () => {
    const { app, ok } = await deploy({ replicas: 1 });
    const [old] = await app.pods();
    expect(await ok('restart web --in 1s')).toBe("rollout 'web' restarts in 1s\n");
    await app.until('the restart', ({ spec, status }) => status.restartedAt === spec.restartAt);
    await app.restsOn('v1');
    expect((await app.pods())[0].metadata.uid).not.toBe(old.metadata.uid);
  });

  test.concurrent('set image and undo reach through workloadRef, in blue-green', async () => {
    const blueGreen = { activeService: 'stable', previewService: 'canary', autoPromotionEnabled: false };
    const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'source' };
    const spec = { template: undefined, workloadRef, strategy: { blueGreen } };
    const app = await App.withoutRollout(rig, { replicas: 1, weights: [], spec });
    const { ok, start } = cliIn(app.namespace);
    const source = { replicas: 0, selector: { matchLabels: { app: 'web' } }, template: app.template('v1') };
    await rig.cluster.apply(app.namespace, { ...object('Deployment', 'source', source), apiVersion: 'apps/v1' });
    await app.createRollout();
    await ok('status web');

    expect(await start('set image web wbe=v2')).toEqual(oneLine(/Deployment "source" has no container "wbe".*: web/));
    expect(await ok('set image web web=v2')).toBe('deployment "source" image updated\n');
    const waiting = start('status web');
    await printed(waiting, /Paused - BlueGreenPause/);
    expect(await ok('get rollout web')).toMatch(/▸ 2 pause until promoted.*v2 \(preview\)\n v1 \(stable, active\)/s);
    await ok('undo web');
    expect(await waiting).toMatchObject({ code: 1, stderr: expect.stringContaining('Revision 2 was rolled back') });
    await ok('status web');
    const deployment = await rig.cluster.get<any>({ kind: DEPLOYMENT, namespace: app.namespace, name: 'source' });
    expect(deployment.spec.template.metadata.labels).toEqual({ app: 'web' });
    expect(deployment.spec.template.spec.containers[0].image).toBe('v1');
  });

  test.concurrent('why names an image that cannot be pulled, and a quota', async () => {
    const { app, ok, shows } = await deploy({ replicas: 1, weights: [] });
    rig.kubelet.set(app.namespace, 'v2', { neverStarts: true });
    await ok('set image web web=v2');
    const isStuck = ({ spec }) => spec.containers[0].image === 'v2' && spec.nodeName;
    const pod = await waitFor('a new pod', async () => (await app.pods()).find(isStuck), WAIT);
    const state = { waiting: { reason: 'ImagePullBackOff', message: 'Back-off pulling image "v2"' } };
    const containerStatuses = [{ name: 'web', image: 'v2', imageID: '', ready: false, restartCount: 0, state }];
    await rig.cluster.patch(refTo(POD, pod), { status: { containerStatuses } }, 'status');
    const answer = await shows('why web', '1 pod of revision 2 cannot pull v2');
    expect(answer).toContain(`kubectl describe pod ${pod.metadata.name} -n ${app.namespace}`);

    const hard = { pods: '1' };
    const quota = { ...object('ResourceQuota', 'small', { hard }), apiVersion: 'v1' };
    await rig.cluster.apply(app.namespace, quota);
    const ref = {
      kind: { ...POD, kind: quota.kind, plural: 'resourcequotas' },
      namespace: app.namespace,
      name: 'small',
    };
    await rig.cluster.patch(ref, { status: { hard, used: hard } }, 'status');
    await ok('set image web web=v3');
    expect(await shows('why web', 'revision 3 cannot be created within the quota')).toContain('exceeded quota: small');
  });

  test.concurrent('create, create analysisrun and terminate analysisrun', async () => {
    const namespace = await rig.namespace();
    const { ok, json, start } = cliIn(namespace);
    const inner = object('ClusterAnalysisTemplate', `shared-${namespace}`, { metrics: [endless('inner')] });
    const templates = [{ templateName: inner.metadata.name, clusterScope: true }];
    const outer = object('AnalysisTemplate', 'smoke', { args: [{ name: 'url' }], metrics: [endless()], templates });
    const path = file('templates.yaml', inner, { apiVersion: 'v1', kind: 'ConfigMap' }, outer);
    expect(await start(`create -f ${path}`)).toEqual({
      code: 0,
      stdout: `clusteranalysistemplate.argoproj.io/${inner.metadata.name} created\nanalysistemplate.argoproj.io/smoke created\n`,
      stderr: expect.stringContaining('left out 1 object'),
    });

    expect(await start('create analysisrun --from smoke')).toEqual(oneLine(/url/));
    expect(await start('create analysisrun --from smoke --global')).toEqual(
      oneLine(/no ClusterAnalysisTemplate "smoke"/),
    );
    const { name } = await json('create ar --from smoke -a url=http://a/?b=c');
    expect(name).toMatch(/^smoke-\w+$/);
    const run = (name: string) => rig.cluster.get<any>({ kind: ANALYSIS_RUN, namespace, name });
    expect((await run(name)).spec).toMatchObject({
      args: [{ name: 'url', value: 'http://a/?b=c' }],
      metrics: [{ name: 'check' }, { name: 'inner' }],
    });
    expect(await ok(`terminate ar ${name}`)).toBe(`analysisRun '${name}' terminated\n`);
    await waitFor('the run to end', async () => (await run(name)).status?.completedAt, WAIT);
    expect(await ok(`terminate ar ${name}`)).toContain('unchanged: it has already ended');

    const command = `create analysisrun --from-file ${file('one.yaml', inner)} --name mine --instance-id other`;
    expect(await ok(command)).toBe('analysisrun.argoproj.io/mine created\n');
    expect(Object.values((await run('mine')).metadata.labels)).toEqual(['other']);
  });

  test.concurrent('create --watch, and list, get, terminate and retry an Experiment', async () => {
    const namespace = await rig.namespace();
    const { ok, start, shows } = cliIn(namespace);
    expect(await start('list experiments')).toEqual({ code: 0, stdout: '', stderr: 'No resources found.\n' });
    const template = { metadata: { labels: { app: 'a' } }, spec: { containers: [{ name: 'a', image: 'v1' }] } };
    const templates = [{ name: 'a', selector: { matchLabels: { app: 'a' } }, template }];
    const watch = start(
      `create -w -f ${file('trial.yaml', object('Experiment', 'trial', { templates, duration: '1h' }))}`,
    );
    await printed(watch, /^experiment.argoproj.io\/trial created\n.*Experiment ◌ Running.* left.*Pod ✔ Running/s);
    watch.interrupt();
    expect((await watch).code).toBe(0);
    expect(await ok('list exp -A --name trial')).toMatch(new RegExp(`\n${namespace} trial Running 1h \\w+ \\w+\n$`));

    expect(await ok('terminate experiment trial')).toBe("experiment 'trial' terminated\n");
    await shows('get experiment trial', 'Status: ✔ Successful');
    await rig.cluster.patch({ kind: EXPERIMENT, namespace, name: 'trial' }, { spec: { terminate: false } });
    expect(await ok('retry experiment trial')).toBe("experiment 'trial' retried\n");
    await shows('get exp trial', 'Status: ◌ Running');
  });

  test.concurrent('a denied request is one line, and a reader of Rollouts alone still sees those', async () => {
    const { app, ok, start } = await deploy({ replicas: 1, route: 'HTTPRoute' });
    const metadata = { name: 'viewer' };
    const rules = [{ apiGroups: ['argoproj.io'], resources: ['rollouts'], verbs: ['get'] }];
    const binding = {
      roleRef: { apiGroup: RBAC, kind: 'Role', name: 'viewer' },
      subjects: [{ kind: 'Group', name: 'viewers' }],
    };
    await rig.cluster.apply(
      app.namespace,
      { apiVersion: `${RBAC}/v1`, kind: 'Role', metadata, rules },
      { apiVersion: `${RBAC}/v1`, kind: 'RoleBinding', metadata, ...binding },
    );
    const viewer = '--as ann --as-group staff --as-group viewers';
    await waitFor('the role', async () => (await start(`why web ${viewer}`)).code === 0, WAIT);
    expect(await ok(`get rollout web ${viewer}`)).toMatch(/Healthy.*may not read them: .*HTTPRoute, ReplicaSet/s);
    expect(await start(`pause web ${viewer}`)).toEqual(oneLine(/User "ann" cannot patch.*Ask an administrator/));
    expect(await start('get rollout web --as ann')).toEqual(oneLine(/User "ann" cannot get/));
    expect(await start('list rollouts --token stale')).toEqual(oneLine(/Unauthorized\. Sign in/));
    for (const command of ['get rollout', 'get rollout -w', 'status', 'promote', 'undo', 'why', 'history'])
      expect(await start(`${command} absent`)).toEqual(oneLine(/There is no Rollout "absent" in namespace/));
  });

  test.concurrent('a cluster that hangs up, or never answers, is one line', async ({ onTestFinished }) => {
    const server = createServer(({ url, socket }) => void (url?.includes('/cut/') && socket.destroy()));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    const flag = `--server http://127.0.0.1:${(server.address() as any).port}`;
    for (const command of ['get rollout web', 'status web', 'abort web'])
      expect(await cliIn('cut').start(`${command} ${flag}`)).toEqual(oneLine(/at http:.*Check that the cluster is up/));
    const { start } = cliIn('silent');
    expect(await start(`list ro ${flag} --request-timeout=200ms`)).toEqual(oneLine(/no answer within 0.2 s/));
    expect(await start(`status web ${flag} --timeout=200ms`)).toEqual(oneLine(/had not answered/));
  });

  test.concurrent("kubectl's flags take precedence over the kubeconfig", async () => {
    const { clusters, users } = parse(readFileSync(rig.kubeconfig, 'utf8'));
    const list = (flags: string) => serin(['list', 'ro', '-n', 'default', ...flags.split(' ')]);
    const found = { code: 0, stderr: 'No resources found.\n' };
    const empty = `--kubeconfig ${rig.sandbox.write('empty.yaml', '')}`;
    const bare = `${empty} -s ${clusters[0].cluster.server} --token ${users[0].user.token}`;
    const trusting = `${bare} --certificate-authority ${rig.controlPlane.serving.cert}`;
    expect(await list(bare)).toEqual(oneLine(/certificate/));
    expect(await list(trusting)).toMatchObject(found);
    expect(await list(`${trusting} --tls-server-name other.test`)).toEqual(oneLine(/other\.test/));
    expect(await list(`${bare} --insecure-skip-tls-verify=true`)).toMatchObject(found);
    expect(await list(`${trusting} -n a/b`)).toEqual(oneLine(/cannot be a namespace/));

    const parts = `--kubeconfig ${rig.sandbox.write('no-context.yaml', stringify({ clusters, users }))}`;
    expect(await list(`${parts} --cluster ${clusters[0].name} --user ${users[0].name}`)).toMatchObject(found);
    expect(await list(`${parts} --cluster ${clusters[0].name} --user bob`)).toEqual(oneLine(/no user "bob"/));
  });

  test.concurrent('as a process, and completing names', async () => {
    const { app } = await deploy({ replicas: 1 });
    const config = parse(readFileSync(rig.kubeconfig, 'utf8'));
    config.contexts[0].context.namespace = app.namespace;
    const env = { PATH: process.env.PATH, KUBECONFIG: rig.sandbox.write('in-namespace.yaml', stringify(config)) };
    const script = `
      serin() { '${[process.execPath, ...SERIN].join("' '")}' "$@"; }
      ${(await serin(['completion', 'bash'])).stdout}
      COMP_WORDS=(serin get ro w); COMP_CWORD=3; _serin
      serin status "\${COMPREPLY[@]}"`;
    expect(await promisify(execFile)('bash', ['--norc', '-c', script], { env })).toEqual({
      stdout: 'Healthy\n',
      stderr: '',
    });
  });

  // Last, and alone.
  test('missing CRDs are one line', async () => {
    await rig.kubectl('delete', 'crd', 'experiments.argoproj.io');
    const { start } = cliIn('default');
    const line = oneLine(/no Experiment CRD\. Install the CRDs with `serin crds/);
    await expect.poll(() => start('list experiments'), { timeout: WAIT.timeoutMs }).toEqual(line);
    const path = file('late.yaml', object('Experiment', 'late', {}));
    for (const command of ['get exp late', 'get exp late -w', 'terminate exp late', `create -f ${path}`])
      expect(await start(command)).toEqual(line);
  });
});
