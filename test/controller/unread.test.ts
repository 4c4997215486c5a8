// A controller that starts while one kind cannot be listed.
import { expect, test } from 'vitest';
import { ANALYSIS_TEMPLATE, EVENT, REPLICA_SET, SERVICE } from '../../src/api/kinds.ts';
import { intercept } from '../../src/cluster/intercept.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { readRollout } from '../../src/operate/read.ts';
import { why } from '../../src/operate/why/why.ts';
import { METRICS, Shop } from './shop.ts';

const CANARY = {
  stableService: 'stable',
  canaryService: 'canary',
  steps: [{ setWeight: 50 }, { analysis: { templates: [{ templateName: 'check' }] } }, { pause: {} }],
};

test.each([SERVICE, ANALYSIS_TEMPLATE])('a Rollout is not invalid while $plural are throttled', async (unread) => {
  const shop = new Shop();
  const stop = shop.start();
  for (const name of ['stable', 'canary']) shop.create(SERVICE, 'shop', name, { selector: { app: 'web' } });
  shop.create(ANALYSIS_TEMPLATE, 'shop', 'check', { metrics: METRICS });
  shop.rollout('shop', CANARY);
  await shop.minute();
  stop();
  let isThrottled = true;
  const cluster = intercept(shop.cluster, ({ verb, kind }, send) =>
    isThrottled && verb === 'list' && kind === unread ? Promise.reject(new ApiError(429, 'slow down', 4000)) : send(),
  );
  const phases = new Set<string>();
  shop.store.onChange(() => phases.add(shop.status('shop').phase));
  shop.start({ cluster });
  await shop.clock.advance(50_000);
  expect(shop.status('shop').phase).toBe('Healthy');

  shop.store.patch(shop.ref('shop'), { spec: { replicas: 4 } });
  await shop.minute();
  expect(shop.store.list<any>(REPLICA_SET).map(({ spec }) => spec.replicas)).toEqual([4]);
  await shop.update('shop', 'v2');
  await shop.clock.advance(3_600_000);
  expect(shop.status('shop').message).toMatch(new RegExp(`^ListFailed: .*listing ${unread.plural} keeps failing`));
  expect(why(await readRollout(shop.cluster, shop.ref('shop')))).toMatchObject({ state: 'held' });

  isThrottled = false;
  await shop.minute();
  expect(shop.status('shop')).toMatchObject({ phase: 'Paused', currentStepIndex: 2 });
  expect(shop.status('shop').conditions.map(({ type }) => type)).not.toContain('ListFailed');
  expect([...phases]).not.toContain('Degraded');
  expect(shop.store.list<any>(EVENT).map(({ reason }) => reason)).not.toContain('InvalidSpec');
});
