import { expect, test } from 'vitest';
import { embeddedVenue } from './embedded-venue.ts';
import { STORIES } from './stories/index.ts';
import { lifeOfASecret } from './stories/secrets.ts';

test.for(STORIES)('%s', { timeout: 180_000 }, async ([, play], { annotate }) => {
  const figures = await play(embeddedVenue());
  if (typeof figures === 'string') await annotate(figures);
});

// A search finds only the digests that it knows. This cluster is deterministic, so here any function of the content would show.
test('other values in a Secret leave the very same objects, log and requests', async () => {
  const tracesWith = async (values: string[]) => {
    const { traces } = await lifeOfASecret(embeddedVenue(), values);
    // The metrics include the process's own use of memory and time.
    return (await traces()).filter(([place]) => place !== 'the metrics');
  };
  expect(await tracesWith(['a', 'b', 'c'])).toEqual(await tracesWith(['the first', 'the second', 'the third']));
});
