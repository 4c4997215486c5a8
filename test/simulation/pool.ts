import { type ChildProcess, fork } from 'node:child_process';
import { extname } from 'node:path';
import type { Batch, Summary } from './summary.ts';

const SEEDS_PER_BATCH = 100;

export const WORKER: URL = new URL(`./worker${extname(import.meta.url)}`, import.meta.url);

export function batchesOf(all: Batch): Batch[] {
  return Array.from({ length: Math.ceil(all.count / SEEDS_PER_BATCH) }, (_, index) => {
    const skipped = index * SEEDS_PER_BATCH;
    return { ...all, from: all.from + skipped, count: Math.min(SEEDS_PER_BATCH, all.count - skipped) };
  });
}

/** Shares the batches among child processes. Each goes on until none is left, or `onDone` returns false. */
export async function runInPool(
  batches: readonly Batch[],
  jobs: number,
  onDone: (batch: Batch, summary: Summary) => boolean,
): Promise<void> {
  const waiting = [...batches];
  const work = async (): Promise<void> => {
    const child = fork(WORKER);
    for (let batch = waiting.shift(); batch; batch = waiting.shift()) {
      if (!onDone(batch, await ask(child, batch))) break;
    }
    child.disconnect();
  };
  await Promise.all(Array.from({ length: Math.min(jobs, batches.length) }, work));
}

function ask(child: ChildProcess, batch: Batch): Promise<Summary> {
  return new Promise((resolve, reject) => {
    const died = (): void => reject(new Error(`A worker died in the ${batch.count} seeds from ${batch.from}`));
    child.once('exit', died).once('message', (summary: Summary) => {
      child.off('exit', died);
      resolve(summary);
    });
    child.send(batch);
  });
}
