import { expect, test } from 'vitest';
import { DEPLOYMENT, HORIZONTAL_POD_AUTOSCALER, POD, REPLICA_SET, ROLLOUT, SERVICE } from '../../src/api/kinds.ts';
import { CANARY } from '../../src/api/labels.ts';
import { matches } from '../../src/api/selector.ts';
import { abort } from '../../src/operate/actions.ts';
import { eject } from '../../src/operate/eject/eject.ts';
import { undo } from '../../src/operate/undo.ts';
import { isMarked } from '../../src/workloads/marks.ts';
import { autoscaler } from '../plan/fixtures.ts';
import { Bench, ROUTED } from './bench.ts';

const ANNOTATED = { [CANARY]: '25% manual' };
const STEPS = [{ setWeight: 25 }, { pause: {} }];

const podNames = async (bench: Bench) => (await bench.cluster.list(POD)).items.map(({ metadata }) => metadata.name);
const selectorOf = (bench: Bench) =>
  bench.cluster.store.get<any>({ kind: SERVICE, namespace: 'shop', name: 'stable' })?.spec.selector ?? {};
const serving = (bench: Bench) =>
  bench.cluster.store
    .list<any>(REPLICA_SET)
    .filter(({ spec }) => matches({ matchLabels: selectorOf(bench) }, spec.template.metadata.labels))
    .reduce((count, { spec, status }) => count + Math.min(spec.replicas, status?.availableReplicas ?? 0), 0);

/** `fewest` is the least number of ready pods that the stable Service selected meanwhile. */
async function ejecting(bench: Bench, name = 'web') {
  const advice: string[] = [];
  const options = { clock: bench.cluster.clock, onWait() {}, onAdvice: (each) => advice.push(each) };
  let outcome: { changed?: boolean; error?: string } | undefined;
  void eject(bench.cluster, 'shop', name, options).then(
    ({ changed }) => (outcome = { changed }),
    ({ message }) => (outcome = { error: message }),
  );
  let fewest = serving(bench);
  while (!outcome) {
    await bench.pass(0.25);
    fewest = Math.min(fewest, serving(bench));
  }
  return { ...outcome, advice: advice.join('\n'), fewest };
}

function expectHandedBack(bench: Bench) {
  const { store } = bench.cluster;
  expect(store.list(ROLLOUT)).toEqual([]);
  expect([bench.deployment, ...store.list(REPLICA_SET)].filter(isMarked)).toEqual([]);
}

/** Rollout `web` runs the template of Deployment `web`, which has no pods. */
async function replaced(scaleDown: string) {
  const bench = await Bench.start({ ...ROUTED, steps: STEPS });
  const { selector, template } = bench.rollout.spec;
  const type = { apiVersion: DEPLOYMENT.apiVersion, kind: DEPLOYMENT.kind };
  const metadata = { name: 'web', namespace: 'shop' };
  await bench.cluster.create(DEPLOYMENT, { ...type, metadata, spec: { replicas: 0, selector, template } });
  await bench.cluster.patch(bench.ref, { spec: { template: null, workloadRef: { ...type, name: 'web', scaleDown } } });
  await bench.pass(60);
  return bench;
}

test.for([
  ['an annotation', ANNOTATED, undefined, 'Remove the annotation serin.dev/canary from'],
  ['a malformed annotation', { [CANARY]: 'soon' }, undefined, 'Remove the annotation'],
  ['a routed Rollout', {}, { ...ROUTED, steps: STEPS }, 'Remove Rollout "release" from'],
  ['an invalid Rollout', {}, { stableService: 'absent', steps: STEPS }, 'Remove Rollout "release" from'],
  ['both', ANNOTATED, { steps: STEPS }, 'serin.dev/canary and Rollout "release"'],
] as const)('a Deployment with %s is handed back with the pods that it has', async ([, annotations, canary, words]) => {
  const bench = await Bench.inPlace(annotations, canary, 'release');
  const before = await podNames(bench);
  const result = await ejecting(bench, 'deployment/web');
  expect(result).toMatchObject({ changed: true, advice: expect.stringContaining(words), fewest: 4 });
  expectHandedBack(bench);
  expect(selectorOf(bench)).not.toHaveProperty('pod-template-hash');
  await bench.pass(60);
  expect([before.length, await podNames(bench)]).toEqual([4, before]);
  expect(await ejecting(bench)).toMatchObject({ changed: false, advice: '' });
});

