import { type Clock, sleep } from '../../cluster/clock.ts';

const PATIENCE_MS = 2000;
const LOOK_AGAIN_MS = 100;

/**
 * Every change is unseen for a moment before a controller answers it, and a page that said so each time would cry wolf. So this
 * reads again while `isNewlyUnseen` holds, until a controller has had time to answer.
 */
export async function onceSeen<T>(
  clock: Clock,
  read: () => Promise<T>,
  isNewlyUnseen: (result: T) => boolean,
): Promise<T> {
  for (let waited = 0; ; waited += LOOK_AGAIN_MS) {
    const result = await read();
    if (waited >= PATIENCE_MS || !isNewlyUnseen(result)) return result;
    await sleep(clock, LOOK_AGAIN_MS);
  }
}
