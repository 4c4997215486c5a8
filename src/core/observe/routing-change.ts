// A candidate's pods get requests by more than its weight: by which Services the strategy names, and which labels it gives to pods.
// A policy must not be passed by changing those under pods that are already running.

import { createHash } from 'node:crypto';
import { freezeAt } from '../../api/freezes.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { BoundPolicy } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { existingRevisions } from './revisions.ts';

/** That of a canary whose pods are all that counts. */
export const NO_ROUTING = 'none';

/** Stands for the Services, routers and pod metadata in the strategy. */
export function routingDigest({ spec: { strategy: { canary = {}, blueGreen } = {} } }: Rollout): string {
  const { stableService, canaryService, pingPong, trafficRouting, stableMetadata, canaryMetadata } = canary;
  const { activeService, previewService, activeMetadata, previewMetadata } = blueGreen ?? {};
  const settings = [
    ...[stableService, canaryService, pingPong, trafficRouting, stableMetadata, canaryMetadata],
    ...[activeService, previewService, activeMetadata, previewMetadata],
  ];
  if (settings.every((each) => each === undefined)) return NO_ROUTING;
  return createHash('sha256').update(JSON.stringify(settings)).digest('hex').slice(0, 32);
}

/**
 * Whether the strategy that is on record stays in force, though the spec has another. A blue-green preview would otherwise
 * become a canary with half of the pods. Approvals and overrides count here once they are in the status.
 */
export function keepsStrategy(
  snapshot: Snapshot,
  policies: readonly BoundPolicy[],
  former: Rollout,
  written: Rollout,
): boolean {
  const restricts = ({ name, problem, spec: { freezes = [], approval } }: BoundPolicy): boolean => {
    const recorded = written.status?.serin?.policy?.bindings?.find((each) => each.name === name);
    const isUnapproved = approval !== undefined && (recorded?.approval?.approvers?.length ?? 0) < (approval.count ?? 1);
    const isFrozen = freezes.some((freeze) => freezeAt(freeze, snapshot.now).isActive);
    return recorded?.override?.user === undefined && (problem !== undefined || isFrozen || isUnapproved);
  };
  if (!(snapshot.policies?.unreadable || policies.some(restricts)) || routingDigest(former) === routingDigest(written))
    return false;
  return existingRevisions(snapshot).some(
    ({ hash, size, outcome }) =>
      size > 0 &&
      hash !== written.status?.stableRS &&
      (outcome !== 'Promoted' || hash === written.status?.currentPodHash),
  );
}
