// What holds for notifications when the controller ends, on the embedded cluster.

import { expect, onTestFinished, test, vi } from 'vitest';
import { REPLICA_SET, ROLLOUT } from '../../src/api/kinds.ts';
import { INSTANCE_ID } from '../../src/api/labels.ts';
import { LARGEST_RECORD } from '../../src/controllers/notifications/record.ts';
import { SECRET_NAME } from '../../src/notifications/config.ts';
import { NOTIFIED } from '../../src/notifications/notified.ts';
import { template } from '../core/fixtures.ts';
import { FULL } from '../suite/full.ts';
import { busy, HOOK, Office, open, PAUSED } from './office.ts';

const accept = async () => {};
const REF = { kind: ROLLOUT, namespace: 'shop', name: 'web' };
const subscribe = (...triggers: string[]) => Object.fromEntries(triggers.map((name) => [`on-${name}.hook`, '']));
const told = ({ trigger, rollout: { metadata, spec, status } }) =>
  [
    trigger,
    metadata.annotations['rollout.argoproj.io/revision'],
    spec.template.spec.containers[0].image,
    status.phase,
  ].join(' ');
const image = (name: string) => template(name).spec.containers[0].image;

test('what a receiver has not taken is not recorded as sent, is logged at a stop, and is sent by the next controller', async () => {
  const once = [
    { when: "rollout.status.phase == 'Paused'", oncePer: 'rollout.status.currentPodHash', send: ['rollout-paused'] },
  ];
  const office = await open({ 'trigger.on-wait': once }, subscribe('wait', 'rollout-paused'));
  office.answer = busy;
  await office.update('v2');
  office.kill();
  await office.seconds(1);
  const unsent = office.logs.filter(({ message }) => message === 'stopping with a notification unsent');
  expect(unsent.map(({ trigger }) => trigger)).toEqual(['on-rollout-paused', 'on-wait']);
  expect(office.notified).toEqual([]);

  office.answer = accept;
  office.run();
  await office.seconds(60);
  expect(office.arrived.map(({ trigger }) => trigger)).toEqual(['on-rollout-paused', 'on-wait']);
  expect([office.notified.length, office.record, office.failures()]).toEqual([1, undefined, []]);
});

test('they arrive in order and tell of the Rollout as it was, though it has moved on and the condition is false', async () => {
  const office = await open(PAUSED, subscribe('wait', 'rollout-aborted', 'scaling-replica-set'));
  office.arrived.length = 0;
  office.answer = busy;
  await office.update('v2');
  await office.edit({ status: { abort: true } }, 'status');
  office.kill();
  await office.update('v1');
  office.answer = accept;
  office.run();
  await office.seconds(60);
  const news = office.arrived.filter(({ trigger }) => trigger !== 'on-scaling-replica-set');
  expect(news.map(told)).toEqual([`on-wait 2 ${image('v2')} Paused`, `on-rollout-aborted 2 ${image('v2')} Degraded`]);
  const scalings = office.events().filter(({ reason }) => reason === 'ScalingReplicaSet');
  expect(
    office.arrived.filter(({ trigger }) => trigger === 'on-scaling-replica-set').map(({ event }) => event.message),
  ).toEqual(scalings.slice(1).map(({ message }) => message));
  expect(office.notified).toEqual([]);
});

test('a recipient that has had it does not get it again for the sake of one that has not', async () => {
  const office = await open({}, { 'on-rollout-paused.hook': 'up;down' });
  office.answer = ({ recipient }) => (recipient === 'down' ? busy() : accept());
  await office.update('v2');
  office.kill();
  office.answer = accept;
  office.run();
  await office.seconds(60);
  expect(office.arrived.map(({ recipient }) => recipient)).toEqual(['up', 'down']);
});

test('a stop saves what was delivered a moment ago, so nothing is repeated', async () => {
  const office = new Office();
  office.configure({ ...HOOK, ...PAUSED });
  const stop = new AbortController();
  office.run({ signal: stop.signal });
  await office.deploy(subscribe('rollout-updated', 'wait'));
  office.arrived.length = 0;
  office.answer = async ({ trigger }) => void (trigger === 'on-wait' && stop.abort());
  await office.update('v2');
  expect([office.notified.length, office.record]).toEqual([1, undefined]);
  office.run();
  await office.seconds(60);
  expect(office.arrived.map(({ trigger }) => trigger)).toEqual(['on-rollout-updated', 'on-wait']);
});

