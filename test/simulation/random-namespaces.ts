// Other namespaces beside the main one. Each kind draws from a stream of its own, and so changes nothing else in the case.
import type { Case, CrowdFault, Happening, NamesakeAction } from './case.ts';
import { Random } from './random.ts';

/** How often each is picked. */
export const CROWD_FAULTS: Record<CrowdFault['type'], number> = {
  'crowd-timeouts': 4,
  'crowd-forbidden': 2,
  'crowd-commands': 3,
  'crowd-metrics': 1,
};

/** More than there are workers. */
const CROWD_SIZE = 20;

export function withNamesakes(seed: number, { setup, history }: Case): Case {
  const random = new Random(seed ^ 0x10000000);
  if (!random.chance(0.12)) return { setup, history };
  const namesakes = random.pick([1, 1, 1, 2]);
  const all = [...history];
  for (let nth = 0; nth < namesakes; nth++) {
    const sequel = random.pick<NamesakeAction['type'][]>([
      [],
      ['abort-namesake'],
      ['abort-namesake'],
      ['promote-namesake'],
      ['abort-namesake', 'update-namesake'],
    ]);
    let index = 0;
    for (const type of ['update-namesake', ...sequel] as const) {
      index = random.between(index, Math.min(index + 2, all.length));
      const afterMs = random.between(0, random.pick([0, 3000, 20_000]));
      all.splice(index++, 0, { type, nth, afterMs, afterWrites: random.maybe(0.3, [1, 2, 3, 5]) });
    }
  }
  return { setup: { ...setup, namesakes }, history: all };
}

/** In most of these the crowd is all that is wrong, so that the main Rollout can be timed. */
export function withCrowd(seed: number, { setup, history }: Case, isAction: (each: Happening) => boolean): Case {
  const random = new Random(seed ^ 0x08000000);
  if (setup.neighbours || !random.chance(0.04)) return { setup, history };
  const all = setup.shards || random.chance(0.35) ? [...history] : history.filter(isAction);
  const weights = { ...CROWD_FAULTS, ...(setup.checks && { 'crowd-metrics': 12 }) };
  const updateAt = all.findIndex(({ type }) => type === 'update');
  const types = new Set([random.weighted(weights), ...(random.chance(0.3) ? [random.weighted(weights)] : [])]);
  // What comes next must meet the crowd at its worst.
  const next = all[updateAt] as Happening;
  all[updateAt] = { ...next, afterMs: next.afterMs % 5000 };
  for (const type of types) {
    const forMs = random.between(5000, type === 'crowd-timeouts' || type === 'crowd-metrics' ? 60_000 : 15_000);
    all.splice(updateAt, 0, { type, forMs, afterMs: random.between(0, 1000) });
  }
  const rate = random.maybe(0.9, [
    { qps: 10, burst: 2 },
    { qps: 20, burst: 10 },
    { qps: 50, burst: 50 },
  ]);
  return { setup: { ...setup, crowd: CROWD_SIZE, rate }, history: all };
}
