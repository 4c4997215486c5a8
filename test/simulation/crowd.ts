// One namespace with more Rollouts than the controller has workers, and the ways in which it misbehaves.
import { ANALYSIS_RUN, type Ref, ROLLOUT } from '../../src/api/kinds.ts';
import type { KubeObject } from '../../src/api/objects.ts';
import { SEATS } from '../../src/runtime/scheduler/scheduler.ts';
import { outcomeOf } from '../checker/checks.ts';
import type { Rollout } from '../checker/manifest.ts';
import type { CrowdFault, Setup } from './case.ts';
import { templateOf } from './manifests.ts';
import { METRIC } from './random-checks.ts';
import { type Manifest, NAME } from './router-objects.ts';
import type { World } from './world.ts';

export const CROWD = 'crowd';

const COMMAND_PERIOD_MS = 250;
/** As many as one run measures at once. */
const METRICS_PER_RUN = 8;
/** One more than it takes to fill the half of all metric calls that one provider may have. */
const RUNS = SEATS.metric_calls / 2 / METRICS_PER_RUN + 1;

function refsIn({ crowd = 0 }: Setup): Ref[] {
  const nameOf = (index: number): string => (index === 0 ? NAME : `${NAME}-${index}`);
  return Array.from({ length: crowd }, (_, index) => ({ kind: ROLLOUT, namespace: CROWD, name: nameOf(index) }));
}

function objectAt({ kind, namespace, name }: Ref, spec: object): KubeObject {
  return { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { namespace, name }, spec };
}

function templateFor({ name }: Ref, image: string): object {
  return { ...templateOf(image), metadata: { labels: { app: name } } };
}

export function crowdObjects(setup: Setup): Manifest[] {
  return refsIn(setup).map((ref) => {
    const selector = { matchLabels: { app: ref.name } };
    const spec = { replicas: 1, selector, template: templateFor(ref, 'v1'), strategy: { canary: {} } };
    return { kind: ROLLOUT, object: objectAt(ref, spec) };
  });
}

/** Whether it has hit something. The faults that join the weather do so when a request meets them. */
export function misbehave(world: World, fault: CrowdFault): boolean {
  if (!world.setup.crowd) return false;
  world.weather.begin(fault);
  if (fault.type === 'crowd-metrics') measure(world);
  else update(world);
  if (fault.type === 'crowd-commands') flood(world, true);
  return false;
}

function update({ cluster: { store }, setup }: World): void {
  const image = `crowd-${store.version}`;
  for (const ref of refsIn(setup)) store.patch(ref, { spec: { template: templateFor(ref, image) } });
}

function measure({ cluster: { store } }: World): void {
  const metrics = Array.from({ length: METRICS_PER_RUN }, (_, index) => ({ ...METRIC, name: `metric-${index}` }));
  for (let count = 0; count < RUNS; count++) {
    const ref = { kind: ANALYSIS_RUN, namespace: CROWD, name: `run-${store.version}` };
    store.create(ANALYSIS_RUN, objectAt(ref, { metrics }));
  }
}

/** Aborts and retries them all in turn. */
function flood(world: World, abort: boolean): void {
  if (!world.weather.strikes('crowd-commands')) return;
  const { store } = world.cluster;
  // An abort of a first deploy that has no ReplicaSet yet would leave no stable to rest on.
  const running = refsIn(world.setup).filter((ref) => store.get<Rollout>(ref)?.status?.replicas);
  for (const ref of running) store.patch(ref, { status: { abort } }, 'status');
  world.clock.after(COMMAND_PERIOD_MS, () => flood(world, !abort));
}

/** Judging each write of so many would cost too much, so they answer only for where they come to rest. */
export function expectCrowdServed(world: World): void {
  const { store } = world.cluster;
  for (const { metadata, status } of store.list<Rollout>(ROLLOUT, { namespace: CROWD })) {
    const isObserved = Number(status?.observedGeneration) === metadata.generation;
    if (!isObserved || status?.phase !== (status?.abort ? 'Degraded' : 'Healthy'))
      world.fail('promise 8: crowd-unfinished', `${metadata.name} rests ${status?.phase}: ${status?.message}`);
  }
  for (const run of store.list(ANALYSIS_RUN, { namespace: CROWD })) {
    if (!outcomeOf(run)) world.fail('promise 8: crowd-unfinished', `AnalysisRun ${run.metadata.name} has not ended`);
  }
}
