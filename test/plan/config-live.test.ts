import { expect, test } from 'vitest';
import { CONFIG_MAP, ROLLOUT, SECRET } from '../../src/api/kinds.ts';
import { COPY, UNDO } from '../../src/api/labels.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { revisionsIn } from '../../src/plan/config-revisions.ts';
import { planLive } from '../../src/plan/live.ts';
import { BOTH, configMap, configured, secret } from './config-fixtures.ts';
import { plan, stepLines } from './fixtures.ts';
import { staged } from './staged.ts';

const where = { namespace: 'shop', name: 'web' };
const SETTINGS = { kind: CONFIG_MAP, namespace: 'shop', name: 'settings' };
const DB = { kind: SECRET, namespace: 'shop', name: 'db' };
const WEB = { kind: ROLLOUT, ...where };
const LEVEL = { name: 'settings', keys: [{ key: 'level', change: 'changed', before: 'info', after: 'debug' }] };

async function deployed(written = configured(), ...objects) {
  const db = secret({ stringData: { user: 'web', password: 'hunter1' } });
  const stage = await staged(written, configMap({ level: 'info' }), db, ...objects);
  const { cluster } = stage;
  const planned = (denied?: object): Promise<any> => {
    const get: any = (ref) => (ref.kind === denied ? Promise.reject(new ApiError(403, 'forbidden')) : cluster.get(ref));
    const list: any = (kind, scope) => {
      expect(['Secret', 'ConfigMap']).not.toContain(kind.kind);
      return cluster.list(kind, scope);
    };
    return planLive({ get, list }, where, { now: cluster.clock.now() });
  };
  const change = async (ref, patch, seconds) => {
    cluster.store.patch(ref, patch);
    await cluster.clock.advance(seconds * 1000);
  };
  return { stage, store: cluster.store, planned, change };
}

test('at rest nothing differs, and the next update is as from files', async () => {
  const { planned } = await deployed();
  const { steps, end } = await plan(configured());
  const expected = { steps, end, live: { state: 'resting' }, config: { changes: [], settleSeconds: 10 } };
  expect(await planned()).toMatchObject({ ...expected, notes: [] });
  expect(await planned(SECRET)).toMatchObject({ ...expected, notes: [expect.stringContaining('Secret "db"')] });
});

test.each([true, false])('a change to a ConfigMap alone is an update that waits (seen: %s)', async (isSeen) => {
  const { stage, planned, change } = await deployed();
  if (!isSeen) await stage.close();
  await change(SETTINGS, { data: { level: 'debug' } }, 1);
  const { steps, end } = await plan(configured());
  const expected = { steps, end, live: { state: 'updating' }, config: { settleSeconds: 10, changes: [LEVEL] } };
  expect([await planned(), await planned(SECRET)]).toMatchObject([expected, expected]);
});

test("during an update the stable's copies are compared, and there is no more wait", async () => {
  const { planned, change } = await deployed();
  await change(DB, { data: { password: btoa('hunter2'), token: btoa('t0ken') } }, 0);
  await change(SETTINGS, { data: { level: 'debug' } }, 60);
  const [result, blind] = [await planned(), await planned(SECRET)];
  const keys = [
    { key: 'password', change: 'changed' },
    { key: 'token', change: 'added' },
  ];
  expect(result.config).toMatchObject({ settleSeconds: 0, changes: [LEVEL, { name: 'db' }] });
  expect(result.config.changes[1].keys).toEqual(keys);
  expect(blind.config.changes).toMatchObject([LEVEL, { name: 'db', change: 'changed', keys: null }]);
  expect(stepLines(result)).toEqual(['2/8 20%', '6/4 60%', '6/4 60%']);
  expect(blind.steps).toEqual(result.steps);
  expect(JSON.stringify(result)).not.toMatch(new RegExp(`hunter|${btoa('hunter2')}|t0ken`));
});

test.each([false, true])('a further change starts the steps again (aborted: %s)', async (isAborted) => {
  const { stage, planned, change } = await deployed();
  await change(SETTINGS, { data: { level: 'trace' } }, 60);
  if (isAborted) stage.command({ abort: true });
  await stage.cluster.clock.advance(60_000);
  await change(SETTINGS, { data: { level: 'debug' } }, 1);
  const result = await planned();
  expect(result).toMatchObject({ outcome: 'promoted', abort: null, config: { settleSeconds: 10, changes: [LEVEL] } });
  expect(result.steps.map(({ index }) => index)).toEqual([0, 1, 2, 3]);
});

test('a user who may not read Secrets is told of a change that the plan may lack', async () => {
  const { planned, change } = await deployed();
  await change(DB, { data: { password: btoa('hunter2') } }, 1);
  expect(await planned()).toMatchObject({ live: { state: 'updating' }, config: { changes: [{ name: 'db' }] } });
  expect(await planned(SECRET)).toMatchObject({
    outcome: 'promoted',
    live: { state: 'resting' },
    notes: [expect.stringContaining('Not allowed to read'), expect.stringContaining('this plan lacks it')],
  });
});

test('a generated name is compared with the copy of one that has been pruned', async () => {
  const [old, next] = ['settings-7g2k9bt4cm', 'settings-dd6f8h5c22'];
  const { store, planned, change } = await deployed(
    configured(BOTH, { files: old }),
    configMap({ level: 'info' }, old),
  );
  store.create(CONFIG_MAP, { ...configMap({ level: 'debug' }), metadata: { name: next, namespace: 'shop' } });
  store.delete({ ...SETTINGS, name: old });
  await change(WEB, { spec: { template: configured(BOTH, { files: next }).spec.template } }, 1);
  expect((await planned()).config.changes).toMatchObject([{ ...LEVEL, name: next, formerName: old }]);
});

test('after an undo, what is applied is no update', async () => {
  const { stage, planned, change } = await deployed();
  const [first] = revisionsIn(stage.world());
  await change(DB, { data: { password: btoa('hunter2') } }, 0);
  await change(SETTINGS, { data: { level: 'debug' } }, 0);
  await stage.run(() => false);
  const undo = JSON.stringify({ revision: 1, template: first.digest, copies: first.copies });
  await change(WEB, { metadata: { annotations: { [UNDO]: undo } } }, 0);
  await stage.run(() => false);
  expect(stage.rollout.status?.stableRS).toBe(first.hash);
  const expected = { outcome: 'promoted', live: { state: 'resting' }, config: { changes: [] } };
  expect([await planned(), await planned(SECRET)]).toMatchObject([expected, expected]);
});

test('a missing original makes it invalid, also for a user who may not read it', async () => {
  const { stage, store, planned } = await deployed();
  store.delete(DB);
  await stage.run(() => false);
  const expected = { outcome: 'invalid', problems: [{ message: expect.stringContaining('"db" does not exist') }] };
  expect([await planned(), await planned(SECRET)]).toMatchObject([expected, expected]);
});

test('an optional Secret that does not exist is no change', async () => {
  const written = configured();
  written.spec.template.spec.containers[0].envFrom[0].secretRef.optional = true;
  const { stage, store, planned } = await deployed(written);
  store.delete(DB);
  await stage.run(() => false);
  expect(store.list(SECRET, { hasLabel: COPY })).toHaveLength(2);
  const expected = { outcome: 'promoted', live: { state: 'resting' } };
  expect([await planned(), await planned(SECRET)]).toMatchObject([expected, expected]);
});

test('a user who may not read ConfigMaps is told which right is needed', async () => {
  const { planned } = await deployed();
  await expect(planned(CONFIG_MAP)).rejects.toThrow('ask for get on configmaps in namespace "shop"');
});
