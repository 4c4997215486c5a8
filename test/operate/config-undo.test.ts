import { expect, test } from 'vitest';
import { DEPLOYMENT } from '../../src/api/kinds.ts';
import { intercept } from '../../src/cluster/intercept.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { abort } from '../../src/operate/actions.ts';
import { eject } from '../../src/operate/eject/eject.ts';
import { undoFull } from '../../src/operate/full-undo.ts';
import { undo } from '../../src/operate/undo.ts';
import { referToWorkload } from '../cli/verbs/embedded.ts';
import type { Bench } from './bench.ts';
import {
  APP,
  change,
  configured,
  copyOf,
  create,
  promoted,
  SNAPSHOTS,
  stableLevel,
  templateWith,
  undoAnnotation,
  without,
} from './configured.ts';

const SOURCE = { kind: DEPLOYMENT, namespace: 'shop', name: 'source' };

/** Revision 2 is the stable, with `LEVEL: debug`. */
async function released({ image = '', referenced = false } = {}) {
  const bench = await configured();
  if (referenced) await referToWorkload(bench);
  if (image) await bench.ship(image, 0);
  await change(bench, { LEVEL: 'debug' });
  await promoted(bench);
  return bench;
}

async function undoneInFull(bench: Bench, toRevision?: number, cluster: any = bench.cluster) {
  const result = undoFull(cluster, bench.ref, { clock: bench.cluster.clock, toRevision }).catch((error) => error);
  await bench.pass(120);
  return result;
}

test('an undo of the configuration alone writes only the annotation, and says what ends it', async () => {
  const bench = await released();
  const { generation } = bench.rollout.metadata;
  await bench.stopController();
  expect((await undo(bench.cluster, bench.ref)).note).toBe(
    'returning to revision 1, which will run the steps; its pods get what revision 1 had of ConfigMap "app", and not what is applied, ' +
      'until the template or the configuration next changes; to keep that, apply the old content too',
  );
  expect(Object.keys(undoAnnotation(bench))).toEqual(['revision', 'template', 'copies']);
  expect((await bench.view()).message).toBe('waiting for the controller to see the undo');
  expect(await undo(bench.cluster, bench.ref, 1)).toMatchObject({ changed: false });

  bench.startController();
  await bench.pass(60);
  expect(await bench.view()).toMatchObject({ phase: 'Paused', revision: 3 });
  await promoted(bench);
  expect(await stableLevel(bench)).toBe('info');
  expect(bench.rollout.metadata.generation).toBe(generation);
  expect(bench.cluster.store.get<any>(APP).data.LEVEL).toBe('debug');

  // The revision before is now the one that is applied.
  expect((await undo(bench.cluster, bench.ref)).note).toBe('returning to revision 2, which will run the steps');
  await bench.pass(60);
  await promoted(bench);
  expect([await stableLevel(bench), undoAnnotation(bench)]).toEqual(['debug', null]);
});

test.for([
  ['an own template', { image: 'web:2' }],
  ['a workloadRef', { image: 'web:2', referenced: true }],
  ['a workloadRef whose template stays', { referenced: true }],
] as const)('undo --full brings back template and content with %s', async ([, options]) => {
  const bench = await released(options);
  expect((await undoneInFull(bench)).note).toMatch(/^returning to revision 1, without the steps; its pods get/);
  expect(await bench.view()).toMatchObject({ phase: 'Healthy', revision: 3, images: ['web:1'] });
  expect(await stableLevel(bench)).toBe('info');
});

test('undo --full needs no right to ConfigMaps or Secrets', async () => {
  const bench = await released();
  expect((await undoneInFull(bench, 1, without(bench))).note).toContain('had of ConfigMap "app", and not');
  expect(await stableLevel(bench)).toBe('info');
});

test('undo --full promotes no content that was applied after it', async () => {
  const bench = await released();
  let isWritten = false;
  const cluster = intercept(bench.cluster, async ({ verb }, send) => {
    const result = await send();
    if (verb === 'patch' && !isWritten) {
      isWritten = true;
      await bench.cluster.patch(bench.ref, { metadata: { annotations: { 'serin.dev/undo': null } } });
      await bench.cluster.patch(APP, { data: { LEVEL: 'trace' } });
    }
    return result;
  });
  expect((await undoneInFull(bench, 1, cluster)).message).toContain('its configuration has changed since');
  expect(await stableLevel(bench)).toBe('debug');
});

test('an undo while a change settles takes that change back', async () => {
  const bench = await released();
  await change(bench, { LEVEL: 'bad' }, 2);
  expect((await undo(bench.cluster, bench.ref)).note).toMatch(/^returning to revision 2; its pods get/);
  await bench.pass(60);
  expect(await bench.view()).toMatchObject({ phase: 'Healthy', revision: 2 });
});

