// Snapshots of configuration, where the controller's watches lag, fail or reach a limit.
import { expect, test } from 'vitest';
import { CONFIG_MAP, REPLICA_SET, ROLLOUT } from '../../src/api/kinds.ts';
import { COPY } from '../../src/api/labels.ts';
import { intercept } from '../../src/cluster/intercept.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { MOST_IN_NAMESPACE } from '../../src/controllers/rollout/originals/watches.ts';
import { MOST_SNAPSHOTS } from '../../src/core/observe/config.ts';
import { Scheduler } from '../../src/runtime/scheduler/scheduler.ts';
import { Shop } from './shop.ts';

const settings = (name = 'settings') => ({ kind: CONFIG_MAP, namespace: 'shop', name });
const named = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}-${index}`);

class ConfiguredShop extends Shop {
  add(name = 'web', names = ['settings'], namespace = 'shop') {
    for (const each of names) {
      const object = {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: each, namespace },
        data: { version: '1' },
      };
      if (!this.store.get({ ...settings(each), namespace })) this.store.create(CONFIG_MAP, object);
    }
    const containers = [{ name: 'web', image: 'v1', envFrom: names.map((each) => ({ configMapRef: { name: each } })) }];
    this.create(ROLLOUT, namespace, name, {
      replicas: 2,
      selector: { matchLabels: { app: name } },
      template: { metadata: { labels: { app: name } }, spec: { containers } },
      strategy: { canary: { steps: [{ setWeight: 50 }, { pause: {} }] } },
      config: { configMaps: 'Snapshot' },
    });
    return this;
  }

  configure(version) {
    this.store.patch(settings(), { data: { version } });
  }

  deploy(image) {
    const [container] = this.store.get<any>(this.ref('shop')).spec.template.spec.containers;
    this.store.patch(this.ref('shop'), { spec: { template: { spec: { containers: [{ ...container, image }] } } } });
  }

  command(status) {
    this.store.patch(this.ref('shop'), { status }, 'status');
  }

  /** The size of each revision, oldest first, with the content that its pods get. */
  get revisions() {
    return this.store
      .list<any>(REPLICA_SET, { selector: { matchLabels: { app: 'web' } } })
      .sort(
        (a, b) =>
          a.metadata.annotations['rollout.argoproj.io/revision'] -
          b.metadata.annotations['rollout.argoproj.io/revision'],
      )
      .map(({ spec }) => {
        const [{ image, envFrom }] = spec.template.spec.containers;
        return `${spec.replicas} of ${image} with ${this.store.get<any>(settings(envFrom[0].configMapRef.name)).data.version}`;
      });
  }

  /** Its watches of the originals never say anything. */
  startDeaf() {
    const watch = (kind, options, onEvent) => this.cluster.watch(kind, options, options.name ? () => {} : onEvent);
    this.start({ cluster: { ...intercept(this.cluster, (_, send) => send()), watch } });
    return this.minute();
  }
}

test('an abort reaches a change that the watch has yet to bring', async () => {
  const shop = new ConfiguredShop().add();
  await shop.startDeaf();
  shop.configure('2');
  shop.command({ abort: true });
  await shop.minute();
  expect(shop.revisions).toEqual(['2 of v1 with 1', '0 of v1 with 2']);
  expect(shop.status('shop').message).toMatch(/^RolloutAborted/);
});

test('an image does not start without the change that came before it, though the watch has yet to bring that', async () => {
  const shop = new ConfiguredShop().add();
  await shop.startDeaf();
  shop.configure('2');
  shop.deploy('v2');
  await shop.minute();
  expect(shop.revisions).toEqual(['1 of v1 with 1', '1 of v2 with 2']);
});

test('content that has been taken back is not promoted, though the watch has yet to say so', async () => {
  const shop = new ConfiguredShop().add();
  const stop = shop.start();
  await shop.minute();
  shop.configure('2');
  await shop.minute();
  stop();
  await shop.startDeaf();
  const { stableRS } = shop.status('shop');
  shop.configure('1');
  shop.command({ promoteFull: true });
  await shop.minute();
  expect(shop.status('shop')).toMatchObject({ phase: 'Healthy', stableRS, currentPodHash: stableRS });
});

test('an abort and scaling go on while the original cannot be listed, and the update waits', async () => {
  const shop = new ConfiguredShop().add();
  let isDown = false;
  shop.start({
    cluster: intercept(shop.cluster, ({ kind }, send) =>
      isDown && kind === CONFIG_MAP ? Promise.reject(new ApiError(500, 'down')) : send(),
    ),
  });
  await shop.minute();
  shop.configure('2');
  await shop.minute();
  isDown = true;
  shop.command({ abort: true });
  await shop.clock.advance(2000);
  expect(shop.status('shop').abortedAt).toBeDefined();
  shop.store.patch(shop.ref('shop'), { spec: { replicas: 3 } });
  await shop.minute();
  expect(shop.revisions).toEqual(['3 of v1 with 1', '0 of v1 with 2']);
  shop.command({ abort: false });
  await shop.minute();
  expect(shop.status('shop').message).toMatch(/^ListFailed: ConfigMap "settings" cannot be read/);
  expect(shop.revisions).toEqual(['3 of v1 with 1', '0 of v1 with 2']);
  isDown = false;
  await shop.minute();
  expect(shop.status('shop').phase).toBe('Paused');
});

test('an abort that came while the original could not be listed is not for an image that comes later', async () => {
  const shop = new ConfiguredShop().add();
  const stop = shop.start();
  await shop.minute();
  stop();
  let isDown = true;
  const isOriginal = ({ kind }) => kind === CONFIG_MAP;
  shop.start({
    cluster: intercept(shop.cluster, (call, send) =>
      isDown && isOriginal(call) ? Promise.reject(new ApiError(403, 'no')) : send(),
    ),
  });
  shop.command({ abort: true });
  await shop.minute();
  expect(shop.status('shop').abort).toBe(true);
  shop.deploy('v2');
  await shop.minute();
  isDown = false;
  await shop.minute();
  expect(shop.revisions).toEqual(['1 of v1 with 1', '1 of v2 with 1']);
});

test("an abort does not wait behind other Rollouts' lists as a controller starts", async () => {
  const shop = new ConfiguredShop();
  for (const name of named('app', 4)) shop.add(name, named(name, MOST_SNAPSHOTS));
  const stop = shop.add().start();
  await shop.minute();
  shop.configure('2');
  await shop.minute();
  stop();
  shop.start({ scheduler: new Scheduler(shop.clock, { qps: 2, burst: 20 }) });
  await shop.clock.advance(10_000);
  shop.command({ abort: true });
  await shop.clock.advance(10_000);
  expect(shop.revisions).toEqual(['2 of v1 with 1', '0 of v1 with 2']);
});

test('a ConfigMap that keeps changing starts nothing, is named, and leaves no copies', async () => {
  const shop = new ConfiguredShop().add();
  shop.start();
  await shop.minute();
  for (let version = 2; version < 30; version++) {
    shop.configure(String(version));
    await shop.clock.advance(5000);
  }
  expect(shop.status('shop').message).toMatch(/^waiting for ConfigMap "settings" to stop changing/);
  expect(shop.store.list(CONFIG_MAP, { hasLabel: COPY })).toHaveLength(1);
  await shop.minute();
  expect(shop.revisions).toEqual(['1 of v1 with 1', '1 of v1 with 29']);
});

test('a copy that a webhook changes is never given to a pod', async () => {
  const shop = new ConfiguredShop().add();
  const create = (kind, object) =>
    shop.cluster.create(kind, object.data?.version === '2' ? { ...object, data: { version: 'other' } } : object);
  shop.start({ cluster: { ...intercept(shop.cluster, (_, send) => send()), create } });
  await shop.minute();
  shop.configure('2');
  await shop.minute();
  expect(shop.status('shop').message).toMatch(/^InvalidSpec: ConfigMap "web-settings-\w+" is not a true copy/);
  expect(shop.revisions).toEqual(['2 of v1 with 1']);
});

test('a Rollout with too many snapshots is refused', async () => {
  const shop = new ConfiguredShop().add('web', named('part', MOST_SNAPSHOTS + 1));
  shop.start();
  await shop.minute();
  expect(shop.status('shop').message).toContain('takes snapshots of 51 objects, above the limit of 50');
  expect(shop.store.list(CONFIG_MAP, { hasLabel: COPY })).toEqual([]);
});

test('a namespace at its limit refuses one more, holds up no other, and serves it once there is room', async () => {
  const shop = new ConfiguredShop();
  for (const name of named('app', MOST_IN_NAMESPACE / MOST_SNAPSHOTS)) shop.add(name, named(name, MOST_SNAPSHOTS));
  shop.start();
  await shop.minute();
  shop.add().add('web', ['settings'], 'other');
  await shop.minute();
  expect(shop.status('shop').message).toContain('the namespace has snapshots of 500 other objects, which is the limit');
  expect(shop.status('other').phase).toBe('Healthy');
  shop.store.delete({ ...shop.ref('shop'), name: 'app-0' });
  await shop.minute();
  expect(shop.status('shop').phase).toBe('Healthy');
});

test.each([
  [{ settleSeconds: 3601 }, 'spec.config.settleSeconds: is 3601; use 0 to 3600'],
  [{ overrides: [{ kind: 'Secret', name: 'db-*', mode: 'Live' }] }, 'spec.config.overrides[0].name: is "db-*"'],
  [
    { overrides: ['Live', 'Snapshot'].map((mode) => ({ kind: 'Secret', name: 'db', mode })) },
    'spec.config.overrides[1]: names Secret "db" a second time',
  ],
])('%j is refused, with its place', async (config, message) => {
  const shop = new ConfiguredShop().add();
  shop.store.patch(shop.ref('shop'), { spec: { config } });
  shop.start();
  await shop.minute();
  expect(shop.status('shop').message).toContain(message);
});
