import { expect, test } from 'vitest';
import * as verbs from '../../../src/cli/verbs/act.ts';
import { intercept } from '../../../src/cluster/intercept.ts';
import { abort, pause, promoteFull } from '../../../src/operate/actions.ts';
import { undoFull } from '../../../src/operate/full-undo.ts';
import { setImage } from '../../../src/operate/template-actions.ts';
import { undo } from '../../../src/operate/undo.ts';
import { Bench } from '../../operate/bench.ts';
import { referToWorkload, running } from './embedded.ts';

const GATED = { steps: [{ setWeight: 25 }, { pause: {} }] };
const BLUE_GREEN = { strategy: { blueGreen: { activeService: 'stable', autoPromotionEnabled: false } } };

/** `web:2` is the stable, and has been for so many seconds. */
async function released(canary: object = GATED, spec = {}, seconds = 120) {
  const bench = await Bench.start(canary, spec);
  await bench.ship('web:2');
  await promoteFull(bench.cluster, bench.ref);
  await bench.pass(seconds);
  return bench;
}

/** Gives the result, or the error, once a minute has passed. */
async function undone(bench: Bench, toRevision?: number, cluster: any = bench.cluster) {
  const result = undoFull(cluster, bench.ref, { clock: bench.cluster.clock, toRevision }).catch((error) => error);
  await bench.pass(60);
  return result;
}

/** A cluster on which something happens just before the nth write. */
function before(bench: Bench, nth: number, meanwhile: () => Promise<unknown>) {
  let writes = 0;
  return intercept(bench.cluster, async ({ verb }, send) => {
    if (verb === 'patch' && ++writes === nth) await meanwhile();
    return send();
  });
}

const standing = async (bench: Bench) => {
  const { phase, images } = await bench.view();
  return `${phase} ${images}`;
};

test.for([
  ['a canary', GATED, {}, 120, true],
  ['no steps', {}, {}, 120, false],
  ['a rollback window', GATED, { rollbackWindow: { revisions: 2 } }, 120, false],
  ['blue-green', {}, BLUE_GREEN, 120, true],
  ['blue-green within its delay', {}, BLUE_GREEN, 10, false],
] as const)('a plain undo foretells the steps: %s', async ([, canary, spec, seconds, runsSteps]) => {
  const bench = await released(canary, spec, seconds);
  const { note } = await undo(bench.cluster, bench.ref, undefined, undefined, bench.cluster.clock);
  await bench.pass(120);
  expect(note).toBe(`returning to revision 1${runsSteps ? ', which will run the steps' : ''}`);
  expect(await standing(bench)).toBe(runsSteps ? 'Paused web:1' : 'Healthy web:1');
});

test('the command names --full, but not for a return to the stable', async () => {
  const bench = await released();
  const command = () => running(bench, {}, (session) => verbs.undo(session, 'web', {}));
  const stdout = "rollout 'web' undo\n";
  expect(await command()).toEqual({ code: 0, stdout, stderr: expect.stringMatching(/run the steps.*undo --full/) });
  await bench.pass(30);
  expect(await command()).toEqual({ code: 0, stdout, stderr: 'note: returning to revision 2\n' });
});

test.for(['a canary', 'workloadRef', 'blue-green', 'spec.paused'])('--full passes the pause of %s', async (kind) => {
  const bench = await released(GATED, kind === 'blue-green' ? BLUE_GREEN : {});
  if (kind === 'workloadRef') await referToWorkload(bench);
  if (kind === 'spec.paused') await pause(bench.cluster, bench.ref);
  expect(await undone(bench)).toMatchObject({ changed: true, note: expect.stringContaining('without the steps') });
  expect(await standing(bench)).toBe('Healthy web:1');
});

test.for([
  [undefined, 'web:2'],
  [1, 'web:1'],
] as const)('--full leaves an aborted update for revision %s', async ([toRevision, image]) => {
  const bench = await released();
  await bench.ship('web:3');
  await abort(bench.cluster, bench.ref);
  await bench.pass(30);
  expect(await undone(bench, toRevision)).toMatchObject({ changed: true });
  expect(await standing(bench)).toBe(`Healthy ${image}`);
  await bench.ship('web:4');
  expect(await standing(bench)).toBe('Paused web:4');
});

test('--full promotes neither the template in place nor, unasked, one that was never promoted', async () => {
  const bench = await released();
  await bench.ship('web:3');
  await bench.ship('web:4');
  expect((await undone(bench)).message).toMatch(/Revision 3 .* was not promoted.*the stable one is 2/);
  expect(await undone(bench, 4)).toMatchObject({ changed: false });
  expect(await standing(bench)).toBe('Paused web:4');
  await undone(bench, 3);
  expect(await standing(bench)).toBe('Healthy web:3');
});

test.for([false, true])('--full does not fall on a template that comes between (workloadRef: %s)', async (refers) => {
  const bench = await released();
  if (refers) await referToWorkload(bench);
  const cluster = before(bench, 2, () => setImage(bench.cluster, bench.ref, new Map([['web', 'web:9']])));
  const { message } = await undone(bench, 1, cluster);
  expect(message).toMatch(/was given the template of revision 1, but was not promoted/);
  expect(await standing(bench)).toBe('Paused web:9');
});

test('--full does not overrule an abort that comes between', async () => {
  const bench = await released();
  const cluster = before(bench, 2, () => abort(bench.cluster, bench.ref));
  expect((await undone(bench, 1, cluster)).message).toContain('has been aborted');
  expect(await standing(bench)).toBe('Degraded web:1');
});

test('with no controller, --full says how far it got', async () => {
  const bench = await released();
  await bench.stopController();
  expect((await undone(bench)).message).toMatch(/no controller has seen it in 10 seconds.*promote --full/);
  expect(bench.rollout.status.promoteFull).toBeUndefined();
  expect((await undone(bench, 2)).note).toMatch(/the stable one, but no controller/);
});
