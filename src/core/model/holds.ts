import type { Check } from './checks.ts';
import type { AppliedPolicy } from './policy.ts';

/**
 * What a hold can block. An abort by a person or a check, a return to the stable and the stable's scaling are not among these, so no hold can
 * stop them.
 *
 * - `steps`: passing a step, or the promotion.
 * - `growth`: more pods or traffic for the candidate. No step counts as reached meanwhile.
 * - `start`: anything that has not begun, such as a Rollout's first pods, a timed pause or a background analysis.
 * - `discard`: giving a revision up, by deleting an old one or by going on without the stable.
 * - `deadline`: the running of the progress deadline. The Rollout is then reported as paused, unless it is at fault.
 */
export type Activity = 'steps' | 'growth' | 'start' | 'discard' | 'deadline';

/** Something that keeps an update from going on. `progress/holds.ts` lists them all. */
export type Hold = {
  blocks: readonly Activity[];
  /** When to look again, since it will have ended by then. It holds for as long as it is listed, whatever the time. */
  until?: number;
} & (
  | { reason: 'invalid-spec' | 'invalid-check' | 'route-leaving' | 'stable-lost' | 'uncreated' | 'cut-off' }
  | { reason: 'config-settling' | 'copy-lost' }
  | { reason: 'paused' | 'pause-step' }
  | { reason: 'crashed' | 'guard-pause' }
  | { reason: 'pods-unread'; cause: string | undefined }
  | { reason: 'inconclusive'; check: Check }
  | { reason: 'unwatched'; background: Check; cause: string }
  | { reason: 'freeze' | 'approval'; policy: AppliedPolicy }
  | { reason: 'policy-unusable'; cause: string }
);

export function isHeld({ holds }: { holds: readonly Hold[] }, activity: Activity): boolean {
  return holds.some(({ blocks }) => blocks.includes(activity));
}

export function inconclusiveChecks({ holds }: { holds: readonly Hold[] }): Check[] {
  return holds.flatMap((hold) => (hold.reason === 'inconclusive' ? hold.check : []));
}

/** No command but an override passes these. */
export type PolicyHold = Extract<Hold, { policy: unknown } | { reason: 'policy-unusable' }>;

export function isPolicyHold({ reason }: Hold): boolean {
  return reason === 'freeze' || reason === 'approval' || reason === 'policy-unusable';
}

export function isHeldByPolicy({ holds }: { holds: readonly Hold[] }): boolean {
  return holds.some(isPolicyHold);
}
