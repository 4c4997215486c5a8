// A command is for what its author saw.
import { describe, expect, test } from 'vitest';
import { DEPLOYMENT } from '../../src/api/kinds.ts';
import { abort, pause, promote, promoteFull, restart, resume, retry } from '../../src/operate/actions.ts';
import { setImage } from '../../src/operate/template-actions.ts';
import { undo } from '../../src/operate/undo.ts';
import { ANALYSIS, Bench } from './bench.ts';

const PAUSE = { pause: {} };
const STEPS = [{ setWeight: 5 }, PAUSE, { setWeight: 10 }, PAUSE];

/** Paused at the first of two pauses. No pod has to start between them. */
async function updating(canary = {}) {
  const bench = await Bench.start({ steps: STEPS, ...canary }, { replicas: 3 });
  await bench.ship('web:2');
  return bench;
}

const COMMANDS = {
  promote: ({ cluster, ref }: Bench, place?) =>
    promote(cluster, ref, place, { askedAt: cluster.clock.now(), clock: cluster.clock }),
  promoteFull: ({ cluster, ref }: Bench, place?) => promoteFull(cluster, ref, place),
  abort: ({ cluster, ref }: Bench, place?) => abort(cluster, ref, place),
  retry: ({ cluster, ref }: Bench, place?) => retry(cluster, ref, place),
  pause: ({ cluster, ref }: Bench) => pause(cluster, ref),
  resume: ({ cluster, ref }: Bench, place?) => resume(cluster, ref, place),
  restart: ({ cluster, ref }: Bench, place?) => restart(cluster, ref, cluster.clock.now(), place),
  undo: ({ cluster, ref }: Bench, place?) => undo(cluster, ref, 1, place),
  setImage: ({ cluster, ref }: Bench, place?) => setImage(cluster, ref, new Map([['web', 'web:9']]), place),
};

const EVENTS = {
  ...COMMANDS,
  ship: (bench: Bench) => bench.ship('web:3'),
  scale: ({ cluster, ref }: Bench) => cluster.patch(ref, { spec: { replicas: 6 } }),
  spoil: ({ cluster, ref }: Bench) =>
    cluster.patch(ref, { spec: { strategy: { canary: { maxSurge: 0, maxUnavailable: 0 } } } }),
  editSteps: ({ cluster, ref }: Bench) => cluster.patch(ref, { spec: { strategy: { canary: { steps: [PAUSE] } } } }),
};

async function happen(bench: Bench, events: string) {
  for (const event of events.split(' ').filter(Boolean)) {
    await EVENTS[event](bench);
    await bench.pass(30);
  }
}

async function expectRefused(bench: Bench, command: string, place: string | undefined, words: string | RegExp) {
  const { version } = bench.cluster.store;
  await expect(COMMANDS[command](bench, place)).rejects.toThrow(words);
  expect(bench.cluster.store.version).toBe(version);
}

test.for([
  ['promote', '', 'pause', 'someone has paused it'],
  ['promote', 'pause', 'resume', 'someone has resumed it'],
  ['promote', '', 'abort retry', 'the update has started again'],
  ['promote', '', 'spoil', 'its spec has become invalid'],
  ['promote', '', 'editSteps', 'its steps have been edited'],
  ['promoteFull', '', 'abort', 'the update has been aborted'],
  ['promoteFull', 'abort', 'retry abort', 'the update has been aborted'],
  ['promoteFull', '', 'pause', 'someone has paused it'],
  ['promoteFull', '', 'spoil', 'its spec has become invalid'],
  ['abort', '', 'ship', 'another revision has started'],
  ['abort', '', 'abort retry', 'the update has started again'],
  ['retry', 'abort', 'ship abort', 'another revision has started'],
  ['retry', 'abort', 'retry abort', 'the update has been aborted'],
  ['retry', 'abort', 'pause', 'someone has paused it'],
  ['resume', 'pause', 'ship', 'another revision has started'],
  ['restart', '', 'ship', 'another revision has started'],
  ['undo', '', 'ship', 'another revision has started'],
  ['setImage', '', 'ship', 'another revision has started'],
])('%s that was chosen after "%s" is refused after "%s"', async ([command, before, since, words]) => {
  const bench = await updating();
  await happen(bench, before);
  const { place } = await bench.view();
  await happen(bench, since);
  await expectRefused(bench, command, place, words);
});

test.for([
  ['abort', '', 'promote'],
  ['abort', '', 'pause'],
  ['abort', '', 'spoil'],
  ['undo', '', 'promote pause abort spoil'],
  ['promote', '', 'scale'],
  ['promoteFull', 'abort', 'scale'],
  ['promoteFull', 'pause', ''],
])('%s that was chosen after "%s" goes on after "%s"', async ([command, before, since]) => {
  const bench = await updating();
  await happen(bench, before);
  const { place } = await bench.view();
  await happen(bench, since);
  expect(await COMMANDS[command](bench, place)).toMatchObject({ changed: true });
});

