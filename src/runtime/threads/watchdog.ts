// Tells a thread that loops or blocks from one that has merely not been allowed to run.
//
// A loop that awaits timers or I/O lets other calls through, and so is not ended. Its call runs into its own time limit.

import { readFileSync } from 'node:fs';
import type { Pulse } from './pulse.ts';

const LOOKS_PER_LIMIT = 10;
/** Linux reports processor time in hundredths of a second. */
const MS_PER_TICK = 10;

export interface Watched {
  askForBeat(): void;
  onStall(): void;
}

/** Calls back once the thread has been silent for `limitMs`, unless the returned function is called first. */
export function watchOver({ beats, statFile }: Pulse, limitMs: number, { askForBeat, onStall }: Watched): () => void {
  const everyMs = limitMs / LOOKS_PER_LIMIT;
  let lastBeat: number | undefined;
  let lastUse: Use | undefined;
  let silentMs = 0;
  // Looks are counted and the time is never read, so a process that is paused for an hour has lost one look.
  const timer = setInterval(() => {
    const beat = Atomics.load(beats, 0);
    const use = beat === lastBeat ? readUse(statFile) : undefined;
    if (beat !== lastBeat) silentMs = 0;
    // A thread that wants a core is charged only for the time that it has had one.
    else silentMs += use?.wantsCore ? use.cpuMs - (lastUse ?? use).cpuMs : everyMs;
    [lastBeat, lastUse] = [beat, use];
    if (silentMs < limitMs) return askForBeat();
    clearInterval(timer);
    onStall();
  }, everyMs).unref();
  return () => clearInterval(timer);
}

interface Use {
  wantsCore: boolean;
  cpuMs: number;
}

function readUse(statFile: string | undefined): Use | undefined {
  if (!statFile) return undefined;
  try {
    const text = readFileSync(statFile, 'utf8');
    // The state is the first field after the name, and the user and system times are the twelfth and thirteenth.
    const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
    return { wantsCore: fields[0] === 'R', cpuMs: (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK };
  } catch {
    return undefined;
  }
}
