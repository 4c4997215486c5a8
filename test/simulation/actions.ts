// What users do.

import { ANALYSIS_RUN, EXPERIMENT, REPLICA_SET, ROLLOUT, refTo } from '../../src/api/kinds.ts';
import { diff } from '../../src/api/merge-patch.ts';
import { controllerOf } from '../../src/api/objects.ts';
import { outcomeOf } from '../checker/checks.ts';
import type { Action, Setup } from './case.ts';
import { byPlugin, bySerin, patchSpec, skipStep } from './commands.ts';
import { actOnConfig, revertConfig } from './config.ts';
import { actInPlace, applyAnnotations, deployImage } from './deployment.ts';
import { asJson, budgetOf, imageOf, neighboursIn, rolloutOf, templateOf } from './manifests.ts';
import { actOnNamesake } from './namesakes.ts';
import { NAME, NAMESPACE } from './router-objects.ts';
import { WORKLOAD_REF, type World } from './world.ts';

export function act(world: World, action: Action): void {
  const { store } = world.cluster;
  const before = store.version;
  perform(world, action);
  if (store.version > before) world.reached.add(`action ${action.type}`);
}

function perform(world: World, action: Action): unknown {
  switch (action.type) {
    case 'update':
      world.images.push(`v${world.images.length + 1}`);
      return setImage(world, world.images.at(-1));
    case 'return-to-stable':
      if (world.setup.config) revertConfig(world, world.rollout.status?.stableRS);
      return setImage(world, world.imagesByHash.get(world.rollout.status?.stableRS ?? ''));
    case 'rollback':
      return rollBack(world, action.skip ?? 0);
    case 'scale':
      return patchSpec(world, { replicas: action.replicas });
    case 'pause':
      return patchSpec(world, { paused: true });
    case 'resume':
      return patchSpec(world, { paused: null });
    case 'promote':
    case 'promote-full':
    case 'abort':
    case 'retry':
      return byPlugin(world, action.type)();
    case 'late-command':
      return sendLate(world, action);
    case 'skip-step':
      return skipStep(world);
    case 'update-and-abort':
      perform(world, { type: 'update' });
      return perform(world, { type: 'abort' });
    case 'update-neighbours':
      return updateNeighbours(world);
    case 'update-namesake':
    case 'abort-namesake':
    case 'promote-namesake':
      return actOnNamesake(world, action);
    case 'drop-route':
      return editStrategy(world, { routeDropped: !world.setup.routeDropped });
    case 'terminate':
      return terminate(world);
    case 'edit-steps':
      return editStrategy(world, { steps: action.steps });
    case 'edit-tuning':
      return editStrategy(world, { tuning: action.tuning });
    case 'edit-blue-green':
      return world.setup.blueGreen && editStrategy(world, { blueGreen: action.blueGreen });
    case 'edit-additions':
      return editStrategy(world, { additions: action.additions });
    case 'edit-guard':
      return patchSpec(world, { guard: { action: null, restarts: null, upSeconds: null, ...asJson(action.guard) } });
    case 'change-strategy':
      return editStrategy(world, { canaryFirst: !world.setup.canaryFirst });
    case 'restart':
      return restart(world, action.inMs, action.blockedMs);
    case 'delete-rollout':
    case 'malformed-annotation':
      return actInPlace(world, action);
    case 'edit-config':
    case 'relabel-config':
    case 'switch-config':
    case 'undo':
      return actOnConfig(world, action, (image) => setImage(world, image));
    case 'orphan':
      return orphan(world);
    case 'invalid-edit':
      return world.weather.mendAfter(action, spoil(world, action.part ?? 'number'));
  }
}

/** Returns what mends it. */
function spoil(world: World, part: 'number' | 'step' | 'template'): () => void {
  if (part === 'step') {
    editStrategy(world, { badStep: true });
    return () => editStrategy(world, { badStep: false });
  }
  if (part === 'template' && !world.setup.workload && !world.setup.inPlace) {
    const label = (app: string): void => patchSpec(world, { template: { metadata: { labels: { app } } } });
    label('unselected');
    return () => label(NAME);
  }
  patchSpec(world, { revisionHistoryLimit: -1 });
  return () => patchSpec(world, { revisionHistoryLimit: world.setup.revisionHistoryLimit ?? null });
}

function sendLate(world: World, { by, command, byMs }: Action & { type: 'late-command' }): void {
  const send = (by === 'serin' ? bySerin : byPlugin)(world, command);
  world.weather.endAfter(byMs, () => {
    world.note(`the ${command} arrives`);
    world.reached.add('action late-command');
    send();
  });
}

/** More at once than the controller lets through together. The last is aborted while it waits. */
function updateNeighbours({ cluster: { store }, setup }: World): void {
  const refs = neighboursIn(setup).map((name) => ({ kind: ROLLOUT, namespace: name, name }));
  const template = templateOf(`neighbour-${store.version}`);
  for (const ref of refs) store.patch(ref, { spec: { template } });
  for (const ref of refs.slice(-1)) store.patch(ref, { status: { abort: true } }, 'status');
}

function setImage(world: World, image: string | undefined): void {
  if (!image || !world.template) return;
  const spec = { template: templateOf(image, world.setup) };
  if (world.setup.inPlace) deployImage(world, image);
  else if (world.setup.workload) world.cluster.store.patch(WORKLOAD_REF, { spec });
  else patchSpec(world, spec);
}

/** To the newest other template, once `skip` of them have been passed over, or else to the oldest. */
function rollBack(world: World, skip: number): void {
  const others = world.images.filter((image) => image !== imageOf(world.template));
  setImage(world, others.at(-1 - skip) ?? others[0]);
}

function terminate({ cluster: { store } }: World): void {
  for (const kind of [ANALYSIS_RUN, EXPERIMENT]) {
    const running = store.list(kind, { namespace: NAMESPACE }).findLast((object) => !outcomeOf(object));
    if (running) store.patch(refTo(kind, running), { spec: { terminate: true } });
  }
}

function editStrategy(world: World, edit: Partial<Setup>): void {
  world.setup = { ...world.setup, ...edit };
  if (world.setup.inPlace?.annotated) applyAnnotations(world);
  else applyStrategy(world);
}

function applyStrategy(world: World): void {
  const strategy = diff(world.rollout.spec.strategy ?? {}, rolloutOf(world.setup).spec.strategy ?? {});
  if (strategy) patchSpec(world, { strategy });
}

/** For `blockedMs`, a disruption budget lets no pod go. */
function restart(world: World, inMs: number, blockedMs: number | undefined): void {
  const { cluster, clock, weather } = world;
  if (blockedMs !== undefined) {
    const { kind, object } = budgetOf(`freeze-${cluster.store.version}`, 0);
    cluster.store.create(kind, object);
    weather.mendAfter({ forMs: inMs + blockedMs }, () => cluster.store.delete(refTo(kind, object)));
  }
  patchSpec(world, { restartAt: new Date(clock.now() + inMs).toISOString().replace(/\.\d+/, '') });
}

function orphan({ cluster: { store }, replicaSets, setup }: World): void {
  // A Deployment that the Rollout replaces would adopt them first whenever no controller ran, which Serin cannot prevent.
  if (setup.workload) return;
  for (const replicaSet of replicaSets.filter((each) => controllerOf(each)?.name === NAME)) {
    store.patch(refTo(REPLICA_SET, replicaSet), { metadata: { ownerReferences: null } });
  }
}