test('an undo stands in for an original that has been pruned', async () => {
  const bench = await configured();
  await create(bench, { ...APP, name: 'app-7h4g9bkm2c' }, { LEVEL: 'debug' });
  await bench.cluster.patch(bench.ref, { spec: { template: templateWith('app-7h4g9bkm2c') } });
  await bench.cluster.delete(APP);
  await bench.pass(60);
  await promoted(bench);
  expect((await undoneInFull(bench)).changed).toBe(true);
  expect([(await bench.view()).phase, await stableLevel(bench)]).toEqual(['Healthy', 'info']);
});

test('an undo mends a Rollout whose original has been deleted', async () => {
  const bench = await released();
  await bench.cluster.delete(APP);
  await bench.pass(60);
  await bench.stopController();
  expect((await undo(bench.cluster, bench.ref)).note).toMatch(/^returning to revision 2;/);
  expect((await bench.view()).phase).toBe('Progressing');
  bench.startController();
  await bench.pass(60);
  expect(await bench.view()).toMatchObject({ phase: 'Healthy', revision: 2 });
});

test.for([
  [{ labels: { 'app.kubernetes.io/managed-by': 'Helm' } }, "the Helm release's chart or values"],
  [
    { labels: { 'app.kubernetes.io/managed-by': 'Helm', 'helm.toolkit.fluxcd.io/name': 'web' } },
    'the source that Flux syncs',
  ],
  [{ annotations: { 'argocd.argoproj.io/tracking-id': 'web:/ConfigMap:shop/app' } }, 'the source that Argo CD syncs'],
] as const)('the note names the tool behind %j', async ([metadata, source]) => {
  const bench = await released();
  await bench.cluster.patch(APP, { metadata });
  await bench.pass(1);
  expect((await undo(bench.cluster, bench.ref)).note).toContain(`revert the change in ${source} too`);
});

test('an undo is refused if a copy is gone', async () => {
  const bench = await configured();
  const copy = await copyOf(bench, bench.rollout.status.stableRS);
  await change(bench, { LEVEL: 'debug' });
  await promoted(bench);
  await bench.cluster.delete(copy);
  await expect(undo(bench.cluster, bench.ref)).rejects.toThrow(
    `${copy.name}, revision 1's copy of ConfigMap "app", is gone`,
  );
  expect(undoAnnotation(bench)).toBeNull();
});

test('a revision from before the snapshots comes back with what is applied', async () => {
  const bench = await configured(null);
  await bench.ship('web:2');
  await promoted(bench);
  await bench.cluster.patch(bench.ref, { spec: { config: { ...SNAPSHOTS, settleSeconds: 30 } } });
  await bench.pass(60);
  expect((await undoneInFull(bench)).note).toContain(
    'revision 1 has no content on record of ConfigMap "app", Secret "db"',
  );
  expect(await bench.view()).toMatchObject({ phase: 'Healthy', images: ['web:1'] });
  expect(undoAnnotation(bench)).toBeNull();
});

test('someone who may change only the workload changes nothing', async () => {
  const bench = await released({ image: 'web:2', referenced: true });
  const cluster = intercept(bench.cluster, ({ verb, kind }, send) =>
    kind.kind === 'Rollout' && /patch|dryRun/.test(verb) ? Promise.reject(new ApiError(403, 'forbidden')) : send(),
  );
  await expect(undo(cluster, bench.ref)).rejects.toThrow('forbidden');
  expect((await bench.view()).images).toEqual(['web:2']);
});

async function ejected(bench: Bench) {
  const options = { clock: bench.cluster.clock, timeoutMs: 60_000, onWait() {}, onAdvice() {} };
  const outcome = eject(bench.cluster, 'shop', 'web', options).then(
    () => 'ejected',
    ({ message }) => message,
  );
  await bench.pass(70);
  return outcome;
}

test('eject waits until what is applied is what the stable runs', async () => {
  const bench = await released({ referenced: true });
  await bench.stopController();
  await change(bench, { LEVEL: 'bad' });
  expect(await ejected(bench)).toContain('waiting for the controller to see the changed ConfigMap "app"');
  bench.startController();
  await bench.pass(2);
  expect(await ejected(bench)).toContain('its template or configuration has changed');
  expect(await ejected(bench)).toContain('its configuration has not been promoted');
  await abort(bench.cluster, bench.ref);
  await bench.pass(60);
  expect(await ejected(bench)).toContain('would release that content of ConfigMap "app"');
  await undo(bench.cluster, bench.ref);
  await bench.pass(60);
  expect(await ejected(bench)).toContain('after an undo');
  expect(bench.cluster.store.get<any>(SOURCE).spec.replicas).toBe(0);
  await change(bench, { LEVEL: 'debug' });
  expect(await ejected(bench)).toBe('ejected');
});

test('eject refuses a workload that names a copy', async () => {
  const bench = await released({ referenced: true });
  const { name } = await copyOf(bench, bench.rollout.status.stableRS);
  await bench.cluster.patch(SOURCE, { spec: { template: templateWith(name) } });
  await bench.pass(60);
  expect(await ejected(bench)).toContain(`names ${name}, a copy that would be deleted with the Rollout`);
});