/** Two updates with a pause each. The controller is killed as its nth write of the Rollout lands, and never has the answer. */
async function killedAtWrite(nth: number) {
  let writes = Number.NEGATIVE_INFINITY;
  const office = new Office();
  const after = (request: string, kill) => {
    if (!request.startsWith('patch Rollout') || ++writes !== nth) return;
    kill();
    office.clock.after(5000, () => office.run());
  };
  office.configure({ ...HOOK, ...PAUSED });
  office.run({ after });
  await office.deploy(
    subscribe('wait', 'rollout-updated', 'rollout-step-completed', 'rollout-completed', 'rollout-aborted'),
  );
  writes = 0;
  await office.update('v2');
  await office.promote();
  await office.update('v3');
  await office.edit({ status: { abort: true } }, 'status');
  const arrived = office.arrived.map(
    (each) => `${each.trigger} ${each.event?.message ?? each.rollout.status.currentPodHash}`,
  );
  return { office, writes, arrived };
}

test('a kill after any write of the Rollout loses nothing, keeps the order and repeats little', {
  timeout: 120_000,
}, async () => {
  const calm = await killedAtWrite(0);
  expect(calm.arrived).toHaveLength(11);
  for (let nth = 1; nth <= calm.writes; nth += FULL ? 1 : 3) {
    const { office, arrived } = await killedAtWrite(nth);
    let next = 0;
    for (const each of arrived) if (each === calm.arrived[next]) next++;
    expect(next, `killed at write ${nth}: ${arrived.join('\n')}`).toBe(calm.arrived.length);
    expect(arrived.length - next).toBeLessThanOrEqual(3);
    expect([office.record, office.notified]).toEqual([undefined, []]);
  }
});

test('a status that is replaced before its conditions have run is kept for the next controller', async () => {
  const office = await open(PAUSED, subscribe('wait'));
  office.kill();
  const kill = office.run({ by: () => ({ call: () => new Promise(() => {}) }) });
  await office.update('v2');
  await office.promote();
  expect(office.web.status.phase).toBe('Healthy');
  kill();
  office.run();
  await office.seconds(60);
  expect(office.arrived.map(told)).toEqual([`on-wait 2 ${image('v2')} Paused`]);
});

test('a condition that lapsed while the annotation could not be written is sent when it is next true', async () => {
  let isRefused = false;
  const office = await open(PAUSED, subscribe('wait'), {
    refuse: (request) => isRefused && request.endsWith('notified'),
  });
  await office.update('v2');
  isRefused = true;
  await office.promote();
  office.kill();
  const kill = office.run({ by: () => ({ call: () => new Promise(() => {}) }) });
  await office.update('v3');
  kill();
  office.run();
  await office.seconds(60);
  expect(office.arrived.map(({ rollout }) => rollout.spec.template.spec.containers[0].image)).toEqual([
    image('v2'),
    image('v3'),
  ]);
});

test('the record is bounded, with a Warning, and holds no secret and no rendered text', async () => {
  const recipients = Array.from({ length: 150 }, (_, i) => `recipient-${i}`).join(';');
  const office = await open(
    { 'template.scaling-replicaset': { message: 'rendered {{.secrets.url}}' } },
    { 'on-scaling-replica-set.hook': recipients },
  );
  office.secret('serin', SECRET_NAME, { url: 'hush' });
  office.arrived.length = 0;
  office.answer = busy;
  await office.update('v2');
  await office.promote();
  const stored = JSON.stringify(office.record);
  expect(stored.length).toBeLessThanOrEqual(LARGEST_RECORD);
  expect(stored).toContain('recipient-149');
  expect(stored).not.toMatch(/hush|rendered/);
  expect(office.failures()).toEqual([expect.stringContaining('a restart of the controller would lose the oldest')]);

  office.answer = accept;
  await office.seconds(120);
  const scalings = office.events().filter(({ reason }) => reason === 'ScalingReplicaSet').length - 1;
  expect([office.arrived.length, office.record]).toEqual([150 * scalings, undefined]);
});

async function writesOfAnUpdate(keys: object | undefined, subscriptions: Record<string, string>) {
  const office = await open(keys, subscriptions);
  office.requests.length = 0;
  await office.update('v2');
  await office.promote();
  return office.requests.filter((request) => request.startsWith('patch Rollout')).length;
}

