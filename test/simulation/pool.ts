import { type ChildProcess, fork } from 'node:child_process';
import { extname } from 'node:path';
import { addTo, type Batch, emptySummary, type Summary } from './summary.ts';

const SEEDS_PER_BATCH = 100;

/** Shares the seeds among child processes. The summary does not depend on how many there are. */
export async function runInPool(all: Batch, jobs: number, onProgress: (sofar: Summary) => void): Promise<Summary> {
  const total = emptySummary();
  const end = all.from + all.count;
  let next = all.from;
  const work = async (): Promise<void> => {
    const child = fork(new URL(`./worker${extname(import.meta.url)}`, import.meta.url));
    while (next < end) {
      const batch = { ...all, from: next, count: Math.min(SEEDS_PER_BATCH, end - next) };
      next += batch.count;
      addTo(total, await ask(child, batch));
      onProgress(total);
    }
    child.disconnect();
  };
  await Promise.all(Array.from({ length: Math.min(jobs, Math.ceil(all.count / SEEDS_PER_BATCH)) }, work));
  return total;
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
