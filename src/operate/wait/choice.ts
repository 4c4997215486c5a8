// Which revision a wait is for.
import { describeRef, REPLICA_SET } from '../../api/kinds.ts';
import type { PodTemplate } from '../../api/objects.ts';
import { sealOf } from '../../core/observe/handover.ts';
import { submittedTemplate } from '../history.ts';
import { isUnpromoted, wasRolledBack, withNumber } from '../past.ts';
import type { Place } from '../state/place.ts';
import { hasTemplate, type Kept } from '../state/revisions.ts';
import type { Reading } from './reading.ts';

/** With neither, it is the template that the Rollout has when it is first read. */
export interface Wanted {
  /** Each is `IMAGE` or `CONTAINER=IMAGE`, and a template must have them all. */
  image?: readonly string[] | undefined;
  revision?: number | undefined;
}

/** A number changes with a rollback, so a revision is known by its pod hash or, until it has one, by its template. */
export interface Followed {
  template: PodTemplate | undefined;
  hash: string | undefined;
  number: number | undefined;
  /** It was chosen by its object, and not as what is applied. */
  isEarlier?: true;
  /** Where the Rollout was when the change that is followed was first seen to be settling. */
  settling?: Place | undefined;
}

export type Choice = { followed: Followed } | { awaited: string; hint?: string | undefined } | { failure: string };

export function choiceNeedsPast({ image, revision }: Wanted, { template, number }: Reading): boolean {
  return revision ? revision <= number : image !== undefined && !hasImages(template, image);
}

/** `first` is the reading with which the wait began. */
export function choose({ image, revision }: Wanted, reading: Reading, first: Reading): Choice {
  if (revision) return byNumber(revision, reading);
  return image ? byImage(image, reading, first) : current(reading);
}

function current({ template, hash, number }: Reading): Choice {
  return { followed: { template, hash, number: (hash && number) || undefined } };
}

function earlier(revision: Kept): Choice {
  const { hash, number } = revision;
  return { followed: { template: submittedTemplate(revision), hash, number, isEarlier: true } };
}

function byNumber(wanted: number, reading: Reading): Choice {
  const { rollout, number, kept, keptAs, template, observed } = reading;
  const awaited = `revision ${wanted} to start`;
  if (wanted > number) return { awaited };
  const revision = kept && withNumber(kept, wanted);
  if (revision) {
    // Revisions that differ only in their configuration have one template.
    const isCurrent = rollout.status?.serin?.config ? revision.hash === reading.hash : hasTemplate(revision, template);
    return isCurrent ? current(reading) : earlier(revision);
  }
  if (wanted < number) {
    const gone =
      keptAs === REPLICA_SET.kind ? 'its ReplicaSet is no longer kept' : `no ${keptAs} has that number any more`;
    const why = kept ? gone : `you may not list ${keptAs}s`;
    return { failure: `Revision ${number} has followed revision ${wanted}. How that ended cannot be told: ${why}.` };
  }
  if (reading.hash) return current(reading);
  // Argo Rollouts writes the number first, so its status may still name the revision before.
  const { status = {} } = rollout;
  if (!observed && status.serin?.seal !== sealOf(status)) return { awaited };
  return { followed: { template: undefined, hash: status.currentPodHash, number } };
}

function byImage(images: readonly string[], reading: Reading, first: Reading): Choice {
  const { rollout, template, denied, kept, keptAs, number } = reading;
  if (hasImages(template, images)) return current(reading);
  if (denied) {
    const cause = `The images are in ${describeRef(denied)}, which you may not read.`;
    return { failure: `${cause} Ask an administrator for list and watch on ${denied.kind.plural}, or use --revision.` };
  }
  const awaited = `${images.join(' and ')} to be applied`;
  if (!kept) return { awaited, hint: `Whether it has come and gone cannot be told: you may not list ${keptAs}s.` };
  // Revisions come by a watch of their own, so one may be newer than the Rollout as it was read.
  const revision = kept
    .filter((each) => each.number <= number && hasImages(each.template, images))
    .sort((a, b) => b.number - a.number)[0];
  if (!revision) return { awaited };
  const isOfThisRelease =
    revision.number >= first.number ||
    revision.hash === rollout.status?.stableRS ||
    isUnpromoted(revision, kept, rollout) ||
    wasRolledBack(revision, kept);
  if (isOfThisRelease) return earlier(revision);
  // To name the image of a former stable is how a revert begins, and its old success says nothing of that.
  return { awaited, hint: `Revision ${revision.number} had it, and a later one has been promoted since.` };
}

function hasImages(template: PodTemplate | undefined, images: readonly string[]): boolean {
  // The CRD does not check a template's shape.
  const containers = [template?.spec?.initContainers, template?.spec?.containers].filter(Array.isArray).flat();
  const present = containers.flatMap((each) => [each?.image, `*=${each?.image}`, `${each?.name}=${each?.image}`]);
  return images.every((image) => present.includes(image));
}
