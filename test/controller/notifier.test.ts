// When notifications are sent, on the embedded cluster.

import { expect, test } from 'vitest';
import { ROLLOUT } from '../../src/api/kinds.ts';
import { MOST_WAITING } from '../../src/controllers/notifications/outbox.ts';
import { notifyingWith } from '../../src/controllers/notifications/work.ts';
import { UNPACED } from '../../src/http/pace.ts';
import { SECRET_NAME } from '../../src/notifications/config.ts';
import { Scheduler } from '../../src/runtime/scheduler/scheduler.ts';
import { shareOf } from '../../src/runtime/shards/share.ts';
import { ThreadEnded } from '../../src/runtime/threads/ended.ts';
import { busy, HOOK, Office, open, PAUSED } from './office.ts';

test('each event is sent once, in order, with the Rollout as it was saved with it', async () => {
  const triggers = ['updated', 'step-completed', 'paused', 'aborted', 'completed'];
  const office = await open({}, Object.fromEntries(triggers.map((name) => [`on-rollout-${name}.hook`, ''])));
  await office.update('v2');
  await office.edit({ status: { abort: true } }, 'status');
  const seen = office.attempts.map(({ event, rollout: { metadata, status } }) =>
    [event.reason, metadata.annotations['rollout.argoproj.io/revision'], status.phase].join(' '),
  );
  expect(seen).toEqual([
    'RolloutUpdated 1 Progressing',
    'RolloutCompleted 1 Progressing',
    'RolloutUpdated 2 Progressing',
    'RolloutStepCompleted 2 Paused',
    'RolloutPaused 2 Paused',
    'RolloutAborted 2 Degraded',
  ]);
  expect(office.requests).not.toContain('patch Rollout notified');
});

test('of three shards, only one sends', async () => {
  const office = new Office();
  office.configure({ ...HOOK, ...PAUSED });
  for (const index of [0, 1, 2]) office.run({ share: shareOf({ index, count: 3 }) });
  await office.deploy({ 'on-wait.hook': '', 'on-rollout-paused.hook': '' });
  await office.update('v2');
  expect(office.attempts.map(({ trigger }) => trigger).sort()).toEqual(['on-rollout-paused', 'on-wait']);
  expect(office.requests.filter((request) => request === 'patch Rollout notified')).toHaveLength(1);
});

test('without the ConfigMap there is one watch, and no other request; it counts as soon as it is made', async () => {
  const office = await open(undefined, { 'on-wait.hook': '', 'on-rollout-updated.hook': '' });
  await office.update('v2');
  expect(office.requests.filter((request) => /ConfigMap|Secret|notified/.test(request))).toEqual([
    'list ConfigMap',
    'watch ConfigMap',
  ]);
  expect([office.attempts, office.failures()]).toEqual([[], []]);

  office.configure({ ...HOOK, ...PAUSED });
  await office.seconds(1);
  expect(office.attempts.map(({ trigger }) => trigger)).toEqual(['on-wait']);
});

test('a ConfigMap that may not be read costs one warning', async () => {
  const office = await open(
    {},
    { 'on-rollout-updated.hook': '' },
    { refuse: (request) => request === 'list ConfigMap' },
  );
  expect(office.web.status.phase).toBe('Healthy');
  expect(office.logs.filter(({ message }) => message.includes('notification'))).toHaveLength(1);
});

test('a condition is sent each time that it comes true, and not again by another controller', async () => {
  const office = await open(PAUSED, { 'on-wait.hook': '' });
  await office.update('v2');
  expect(office.notified).toEqual([expect.stringMatching(/^on-wait:\[0]\.[\w-]{27}:hook:$/)]);
  office.kill();
  office.run();
  await office.promote();
  expect([office.attempts.length, office.notified]).toEqual([1, []]);
  await office.update('v3');
  expect(office.attempts).toHaveLength(2);
});

test("a condition on an event's trigger that comes true with the event is sent once", async () => {
  const office = await open(
    { 'trigger.on-rollout-paused': PAUSED['trigger.on-wait'] },
    { 'on-rollout-paused.hook': '' },
  );
  await office.update('v2');
  await office.promote();
  await office.update('v3');
  expect(office.attempts).toHaveLength(2);
});

