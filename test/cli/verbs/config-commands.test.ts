// `status`, `abort` and `promote` just after a ConfigMap has changed, which leaves the Rollout's generation as it is.
import { expect, test } from 'vitest';
import * as verbs from '../../../src/cli/verbs/act.ts';
import { status } from '../../../src/cli/verbs/status.ts';
import { intercept } from '../../../src/cluster/intercept.ts';
import { ApiError } from '../../../src/cluster/port.ts';
import { abort, promote, promoteFull, retry } from '../../../src/operate/actions.ts';
import { undo } from '../../../src/operate/undo.ts';
import type { Bench } from '../../operate/bench.ts';
import { APP, change, configured, promoted, stableLevel, without } from '../../operate/configured.ts';
import { running } from './embedded.ts';

const start = (bench: Bench, flags = {}) =>
  running(bench, { watch: true, ...flags }, (session) => status(session, ['web'], flags));
const failure = (words: string) => ({ code: 1, stderr: expect.stringContaining(words) });

async function unseen(bench: Bench, level: string) {
  await bench.stopController();
  await change(bench, { LEVEL: level }, 0);
}

/** The verbs keep real time, so the cluster's is moved on until one has ended. */
async function ended(bench: Bench, run: ReturnType<typeof running>) {
  await expect.poll(() => bench.pass(0.5).then(() => run.state.code), { timeout: 30_000, interval: 20 }).toBeDefined();
  return run;
}

test.for(['Healthy', 'aborted'])('status follows the new revision, and not the one that was %s', async (before) => {
  const bench = await configured();
  if (before === 'aborted') {
    await change(bench, { LEVEL: 'bad' });
    await abort(bench.cluster, bench.ref);
    await bench.pass(60);
  }
  await unseen(bench, 'debug');
  const waiting = start(bench);
  await bench.pass(5);
  expect(waiting.output.stdout).toBe('Progressing - waiting for the controller to see the changed ConfigMap "app"\n');
  bench.startController();
  await bench.pass(60);
  expect(waiting.state.code).toBeUndefined();
  await promoted(bench);
  expect(await waiting).toMatchObject({ code: 0, stderr: expect.stringContaining('step 1 of 2 passed') });
  expect(await stableLevel(bench)).toBe('debug');
});

test('status goes by the status for someone who may not read the originals', async () => {
  const bench = await configured();
  expect(await start(bench, { through: without(bench) })).toMatchObject({ code: 0, stdout: 'Healthy\n' });
  await change(bench, { LEVEL: 'debug' }, 1);
  const waiting = start(bench, { through: without(bench), until: 'paused' });
  await bench.pass(60);
  expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringMatching(/stop changing.*Paused/s) });
});

test('a new label on an original holds status up only until the controller has seen it', async () => {
  const bench = await configured();
  await bench.stopController();
  await bench.cluster.patch(APP, { metadata: { labels: { team: 'shop' } } });
  const waiting = start(bench);
  await bench.pass(1);
  bench.startController();
  await bench.pass(1);
  expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Progressing.*\nHealthy\n$/) });
});

test.for([
  ['other content', 60, (bench) => change(bench, { LEVEL: 'trace' }), 'promoted. The configuration has changed since.'],
  ['the old content', 60, (bench) => change(bench, { LEVEL: 'info' }), 'Revision 2 was rolled back'],
  ['the old content as it settles', 2, (bench) => change(bench, { LEVEL: 'info' }), 'taken back before'],
  ['an undo as it settles', 2, (bench) => undo(bench.cluster, bench.ref), 'taken back before'],
  ['an image as it settles', 2, (bench) => bench.ship('web:2'), 'was replaced before it was promoted'],
] as const)('status fails if its change gives way to %s', async ([, seconds, next, words]) => {
  const bench = await configured();
  await change(bench, { LEVEL: 'debug' }, seconds);
  const waiting = start(bench);
  await bench.pass(1);
  await next(bench);
  await bench.pass(60);
  expect(await waiting).toMatchObject(failure(words));
});

test('status --revision tells apart revisions that have one template', async () => {
  const bench = await configured();
  await change(bench, { LEVEL: 'bad' });
  await abort(bench.cluster, bench.ref);
  await bench.pass(60);
  await change(bench, { LEVEL: 'debug' });
  await promoted(bench);
  expect(await start(bench, { revision: 2 })).toMatchObject(failure('Revision 2 was aborted'));
  expect(await start(bench, { revision: 3 })).toMatchObject({ code: 0 });
});

