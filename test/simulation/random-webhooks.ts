import type { Case } from './case.ts';
import { Random } from './random.ts';

/** The same case behind a mutating webhook. It draws from a stream of its own, and so changes nothing else. */
export function withWebhook(seed: number, { setup, history }: Case): Case {
  const random = new Random(seed ^ 0x01000000);
  if (!random.chance(0.06)) return { setup, history };
  const hasServices = setup.routers.length > 0 || setup.services || setup.blueGreen;
  const type = hasServices && random.chance(0.5) ? 'stripping-webhook' : 'capping-webhook';
  const updateAt = history.findIndex((each) => each.type === 'update');
  const index = random.pick([updateAt, updateAt, updateAt, random.between(0, history.length)]);
  // It outlasts the wait for what comes next, so that it meets the writes which that brings.
  const forMs = (history[index]?.afterMs ?? 0) + random.between(5000, random.pick([30_000, 120_000]));
  return { setup, history: history.toSpliced(index, 0, { type, forMs, afterMs: random.between(0, 3000) }) };
}
