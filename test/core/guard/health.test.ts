import { expect, test } from 'vitest';
import { healthOf, lastCrashOf, recoversAt } from '../../../src/core/guard/health.ts';

const at = (seconds: number) => new Date(seconds * 1000).toISOString();
const exit = (from: number, to: number, more = {}) => ({
  terminated: { exitCode: 1, reason: 'Error', startedAt: at(from), finishedAt: at(to), ...more },
});
const running = (restartCount: number, lastState = {}) => ({
  name: 'web',
  restartCount,
  state: { running: {} },
  lastState,
});
const backedOff = (restartCount: number, lastState: object) => ({
  ...running(restartCount, lastState),
  state: { waiting: { reason: 'CrashLoopBackOff' } },
});

/** It started at 100 s. Its Ready condition last changed at `since`. */
function pod(ready: boolean, since: number, container: object, more: any = {}): any {
  const conditions = [
    { type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime: at(since) },
    ...(more.conditions ?? []),
  ];
  const status = { phase: 'Running', startTime: at(100), containerStatuses: [container], ...more.status, conditions };
  return { metadata: { name: 'web-1', uid: 'uid', ...more.metadata }, spec: more.spec, status };
}

/** As one watch would see these versions in turn. */
const seen = (...versions: any[]) =>
  versions.reduce(
    (earlier, each) => healthOf(each, Date.parse(each.status.conditions[0].lastTransitionTime), earlier),
    undefined,
  );
const crashesOf = ({ restarts, baseline }) => restarts - baseline;

test('a restart that the kubelet puts off counts at once, and only once', () => {
  const versions = [pod(true, 105, running(0)), pod(false, 120, backedOff(0, exit(100, 120)))];
  expect(crashesOf(seen(...versions))).toBe(1);
  expect(crashesOf(seen(...versions, pod(true, 135, running(1, exit(100, 120)))))).toBe(1);
});

test('an exit holds the update before it counts, since an eviction ends containers too', () => {
  const health = seen(pod(true, 105, running(0)), pod(false, 120, { ...running(0), state: exit(100, 120) }));
  expect([crashesOf(health), recoversAt(health, 60_000)]).toEqual([0, Infinity]);
});

test('exits before the first readiness are no crashes, also if no restart was seen before it', () => {
  const health = seen(
    pod(false, 100, { ...running(0), state: exit(100, 102) }),
    pod(true, 104, running(1, exit(100, 102))),
  );
  expect([crashesOf(health), lastCrashOf(health)]).toEqual([0, undefined]);
});

test('a pod that is first seen backed off has crashed only if its Ready condition has ever changed', () => {
  const container = backedOff(4, exit(300, 312));
  expect(crashesOf(seen(pod(false, 312, container)))).toBe(1);
  expect(seen(pod(false, 100, container))).toMatchObject({ hasServed: false });
});

test('a restart of a pod that is first seen ready holds the update, and is not counted', () => {
  const health = seen(pod(true, 125, running(1, exit(100, 120))));
  expect([crashesOf(health), recoversAt(health, 60_000)]).toEqual([0, 185_000]);
});

test.for(['Unknown', 'ContainerStatusUnknown'])('an exit with the reason %s is no crash', (reason) => {
  expect(
    lastCrashOf(seen(pod(true, 105, running(0)), pod(true, 125, running(1, exit(100, 120, { reason }))))),
  ).toBeUndefined();
});

test('a liveness probe that ends a container which then exits with 0 is a crash', () => {
  const ended = exit(100, 120, { exitCode: 0, reason: 'Completed', message: 'password=hunter2' });
  const health = seen(pod(true, 105, running(0)), pod(true, 125, running(1, ended)));
  expect(lastCrashOf(health)).toMatchObject({ container: 'web', reason: 'exit code 0' });
  expect(JSON.stringify(health)).not.toContain('hunter2');
});

test.for([
  ['deleted', { metadata: { deletionTimestamp: at(150) } }],
  ['evicted by the kubelet', { status: { phase: 'Failed' } }],
  ['preempted', { conditions: [{ type: 'DisruptionTarget', status: 'True' }] }],
] as const)('a pod that is being %s is left out', ([, more]) => {
  expect(healthOf(pod(false, 120, backedOff(1, exit(100, 120)), more), 0)).toBeUndefined();
});

test("a sidecar's restart counts, and a plain init container's does not", () => {
  const withInit = (restartPolicy: string | undefined, restarts: number) =>
    pod(true, 105, running(0), {
      spec: { initContainers: [{ name: 'proxy', restartPolicy }] },
      status: { initContainerStatuses: [{ ...running(restarts, restarts ? exit(100, 120) : {}), name: 'proxy' }] },
    });
  expect(lastCrashOf(seen(withInit('Always', 0), withInit('Always', 1)))?.container).toBe('proxy');
  expect(crashesOf(seen(withInit(undefined, 0), withInit(undefined, 1)))).toBe(0);
});
