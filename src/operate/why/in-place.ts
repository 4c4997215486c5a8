// What `why` adds when the cause lies in a workload which is released in place.

import { deploymentOf } from '../../core/model/in-place.ts';
import { isLeftToKubernetes, isUnmarked } from '../../status/in-place.ts';
import { podOwnerOf } from '../../status/pod-owner.ts';
import { problemsOfAnnotation } from '../../workloads/marks.ts';
import { whyUnadoptable } from '../../workloads/pod-owner/settings.ts';
import { resolved, workloadIn } from '../state/objects.ts';
import { hasTemplate, revisionsIn } from '../state/revisions.ts';
import { argumentFor } from '../target.ts';
import { ABORT, type Addition, type Advice, type Case } from './finding.ts';

export function withoutPolicies({ rollout, view }: Case): Addition {
  const isHeld = !isLeftToKubernetes(rollout);
  return {
    advice: [
      {
        text: `Have an administrator install them from deploy/policies or the chart; they need Kubernetes 1.30. Serin then ${isHeld ? 'goes on' : 'adopts the Deployment'} within a minute`,
      },
      { text: 'See which are installed', command: ['kubectl', 'get', 'validatingadmissionpolicybindings'] },
      isHeld && view.updating ? ABORT : eject(view),
    ],
  };
}

/** Undefined unless the spec is invalid because of the workload, and that could be read. */
export function mendingOfWorkload(subject: Case): Advice[] | undefined {
  const { objects, rollout } = subject;
  const referenced = workloadIn(objects);
  if (!referenced?.ref.kind.inPlace) return undefined;
  const { ref, object } = referenced;
  const otherwise = wayOut(subject);
  const rolling = (field: string): Advice => {
    const patch = JSON.stringify({ spec: { [field]: { type: 'RollingUpdate' } } });
    return { text: 'Use RollingUpdate', command: ['kubectl', 'patch', argumentFor(ref), '-p', patch] };
  };
  if (deploymentOf({ referenced })?.spec.strategy?.type === 'Recreate') return [rolling('strategy'), otherwise];
  const owner = podOwnerOf(referenced);
  if (owner && whyUnadoptable(owner) && isUnmarked(rollout, referenced)) return [rolling('updateStrategy'), otherwise];
  if (problemsOfAnnotation(rollout, object).length === 0) return undefined;
  return [{ text: 'Correct the annotation', command: ['kubectl', 'edit', argumentFor(ref)] }, otherwise];
}

/** `eject` refuses while a template is held, since Kubernetes would release it. */
function wayOut({ objects, rollout, view }: Case): Advice {
  if (view.updating) return ABORT;
  const stable = revisionsIn(objects).find(({ hash }) => hash === rollout.status?.stableRS);
  if (!stable || hasTemplate(stable, resolved(objects).spec.template)) return eject(view);
  return { text: 'Put the stable template back', action: 'undo', toRevision: stable.number };
}

export function resumingOfDeployment({ rollout, view }: Case): Advice[] {
  return [
    ...(rollout.spec.paused ? [{ text: 'Resume the Rollout', action: 'resume' } as const] : []),
    { text: 'Resume the Deployment', command: ['kubectl', 'rollout', 'resume', `deployment/${view.deployment}`] },
    ...(view.updating ? [ABORT] : []),
  ];
}

function eject({ name, workload }: Case['view']): Advice {
  return { text: `Leave the ${workload?.kind} to Kubernetes`, command: ['serin', 'eject', name] };
}
