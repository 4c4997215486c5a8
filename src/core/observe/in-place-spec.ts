// The spec that a Rollout in place runs with. As for any other, the fields at fault are set aside for the pass.

import { HORIZONTAL_POD_AUTOSCALER } from '../../api/kinds.ts';
import type { Deployment, KubeObject } from '../../api/objects.ts';
import { describeProblem } from '../../api/problem.ts';
import type { Rollout } from '../../api/rollout.ts';
import { problemsOfDeployment, withDeployment } from '../../workloads/deployment/settings.ts';
import { referencedBy } from '../../workloads/referenced.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { signalsOf } from './autoscalers.ts';
import { handedOver } from './handover.ts';
import { type UsableSpec, withoutFaults } from './usable-spec.ts';
import { checkRollout } from './validity.ts';

/** The Deployment is there, and marked. */
export function inPlaceSpec(snapshot: Snapshot): UsableSpec {
  const { plugins } = snapshot.options;
  const stored = handedOver(snapshot.rollout as Rollout);
  const referenced = referencedBy(snapshot.get, stored);
  const deployment = referenced?.object as Deployment;
  const whole = withDeployment(stored, deployment, mustShrinkStable(snapshot, stored));
  const problemsOf = (rollout: KubeObject): string[] => {
    const checked = checkRollout(rollout, plugins);
    return 'problems' in checked ? checked.problems.map(describeProblem) : [];
  };
  const [own, together] = [problemsOf(snapshot.rollout), problemsOf(whole)];
  const usable = together.length > 0 ? withoutFaults(whole, undefined, plugins) : whole;
  return {
    rollout: usable && { ...usable, spec: { ...usable.spec, workloadRef: stored.spec.workloadRef } },
    referenced,
    problems: [...(own.length > 0 ? own : together), ...problemsOfDeployment(stored, deployment)],
    lacksTemplate: false,
    toConfirm: [],
  };
}

/**
 * An autoscaler sees all of a Deployment's pods. One that multiplies by their number would chase a canary that runs beside a whole
 * stable, so there the stable shrinks as it loses traffic. Elsewhere it keeps its pods, which makes an abort instant.
 */
function mustShrinkStable(snapshot: Snapshot, { spec }: Rollout): boolean {
  if (!spec.strategy?.canary?.trafficRouting || !snapshot.canRead(HORIZONTAL_POD_AUTOSCALER)) return false;
  const signals = signalsOf(snapshot);
  return signals.has('memory') || signals.has('value');
}