test.for([
  [0.5, /has been aborted \(.*error-rate/],
  [0.03, /an analysis was inconclusive/],
] as const)('an analysis that measures %d stops a promotion that was chosen before', async ([rate, words]) => {
  const bench = await updating({ analysis: ANALYSIS });
  const { place } = await bench.view();
  bench.rate = rate;
  await bench.pass(120);
  for (const command of ['promote', 'promoteFull']) await expectRefused(bench, command, place, words);
});

test('a place that has been cut short is refused', async () => {
  const bench = await updating();
  await expectRefused(bench, 'abort', (await bench.view()).place.slice(0, 12), 'not a place');
});

describe('one promote passes one gate', () => {
  test('also if the next is reached before it is repeated', async () => {
    const bench = await updating();
    await COMMANDS.promote(bench);
    await bench.pass(0.4);
    expect(bench.rollout.status).toMatchObject({ phase: 'Paused', currentStepIndex: 3 });
    await expectRefused(bench, 'promote', undefined, 'promoted a moment ago');
    await bench.pass(3);
    await happen(bench, 'promote');
    expect(bench.rollout.status.phase).toBe('Healthy');
  });

  test('a hold, and not the pause under it', async () => {
    const bench = await updating();
    await happen(bench, 'pause');
    await COMMANDS.promote(bench);
    await bench.pass(0.4);
    await expectRefused(bench, 'promote', undefined, 'promoted a moment ago');
    expect(bench.rollout).toMatchObject({ spec: { paused: false }, status: { phase: 'Paused', currentStepIndex: 1 } });
  });

  test('an inconclusive background analysis, and not the pause beside it', async () => {
    const bench = await updating({ analysis: ANALYSIS });
    bench.rate = 0.03;
    await bench.pass(120);
    const { place } = await bench.view();
    bench.rate = 0.002;
    await happen(bench, 'promote');
    expect(bench.rollout.status).toMatchObject({ message: 'CanaryPauseStep', currentStepIndex: 1 });
    await expectRefused(bench, 'promote', place, 'someone has promoted it');
  });

  test('a step, and not the pause after it that has yet to begin', async () => {
    const bench = await updating({ steps: [{ analysis: ANALYSIS }, PAUSE, PAUSE] });
    await bench.stopController();
    await happen(bench, 'promote promote');
    expect(bench.rollout.status.currentStepIndex).toBe(1);
  });
});

describe('a template that the controller has not started', () => {
  test.for(['promote', 'promoteFull'])('is not taken for the revision in the status by %s', async (command) => {
    const bench = await updating();
    const { place } = await bench.view();
    await bench.stopController();
    await bench.ship('web:3');
    await expectRefused(bench, command, place, 'its pod template has changed');
    await expectRefused(bench, command, undefined, 'no controller has seen the changed spec');
    expect((await bench.view()).actions).not.toContain(command);
  });

  test.for(['promote', 'promoteFull'])('for an invalid spec gets no %s', async (command) => {
    const bench = await updating();
    await happen(bench, 'spoil ship');
    await expectRefused(bench, command, undefined, 'its spec is invalid');
  });

  test.for([
    ['at rest', 'promoteFull'],
    ['after an abort', 'abort'],
  ])('gets an abort that is not yet recorded, %s', async ([, before]) => {
    const bench = await updating();
    await happen(bench, before);
    await bench.stopController();
    await bench.ship('web:3');
    expect(await COMMANDS.abort(bench)).toMatchObject({ changed: true });
    expect(bench.rollout.status.abort).toBe(true);
    expect(bench.rollout.status.abortedAt).toBeUndefined();
  });

  test('for an invalid spec can be aborted', async () => {
    const bench = await updating();
    await happen(bench, 'promoteFull spoil ship');
    expect((await bench.view()).actions).toContain('abort');
    expect(await COMMANDS.abort(bench)).toMatchObject({ changed: true, object: { status: { abort: true } } });
  });

  test('in a workload counts too', async () => {
    const bench = await Bench.start({ steps: STEPS });
    const { selector, template } = bench.rollout.spec;
    const { apiVersion, kind } = DEPLOYMENT;
    const metadata = { name: 'source', namespace: bench.ref.namespace };
    bench.cluster.store.create(DEPLOYMENT, { apiVersion, kind, metadata, spec: { replicas: 0, selector, template } });
    await bench.cluster.patch(bench.ref, {
      spec: { template: null, workloadRef: { apiVersion, kind, name: 'source' } },
    });
    await bench.pass(30);
    const { place } = await bench.view();
    await bench.stopController();
    await bench.ship('web:2');
    await expectRefused(bench, 'abort', place, 'its pod template has changed');
    await expectRefused(bench, 'promoteFull', undefined, 'no controller has seen the changed workload');
    expect(await COMMANDS.abort(bench)).toMatchObject({ changed: true });
  });
});

test('an abort overrules a full promotion of an aborted update that the controller has yet to see', async () => {
  const bench = await updating();
  await happen(bench, 'abort');
  await bench.stopController();
  await happen(bench, 'promoteFull abort');
  expect(bench.rollout.status.abort).toBe(true);
  expect(bench.rollout.status.promoteFull).toBeUndefined();
});

test("a refusal does not give Serin's cause for an abort that another controller has made since", async () => {
  const bench = await Bench.start({ steps: [{ setWeight: 25 }, { pause: {} }] });
  await bench.ship('web:2');
  const { place } = await bench.view();
  await bench.stopController();
  const serin = { cause: 'an earlier failure', seal: 'of an earlier status' };
  await bench.cluster.patch(bench.ref, { status: { abort: true, serin } }, 'status');
  await expect(promote(bench.cluster, bench.ref, place)).rejects.toThrow('the update has been aborted. Nothing');
});