test('a Rollout without subscriptions costs no write, and one with them few', async () => {
  const plain = await writesOfAnUpdate(undefined, {});
  expect(await writesOfAnUpdate(PAUSED, {})).toBe(plain);
  expect(await writesOfAnUpdate({}, subscribe('rollout-aborted'))).toBe(plain);
  const triggers = subscribe(
    'wait',
    'rollout-updated',
    'rollout-paused',
    'rollout-step-completed',
    'rollout-completed',
  );
  expect(await writesOfAnUpdate(PAUSED, triggers)).toBeLessThanOrEqual(plain + 6);
});

test('deliveries that trickle in are saved once a second at most, and an abort goes through among them', async () => {
  const recipients = Array.from({ length: 200 }, (_, i) => i).join(';');
  const office = await open({}, { 'on-rollout-paused.hook': recipients });
  office.answer = () => new Promise((resolve) => office.clock.after(60_000 + office.attempts.length * 200, resolve));
  await office.update('v2');
  office.requests.length = 0;
  await office.seconds(10);
  expect(office.arrived.length).toBeGreaterThan(40);
  expect(office.requests.filter((request) => request === 'patch Rollout').length).toBeLessThanOrEqual(11);
  office.store.patch(REF, { status: { abort: true } }, 'status');
  await office.seconds(0.1);
  expect(office.web.status.phase).toBe('Degraded');
});

test.each([true, false])(
  'a Rollout restored from a backup repeats nothing; with its status: %s',
  async (withStatus) => {
    const office = await open(
      PAUSED,
      subscribe('wait', 'rollout-updated', 'rollout-step-completed', 'rollout-completed'),
    );
    await office.update('v2');
    office.answer = busy;
    await office.promote();
    office.kill();
    const { status, metadata, ...backup } = office.web;
    expect(status.serin.notifications.pending).not.toEqual([]);
    for (const { metadata } of office.store.list(REPLICA_SET))
      office.store.patch({ ...REF, kind: REPLICA_SET, name: metadata.name }, { metadata: { ownerReferences: null } });
    office.store.delete(REF);
    office.store.create(ROLLOUT, {
      ...backup,
      metadata: { name: 'web', namespace: 'shop', annotations: metadata.annotations },
    });
    if (withStatus) office.store.patch(REF, { status }, 'status');

    office.arrived.length = 0;
    office.answer = accept;
    office.run();
    await office.seconds(60);
    expect([office.web.status.phase, office.arrived.map(told), office.record]).toEqual(['Healthy', [], undefined]);
  },
);

test('what is pending is kept while the next controller may not read the ConfigMap', async () => {
  const office = await open({}, subscribe('rollout-paused'));
  office.answer = busy;
  await office.update('v2');
  office.kill();
  office.answer = accept;
  let isRefused = true;
  office.run({ refuse: (request) => isRefused && request === 'list ConfigMap' });
  await office.seconds(1200);
  isRefused = false;
  await office.seconds(120);
  expect([office.arrived.length, office.failures()]).toEqual([1, []]);
});

test('what has waited for more than a day is dropped, with a Warning', async () => {
  const office = await open({}, subscribe('rollout-paused'));
  office.answer = busy;
  await office.update('v2');
  office.kill();
  await office.seconds(25 * 3600);
  office.answer = accept;
  office.run();
  await office.seconds(60);
  expect([office.arrived, office.record]).toEqual([[], undefined]);
  expect(office.failures()).toEqual([expect.stringContaining('more than 24 hours')]);
});

test('an edit of the record cannot send a template that the trigger does not', async () => {
  const office = await open({ 'template.private': { message: 'private' } }, subscribe('rollout-paused'));
  office.answer = busy;
  await office.update('v2');
  office.kill();
  const notifications = JSON.parse(JSON.stringify(office.record).replace('["rollout-paused"]', '["private"]'));
  notifications.pending.unshift({ ...notifications.pending[0], id: 'spoilt', status: '{' });
  await office.edit({ status: { serin: { notifications } } }, 'status');
  office.answer = accept;
  office.run();
  await office.seconds(60);
  expect([office.arrived, office.record]).toEqual([[], undefined]);
  expect(office.failures()).toEqual([expect.stringContaining('no longer sends its templates')]);
});

