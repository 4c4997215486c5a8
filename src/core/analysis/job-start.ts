// Why a Job has not started, and when to stop waiting for it. Kubernetes itself would wait for good.

import type { ContainerStatus, KubeObject, Pod } from '../../api/objects.ts';
import { parseTime } from '../../api/time.ts';
import { quoted } from '../../api/words.ts';

interface Job extends KubeObject {
  spec?: { activeDeadlineSeconds?: number; suspend?: boolean };
  status?: { succeeded?: number; failed?: number };
}

export interface Obstacle {
  cause: string;
  /** It is not worth waiting for any longer. */
  isFinal: boolean;
}

/** Time enough for an autoscaler to add a node, and for that to pull an image. */
const PATIENCE_MS = 600_000;

/** The reasons why a container waits that are given less time. */
const SHORTER_PATIENCE_MS = new Map([
  ['ErrImagePull', 0],
  ['ImagePullBackOff', 0],
  ['ErrImageNeverPull', 0],
  ['InvalidImageName', 0],
  // The Secret or ConfigMap that it lacks may be part of the same sync.
  ['CreateContainerConfigError', 30_000],
]);

/** For a Job that has not ended, with all its pods. Undefined while it is at work, or between two tries. */
export function obstacleTo(object: KubeObject, pods: readonly Pod[], now: number): Obstacle | undefined {
  const job = object as Job;
  const ageOf = ({ metadata }: KubeObject): number => Math.max(0, now - (parseTime(metadata.creationTimestamp) ?? now));
  const live = pods.filter(isLive).toSorted((a, b) => ageOf(a) - ageOf(b));
  for (const pod of live) {
    const stuck = containersOf(pod).find(
      ({ state }) => ageOf(pod) >= (SHORTER_PATIENCE_MS.get(state?.waiting?.reason ?? '') ?? Number.POSITIVE_INFINITY),
    );
    if (stuck) return { cause: describeWait(stuck), isFinal: true };
  }
  const [newest] = live;
  const hasTried = pods.length > 0 || job.status?.succeeded || job.status?.failed;
  if (newest ? live.some(hasStarted) : hasTried) return undefined;
  const patienceMs = Math.max(PATIENCE_MS, (job.spec?.activeDeadlineSeconds ?? 0) * 1000);
  return { cause: newest ? whyPending(newest) : whyNoPod(job), isFinal: ageOf(newest ?? job) >= patienceMs };
}

function isLive({ metadata, status }: Pod): boolean {
  return !metadata.deletionTimestamp && status?.phase !== 'Succeeded' && status?.phase !== 'Failed';
}

function hasStarted(pod: Pod): boolean {
  const hasRun = ({ state, restartCount }: ContainerStatus): unknown =>
    state?.running || state?.terminated || restartCount;
  return pod.status?.phase === 'Running' || containersOf(pod).some(hasRun);
}

function containersOf({ status }: Pod): ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

function whyNoPod({ spec }: Job): string {
  return spec?.suspend ? 'it is suspended' : 'it has no pod; if that lasts, its events say why';
}

function whyPending(pod: Pod): string {
  const subject = `pod ${quoted(pod.metadata.name)}`;
  const unplaced = pod.status?.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  if (unplaced) return `${subject} has no node: ${unplaced.message ?? unplaced.reason}`;
  const waiting = containersOf(pod).find(({ state }) => state?.waiting?.reason);
  return waiting ? describeWait(waiting) : `${subject} is Pending`;
}

function describeWait({ name, image = '', state }: ContainerStatus): string {
  const { reason, message } = state?.waiting ?? {};
  return `container ${quoted(name)} with image ${quoted(image)} is in ${reason}${message ? `: ${message}` : ''}`;
}
