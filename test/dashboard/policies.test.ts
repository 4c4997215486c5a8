import { describe, expect, test } from 'vitest';
import { ROLLOUT, ROLLOUT_POLICY } from '../../src/api/kinds.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { runController } from '../../src/controllers/controller.ts';
import { withoutSignIn } from '../../src/dashboard/access/access.ts';
import { MOST_BODY_BYTES } from '../../src/dashboard/access/guards.ts';
import { owner } from '../../src/dashboard/access/visitor.ts';
import { RECHECK_MS } from '../../src/dashboard/live/rechecking.ts';
import { freeze } from '../../src/operate/freeze.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { API, dashboard, refTo, rollout } from './harness.ts';

const WEB = '/rollouts/shop/web';
const SHOP = '/namespaces/shop';
const STEPS = [{ setWeight: 20 }, { setWeight: 60 }, { pause: {} }];
const RULES = { approval: { groups: ['releasers'], aboveWeight: 20 }, override: { groups: ['on-call'] } };
const ANN = { username: 'ann', groups: ['releasers'] };
const OLI = { username: 'oli', groups: ['on-call'] };
const DEV = { username: 'dev', groups: ['developers'] };

/** An update to web:2 under a policy, seen by `caller`. */
async function update(
  caller,
  { spec = RULES as object, signsIn = true, readOnly = false, first = false, may = (..._): boolean => true } = {},
) {
  const served = dashboard((defaults, cluster) => {
    const visitor = owner(cluster, defaults.tools.signal, async (...question) => may(...question));
    return { readOnly, access: withoutSignIn({ ...visitor, name: signsIn ? caller.username : null }) };
  });
  const { cluster, clock, options } = served;
  const { apiVersion, kind } = ROLLOUT_POLICY;
  const bind = () =>
    cluster.store.create(ROLLOUT_POLICY, { apiVersion, kind, metadata: { namespace: 'shop', name: 'rules' }, spec });
  const ship = async (image) => {
    cluster.store.patch(refTo('web'), { spec: rollout('web', { image, steps: STEPS }).spec });
    await clock.advance(10_000);
  };
  cluster.caller = caller;
  void runController({ ...options.tools, cluster, log: silentLog });
  if (first) bind();
  cluster.store.create(ROLLOUT, rollout('web', { steps: STEPS }));
  await clock.advance(10_000);
  if (!first) {
    bind();
    await ship('web:2');
  }
  const [page, list] = [await served.stream(WEB), await served.stream('/rollouts/shop')];
  const detail = () => page.events.at(-1).detail;
  const send = async (path, body) => {
    const response = await served.post(path, body);
    await clock.advance(20_000);
    return { status: response.status, ...(await response.json()) };
  };
  return {
    ...served,
    ship,
    send,
    detail,
    row: () => list.events.flatMap(({ rows }) => rows).at(-1),
    freezes: () => list.events.at(-1).freezes,
    allowed: async (path) => (await (await served.ask(`${API}${path}/commands`)).json()).allowed,
    command: (name, body = {}) => send(`${WEB}/commands/${name}`, { place: detail().view.place, ...body }),
  };
}

