// Why a pod is not ready, or does not exist, from what the kubelet, the scheduler and the ReplicaSet report.

import type { ContainerStatus, Pod } from '../../api/objects.ts';
import { parseTime } from '../../api/time.ts';
import type { Trouble } from '../model/guard.ts';

const PULL_FAILURES = /^(ErrImagePull|ImagePullBackOff|InvalidImageName|ErrImageNeverPull|RegistryUnavailable)$/;
const START_FAILURES = /^(CreateContainerConfigError|CreateContainerError|RunContainerError)$/;

/** For a pod that is not ready. Undefined while it is merely on its way. */
export function troubleOf({ status = {} }: Pod): Trouble | undefined {
  if (status.phase === 'Failed') return { kind: 'evicted', text: 'ended on the node', detail: status.message };
  const scheduled = status.conditions?.find(({ type }) => type === 'PodScheduled');
  if (scheduled?.status === 'False')
    return { kind: 'unschedulable', text: 'cannot be scheduled', detail: scheduled.message };
  const containers = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
  const ready = status.conditions?.find(({ type }) => type === 'Ready');
  const failure = containers.map((each) => troubleOfContainer(each, ready?.lastTransitionTime)).find(Boolean);
  if (failure || status.phase !== 'Running') return failure;
  return {
    kind: 'readiness',
    text: 'started but did not become ready',
    detail: ready?.message,
    container: status.containerStatuses?.find((each) => !each.ready)?.name,
  };
}

function troubleOfContainer(status: ContainerStatus, unreadySince: string | undefined): Trouble | undefined {
  const { name: container, image, state = {}, lastState, ready } = status;
  const { reason = '', message: detail } = state.waiting ?? {};
  if (PULL_FAILURES.test(reason)) return { kind: 'image-pull', text: `cannot pull ${image}`, detail, container };
  if (START_FAILURES.test(reason))
    return { kind: 'config', text: `cannot start container ${container}`, detail, container };
  // Between back-offs a crashing container is seen running, or just ended.
  const end = state.terminated ?? lastState?.terminated;
  const hasBeenReady = (parseTime(unreadySince) ?? 0) > (parseTime(state.running?.startedAt) ?? Infinity);
  if (reason !== 'CrashLoopBackOff' && (ready || hasBeenReady || !end?.exitCode)) return undefined;
  const how = end?.reason === 'OOMKilled' ? 'It ran out of memory (OOMKilled)' : `It exited with code ${end?.exitCode}`;
  return { kind: 'crash-loop', text: `crashed in container ${container}`, detail: end ? how : detail, container };
}

/** For pods that the API server refuses to create, with its words. */
export function troubleOfRefusal(detail: string | undefined): Trouble {
  return /(exceeded|failed) quota/.test(detail ?? '')
    ? { kind: 'quota', text: 'cannot be created within the quota', detail }
    : { kind: 'rejected', text: 'cannot be created', detail };
}
