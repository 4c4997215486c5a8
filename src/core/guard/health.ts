// What a pod's status says of its crashes. It has a count of restarts and each container's last exit, and no history.
//
// Nodes' clocks may be wrong, so each crash and recovery is dated from when the watch tells of it. A watch that is late
// therefore cannot be told from a late crash.

import type { ContainerStatus, Pod, PodTemplate } from '../../api/objects.ts';
import { parseTime } from '../../api/time.ts';
import type { Exit, Moment, PodHealth } from '../model/guard.ts';
import { troubleOf } from './trouble.ts';

/** The runtime gives the first after a reboot, and the kubelet the second for a container that it cannot find. */
const LOST = ['Unknown', 'ContainerStatusUnknown'];
/** The kubelet forgets a container's back-off after a run of this length. */
export const LONGEST_RUN_IN_A_LOOP_MS = 600_000;

/**
 * `earlier` is what the same watch last made of the pod. It tells the restarts before the first readiness from those after.
 * Undefined for a pod that is being deleted, evicted or preempted, whose containers do not end by themselves.
 */
export function healthOf(pod: Pod, now: number, earlier?: PodHealth): PodHealth | undefined {
  const { metadata, status = {} } = pod;
  const condition = (type: string): { status: string; lastTransitionTime?: string } | undefined =>
    status.conditions?.find((each) => each.type === type);
  const hasEnded = status.phase === 'Failed' || status.phase === 'Succeeded';
  if (metadata.deletionTimestamp || hasEnded || condition('DisruptionTarget')?.status === 'True') return undefined;

  const isReady = condition('Ready')?.status === 'True';
  const changedAt = parseTime(condition('Ready')?.lastTransitionTime) ?? 0;
  // The kubelet first sets Ready to False no later than it sets startTime. So a later change was one from True.
  const hasServed = isReady || earlier?.hasServed === true || changedAt > (parseTime(status.startTime) ?? Infinity);
  const containers = lastingContainers(pod);
  const backedOff = containers.filter(isBackedOff).length;
  const restarts = containers.reduce((sum, { restartCount = 0 }) => sum + restartCount, backedOff);
  const momentOf = (onNode: number, known: Moment | undefined): Moment =>
    known?.onNode === onNode ? known : { onNode, at: earlier ? now : onNode };
  const exits = containers.flatMap((each) =>
    exitOf(each, changedAt, (onNode) => momentOf(onNode, earlier?.lastExit?.end)),
  );
  return {
    id: (metadata.uid ?? metadata.name).slice(-8),
    hasServed,
    isReady,
    readyChange: momentOf(changedAt, earlier?.readyChange),
    restarts,
    startupExits: hasServed ? (earlier?.startupExits ?? 0) : restarts + exits.filter((each) => each.isPending).length,
    // A pod cannot have been ready since the exit of a container that is still backed off.
    baseline: earlier?.hasServed ? earlier.baseline : restarts - (hasServed ? backedOff : 0),
    lastExit: exits.sort((a, b) => a.end.onNode - b.end.onNode).at(-1),
    trouble: isReady ? undefined : troubleOf(pod),
  };
}

/** An init container is meant to exit, unless it is a sidecar. */
function lastingContainers({ spec, status = {} }: Pod): ContainerStatus[] {
  const isSidecar = ({ name }: ContainerStatus): boolean | undefined =>
    (spec as PodTemplate['spec'])?.initContainers?.some(
      (each) => each.name === name && each.restartPolicy === 'Always',
    );
  return [...(status.initContainerStatuses?.filter(isSidecar) ?? []), ...(status.containerStatuses ?? [])];
}

/** `restartCount` goes up only when the next run starts, which the kubelet puts off for up to five minutes. */
function isBackedOff({ state }: ContainerStatus): boolean {
  return state?.waiting?.reason === 'CrashLoopBackOff';
}

function exitOf(
  { name, state, lastState }: ContainerStatus,
  readyChangedAt: number,
  momentOf: (onNode: number) => Moment,
): Exit[] {
  const exit = state?.terminated ?? lastState?.terminated;
  if (!exit) return [];
  const at = parseTime(exit.finishedAt) ?? 0;
  return [
    {
      container: name,
      // The exit's message is left out, since it is the container's own text.
      reason: exit.reason === 'OOMKilled' ? 'out of memory' : `exit code ${exit.exitCode ?? 0}`,
      end: momentOf(at),
      ranMs: at - (parseTime(exit.startedAt) ?? at),
      sinceRestartMs: readyChangedAt - (parseTime(state?.running?.startedAt) ?? readyChangedAt),
      isLost: LOST.includes(exit.reason ?? ''),
      isPending: state?.terminated !== undefined,
    },
  ];
}

export function exitsOf({ restarts, lastExit }: PodHealth): number {
  return restarts + (lastExit?.isPending ? 1 : 0);
}

/** The pod's last exit, unless that is known to be no crash. One that may have come before the pod had served is included. */
export function lastCrashOf(pod: PodHealth): Exit | undefined {
  const { hasServed, startupExits, lastExit } = pod;
  return hasServed && exitsOf(pod) > startupExits && !lastExit?.isLost ? lastExit : undefined;
}

/** When the pod will have been up for so long since its last crash. That is long past if it has had none. */
export function recoversAt(pod: PodHealth, upMs: number): number {
  const crash = lastCrashOf(pod);
  // A readiness probe that fails, or passes again, long after the restart does not bring the crash back.
  if (!crash || crash.sinceRestartMs > upMs + (pod.isReady ? LONGEST_RUN_IN_A_LOOP_MS : 0)) return 0;
  return pod.isReady && !crash.isPending ? Math.max(pod.readyChange.at, crash.end.at) + upMs : Infinity;
}

/** Until when the pod counts as in a crash loop: it has crashed again soon after a restart, and has yet to outlast that run. */
export function loopsUntil(pod: PodHealth, upMs: number): number {
  const ranMs = lastCrashOf(pod)?.ranMs ?? Infinity;
  const isRepeat = exitsOf(pod) - pod.startupExits >= 2 && ranMs < LONGEST_RUN_IN_A_LOOP_MS;
  return isRepeat ? recoversAt(pod, ranMs + upMs) : 0;
}
