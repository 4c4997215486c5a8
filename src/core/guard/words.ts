// The cause of a failure, as the pods show it. An abort records it, since the pods then go.

import { counted, quoted } from '../../api/words.ts';
import type { Revision } from '../../workloads/workload.ts';
import type { Guard, PodHealth, PodReading } from '../model/guard.ts';
import type { ObservedState } from '../model/state.ts';
import { troubleOfRefusal } from './trouble.ts';

/** `container "web" of revision 2 crashed 3 times (exit code 1)` */
export function describeCrashes({ record, last }: Guard, { number }: Revision): string {
  const { crashes = 0, stableCrashes = 0 } = record ?? {};
  const times = (count: number): string => (count > 1 ? `${count} times` : 'once');
  const what = last ? `container ${quoted(last.container)}` : 'a container';
  const stable = stableCrashes > 0 ? `, and the stable's pods ${times(stableCrashes)}` : '';
  return `${what} of revision ${number} crashed ${times(crashes)}${last ? ` (${last.reason})` : ''}${stable}`;
}

/** What the current revision's pods show. Every pod is unready while it starts, so that is a trouble only once it `isOverdue`. */
export function podTrouble(state: ObservedState, isOverdue: boolean): string | undefined {
  const { guard, current, podsOf } = state;
  if (guard.recovering) return describeCrashes(guard, current);
  if (isOverdue && current.failure)
    return `pods of revision ${current.number} ${troubleOfRefusal(current.failure.message).text}`;
  return describePodTrouble(podsOf(current), current, isOverdue);
}

/**
 * `2 pods of revision 2 cannot pull web:2`, for the trouble that most of them have. Kubernetes' own detail is left out, since it
 * changes often and may quote a registry.
 */
function describePodTrouble({ pods = [] }: PodReading, revision: Revision, isOverdue: boolean): string | undefined {
  const counts = new Map<string, number>();
  for (const pod of pods) {
    const text = pod.trouble?.kind !== 'readiness' || isOverdue ? textOf(pod) : undefined;
    if (text) counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  const [commonest] = [...counts].sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1));
  return commonest && `${counted(commonest[1], 'pod')} of revision ${revision.number} ${commonest[0]}`;
}

function textOf({ trouble, lastExit }: PodHealth): string | undefined {
  const isOwn = trouble?.kind === 'crash-loop' && lastExit && lastExit.container === trouble.container;
  return isOwn ? `${trouble.text} (${lastExit.reason})` : trouble?.text;
}
