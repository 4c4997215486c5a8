import type { Case, Happening } from './case.ts';
import { Random } from './random.ts';

/** The same case with subscribers. It draws from a stream of its own, and so changes nothing else. */
export function withNotifications(seed: number, { setup, history }: Case): Case {
  const random = new Random(seed ^ 0x02000000);
  if (!random.chance(setup.shards ? 0.6 : 0.1)) return { setup, history };
  const all = [...history];
  const updateAt = all.findIndex(({ type }) => type === 'update');
  for (let count = random.pick([0, 1, 1, 2]); count > 0; count--) {
    const type = setup.shards ? random.pick(['killed-holder', 'stopped-holder']) : 'crash';
    const afterWrites = random.maybe(0.7, [1, 2, 3, 5, 7, 10, 15]);
    const end: Happening = { type, forMs: random.between(1, 20_000), afterMs: random.between(0, 30_000), afterWrites };
    all.splice(random.between(updateAt + 1, all.length), 0, end);
  }
  if (random.chance(0.75)) {
    const trouble = random.pick(['down', 'down', 'down', 'hangs', 'loses-replies', 'refuses']);
    // The tries for one notification last for three minutes, so only a refusal has it given up.
    const forMs = random.between(1000, random.pick([20_000, 90_000]));
    all.splice(random.between(updateAt, updateAt + 1), 0, { type: 'bad-receiver', trouble, forMs, afterMs: 0 });
  }
  return { setup: { ...setup, notifications: true }, history: all };
}