test.each([
  ['rollout.metadata.name', undefined, 1],
  ['rollout.metadata.name', 'true', 1],
  ['rollout.status.currentPodHash', undefined, 3],
])('oncePer %s with when %s, across a change of controller', async (oncePer, when, count) => {
  const office = await open(
    { 'trigger.on-rollout-updated': [{ when, oncePer, send: ['rollout-updated'] }] },
    { 'on-rollout-updated.hook': '' },
  );
  await office.update('v2');
  office.kill();
  office.run();
  await office.update('v3');
  await office.update('v2');
  expect([office.attempts.length, office.notified.length]).toEqual([count, count]);
});

test('an annotation that cannot be written holds up nothing, and causes no repeat', async () => {
  let isRefused = true;
  const refuse = (request) => isRefused && request.endsWith('notified');
  const office = await open(PAUSED, { 'on-wait.hook': '', 'on-rollout-paused.hook': '' }, { refuse });
  await office.update('v2');
  await office.edit({ spec: { replicas: 4 } });
  expect([office.notified, office.record]).toEqual([[], undefined]);
  isRefused = false;
  await office.seconds(60);
  expect(office.attempts.map(({ trigger }) => trigger)).toEqual(['on-rollout-paused', 'on-wait']);
  expect(office.notified).toHaveLength(1);
});

test('failures are retried with back-off, told of, and tried again later while the condition holds', async () => {
  const office = await open(PAUSED, { 'on-wait.hook': 'team' });
  office.answer = busy;
  await office.update('v2');
  await office.seconds(300);
  const waits = office.attempts.slice(1).map(({ at }, i) => Math.round((at - office.attempts[i].at) / 1000));
  expect(waits).toEqual([1, 2, 4, 8, 16, 32, 60, 60]);
  expect([office.failures(), office.notified]).toEqual([['on-wait was not sent to hook:team: busy'], []]);

  office.answer = async () => {};
  await office.seconds(900);
  expect([office.attempts.length, office.notified.length]).toEqual([10, 1]);
});

test('a server that never answers delays no rollout and no other recipient, and what waits for it is bounded', async () => {
  const recipients = Array.from({ length: 150 }, (_, i) => `r${i}`).join(';');
  const office = await open(
    { 'trigger.on-scaling-replica-set': Array(4).fill({ send: ['scaling-replicaset'] }) },
    { 'on-scaling-replica-set.hook': recipients },
  );
  office.answer = ({ variables }) =>
    variables.rollout.metadata.namespace === 'shop' ? new Promise(() => {}) : Promise.resolve();
  await office.update('v2');
  await office.promote();
  expect(office.web.status.phase).toBe('Healthy');
  const scalings = office.events().filter(({ reason }) => reason === 'ScalingReplicaSet').length - 1;
  expect(office.failures().filter((message) => message.includes('too many'))).toHaveLength(
    600 * scalings - MOST_WAITING,
  );
  await office.deploy({ 'on-rollout-updated.hook': 'r0' }, 'billing');
  expect(office.attempts.at(-1).rollout.metadata.namespace).toBe('billing');
});

test.each([
  [true, ['serin secret', 'shop secret']],
  [false, ['serin secret']],
])("with self-service %s, each config gets its own namespace's Secret, by GET", async (selfService, urls) => {
  const office = new Office();
  for (const namespace of ['serin', 'shop', 'billing']) {
    office.configure({ ...HOOK, ...PAUSED }, namespace);
    office.secret(namespace, SECRET_NAME, { url: `${namespace} secret` });
  }
  office.run({ selfService });
  await office.deploy({ 'on-wait.hook': '' });
  await office.update('v2');
  expect(office.attempts.map(({ secrets }) => secrets)).toEqual(urls.map((url) => ({ url })));
  expect(office.notified.map((key) => key.split(':')[0])).toEqual(['on-wait', 'shop'].slice(0, urls.length));
  expect(new Set(office.requests.filter((request) => request.includes('Secret')))).toEqual(new Set(['get Secret']));
});

test('a subscription that nothing serves is told of once', async () => {
  const office = await open({ 'trigger.on-bad': 'when: a' }, { 'on-rollout-updated.slak': 'a', 'on-bad.hook': '' });
  await office.update('v2');
  expect(office.failures()).toEqual([
    expect.stringContaining('there is no service "slak"'),
    'trigger.on-bad: it must be a list',
  ]);
});