test('it works without the policies', async () => {
  const bench = await Bench.inPlace(ANNOTATED);
  bench.cluster.deployments.policies = false;
  await bench.pass(120);
  expect((await ejecting(bench)).changed).toBe(true);
  expectHandedBack(bench);
});

test.for(['in place', 'never', 'onsuccess'])(
  'an open or aborted update is refused until it is undone: %s',
  async (way) => {
    const bench = await (way === 'in place' ? Bench.inPlace(ANNOTATED) : replaced(way));
    await bench.ship('web:2', 60);
    const before = [bench.deployment, bench.rollout];
    expect((await ejecting(bench)).error).toMatch(/has not been promoted.*serin undo web --to-revision 1/);
    expect([bench.deployment, bench.rollout]).toEqual(before);
    await abort(bench.cluster, bench.ref);
    await bench.pass(120);
    expect((await ejecting(bench)).error).toContain('its update was aborted');
    await undo(bench.cluster, bench.ref, 1);
    await bench.pass(120);
    expect((await ejecting(bench)).changed).toBe(true);
  },
);

test('a template that is held with no Rollout is refused', async () => {
  const gone = await Bench.inPlace({}, { steps: STEPS });
  await gone.ship('web:2');
  await gone.cluster.delete(gone.ref);
  await gone.pass(120);
  const early = await Bench.inPlace();
  await early.stopController();
  const template = { spec: { containers: [{ name: 'web', image: 'web:2' }] } };
  await early.cluster.patch(early.deploymentRef, { metadata: { annotations: ANNOTATED }, spec: { template } });
  await early.pass(30);
  for (const bench of [gone, early])
    expect((await ejecting(bench)).error).toContain('kubectl rollout undo deployment/web --to-revision=1');
});

test('with no controller it says so, and a second eject sees the end', async () => {
  const bench = await Bench.inPlace({}, { steps: STEPS });
  await bench.stopController();
  expect(await ejecting(bench)).toMatchObject({
    error: expect.stringContaining('No controller has answered'),
    advice: expect.stringContaining('Remove Rollout "web"'),
  });
  const again = ejecting(bench);
  bench.startController();
  expect((await again).error).toBeUndefined();
  expectHandedBack(bench);
});

test.for(['never', 'onsuccess', 'progressively'])(
  "a workload that was replaced under scaleDown %s gets the Rollout's replicas, with no gap",
  async (scaleDown) => {
    const bench = await replaced(scaleDown);
    const hpa = autoscaler(4, 4);
    await bench.cluster.create(HORIZONTAL_POD_AUTOSCALER, { ...hpa, metadata: { name: 'web', namespace: 'shop' } });
    const result = await ejecting(bench, 'deploy/web');
    expect(result).toMatchObject({ changed: true, fewest: 4 });
    expect(result.advice).toContain('HorizontalPodAutoscaler "web" still targets the Rollout');
    await bench.pass(60);
    expect([bench.rollout, bench.deployment.spec.replicas, (await podNames(bench)).length]).toEqual([undefined, 4, 4]);
    expect(selectorOf(bench)).toEqual({ app: 'web' });
  },
);

test("the Rollout's pods stay while the workload's do not start", async () => {
  const bench = await replaced('never');
  bench.faults['web:1'] = { cannotPull: true };
  expect(await ejecting(bench)).toMatchObject({ error: expect.stringContaining('0 of 4 are available'), fewest: 4 });
  expect(bench.rollout.spec.replicas).toBe(4);
});

test('a Rollout with its own template, or a name that nothing has, is refused', async () => {
  const bench = await Bench.start();
  expect((await ejecting(bench)).error).toContain('has its own template, so there is no workload');
  expect((await ejecting(bench, 'api')).error).toContain('There is no Rollout "api"');
  expect((await ejecting(bench, 'deploy/web')).error).toContain('There is no Deployment "web"');
});