describe('an approval', () => {
  test('is awaited from a member, lets the update on, and goes on record', async () => {
    const { detail, row, command, logged } = await update(ANN);
    expect(row().awaitsVisitor).toBe(true);
    expect(detail()).toMatchObject({
      why: { state: 'approval-required' },
      grants: { approve: ['shop/rules'], override: [] },
    });
    expect(detail().view.actions.filter((action) => action.startsWith('promote'))).toEqual([]);
    expect(await command('approve')).toEqual({ status: 200, changed: true });
    expect(detail().view).toMatchObject({
      actualWeight: 60,
      commands: [{ command: 'approve', user: 'ann', revision: 2, step: 2 }],
    });
    expect([row().awaitsVisitor, detail().grants.approve]).toEqual([undefined, []]);
    expect(logged).toMatchObject([{ command: 'approve', user: 'ann' }]);
  });

  test('is neither awaited nor taken from somebody else', async () => {
    const { detail, row, command } = await update(DEV);
    expect([row().awaitsVisitor, detail().grants]).toEqual([undefined, { approve: [], override: [] }]);
    const refused = { status: 422, error: expect.stringContaining('allows only members of') };
    expect([await command('approve'), await command('override', { reason: 'Hurry' })]).toEqual([refused, refused]);
    expect(detail().view).toMatchObject({ heldByPolicy: true, commands: [] });
  });

  test('is no longer awaited from one who has given it, though another is needed', async () => {
    const { detail, row, command } = await update(ANN, { spec: { approval: { ...RULES.approval, count: 2 } } });
    expect(await command('approve')).toMatchObject({ note: expect.stringContaining('1 more approval') });
    expect([row().heldByPolicy, row().awaitsVisitor, detail().grants.approve]).toEqual([true, undefined, []]);
    expect(detail().why.notes.join()).toContain('Approved by "ann"');
  });

  test('is not awaited for an aborted update', async () => {
    const { detail, row, command } = await update(ANN);
    await command('abort');
    expect([row().aborted, row().awaitsVisitor, detail().grants.approve]).toEqual([true, undefined, []]);
  });

  test('is not offered where it would not count', async () => {
    const { cluster, detail, row, command } = await update(ANN);
    cluster.verifiesNames = false;
    await command('approve');
    expect(detail().view.policy.unverified).toBe(true);
    expect([row().awaitsVisitor, detail().grants.approve]).toEqual([undefined, []]);
  });

  test("follows the visitor's groups when they change", async () => {
    const { cluster, clock, row, ship } = await update(DEV);
    cluster.caller = { ...DEV, groups: ['releasers'] };
    await clock.advance(RECHECK_MS);
    await ship('web:3');
    expect(row().awaitsVisitor).toBe(true);
  });

  test('releases a first deploy', async () => {
    const { detail, row, command } = await update(ANN, { first: true });
    expect(row().awaitsVisitor).toBe(true);
    expect(detail().view).toMatchObject({ policy: { firstDeploy: true }, revisions: [] });
    expect(await command('approve')).toMatchObject({ status: 200 });
    expect(detail().view).toMatchObject({ phase: 'Healthy', commands: [{ command: 'approve', user: 'ann' }] });
  });
});

describe.each([
  ['approve', ANN, {}],
  ['override', OLI, { reason: 'Hurry' }],
])('%s', (name, caller, body) => {
  test.each([false, true])('is not for a revision that came after the page (first deploy: %s)', async (first) => {
    const { detail, command, ship } = await update(caller, { first });
    const { place } = detail().view;
    await ship('web:3');
    expect(await command(name, { ...body, place })).toMatchObject({ status: 409 });
    expect(await command(name, { ...body, place: undefined })).toMatchObject({ status: 400 });
    expect(detail().view).toMatchObject({ heldByPolicy: true, commands: [] });
  });

  test("is refused without sign-in, though the kubeconfig's user is a member", async () => {
    const { detail, command, allowed } = await update(caller, { signsIn: false });
    expect(await command(name, body)).toEqual({ status: 403, error: expect.stringContaining('--auth') });
    expect(await allowed(WEB)).not.toContain(name);
    expect(detail().view).toMatchObject({ heldByPolicy: true, commands: [] });
  });

  test('is allowed by the right to patch the status', async () => {
    let patches = true;
    const { allowed } = await update(caller, { may: (verb, _, part) => verb === 'watch' || patches === Boolean(part) });
    expect(await allowed(WEB)).toContain(name);
    patches = false;
    expect(await allowed(WEB)).not.toContain(name);
  });
});

test('an override needs a reason, which goes on record', async () => {
  const { detail, command } = await update(OLI);
  expect(detail().grants).toEqual({ approve: [], override: ['shop/rules'] });
  for (const reason of [undefined, ' ', 'x'.repeat(201)])
    expect(await command('override', { reason })).toEqual({ status: 400, error: expect.stringContaining('reason: ') });
  await command('override', { reason: 'Incident 4711' });
  expect(detail().view).toMatchObject({
    actualWeight: 60,
    commands: [{ command: 'override', user: 'oli', reason: 'Incident 4711' }],
  });
  expect(detail().grants.override).toEqual([]);
});

