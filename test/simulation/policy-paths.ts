// What a run with policies came to, as Serin's statuses show it.
import { isHeldByPolicy, type Rollout, type Status } from '../checker/manifest.ts';
import type { Entry } from './world.ts';

const holds = (start: string) => (is: Status) => is.message?.startsWith(start);
const bindingsOf = (status: Status) => status.serin?.policy?.bindings ?? [];

const SIGNS: Record<string, (is: Status, was: Status) => unknown> = {
  'held by a freeze': holds('Frozen:'),
  'held for approval': holds('ApprovalRequired:'),
  'held by an invalid policy': (is) => isHeldByPolicy(is) && bindingsOf(is).some(({ problem }) => problem),
  'held while policies cannot be read': (is) => is.serin?.policy?.unreadable,
  'first deploy held': (is) => is.serin?.policy?.firstDeploy,
  'full promotion held': (is) => is.promoteFull && isHeldByPolicy(is),
  'abort of a held update': (is, was) => is.abortedAt && !was.abortedAt && isHeldByPolicy({ ...was, abort: false }),
  'names unverified': (is) => is.serin?.policy?.unverified,
  overridden: (is) => bindingsOf(is).some(({ override }) => override?.user),
  'record is full': (is) => is.serin?.commands?.length === 30,
};

export function policyPathsIn(timeline: readonly Entry[]): string[] {
  const writes = timeline.flatMap((entry) =>
    'note' in entry || !entry.bySerin || entry.after?.kind !== 'Rollout'
      ? []
      : [[entry.after, entry.before].map((each) => (each as Rollout | undefined)?.status ?? {}) as [Status, Status]],
  );
  return Object.entries(SIGNS).flatMap(([path, sign]) => (writes.some((write) => sign(...write)) ? path : []));
}
