import { expect, test } from 'vitest';
import { SERVICE } from '../../src/api/kinds.ts';
import { intercept } from '../../src/cluster/intercept.ts';
import { listingEachOf } from '../../src/controllers/rollout/pods/namespaces.ts';
import { template } from '../core/fixtures.ts';
import { Shop } from './shop.ts';

test('a crowd of updates shares watches of pods, and no list of them spans the cluster', async () => {
  const shop = new Shop();
  const everywhere = new Set<string>();
  const cluster = intercept(shop.cluster, ({ verb, kind, namespace }, send) => {
    if (kind.kind === 'Pod' && !namespace) everywhere.add(verb);
    return send();
  });
  const namespaces = Array.from({ length: 10 }, (_, index) => `team-${index}`);
  for (const namespace of namespaces) shop.rollout(namespace, { steps: [{ setWeight: 50 }, { pause: {} }] });
  shop.start({ cluster });
  await shop.minute();
  for (const namespace of namespaces) shop.store.patch(shop.ref(namespace), { spec: { template: template('v2') } });
  await shop.minute();
  expect(namespaces.map((namespace) => shop.status(namespace).phase)).toEqual(Array(10).fill('Paused'));
  expect([...everywhere]).toEqual(['watch']);
});

test('a change between the lists of two namespaces is still to come on the watch', async () => {
  const shop = new Shop();
  const cluster = intercept(shop.cluster, async ({ namespace }, send) => {
    if (namespace === 'a') return send();
    await new Promise(setImmediate);
    shop.create(SERVICE, 'a', 'late', {});
    return send();
  });
  const before = String(shop.store.version);
  expect(await listingEachOf(['b', 'a'], cluster).list(SERVICE)).toEqual({ items: [], resourceVersion: before });
});
