// What a process has used, from Linux's /proc and from a probe inside it.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Child } from '../../test/rig/sandbox.ts';
import { waitFor } from '../../test/rig/wait.ts';
import type { Contender, Controller } from './contenders.ts';

const TICKS_A_SECOND = 100;
const IDLE_CORES = 0.1;

/** User and system time, of all threads. */
export function cpuSeconds(...children: Child[]): number {
  const ticks = children.map(({ process }) => {
    const fields = readFileSync(`/proc/${process.pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ') ?? [];
    return Number(fields[11]) + Number(fields[12]);
  });
  return ticks.reduce((sum, each) => sum + each, 0) / TICKS_A_SECOND;
}

export function peakMiB({ process }: Child): number {
  return Number(/^VmHWM:\s*(\d+) kB/m.exec(readFileSync(`/proc/${process.pid}/status`, 'utf8'))?.[1]) / 1024;
}

/** Node's flags for a controller that `memoryOf` is to ask. It also needs `ipc`. */
export const PROBE = ['--expose-gc', `--import=${new URL('heap-probe.mjs', import.meta.url)}`];

/** The same, with those flags. */
export function probed(serin: Contender): Contender {
  return { ...serin, command: serin.command.toSpliced(1, 0, ...PROBE) };
}

/** After a full collection. */
export async function memoryOf({ process, ended }: Controller): Promise<{ heapMiB: number; residentMiB: number }> {
  process.send('measure');
  const [{ heapUsed, rss }] = await once(process, 'message', { signal: ended });
  return { heapMiB: heapUsed / 2 ** 20, residentMiB: rss / 2 ** 20 };
}

/** Resolves after a second in which they did next to nothing. */
export async function untilIdle(what: string, children: Child[], signal?: AbortSignal): Promise<void> {
  const isIdle = async (): Promise<boolean> => {
    const before = cpuSeconds(...children);
    await delay(1000);
    return cpuSeconds(...children) - before < IDLE_CORES;
  };
  await waitFor(`${what} to be idle`, isIdle, { timeoutMs: 900_000, intervalMs: 0, signal });
}