describe('a freeze', () => {
  const UNBOUND = { spec: {} };

  test('holds the updates of its namespace, and is listed until it is lifted', async () => {
    const { detail, freezes, send, logged } = await update(DEV, UNBOUND);
    expect([freezes(), detail().view.actions.includes('promote')]).toEqual([[], true]);
    await send('/namespaces/other/commands/freeze', { reason: 'Elsewhere' });
    expect(await send(`${SHOP}/commands/freeze`, { reason: 'Incident' })).toEqual({ status: 200, changed: true });
    expect(freezes()).toMatchObject([{ policy: 'shop/serin-freeze', namespace: 'shop', reason: 'Incident' }]);
    expect([detail().why.state, detail().view.actions.includes('promote')]).toEqual(['frozen', false]);
    expect(await send(`${SHOP}/commands/unfreeze`, { place: freezes()[0].place })).toMatchObject({ status: 200 });
    expect([freezes(), detail().why.state]).toEqual([[], 'paused']);
    expect(await send(`${SHOP}/commands/unfreeze`, {})).toMatchObject({ status: 422 });
    expect(logged.map(({ user, command }) => `${user} ${command}`)).toEqual([
      'dev freeze',
      'dev freeze',
      'dev unfreeze',
    ]);
  });

  test('is not listed once it has run out', async () => {
    const { clock, freezes, send } = await update(DEV, UNBOUND);
    const until = new Date(clock.now() + 60_000).toISOString();
    await send(`${SHOP}/commands/freeze`, { reason: 'Incident', until });
    expect(freezes().map((each) => Date.parse(each.until))).toEqual([Date.parse(until)]);
    await clock.advance(60_000);
    expect(freezes()).toEqual([]);
  });

  test('of every namespace is listed in each', async () => {
    const { cluster, clock, freezes } = await update(DEV, UNBOUND);
    await freeze(cluster, { namespace: 'argo-rollouts', everywhere: true }, { reason: 'Outage' }, clock.now());
    await clock.advance(1000);
    expect(freezes()).toMatchObject([{ namespace: null, reason: 'Outage' }]);
  });

  test('is not ended by an unfreeze that was meant for the one before', async () => {
    const { freezes, send } = await update(DEV, UNBOUND);
    await send(`${SHOP}/commands/freeze`, { reason: 'Lunch' });
    const [{ place }] = freezes();
    await send(`${SHOP}/commands/freeze`, { reason: 'Incident' });
    expect(await send(`${SHOP}/commands/unfreeze`, { place })).toMatchObject({ status: 409 });
    expect(freezes()).toMatchObject([{ reason: 'Incident' }]);
  });

  test.each([
    ['shop', {}, {}, 400],
    ['shop', { reason: ' ' }, {}, 400],
    ['shop', { reason: 'x'.repeat(201) }, {}, 400],
    ['shop', { reason: 'x', until: '2099-01-01T00:00' }, {}, 400],
    ['shop', { reason: 'x', everywhere: true }, {}, 400],
    ['shop', { reason: 'x', until: '1999-01-01T00:00:00Z' }, {}, 422],
    ['_', { reason: 'x' }, {}, 400],
    ['a%2Fb', { reason: 'x' }, {}, 400],
    ['shop', { reason: 'x' }, { origin: 'https://other.example' }, 403],
    ['shop', { reason: 'x' }, { 'content-type': 'text/plain' }, 415],
    ['shop', { reason: 'x'.repeat(MOST_BODY_BYTES) }, {}, 413],
  ])('is not made by bad request %#', async (namespace, body, headers, status) => {
    const { cluster, post } = dashboard();
    expect((await post(`/namespaces/${namespace}/commands/freeze`, body, headers)).status).toBe(status);
    expect(cluster.store.list(ROLLOUT_POLICY)).toEqual([]);
  });

  test('is offered where RBAC allows it', async () => {
    const may = (verb, { namespace }) => verb === 'watch' || (namespace === 'shop' && verb !== 'delete');
    const { allowed } = await update(DEV, { may });
    expect([await allowed(SHOP), await allowed('/namespaces/_')]).toEqual([['freeze'], []]);
  });

  test.each([403, 404])('is left out of the list if policies are refused with %i', async (status) => {
    const { cluster, stream } = dashboard();
    const list = cluster.list.bind(cluster);
    cluster.list = (kind, scope) =>
      kind === ROLLOUT_POLICY ? Promise.reject(new ApiError(status, 'refused')) : list(kind, scope);
    cluster.store.create(ROLLOUT, rollout('web'));
    expect((await stream('/rollouts')).events).toMatchObject([{ rows: [{ name: 'web' }], freezes: [] }]);
  });
});

test('a read-only dashboard offers no approval, override or freeze, and takes none', async () => {
  const { detail, row, send, allowed } = await update({ ...ANN, groups: ['releasers', 'on-call'] }, { readOnly: true });
  expect([row().awaitsVisitor, detail().grants]).toEqual([undefined, { approve: [], override: [] }]);
  expect(await allowed(SHOP)).toEqual([]);
  for (const path of [`${WEB}/commands/approve`, `${SHOP}/commands/freeze`, `${SHOP}/commands/unfreeze`])
    expect(await send(path, {})).toEqual({ status: 403, error: 'This dashboard is read-only.' });
});
