// The answers of `why` that lie in a Deployment which is released in place.

import { parseCanary } from '../api/in-place/annotation.ts';
import { isGenerated } from '../api/in-place/rollout.ts';
import { CANARY } from '../api/labels.ts';
import { conditionOf } from '../core/model/conditions.ts';
import { deploymentOf, POLICIES_MISSING } from '../core/model/in-place.ts';
import { ABORT, type Advice, type Case, type Finding } from './finding.ts';
import { workloadIn } from './state/objects.ts';

export function withoutPolicies({ rollout, view }: Case): Finding | undefined {
  const condition = conditionOf(rollout.status?.conditions, POLICIES_MISSING);
  if (!condition) return undefined;
  return {
    state: 'policies-missing',
    summary: `Serin's admission policies are not in force in this namespace, so Kubernetes updates Deployment ${view.deployment} by itself, with no steps and no abort.`,
    since: condition.lastTransitionTime,
    advice: [
      {
        text: 'Have an administrator install them from deploy/policies or the chart; they need Kubernetes 1.30. Serin then adopts the Deployment within a minute',
      },
      { text: 'See which are installed', command: ['kubectl', 'get', 'validatingadmissionpolicybindings'] },
      eject(view.name),
    ],
  };
}

/** One who may not read the Deployment gets the controller's words for the same faults. */
export function faultyDeployment({ objects, rollout, view }: Case): Finding | undefined {
  const deployment = deploymentOf({ referenced: workloadIn(objects) });
  const condition = conditionOf(rollout.status?.conditions, 'InvalidSpec');
  if (!deployment || !condition || rollout.status?.abort) return undefined;
  const { name, annotations } = deployment.metadata;
  const held = 'no new template gets pods, and no step is passed';
  const common = { state: 'invalid', since: condition.lastTransitionTime } as const;
  const otherwise = view.updating ? ABORT : eject(view.name);
  if (deployment.spec.strategy?.type === 'Recreate') {
    const patch = JSON.stringify({ spec: { strategy: { type: 'RollingUpdate' } } });
    return {
      ...common,
      summary: `Deployment ${name} has the strategy Recreate, which never runs two revisions at once, as an update in steps must. So ${held}.`,
      advice: [
        { text: 'Use RollingUpdate', command: ['kubectl', 'patch', `deployment/${name}`, '-p', patch] },
        otherwise,
      ],
    };
  }
  const text = annotations?.[CANARY];
  const parsed = text !== undefined && isGenerated(rollout) ? parseCanary(text) : undefined;
  if (!parsed || 'steps' in parsed) return undefined;
  return {
    ...common,
    summary: `The steps on Deployment ${name} cannot be read, so ${held}.`,
    detail: parsed.problem,
    advice: [{ text: 'Correct the annotation', command: ['kubectl', 'edit', `deployment/${name}`] }, otherwise],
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

function eject(name: string): Advice {
  return { text: 'Leave the Deployment to Kubernetes', command: ['serin', 'eject', name] };
}
