// Approvals in a rehearsal. The controller decides where the update waits, under stand-ins for the policies that ask for nothing else.

import { ROLLOUT_POLICY } from '../api/kinds.ts';
import { POLICY, POLICY_STRATEGY } from '../api/labels.ts';
import type { MergePatch } from '../api/merge-patch.ts';
import type { Rollout } from '../api/rollout.ts';
import type { Binding } from '../api/schema/policy-record.ts';
import { type Entry, type World, withRollout } from './world.ts';

/** An approval that the update has yet to get. */
export interface Lacking {
  policy: string;
  aboveWeight: number;
}

/**
 * The real policies stay outside, since their freezes go by another clock and may never end. Without its policy, the controller
 * would delete a Rollout that it made for one, so that passes for a written one.
 */
export function withoutPolicies(world: World): World {
  const { metadata, status } = world.rollout;
  const annotations = { [POLICY]: null, [POLICY_STRATEGY]: null };
  const unowned = metadata.annotations?.[POLICY] ? withRollout(world, { metadata: { annotations } }) : world;
  return status?.serin ? withRollout(unowned, { status: { serin: { policy: null, requests: null } } }) : unowned;
}

/** `routing` is the digest of the Services and routers that were last promoted, where a cluster has recorded one. */
export function withStandInPolicies(world: World, lacking: readonly Lacking[], routing: string | undefined): World {
  const { apiVersion, kind } = ROLLOUT_POLICY;
  const { namespace } = world.rollout.metadata;
  const standIns = [...new Set(lacking.map(({ aboveWeight }) => aboveWeight))].map((aboveWeight): Entry => {
    const name = `above-${aboveWeight}`;
    const spec = { approval: { groups: [name], aboveWeight } };
    return { kind: ROLLOUT_POLICY, object: { apiVersion, kind, metadata: { name, namespace }, spec } };
  });
  const bound = { ...world, others: [...world.others, ...standIns] };
  return routing && standIns.length > 0 ? withRollout(bound, { status: { serin: { policy: { routing } } } }) : bound;
}

/** The approvals that the update waits for now. */
export function awaitedBy({ status }: Rollout): NonNullable<Binding['approval']>[] {
  const bindings = status?.abort ? [] : (status?.serin?.policy?.bindings ?? []);
  return bindings.flatMap(({ approval }) => (approval?.awaited ? approval : []));
}

/** The change of status that gives them. One grant grows to hold every group, since a status has room for only a few. */
export function approvalOf(rollout: Rollout): MergePatch | undefined {
  const { candidate, grants = [] } = rollout.status?.serin?.policy ?? {};
  const given = grants.flatMap(({ groups = [] }) => groups);
  const asked = awaitedBy(rollout).flatMap(({ groups }) => groups.filter((group) => !given.includes(group)));
  if (asked.length === 0) return undefined;
  return {
    serin: { policy: { grants: [{ command: 'approve', user: 'plan', groups: [...given, ...asked], candidate }] } },
  };
}
