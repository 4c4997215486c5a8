import { differences, matches, show } from './patterns.ts';
import type { Invariant } from './scenario.ts';
import type { Moment } from './timeline.ts';

/** How the moments break an invariant, if they do. The first is the state in which it was declared. */
export function breachOf<F>(invariant: Invariant<F>, moments: Moment<F>[]): { at: number; detail: string } | undefined {
  let applied = false;
  for (const [index, { facts: all, change }] of moments.entries()) {
    if (!all) continue;
    const facts = index === 0 ? { ...all, wrote: undefined } : all;
    if (invariant.until && matches(facts, invariant.until)) break;
    if (invariant.when && !matches(facts, invariant.when)) continue;
    applied = true;
    const detail = objection(invariant, facts);
    if (detail) return { at: change.at, detail };
  }
  return applied ? undefined : { at: moments.at(-1)?.change.at ?? 0, detail: 'it applied at no moment' };
}

function objection<F>(invariant: Invariant<F>, facts: F): string {
  if ('always' in invariant) return [...differences(facts, invariant.always)].join('; ');
  return matches(facts, invariant.never) ? `${show(invariant.never)} came about` : '';
}
