import { expect, onTestFinished, test } from 'vitest';
import { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { probe } from '../../src/dashboard/live/probe.ts';

test.for([
  ['finds nothing', async () => undefined, false],
  ['forbids the read', () => Promise.reject(new ApiError(403, 'forbidden')), false],
  ['hangs', () => new Promise(() => {}), true],
  ['cannot reach etcd', () => Promise.reject(new ApiError(500, 'timed out')), true],
] as const)('after 5 seconds of a cluster that %s', async ([, get, isStale]) => {
  const [clock, stop] = [new VirtualClock(), new AbortController()];
  onTestFinished(() => stop.abort());
  const verdict = probe({ get }, 'shop', clock, stop.signal);
  await clock.advance(4900);
  expect(verdict()).toBe(false);
  await clock.advance(100);
  expect(verdict()).toBe(isStale);
});
