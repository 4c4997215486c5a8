import { expect } from 'vitest';
import { CONFIG_MAP_NAME, SECRET_NAME } from '../../../src/notifications/config.ts';
import { NOTIFIED } from '../../../src/notifications/notified.ts';
import { shardOf } from '../../../src/runtime/shards/share.ts';
import { dataOf } from '../../notifications/harness.ts';
import { mock } from '../../providers/harness.ts';
import { type Child, type Rig, waitFor } from '../../rig/index.ts';
import { App } from './app.ts';

export const SELF_SERVICE = '--self-service-notification-enabled';
const SUBSCRIBE = 'notifications.argoproj.io/subscribe';

export function configure(rig: Rig, namespace: string, keys: object, stringData: object) {
  return rig.cluster.apply(
    namespace,
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: SECRET_NAME }, stringData },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: CONFIG_MAP_NAME }, data: dataOf(keys) },
  );
}

export const webhook = (address: string) => ({
  url: address,
  headers: [{ name: 'Authorization', value: 'Bearer $token' }],
});

export async function subscribed(rig: Rig, subscriptions: Record<string, string>, canary?: object) {
  let app: App;
  // Of two shards, a second process asks for the last.
  do app = await App.withoutRollout(rig, { replicas: 2, weights: [], canary });
  while (shardOf(app.namespace, 'web', 2) !== 1);
  await app.createRollout();
  await app.restsOn('v1');
  const annotations = Object.fromEntries(Object.entries(subscriptions).map(([key, to]) => [`${SUBSCRIBE}.${key}`, to]));
  await rig.cluster.patch(app.ref, { metadata: { annotations } });
  return app;
}

/** A receiver answers 503 to the two notifications of a pause until `handOver` has ended the controller's turn. */
export async function outlastsController(rig: Rig, first: Child, handOver: () => Promise<void>) {
  const wait = { timeoutMs: 120_000, signal: rig.crashed };
  const arrived: string[] = [];
  let isDown = true;
  const hook = await mock(({ body }) => {
    if (!isDown) arrived.push(body);
    return { status: isDown ? 503 : 200, text: '' };
  });
  const canary = { steps: [{ setWeight: 50 }, { pause: {} }] };
  const app = await subscribed(rig, { 'on-rollout-paused.own': '', 'on-wait.own': '' }, canary);
  const when = "rollout.status.phase == 'Paused'";
  const keys = {
    'service.webhook.own': webhook(hook.address),
    'trigger.on-wait': [{ when, oncePer: 'rollout.status.currentPodHash', send: ['wait'] }],
    'template.wait': { message: 'waiting', webhook: { own: { method: 'POST' } } },
    'template.rollout-paused': { message: '{{.event.reason}}', webhook: { own: { method: 'POST' } } },
  };
  await configure(rig, app.namespace, keys, { token: 'token-of-the-webhook' });
  await app.update('v2');
  // The third attempt is made three seconds after the first.
  await waitFor('three attempts', () => hook.requests.length >= 3, wait);
  expect((await app.rollout()).metadata.annotations[NOTIFIED]).toBeUndefined();

  await handOver();
  isDown = false;
  await waitFor(
    'both to be recorded as sent',
    async () => {
      const { metadata, status } = await app.rollout();
      return metadata.annotations[NOTIFIED] && !status.serin.notifications;
    },
    wait,
  );
  expect(arrived).toEqual(['RolloutPaused', 'waiting']);
  expect(first.logs()).not.toContain('notification sent');
}
