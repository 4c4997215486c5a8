import type { Action, Fault, Happening, PodOwnerHappening, PolicyHappening } from './case.ts';
import type { Random } from './random.ts';

export function timed(random: Random, what: Action | Fault | PodOwnerHappening | PolicyHappening): Happening {
  const afterMs = random.between(0, random.pick([0, 200, 3000, 10_000, 30_000, 90_000]));
  return { ...what, afterMs, afterWrites: random.maybe(0.45, [1, 1, 2, 2, 3, 4, 5, 7, 10]) };
}

export function randomSpan(random: Random): number {
  return random.between(1, random.pick([500, 5000, 20_000, 90_000]));
}
