// The spec that a Rollout of a StatefulSet or DaemonSet runs with. As for any other, the fields at fault are set aside for the pass.

import { isDaemonSet } from '../../api/in-place/objects.ts';
import { NODE } from '../../api/kinds.ts';
import { describeProblem } from '../../api/problem.ts';
import type { Rollout } from '../../api/rollout.ts';
import { labelledStable } from '../../workloads/deployment/index.ts';
import { problemsOfAnnotation } from '../../workloads/marks.ts';
import { appliedRevision } from '../../workloads/pod-owner/index.ts';
import { problemsOfPodOwner, withoutOwnersFields, withPodOwner } from '../../workloads/pod-owner/settings.ts';
import { referencedBy } from '../../workloads/referenced.ts';
import { arePoliciesMissing, HELD_WITHOUT_POLICIES } from '../model/in-place.ts';
import type { ObservedPlacement } from '../model/placement.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { existingRevisions } from './revisions.ts';
import { type UsableSpec, withoutFaults } from './usable-spec.ts';
import { checkRollout } from './validity.ts';

/** The workload is there, and marked. */
export function podOwnerSpec(snapshot: Snapshot, { owner, slots }: ObservedPlacement): UsableSpec {
  const { plugins } = snapshot.options;
  const stored = snapshot.rollout as Rollout;
  const checked = checkRollout(stored, plugins);
  const own = withoutOwnersFields(stored, owner);
  const usable = 'problems' in checked ? withoutFaults(own, undefined, plugins) : own;
  const revisions = existingRevisions(snapshot);
  const applied = appliedRevision(owner, revisions, stored.status?.stableRS ?? labelledStable(revisions)?.hash);
  const obstacle = isDaemonSet(owner) ? snapshot.obstacle(NODE) : undefined;
  const problems = [
    ...(arePoliciesMissing(snapshot) ? [HELD_WITHOUT_POLICIES] : []),
    ...('problems' in checked ? checked.problems.map(describeProblem) : []),
    ...problemsOfAnnotation(stored, owner),
    ...problemsOfPodOwner(stored, owner),
    ...(obstacle ? [`Nodes cannot be read: ${obstacle}`] : []),
  ];
  return {
    rollout: usable && withPodOwner(usable, owner, slots.length, applied?.template ?? owner.spec.template),
    referenced: referencedBy(snapshot.get, stored),
    problems,
    lacksTemplate: !applied && problems.length > 0,
    isUnrecorded: !applied,
    toConfirm: [],
  };
}
