// What a Rollout takes from the StatefulSet or DaemonSet that it releases.

import { isStatefulSet, type PodOwner } from '../../api/in-place/objects.ts';
import { isGenerated, rolloutFor } from '../../api/in-place/rollout.ts';
import type { PodTemplate } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { MOST_REPLICAS } from './stateful-set.ts';

/**
 * The Rollout without the fields that are its workload's, so that no fault in one of those can stop an abort. A generated one takes
 * its steps straight from the annotation, which may have come in the same apply as the template that it is meant for.
 */
export function withoutOwnersFields(rollout: Rollout, owner?: PodOwner): Rollout {
  const { replicas, selector, template, minReadySeconds, ...spec } = rollout.spec;
  const { kind, name, mode, onAbort } = spec.workloadRef ?? {};
  const { strategy } = owner && isGenerated(rollout) ? rolloutFor(owner, rollout).spec : spec;
  return { ...rollout, spec: { ...spec, strategy, workloadRef: { kind, name, mode, onAbort } } };
}

/** A valid Rollout as if it had its own pods. */
export function withPodOwner(rollout: Rollout, owner: PodOwner, replicas: number, template: PodTemplate): Rollout {
  const { selector, minReadySeconds = 0, updateStrategy } = owner.spec;
  // A DaemonSet that surges has a maxUnavailable of 0.
  const { maxUnavailable = 1 } = updateStrategy?.rollingUpdate ?? {};
  const { progressDeadlineSeconds = 600 + minReadySeconds, strategy } = rollout.spec;
  const canary = {
    maxUnavailable: Number.parseInt(String(maxUnavailable), 10) > 0 ? maxUnavailable : 1,
    ...strategy?.canary,
    maxSurge: 0,
  };
  const pods = { replicas, selector, template, minReadySeconds };
  return { ...rollout, spec: { ...rollout.spec, ...pods, progressDeadlineSeconds, strategy: { canary } } };
}

/** Why it cannot be adopted. */
export function whyUnadoptable(owner: PodOwner): string | undefined {
  if (!isStatefulSet(owner) || owner.spec.updateStrategy?.type !== 'OnDelete') return undefined;
  return `StatefulSet ${JSON.stringify(owner.metadata.name)} has the update strategy OnDelete, which leaves its pods to a person or an operator, and cannot have the partition that Serin needs; use RollingUpdate`;
}

/** Why the Rollout can run no update of it. */
export function problemsOfPodOwner({ spec: { progressDeadlineSeconds } }: Rollout, owner: PodOwner): string[] {
  const name = `${owner.kind} ${JSON.stringify(owner.metadata.name)}`;
  const { replicas = 1 } = isStatefulSet(owner) ? owner.spec : {};
  const { minReadySeconds = 0 } = owner.spec;
  const tooMany = `${name} has ${replicas} replicas, above the limit of ${MOST_REPLICAS}; scale it down, or hand it back with \`serin eject\``;
  const tooSlow = `${name} has a minReadySeconds of ${minReadySeconds}, so the Rollout's progress deadline would pass before any pod is available; raise progressDeadlineSeconds`;
  const isTooSlow = minReadySeconds > 0 && (progressDeadlineSeconds ?? Infinity) <= minReadySeconds;
  return [...(replicas > MOST_REPLICAS ? [tooMany] : []), ...(isTooSlow ? [tooSlow] : [])];
}