test("a config's conditions share one budget, and those past it neither lapse nor hold up another config's", async () => {
  const heavy = { when: 'all(1..300, all(1..300, # > 0))', send: ['rollout-paused'] };
  const office = new Office();
  office.configure({ ...HOOK, ...PAUSED });
  office.configure({ ...HOOK, ...PAUSED }, 'shop');
  office.run({ selfService: true });
  await office.deploy({ 'on-heavy.hook': '', 'on-wait.hook': '' });
  await office.update('v2');
  office.configure({ 'trigger.on-heavy': Array(20).fill(heavy) }, 'shop');
  await office.seconds(1);
  expect(office.attempts.filter(({ trigger }) => trigger === 'on-heavy').length).toBeLessThan(3);
  expect(office.failures().slice(1)).toEqual([
    expect.stringMatching(/^trigger.on-heavy and those after it are passed/),
  ]);
  expect(office.notified.filter((key) => key.includes('on-wait'))).toHaveLength(2);
  await office.promote();
  expect(office.notified.filter((key) => key.includes('on-wait'))).toEqual([expect.stringMatching(/^shop:/)]);
});

/** Stands in for the worker thread: all that crosses is copied, and `end` loses what it has read. */
function thread(office: Office) {
  const self = { calls: [] as any[], endsUnder: (_name: string) => false };
  const by = (sender) => {
    let functions = notifyingWith(sender);
    return {
      async call(name, input, caller) {
        self.calls.push({ name, ...input });
        if (self.endsUnder(name)) {
          functions = notifyingWith(sender);
          throw new ThreadEnded('the worker thread ended');
        }
        const context = { ...caller, clock: office.clock, pace: UNPACED };
        return structuredClone(await functions[name](structuredClone(input), context));
      },
    };
  };
  office.run({ by });
  return self;
}

test('the thread is not called without a ConfigMap or a subscription, and gets each version of a ConfigMap once', async () => {
  const office = new Office();
  const { calls } = thread(office);
  await office.deploy({ 'on-wait.hook': '' }, 'billing');
  office.store.delete({ kind: ROLLOUT, namespace: 'billing', name: 'web' });
  office.configure({ ...HOOK, ...PAUSED });
  await office.deploy({});
  await office.update('v2');
  expect(calls).toEqual([]);

  await office.edit({ metadata: { annotations: { 'notifications.argoproj.io/subscribe.on-wait.hook': '' } } });
  expect(office.arrived).toHaveLength(1);
  expect(calls.filter(({ configs }) => configs[0].data)).toHaveLength(1);
});

test('a default subscription serves the Rollouts that it selects, and no other is copied to the thread', async () => {
  const office = new Office();
  const subscriptions = [{ recipients: ['hook'], triggers: ['on-rollout-paused'], selector: 'tier=web' }];
  office.configure({ ...HOOK, subscriptions });
  const { calls } = thread(office);
  await office.deploy({});
  await office.update('v2');
  expect(calls.filter(({ variables }) => variables)).toEqual([]);

  await office.edit({ metadata: { labels: { tier: 'web' } } });
  await office.update('v3');
  expect(office.arrived.map(({ trigger }) => trigger)).toEqual(['on-rollout-paused']);
});

test.each(['summarise', 'examine', 'send'])('nothing is lost if the thread ends under the call to %s', async (call) => {
  const office = new Office();
  office.configure(HOOK);
  const worker = thread(office);
  let ends = 2;
  worker.endsUnder = (name) => name === call && ends-- > 0;
  await office.deploy({ 'on-rollout-updated.hook': '', 'on-rollout-completed.hook': '' });
  expect(ends).toBeLessThan(0);
  expect(office.arrived.map(({ event }) => event.reason)).toEqual(['RolloutUpdated', 'RolloutCompleted']);
  expect(office.failures()).toEqual([]);
});

test('a backlog of notifications to record leaves an update its part of the request budget', async () => {
  const office = new Office();
  office.run({ scheduler: new Scheduler(office.clock, { qps: 10, burst: 10 }) });
  await office.deploy({});
  const recipients = { 'on-rest.hook': '' };
  for (let i = 0; i < 100; i++) await office.deploy(recipients, `team-${i}`);
  office.configure({ ...HOOK, 'trigger.on-rest': [{ when: 'true', send: ['rollout-completed'] }] });
  await office.seconds(2);
  office.store.patch({ kind: ROLLOUT, namespace: 'shop', name: 'web' }, { spec: { replicas: 3 } });
  await office.seconds(1);
  expect(office.web.status.observedGeneration).toBe('2');
  expect(office.attempts.length).toBeLessThan(50);
  await office.seconds(60);
  expect(office.attempts).toHaveLength(100);
});
