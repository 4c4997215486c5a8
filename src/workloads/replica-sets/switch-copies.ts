// Switching snapshots on or off for a revision that exists. A ReplicaSet replaces no pod when its template changes.

import { normalEvent, type RolloutEvent } from '../../api/changes.ts';
import { describeConfig } from '../../api/config.ts';
import type { PodTemplate } from '../../api/objects.ts';
import { type Copies, type Copy, hasCopy, withCopies, withoutCopies } from '../config/record.ts';
import type { Revision } from '../workload.ts';

export interface Switched extends Copies {
  template: PodTemplate;
  event: RolloutEvent;
}

export function switchCopies(revision: Revision, copies: readonly Copy[]): Switched {
  const { number, size, reported, template = {} } = revision;
  const added = copies.filter((each) => !hasCopy(revision.copies, each));
  const removed = revision.copies.filter((each) => !hasCopy(copies, each));
  const kept = revision.formerCopies.filter((each) => !hasCopy(copies, each));
  const gets = [
    ...added.map((each) => `a copy of ${describeConfig(each)}`),
    ...removed.map((each) => `${describeConfig(each)} itself`),
  ];
  return {
    copies,
    formerCopies: size + reported.pods > 0 ? [...kept, ...removed] : [],
    template: withCopies(withoutCopies(template, revision.copies), copies),
    event: normalEvent(
      'ConfigModeChanged',
      `New pods of revision ${number} get ${gets.join(', ')}. Those that are running do not, until \`serin restart\` replaces them`,
    ),
  };
}
