// A few small releases of each case. `npm run guard:figures` runs 2,000 of each, with up to 500 pods.
import { expect, test } from 'vitest';
import { CASES, release } from './releases.ts';

test.for(Object.entries(CASES))('%s', async ([, conditions]) => {
  for (let seed = 1; seed <= 6; seed++) {
    const { end, wasHeld } = await release(conditions, seed, 30);
    expect(end, `seed ${seed}`).toBe(conditions.crashes ? 'aborted' : 'promoted');
    if (!conditions.rate) expect(wasHeld, `seed ${seed}`).toBe(conditions.crashes === true);
  }
});