test.for([
  ['before the controller has seen the change', 0, false],
  ['by someone who may not read it', 0, true],
  ['while it settles', 2, false],
] as const)('an abort %s is for the revision that it starts', async ([, seconds, isBlind]) => {
  const bench = await configured();
  if (seconds) await change(bench, { LEVEL: 'bad' }, seconds);
  else await unseen(bench, 'bad');
  const flags = isBlind ? { through: without(bench) } : {};
  const aborting = running(bench, flags, (session) => verbs.abort(session, ['web'], {}));
  await expect.poll(() => bench.rollout.status.abort).toBe(true);
  if (!seconds) bench.startController();
  expect(await ended(bench, aborting)).toMatchObject({ code: 0, stdout: "rollout 'web' aborted\n" });
  await bench.pass(60);
  expect(await bench.view()).toMatchObject({ revision: 2, aborted: true, replicas: { updated: 0 } });
});

test('an abort with nothing to abort says so, also to someone who may not read the originals', async () => {
  const bench = await configured();
  const aborting = running(bench, { through: without(bench) }, (session) => verbs.abort(session, ['web'], {}));
  expect((await ended(bench, aborting)).stdout).toContain('unchanged: no update is under way');
  await change(bench, { LEVEL: 'debug' });
  expect(await bench.view()).toMatchObject({ phase: 'Paused', aborted: false });
});

test('an abort goes through when the originals fail to be read', async () => {
  const bench = await configured();
  await change(bench, { LEVEL: 'bad' });
  const through = intercept(bench.cluster, ({ kind }, send) =>
    kind.kind === 'Secret' ? Promise.reject(new ApiError(500, 'cannot decrypt')) : send(),
  );
  const aborting = running(bench, { through }, (session) => verbs.abort(session, ['web'], {}));
  expect(await ended(bench, aborting)).toMatchObject({ code: 0, stdout: "rollout 'web' aborted\n" });
  expect((await bench.view()).aborted).toBe(true);
});

test('an early abort can be withdrawn', async () => {
  const bench = await configured();
  await change(bench, { LEVEL: 'debug' }, 1);
  await abort(bench.cluster, bench.ref);
  await bench.pass(1);
  expect((await bench.why()).advice.at(-1)).toEqual({ text: 'Withdraw the abort', action: 'retry' });
  await retry(bench.cluster, bench.ref);
  await bench.pass(60);
  expect(await bench.view()).toMatchObject({ phase: 'Paused', revision: 2 });
});

test('a command for the last revision does not fall on a change that came after it', async () => {
  const bench = await configured();
  await change(bench, { LEVEL: 'debug' });
  const { cluster, ref } = bench;
  const { place } = await bench.view();
  expect(place.split('/')).toHaveLength(11);
  await unseen(bench, 'trace');
  for (const command of [promote, promoteFull])
    await expect(command(cluster, ref, place)).rejects.toThrow('no controller has seen the changed ConfigMap "app"');
  bench.startController();
  await bench.pass(2);
  for (const command of [promote, promoteFull, abort])
    await expect(command(cluster, ref, place)).rejects.toThrow('its configuration has changed');
  await expect(promote(cluster, ref)).rejects.toThrow('that update has yet to start');
});

test('a place from while a change settled is for that content alone', async () => {
  const bench = await configured();
  await change(bench, { LEVEL: 'debug' }, 2);
  const { place } = await bench.view();
  await bench.pass(60);
  expect(await abort(bench.cluster, bench.ref, place)).toMatchObject({ changed: true });
  await change(bench, { LEVEL: 'trace' });
  await expect(promoteFull(bench.cluster, bench.ref, place, true)).rejects.toThrow('has been written again');
});

test('promote --full just after the apply waits for the revision, and promotes it', async () => {
  const bench = await configured();
  await change(bench, { LEVEL: 'debug' }, 0);
  const promoting = running(bench, {}, (session) => verbs.promote(session, 'web', { full: true }));
  expect(await ended(bench, promoting)).toMatchObject({ code: 0 });
  await bench.pass(60);
  expect(await stableLevel(bench)).toBe('debug');
});
