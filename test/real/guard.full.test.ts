// The crash guard as a new user meets it: no setting, the kubelet's own back-off, and `serin status` in a pipeline.
import { beforeAll, expect, test } from 'vitest';
import { serin } from '../cli/in-process.ts';
import { describeOnRig, Prometheus, type Rig, waitFor } from '../rig/index.ts';
import { deployed } from '../rig/installation.ts';
import { freePort } from '../rig/sandbox.ts';
import { App } from './helpers/app.ts';

const timed = { canary: { steps: [25, 50].flatMap((setWeight) => [{ setWeight }, { pause: { duration: '30s' } }]) } };
const manual = { canary: { steps: [{ setWeight: 25 }, { pause: {} }] } };
const blueGreen = { blueGreen: { activeService: 'stable', previewService: 'canary', autoPromotionSeconds: 30 } };
const CRASHES = { startMs: 1000, crashesAfterMs: 12_000 };
const LONG = { timeout: 240_000 };

async function deploy(rig: Rig, strategy: object, behaviour: object = CRASHES) {
  const app = await App.deploy(rig, { replicas: 4, weights: [], spec: { strategy } });
  rig.kubelet.set(app.namespace, 'v2', behaviour);
  const run = (command: string) =>
    serin([`--kubeconfig=${rig.kubeconfig}`, '-n', app.namespace, ...command.split(' ')]);
  return { app, run };
}

describeOnRig('the crash guard', { routerCrds: false }, (rig) => {
  let prometheus: Prometheus;
  beforeAll(async () => {
    const port = await freePort();
    rig.startController({ args: ['--metricsPort', String(port)] });
    const rules = [deployed('chart/files/alerts.yaml')];
    prometheus = await Prometheus.start(rig.sandbox, { scrape: { serin: `127.0.0.1:${port}` }, rules });
  });

  test.concurrent.for([
    ['a canary with timed pauses', timed, 'Error', 'exit code 1'],
    ['blue-green', blueGreen, 'Error', 'exit code 1'],
    ['a manual pause', manual, 'Error', 'exit code 1'],
    ['memory kills', timed, 'OOMKilled', 'out of memory'],
  ] as const)(
    '%s: the release is aborted, and status fails and names the container',
    LONG,
    async ([name, strategy, reason, words]) => {
      const { app, run } = await deploy(rig, strategy, { ...CRASHES, reason });
      const startedAt = Date.now();
      await run('set image web *=v2');
      const { code, stderr } = await run('status web');
      console.log(`${name}: ${Math.round((Date.now() - startedAt) / 1000)} s\n${stderr}`);
      expect(code).toBe(1);
      expect(stderr).toMatch(
        new RegExp(`^error: Aborted: container "\\w+" of revision 2 crashed \\d+ times \\(${words}\\)`, 'm'),
      );
      await app.restsOn('v1', 'Degraded');
      expect((await run('why web')).stdout).toMatch(/\n\nAborted: container "\w+" of revision 2 crashed/);
    },
  );

  test.concurrent('a crashing release that was promoted by hand is reported, and undone at once', LONG, async () => {
    const { app, run } = await deploy(rig, manual);
    await app.update('v2');
    await app.until('the pause', ({ status }) => status.phase === 'Paused');
    await run('promote web --full');
    await app.until('StableCrashing', ({ status }) => status.conditions.some(({ type }) => type === 'StableCrashing'));
    expect(await run('status web')).toMatchObject({ code: 1, stderr: expect.stringContaining('keeps crashing') });
    const alerts = () => prometheus.query(`ALERTS{alertname="RolloutStableCrashing",namespace="${app.namespace}"}`);
    await waitFor('the alert', async () => (await alerts()).length === 1);
    const { stdout } = await run('why web');
    console.log(stdout);
    expect(stdout).toContain('serin undo web --to-revision 1 --full');
    expect((await run('undo web --to-revision 1 --full')).code).toBe(0);
    expect((await run('status web')).code).toBe(0);
    await app.restsOn('v1');
    await waitFor('the alert to end', async () => (await alerts()).length === 0);
  });
});

describeOnRig('the crash guard under a controller that is killed', { routerCrds: false }, (rig) => {
  test('the next one goes on from the same count', LONG, async () => {
    let controller = rig.startController();
    const { app } = await deploy(rig, timed);
    await app.update('v2');
    for (const crashes of [1, 2]) {
      await app.until(`crash ${crashes}`, ({ status }) => status.serin.guard?.crashes === crashes);
      await controller.stop('SIGKILL');
      controller = rig.startController();
    }
    await app.restsOn('v1', 'Degraded');
    expect((await app.rollout()).status.serin.cause).toMatch(/crashed 3 times/);
  });
});
