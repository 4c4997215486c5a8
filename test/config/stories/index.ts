// The stories about spec.config that take more than one Rollout, or look at more than its objects. Both clusters play them.
import type { Venue } from '../venue.ts';
import { manyChanges } from './churn.ts';
import { liveUnlessNamed, nothingLeaks, QUOTATIONS, refusedCopy, refusedDeletion } from './secrets.ts';
import { sharedConfigMap } from './shared.ts';
import { onlyWhatIsTracked } from './watches.ts';

/** A story may give a line of figures. */
type Story = [title: string, play: (venue: Venue) => Promise<unknown>];

export const STORIES: Story[] = [
  ['two Rollouts that share a ConfigMap are promoted and aborted apart', sharedConfigMap],
  ['a Secret is live unless it is named', liveUnlessNamed],
  ["neither a Secret's content nor a digest of it is found elsewhere", nothingLeaks],
  ...Object.keys(QUOTATIONS).map(
    (quotation): Story => [
      `a refusal of a Secret's copy that quotes ${quotation} is not repeated`,
      (venue) => refusedCopy(venue, quotation),
    ],
  ),
  ["a refusal to delete a Secret's copy that quotes the value is not repeated", refusedDeletion],
  ['after many changes the copies are those of the revisions that remain, and go with the Rollout', manyChanges],
  [
    'the controller reads originals by name and copies by label, and ends a watch that is not needed',
    onlyWhatIsTracked,
  ],
];
