import type { Case } from './case.ts';
import { Random } from './random.ts';

/** The same case as Helm 4 or Flux delivers it. It draws from a stream of its own, and so changes nothing else. */
export function withApplies(seed: number, { setup, history }: Case): Case {
  const random = new Random(seed ^ 0x00400000);
  if (!random.chance(0.12)) return { setup, history };
  // Each change of the manifests comes with a forced apply of the rest, just before or after it.
  const all = history.flatMap((each): Case['history'] => {
    if (!['update', 'rollback', 'scale'].includes(each.type) || random.chance(0.3)) return [each];
    const apply = { type: 'sync', kinds: 'all', replace: false } as const;
    const gapMs = random.pick([0, 0, 5, 100]);
    const { afterMs, afterWrites } = each;
    return random.chance(0.6)
      ? [
          { ...apply, afterMs, afterWrites },
          { ...each, afterMs: gapMs, afterWrites: undefined },
        ]
      : [each, { ...apply, afterMs: gapMs }];
  });
  return { setup: { ...setup, kstatus: true }, history: all };
}
