// What a plan says of a StatefulSet's ordinals and a DaemonSet's zones, whatever the format.
import type { Forecast, Placement, Replacing, Zone } from '../../plan/report.ts';
import { counted, printable } from '../terminal/text.ts';

const MOST_ZONES = 4;

export function describeWorkload(
  { kind, name, maxUnavailable, nodes }: Replacing,
  { replicas, end }: Forecast,
): string {
  const workload = `${kind} ${printable(JSON.stringify(name))}`;
  const zones = end.placement?.zones?.length;
  const size = nodes
    ? `${workload} on ${counted(replicas, nodes === 'assumed' ? 'assumed node' : 'node')}${zones ? ` in ${counted(zones, 'zone')}` : ''}`
    : `${counted(replicas, 'replica')} of ${workload}`;
  return `${size}, with at most ${counted(maxUnavailable, 'pod')} replaced at a time`;
}

/** Undefined where a plan has neither. */
export function placementHeading({ ordinals, zones }: Placement): string | undefined {
  return ordinals ? 'canary ordinals' : zones && 'canary by zone, in order';
}

/** The zones are those that the row has worked on or, `isStart`, those that the update has reached before the plan. */
export function describePlacement({ ordinals, zones = [], zoneOrder = [] }: Placement, isStart: boolean): string {
  if (ordinals) return describeOrdinals(ordinals);
  const shown = isStart
    ? zones.filter(({ canary }) => canary > 0)
    : zoneOrder.flatMap((name) => zones.find((zone) => zone.name === name) ?? []);
  const more = shown.length > MOST_ZONES ? [`and ${shown.length - MOST_ZONES} more`] : [];
  return [...shown.slice(0, MOST_ZONES).map(describeZone), ...more].join(', ');
}

function describeZone({ name, canary, nodes }: Zone): string {
  return `${printable(name) || '(no zone)'} ${canary}/${nodes}`;
}

/** `0, 2-4` */
function describeOrdinals(ordinals: number[]): string {
  const all = new Set(ordinals);
  const lasts = ordinals.filter((ordinal) => !all.has(ordinal + 1));
  const firsts = ordinals.filter((ordinal) => !all.has(ordinal - 1));
  return firsts.map((first, i) => (first === lasts[i] ? first : `${first}-${lasts[i]}`)).join(', ');
}

/** What an abort does, as an assumption of the plan. */
export function describeAborts({ onAbort, nodes }: Replacing): string {
  if (onAbort === 'Hold')
    return `An abort only stops the update (onAbort: Hold)${nodes ? ', and a pod that is created after it runs the new revision' : ''}.`;
  return `An abort returns the updated pods to the stable revision (onAbort: Restore)${nodes ? ", and gives the DaemonSet the stable's template" : ''}.`;
}
