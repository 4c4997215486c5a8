// The answers of `why` that lie in a workload which is released in place.

import { conditionOf } from '../core/model/conditions.ts';
import { deploymentOf, POLICIES_MISSING } from '../core/model/in-place.ts';
import { problemsOfAnnotation } from '../workloads/marks.ts';
import { whyUnadoptable } from '../workloads/pod-owner/settings.ts';
import { ABORT, type Advice, type Case, type Finding } from './finding.ts';
import { isLeftToKubernetes, isUnmarked } from './state/in-place.ts';
import { workloadIn } from './state/objects.ts';
import { podOwnerOf } from './state/pod-owner.ts';
import { argumentFor } from './target.ts';

export function withoutPolicies({ rollout, view }: Case): Finding | undefined {
  const condition = conditionOf(rollout.status?.conditions, POLICIES_MISSING);
  const isHeld = !isLeftToKubernetes(rollout);
  if (!condition || (isHeld && view.aborted)) return undefined;
  const workload = `${view.workload?.kind} ${view.workload?.name}`;
  const effect = isHeld
    ? `${workload} is held: no update starts or goes further, and an abort still works`
    : `Kubernetes updates ${workload} by itself, with no steps and no abort`;
  return {
    state: 'policies-missing',
    summary: `Serin's admission policies are not in force in this namespace, so ${effect}.`,
    since: condition.lastTransitionTime,
    advice: [
      {
        text: `Have an administrator install them from deploy/policies or the chart; they need Kubernetes 1.30. Serin then ${isHeld ? 'goes on' : 'adopts the Deployment'} within a minute`,
      },
      { text: 'See which are installed', command: ['kubectl', 'get', 'validatingadmissionpolicybindings'] },
      isHeld && view.updating ? ABORT : eject(view),
    ],
  };
}

/** One who may not read the workload gets the controller's words for the same faults. */
export function faultyWorkload({ objects, rollout, view }: Case): Finding | undefined {
  const referenced = workloadIn(objects);
  const condition = conditionOf(rollout.status?.conditions, 'InvalidSpec');
  if (!referenced?.ref.kind.inPlace || !condition || rollout.status?.abort) return undefined;
  const { ref, object } = referenced;
  const workload = `${ref.kind.kind} ${ref.name}`;
  const held = 'no new template gets pods, and no step is passed';
  const common = { state: 'invalid', since: condition.lastTransitionTime } as const;
  const otherwise = view.updating ? ABORT : eject(view);
  const rolling = (field: string): Advice => {
    const patch = JSON.stringify({ spec: { [field]: { type: 'RollingUpdate' } } });
    return { text: 'Use RollingUpdate', command: ['kubectl', 'patch', argumentFor(ref), '-p', patch] };
  };
  if (deploymentOf({ referenced })?.spec.strategy?.type === 'Recreate')
    return {
      ...common,
      summary: `${workload} has the strategy Recreate, which never runs two revisions at once, as an update in steps must. So ${held}.`,
      advice: [rolling('strategy'), otherwise],
    };
  const owner = podOwnerOf(referenced);
  if (owner && whyUnadoptable(owner) && isUnmarked(rollout, referenced))
    return {
      ...common,
      summary: `${workload} has the update strategy OnDelete, which leaves its pods to a person or an operator, and allows no partition. So Serin has not adopted it.`,
      advice: [rolling('updateStrategy'), otherwise],
    };
  const [problem] = problemsOfAnnotation(rollout, object);
  if (!problem) return undefined;
  return {
    ...common,
    summary: `The steps on ${workload} cannot be read, so ${held}.`,
    detail: problem,
    advice: [{ text: 'Correct the annotation', command: ['kubectl', 'edit', argumentFor(ref)] }, otherwise],
  };
}

export function pausedDeployment({ objects, rollout, view, atStep }: Case): Finding | undefined {
  if (!deploymentOf({ referenced: workloadIn(objects) })?.spec.paused) return undefined;
  const both = rollout.spec.paused === true;
  const effect = view.updating ? `the update is held${atStep}` : 'no new template starts';
  return {
    state: 'held',
    summary: `Someone paused Deployment ${view.deployment}${both ? ' and its Rollout' : ''}, so ${effect}.`,
    since: conditionOf(rollout.status?.conditions, 'Paused')?.lastTransitionTime,
    advice: [
      ...(both ? [{ text: 'Resume the Rollout', action: 'resume' } as const] : []),
      { text: 'Resume the Deployment', command: ['kubectl', 'rollout', 'resume', `deployment/${view.deployment}`] },
      ...(view.updating ? [ABORT] : []),
    ],
  };
}

function eject({ name, workload }: Case['view']): Advice {
  return { text: `Leave the ${workload?.kind} to Kubernetes`, command: ['serin', 'eject', name] };
}
