// A Rollout whose ConfigMap comes from Kustomize's generator, which gives each content a name of its own.
import { mkdirSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { CONFIG_MAP } from '../../src/api/kinds.ts';
import { Configured, configMapRef, rolloutWith } from '../config/configured.ts';
import { describeOnRig } from '../rig/index.ts';
import { placeOn } from './helpers/config-venue.ts';

// Kustomize has to be told where a Rollout names a ConfigMap.
const FIELD = { kind: 'Rollout', path: 'spec/template/spec/containers/envFrom/configMapRef/name' };
const REFERENCES = { nameReference: [{ kind: 'ConfigMap', version: 'v1', fieldSpecs: [FIELD] }] };

describeOnRig('kubectl apply -k with pruning', { routerCrds: false, concurrent: true }, (rig) => {
  beforeAll(() => void rig.startController());

  /** Deploys `blue`, and applies `green`, which prunes the ConfigMap of `blue`. */
  async function inMidUpdate(spec: object) {
    const web = new Configured(await placeOn(rig), 'web');
    const { namespace } = web.place;
    mkdirSync(rig.sandbox.path(namespace));
    rig.sandbox.write(`${namespace}/rollout.json`, rolloutWith('web', [configMapRef('app')], spec));
    rig.sandbox.write(`${namespace}/references.json`, REFERENCES);
    const apply = (value: string) => {
      rig.sandbox.write(`${namespace}/kustomization.yaml`, {
        namespace,
        labels: [{ pairs: { release: 'web' } }],
        resources: ['rollout.json'],
        configurations: ['references.json'],
        configMapGenerator: [{ name: 'app', literals: [`value=${value}`] }],
      });
      const pruning = ['--prune', '--selector=release=web', '--prune-allowlist=core/v1/ConfigMap'];
      return rig.kubectl('apply', `-n=${namespace}`, '-k', rig.sandbox.path(namespace), ...pruning);
    };

    const [, first] = /configmap\/(app-\w{10}) created/.exec(await apply('blue')) ?? [];
    await web.reaches('Healthy', { 'v1 blue': 2 });
    expect((await apply('green')).match(/\S+ pruned/g)).toEqual([`configmap/${first} pruned`]);
    expect(await rig.cluster.get({ kind: CONFIG_MAP, namespace, name: first })).toBeUndefined();
    return { web, apply, first };
  }

  test('the stable scales on its old content, in mid-update and after an abort', async () => {
    const { web, apply } = await inMidUpdate({ config: { configMaps: 'Snapshot' } });
    await web.reaches('Paused', { 'v1 blue': 1, 'v1 green': 1 });
    await web.set({ replicas: 6 });
    await web.reaches('Paused', { 'v1 blue': 3, 'v1 green': 3 });

    await web.abort();
    await web.reaches('Degraded', { 'v1 blue': 6 });
    await web.set({ replicas: 8 });
    await web.reaches('Degraded', { 'v1 blue': 8 });
    await web.replacePods();
    await web.reaches('Degraded', { 'v1 blue': 8 });

    await apply('blue');
    await web.reaches('Healthy', { 'v1 blue': 2 });
    expect(await web.replicaSets()).toHaveLength(2);
  });

  test("the control: without spec.config the stable's pods name a ConfigMap that is gone", async () => {
    const { web, first } = await inMidUpdate({});
    await web.reaches('Paused', { [`v1 (no ConfigMap/${first})`]: 1, 'v1 green': 1 });
  });
});
