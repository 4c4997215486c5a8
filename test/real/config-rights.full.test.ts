// Snapshots under the roles that the chart makes. Each case starts from the one before.
import { beforeAll, expect, test } from 'vitest';
import { Configured, configMapRef, put, secretRef } from '../config/configured.ts';
import { whyMissing } from '../rig/binaries.ts';
import { type Child, describeOnRig, waitFor } from '../rig/index.ts';
import { ACCOUNT } from '../rig/installation.ts';
import { grantByChart, placeOn } from './helpers/config-venue.ts';

const SOURCES = [configMapRef('app'), secretRef('db')];
const CONFIG = { configMaps: 'Snapshot', settleSeconds: 1 };

function namesTheValue(web: Configured, value: string) {
  return web.place.eventually(async () =>
    expect((await web.rollout()).status).toMatchObject({
      phase: 'Degraded',
      message: expect.stringContaining(`controller.snapshots.${value}`),
    }),
  );
}

describeOnRig('the rights for snapshots', { routerCrds: false, unavailable: whyMissing(['helm']) }, (rig) => {
  let controller: Child;
  let web: Configured;
  let fresh: Configured;

  async function deploy(spec: object) {
    const place = await placeOn(rig);
    await put(place, 'ConfigMap', 'app', 'blue');
    await put(place, 'Secret', 'db', 'old');
    return Configured.create(place, 'web', SOURCES, spec);
  }

  beforeAll(async () => {
    await grantByChart(rig);
    controller = rig.startController();
  });

  test('by default ConfigMaps are copied, and their copies deleted', async () => {
    web = await deploy({ config: CONFIG, revisionHistoryLimit: 0 });
    await web.reaches('Healthy', { 'v1 blue old': 2 });
    await put(web.place, 'ConfigMap', 'app', 'green');
    await web.reaches('Paused', { 'v1 blue old': 1, 'v1 green old': 1 });
    await web.promote();
    await web.reaches('Healthy', { 'v1 green old': 2 });
    await web.place.eventually(async () => expect(await web.copies()).toHaveLength(1));
    expect(rig.writes().filter(({ code }) => code === 403)).toEqual([]);
  });

  test('by default a Rollout with snapshots of Secrets names the value, starts nothing, and aborts and scales', async () => {
    fresh = await deploy({ config: { secrets: 'Snapshot' } });
    await namesTheValue(fresh, 'secrets');

    await put(web.place, 'ConfigMap', 'app', 'red');
    await web.reaches('Paused', { 'v1 green old': 1, 'v1 red old': 1 });
    await web.set({ config: { secrets: 'Snapshot' } });
    await namesTheValue(web, 'secrets');
    // The scaling that follows shows that the controller has seen the new template.
    await web.setTemplate('v2', SOURCES);
    await web.set({ replicas: 4 });
    await web.reaches('Degraded', { 'v1 green old': 3, 'v1 red old': 1 });
    await web.abort();
    await web.reaches('Degraded', { 'v1 green old': 4 });
    await web.set({ replicas: 2 });
    await web.reaches('Degraded', { 'v1 green old': 2 });
    await namesTheValue(web, 'secrets');
    expect(JSON.stringify(await web.replicaSets())).not.toContain('"v2"');
    expect(await fresh.replicaSets()).toEqual([]);
  });

  test('once the value is set, both go on under the same controller, the aborted one after a retry', async () => {
    await grantByChart(rig, 'controller.snapshots.secrets=true');
    await fresh.reaches('Healthy', { 'v1 blue old': 2 });
    await web.place.eventually(async () => expect(await web.copies(['Secret'])).toHaveLength(1));
    await web.reaches('Degraded', { 'v1 green old': 2 });
    await web.retry();
    await web.reaches('Paused', { 'v1 green old': 1, 'v2 red old': 1 });
    await web.promote();
    await web.reaches('Healthy', { 'v2 red old': 2 });
    await put(web.place, 'Secret', 'db', 'new');
    await web.reaches('Paused', { 'v2 red old': 1, 'v2 red new': 1 });
    expect(controller.process.exitCode).toBeNull();
  });

  test('with both values taken away in mid-update, it aborts and scales with the copies that it has', async () => {
    await controller.stop();
    await grantByChart(rig, 'controller.snapshots.configMaps=false');
    await waitFor('the right to be gone', () =>
      rig.kubectl('auth', 'can-i', 'list', 'configmaps', `--as=${ACCOUNT}`).then(
        () => false,
        ({ stdout }) => stdout.startsWith('no'),
      ),
    );
    rig.startController();
    await namesTheValue(web, 'configMaps');
    await web.abort();
    await web.set({ replicas: 3 });
    await web.reaches('Degraded', { 'v2 red old': 3 });
  });
});
