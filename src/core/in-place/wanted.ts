// The Rollout that Serin is to keep for a workload: the one that its annotation stands for, or else a policy's strategy.

import { type RolloutEvent, warningEvent } from '../../api/changes.ts';
import type { InPlaceWorkload } from '../../api/in-place/objects.ts';
import { isInPlace, referencedDeployment, rolloutFor, rolloutUnder } from '../../api/in-place/rollout.ts';
import { DEPLOYMENT } from '../../api/kinds.ts';
import { CANARY, POLICY } from '../../api/labels.ts';
import { controllerOf, type Deployment, type KubeObject } from '../../api/objects.ts';
import type { RolloutPolicy } from '../../api/policy.ts';
import { describePolicy } from '../../api/policy-words.ts';
import type { Rollout } from '../../api/rollout.ts';
import { isMarked } from '../../workloads/marks.ts';
import type { PolicyReading } from '../model/policy.ts';
import { policiesBinding, strategiesFor } from '../observe/policies.ts';

export interface Wanted {
  rollout?: Rollout;
  /** Why a policy that is meant for the workload gives it none. */
  warning?: RolloutEvent;
}

/** `rollouts` are those of its namespace, and `generated` is the one that Serin has made for it so far. */
export function wantedRollout(
  workload: InPlaceWorkload,
  rollouts: readonly KubeObject[],
  generated: KubeObject | undefined,
  policies: PolicyReading,
): Wanted {
  const { name, namespace, labels, annotations } = workload.metadata;
  if (annotations?.[CANARY] !== undefined) return { rollout: rolloutFor(workload, generated) };
  if (workload.kind !== DEPLOYMENT.kind) return {};
  // A Serin that was broken could not release its own fix.
  if (namespace === policies.home && labels?.['app.kubernetes.io/name'] === 'serin') return {};

  const recorded = (generated as Rollout | undefined)?.status?.serin?.policy?.bindings;
  const bound = policiesBinding(policies, workload, recorded);
  const offers = strategiesFor(bound, workload);
  const source = generated?.metadata.annotations?.[POLICY];
  const isInDoubt = policies.unreadable !== undefined || offers.some((each) => each.name === source && each.problem);
  const policy = offers.find(({ problem }) => !problem);
  if (!(policy || (source && isInDoubt))) return {};
  const { strategy, replicas } = (workload as Deployment).spec;
  // A Rollout that takes its template from the Deployment does nothing to hold the Deployment's own pods back.
  const mustBeHeld = replicas !== 0 && (isInDoubt || bound.some(({ spec }) => spec.freezes ?? spec.approval));
  if (!mustBeHeld && rollouts.some((each) => !isInPlace(each) && referencedDeployment(each) === name)) return {};
  // A fault in a policy must not hand its Deployments back to Kubernetes.
  if (!policy || (source && isInDoubt)) return { rollout: rolloutFor(workload, generated) };

  const rollout = rolloutUnder(policy.object as RolloutPolicy, workload);
  if (isMarked(workload) || generated) return { rollout };
  // An operator may write its Deployment whole, and would take Serin's marks off again and again.
  if (controllerOf(workload)) return {};
  const recreates = `${describePolicy(policy.name)} gives this Deployment no canary, since the strategy Recreate never runs two revisions at once; use RollingUpdate`;
  if (strategy?.type === 'Recreate') return { warning: warningEvent('PolicyStrategySkipped', recreates) };
  // One with no pods is often only the template of a Rollout of the same name, which is applied a moment later.
  return replicas === 0 ? {} : { rollout };
}