/** Stores a record whose items all share the last one's status. */
function writeRecord(office: Office, items: object[], status = '{}') {
  const at = new Date(office.clock.now()).toISOString();
  const pending = items.map((item, i) => ({ id: `${i}`, at, ...item, ...(i === items.length - 1 && { status }) }));
  return office.edit({ status: { serin: { notifications: { uid: office.web.metadata.uid, pending } } } }, 'status');
}

const NOTICE = { trigger: 'on-rollout-paused', templates: ['rollout-paused'], service: 'hook', recipient: 'ours' };

test('a status that many items share is parsed once', async () => {
  const office = await open({}, subscribe('rollout-paused'));
  const status = JSON.stringify({ conditions: Array(1000).fill({}) });
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  await writeRecord(office, Array(200).fill({}), status);
  expect(parse.mock.calls.filter(([text]) => text === status)).toHaveLength(1);
  expect(office.record).toBeUndefined();
});

test.each([{ 'on-rollout-paused.hook': 'ours' }, { 'on-rollout-aborted.hook': 'ours' }, {}])(
  'a record that is larger than Serin writes is cleared, with one Warning, and sends nothing (%#)',
  async (subscriptions) => {
    const office = await open({}, subscriptions as Record<string, string>);
    await writeRecord(office, [{ notices: [NOTICE] }], JSON.stringify({ message: 'x'.repeat(LARGEST_RECORD) }));
    expect([office.arrived, office.record]).toEqual([[], undefined]);
    expect(office.failures()).toEqual([expect.stringContaining('ignored and cleared')]);
  },
);

test('an edit of the record reaches only subscribers', async () => {
  const office = await open({ 'service.webhook.other': { url: '$url' } }, { 'on-rollout-paused.hook': 'ours' });
  const others = [{ recipient: 'theirs' }, { service: 'other' }, { trigger: 'on-rollout-aborted', templates: [] }];
  await writeRecord(office, [{ notices: [...others.map((other) => ({ ...NOTICE, ...other })), NOTICE] }]);
  expect(office.arrived).toMatchObject([NOTICE]);
  expect(office.failures()).toEqual(others.map(() => expect.stringContaining('no longer has that subscription')));
});

test.each([
  ['sent by the same controller', false, 1],
  ['given up by the next', true, 0],
])('what was waiting when its subscription was removed is %s', async (_, restarts, arrivals) => {
  const office = await open({}, subscribe('rollout-paused'));
  office.answer = busy;
  await office.update('v2');
  await office.edit({
    metadata: { annotations: { 'notifications.argoproj.io/subscribe.on-rollout-paused.hook': null } },
  });
  if (restarts) office.kill();
  office.answer = accept;
  if (restarts) office.run();
  await office.seconds(120);
  expect([office.arrived.length, office.failures().length, office.record]).toEqual([arrivals, 1 - arrivals, undefined]);
});

test.each([
  ['to another instance', ['other']],
  ['away and back', ['other', null]],
])('what was waiting arrives once when the Rollout moves %s', async (_, ids) => {
  const office = await open({}, subscribe('rollout-paused'));
  office.run({ instanceId: 'other' });
  office.answer = busy;
  await office.update('v2');
  for (const id of ids) {
    office.store.patch(REF, { metadata: { labels: { [INSTANCE_ID]: id } } });
    await office.seconds(0.5);
  }
  office.answer = accept;
  await office.seconds(300);
  expect([office.arrived.length, office.record, office.failures()]).toEqual([1, undefined, []]);
});

test('a policy that strips the annotation causes one Warning, few writes and no repeat', async () => {
  const office = await open(PAUSED, subscribe('wait'));
  const patch = office.store.patch.bind(office.store);
  let stripped = 0;
  const policy = vi.spyOn(office.store, 'patch').mockImplementation((ref, sent: any, part) => {
    if (!sent.metadata?.annotations?.[NOTIFIED]) return patch(ref, sent, part);
    return patch(ref, { metadata: { ...sent.metadata, annotations: { checked: `${++stripped}` } } }, part);
  });
  office.answer = () => new Promise((resolve) => office.clock.after(1500, resolve));
  await office.update('v2');
  await office.seconds(600);
  expect([office.arrived.length, office.notified]).toEqual([1, []]);
  expect(office.failures()).toEqual([expect.stringContaining('was not stored')]);
  expect(stripped).toBeLessThan(12);

  policy.mockRestore();
  await office.seconds(300);
  expect([office.arrived.length, office.notified.length]).toEqual([1, 1]);
});
