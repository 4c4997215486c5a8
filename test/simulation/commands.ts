// People's commands: as Argo Rollouts' kubectl plugin sends them, and as Serin's own tools do.

import type { Ref } from '../../src/api/kinds.ts';
import { applyPatch, type MergePatch } from '../../src/api/merge-patch.ts';
import type { Cluster } from '../../src/cluster/port.ts';
import { abort, promote, promoteFull, retry } from '../../src/operate/actions.ts';
import type { Result } from '../../src/operate/command.ts';
import { Refusal } from '../../src/operate/state/refusal.ts';
import { summaryOf } from '../../src/operate/view/summary.ts';
import { workloadRef } from '../../src/workloads/referenced.ts';
import type { Rollout } from '../checker/manifest.ts';
import type { Command } from './case.ts';
import { DEPLOYMENT_REF } from './deployment.ts';
import { imageOf } from './manifests.ts';
import { ROLLOUT_REF, type World } from './world.ts';

/** While the Rollout is deleted, the edit goes into the manifest that will be applied. */
export function patchSpec(world: World, edit: MergePatch): void {
  const { inPlace } = world.setup;
  const ofDeployment = inPlace && ('replicas' in edit || (inPlace.pausesDeployment && 'paused' in edit));
  if (ofDeployment) world.cluster.store.patch(DEPLOYMENT_REF, { spec: edit });
  else patchRollout(world, edit);
}

function patchRollout(world: World, spec: MergePatch): void {
  if (world.away) world.away = applyPatch(world.away, { spec }) as Rollout;
  else world.cluster.store.patch(ROLLOUT_REF, { spec });
}

export function patchStatus(world: World, status: MergePatch | null | undefined): void {
  if (!world.away && status !== undefined) world.cluster.store.patch(ROLLOUT_REF, { status }, 'status');
}

/** Reads the Rollout now, and returns what sends the command. The plugin's patches have no precondition. */
export function byPlugin(world: World, command: Command): () => void {
  const patches = { 'promote-full': { promoteFull: true }, abort: { abort: true }, retry: { abort: false } };
  const status = command === 'promote' ? promotion(world.rollout) : patches[command];
  return () => {
    if (command === 'promote-full') patchSpec(world, { paused: null });
    patchStatus(world, status);
    if (command === 'promote') patchSpec(world, { paused: null });
  };
}

function promotion({ spec, status }: Rollout): MergePatch | undefined {
  const { pauseConditions = [], currentStepIndex, canary } = status ?? {};
  const steps = spec.strategy?.canary?.steps ?? [];
  if (pauseConditions.length > 0 && canary?.currentStepAnalysisRunStatus?.status === 'Inconclusive') {
    const next = Math.min((currentStepIndex ?? 0) + 1, steps.length);
    return { pauseConditions: null, controllerPause: false, currentStepIndex: next };
  }
  if (pauseConditions.length > 0) return { pauseConditions: null };
  const hasNext = currentStepIndex !== undefined && currentStepIndex < steps.length;
  return hasNext ? { pauseConditions: null, currentStepIndex: currentStepIndex + 1 } : undefined;
}

/** Argo CD's action skip-current-step. */
export function skipStep(world: World): void {
  const { spec, status } = world.rollout;
  const index = status?.currentStepIndex;
  if (index !== undefined && index < (spec.strategy?.canary?.steps ?? []).length)
    patchStatus(world, { pauseConditions: null, currentStepIndex: index + 1 });
}

export const OWN: Record<Command, (cluster: Cluster, ref: Ref, place?: string) => Promise<Result>> = {
  promote,
  'promote-full': promoteFull,
  abort,
  retry,
};

/** As a dialog does that is opened now and confirmed later. It must change nothing if another revision has begun. */
export function bySerin(world: World, command: Command): () => void {
  const revision = (): (string | undefined)[] => [
    world.rollout.status?.currentPodHash,
    world.template && imageOf(world.template),
  ];
  const seen = revision();
  const ref = workloadRef(world.rollout as Parameters<typeof workloadRef>[0]);
  const object = ref && world.cluster.store.get(ref);
  const { place } = summaryOf(world.rollout as Parameters<typeof summaryOf>[0], ref && object && { ref, object });
  return () => {
    const hasMoved = revision().every((part, index) => part && seen[index] && part !== seen[index]);
    OWN[command](world.cluster, ROLLOUT_REF, place).then(
      ({ changed }) =>
        changed && hasMoved && world.fail('promise 10: stale-command', `${command} acted on a later revision`),
      (error: Error) => noteRefusal(world, error, 'late command'),
    );
  };
}

export function noteRefusal(world: World, error: Error, what: string): void {
  if (error instanceof Refusal) world.reached.add(`path ${what} refused`);
  else world.fail('a command threw', String(error.stack));
}
