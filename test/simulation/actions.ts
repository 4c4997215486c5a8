// What users do. The status patches are those of Argo Rollouts' kubectl plugin.
import { diff, type MergePatch } from '../../src/api/merge-patch.ts';
import { canaryOf } from '../checker/manifest.ts';
import type { Action, Tuning } from './case.ts';
import { asJson, imageOf, templateOf } from './manifests.ts';
import { ROLLOUT_REF, type World } from './world.ts';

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
      return setImage(world, imageOf(world.replicaSet('stable')?.spec.template));
    case 'rollback':
      return setImage(
        world,
        world.images.findLast((image) => image !== imageOf(world.rollout.spec.template)),
      );
    case 'scale':
      return patchSpec(world, { replicas: action.replicas });
    case 'pause':
      return patchSpec(world, { paused: true });
    case 'resume':
      return patchSpec(world, { paused: null });
    case 'promote':
      return promote(world);
    case 'promote-full':
      patchSpec(world, { paused: null });
      return patchStatus(world, { promoteFull: true });
    case 'abort':
      return patchStatus(world, { abort: true });
    case 'retry':
      return patchStatus(world, { abort: false });
    case 'edit-steps':
      return patchSpec(world, { strategy: { canary: { steps: asJson(action.steps) } } });
    case 'edit-tuning':
      return retune(world, action.tuning);
    case 'invalid-edit':
      patchSpec(world, { strategy: { canary: { scaleSelector: 'Neither' } } });
      return world.weather.endAfter(action.forMs, () =>
        patchSpec(world, { strategy: { canary: { scaleSelector: null } } }),
      );
  }
}

export function patchSpec(world: World, spec: MergePatch): void {
  world.cluster.store.patch(ROLLOUT_REF, { spec });
}

function patchStatus(world: World, status: MergePatch): void {
  world.cluster.store.patch(ROLLOUT_REF, { status }, 'status');
}

function setImage(world: World, image: string | undefined): void {
  if (image) patchSpec(world, { template: templateOf(image) });
}

function promote(world: World): void {
  const { rollout } = world;
  const { pauseConditions = [], currentStepIndex } = rollout.status ?? {};
  const steps = canaryOf(rollout).steps ?? [];
  if (pauseConditions.length > 0) patchStatus(world, { pauseConditions: null });
  else if (currentStepIndex !== undefined && currentStepIndex < steps.length) {
    patchStatus(world, { pauseConditions: null, currentStepIndex: currentStepIndex + 1 });
  }
  patchSpec(world, { paused: null });
}

function retune(world: World, tuning: Tuning): void {
  const canary = canaryOf(world.rollout);
  const { steps, trafficRouting, stableService, canaryService, pingPong } = canary;
  const patch = diff(canary, { ...tuning, steps, trafficRouting, stableService, canaryService, pingPong });
  if (patch) patchSpec(world, { strategy: { canary: patch } });
}
