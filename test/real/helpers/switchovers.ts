// Changes other than a canary's steps, under continuous requests through Traefik.
import { expect, test } from 'vitest';
import { DEPLOYMENT } from '../../../src/api/kinds.ts';
import { waitFor } from '../../rig/index.ts';
import { App, type AppOptions } from './app.ts';
import { type Deploy, type Loaded, type Play, type Story, summarise } from './under-load.ts';

// A deleted pod must serve until Traefik has dropped its address, which takes up to 2 s, and longer on a busy machine.
export const CANARY: AppOptions = { replicas: 3, weights: [], route: 'HTTPRoute', preStopSeconds: 6 };

// With the shortest delays, so that the old pods go as early as Serin ever lets them.
export function blueGreen(settings = {}): AppOptions {
  const services = { activeService: 'stable', previewService: 'canary' };
  const delays = { scaleDownDelaySeconds: 0, abortScaleDownDelaySeconds: 1 };
  const strategy = { blueGreen: { ...services, ...delays, autoPromotionEnabled: false, ...settings } };
  return { ...CANARY, spec: { strategy } };
}

/** The route's Service selects every pod. */
export const BASIC: AppOptions = { ...CANARY, spec: { strategy: { canary: {} } } };

/** It names no replicas, as when an HPA sized the Deployment. */
export function migrating(options: AppOptions, scaleDown: string): AppOptions {
  const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'legacy', scaleDown };
  return { ...options, spec: { ...options.spec, workloadRef, template: undefined, replicas: undefined } };
}

async function preview(loaded: Loaded) {
  await loaded.app.update('v2');
  await loaded.app.until('the pause', ({ status }) => status.phase === 'Paused');
  await loaded.isServedBy('v1');
}

export const promotion: Story = async (loaded) => {
  await preview(loaded);
  await loaded.app.promote();
  await loaded.restsOn('v2');
};

export const abort: Story = async (loaded) => {
  await preview(loaded);
  await loaded.app.abort();
  await loaded.restsOn('v1', 'Degraded');
};

export const abortAfterPromote: Story = async (loaded, rig) => {
  const { app } = loaded;
  await preview(loaded);
  rig.kubelet.set(app.namespace, 'v2', { neverStarts: true });
  await app.promote();
  await app.until('the preview to grow', async () => (await app.podCounts()).v2 === app.options.replicas);
  await app.abort();
  await loaded.restsOn('v1', 'Degraded');
};

export const fastRollback: Story = async (loaded, rig) => {
  const { app } = loaded;
  const pods = await podNames(app);
  await preview(loaded);
  await app.promote();
  await app.until('the promotion', ({ status }) => status.stableRS === status.currentPodHash);
  await loaded.isServedBy('v2');
  const strategy = { blueGreen: { scaleDownDelaySeconds: 0 } };
  await rig.cluster.patch(app.ref, { spec: { template: app.template('v1'), strategy } });
  await loaded.restsOn('v1');
  expect(await podNames(app)).toEqual(pods);
};

export const lateRollback: Story = async (loaded) => {
  const { app } = loaded;
  await app.update('v2');
  await app.until('v1 to be shutting down', async () =>
    (await app.pods()).some((pod) => pod.metadata.deletionTimestamp),
  );
  await loaded.isServedBy('v2');
  await app.update('v1');
  await loaded.restsOn('v1');
};

/** Its pods answer `v1`. It is then paused and given the template `v2`, so that the Rollout's pods can be told from them. */
export const deployment: Deploy = async (rig, options) => {
  const app = await App.withoutRollout(rig, options);
  const { replicas } = options;
  const ref = { kind: DEPLOYMENT, namespace: app.namespace, name: 'legacy' };
  const spec = { replicas, selector: { matchLabels: { app: 'web' } }, template: app.template('v1') };
  await rig.cluster.apply(app.namespace, {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: ref.name },
    spec,
  });
  await app.createRoute();
  await waitFor('the Deployment', async () => (await rig.cluster.get<any>(ref)).status.availableReplicas === replicas);
  await rig.cluster.patch(ref, { spec: { paused: true, template: app.template('v2') } });
  return app;
};

export const migration: Story = async (loaded) => {
  const { app } = loaded;
  await app.createRollout();
  await loaded.restsOn('v2');
  expect(await app.podCounts()).toEqual({ v2: app.options.replicas });
};

export const restart: Story = async (loaded, rig) => {
  const { app } = loaded;
  const old = await podNames(app);
  // Pods' times of creation are whole seconds.
  const restartAt = new Date(Date.now() + 1000).toISOString().replace(/\.\d+/, '');
  await rig.cluster.patch(app.ref, { spec: { restartAt } });
  await app.until('the restart', ({ status }) => status.restartedAt);
  await loaded.restsOn('v1');
  expect((await podNames(app)).filter((name) => old.includes(name))).toEqual([]);
};

async function podNames(app: App): Promise<string[]> {
  return (await app.pods()).map((pod) => pod.metadata.name);
}

export function losesNoRequest(play: Play, cases: [string, AppOptions, Story, Deploy?][]) {
  test.concurrent.for(cases)('%s loses no request', async ([, options, story, deploy], { annotate }) => {
    const outcome = await play(options, story, deploy);
    await annotate(summarise(outcome));
    const { app, lost, served } = outcome;
    const ends = [lost[0], lost.at(-1)].map((request) => `${request?.outcome} at ${request?.at}`);
    expect(lost.length, `Lost requests, from ${ends.join(' to ')}\n${await app.describe()}\n`).toBe(0);
    const staysOnV1 = [abort, abortAfterPromote, restart].includes(story);
    expect(Object.keys(served)).toEqual(staysOnV1 ? ['v1'] : ['v1', 'v2']);
  });
}
