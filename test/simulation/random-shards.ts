import type { Case, Happening, Kinds, ShardFault } from './case.ts';
import { Random } from './random.ts';

/** How often each is picked. */
export const SHARD_FAULTS: Record<ShardFault['type'], number> = {
  'killed-holder': 3,
  'stopped-holder': 2,
  'frozen-holder': 3,
  'cut-off-holder': 2,
  'extra-process': 2,
  reshard: 2,
};

/** Few, since renewals make such a run several times dearer. */
const SHARDED_EVERY = 50;

export function isSharded(seed: number): boolean {
  return seed % SHARDED_EVERY === 0;
}

/** The same case under several processes. It draws from a stream of its own, and so changes nothing else. */
export function withShards(seed: number, { setup, history }: Case): Case {
  const random = new Random(~seed);
  const shards = { count: random.pick([2, 3, 3, 4]), processes: random.pick([1, 2, 2, 3, 3]) };
  // Here a second leader can only come from the elections.
  const all = history.filter(({ type }) => type !== 'two-leaders');
  const updateAt = all.findIndex(({ type }) => type === 'update');
  for (let count = random.between(1, 3); count > 0; count--) {
    all.splice(random.between(updateAt + 1, random.pick([updateAt + 1, all.length])), 0, randomShardFault(random));
    if (random.chance(0.3)) all.splice(random.between(0, all.length), 0, randomLeaseFault(random));
  }
  return { setup: { ...setup, shards }, history: all };
}

function randomShardFault(random: Random): Happening {
  const type = random.weighted(SHARD_FAULTS);
  const afterWrites = random.maybe(0.6, [1, 1, 2, 3, 4, 5, 7, 10]);
  const when = {
    forMs: randomSpan(random),
    afterMs: random.between(0, random.pick([200, 10_000, 60_000])),
    afterWrites,
  };
  return type === 'reshard' ? { type, count: random.between(1, 4), ...when } : { type, ...when };
}

function randomLeaseFault(random: Random): Happening {
  const kinds: Kinds = 'Lease';
  const when = { kinds, forMs: randomSpan(random), afterMs: random.between(0, 10_000) };
  const type = random.pick(['stale-cache', 'slow-write', 'dropped-watch', 'conflict', 'server-error', 'lost-response']);
  if (type === 'stale-cache') return { type, byMs: randomSpan(random), ...when };
  return type === 'slow-write' ? { type, byMs: random.between(1, 8000), ...when } : { type, ...when };
}

/** On either side of the renew deadline and of the lease duration. */
function randomSpan(random: Random): number {
  return random.between(1, random.pick([20_000, 90_000, 200_000]));
}
