import { conditionOf } from '../../core/model/conditions.ts';
import { isSettling } from '../../core/model/config.ts';
import { isAnyUnread, mayHaveNewConfig, unseenConfig } from '../../status/config.ts';
import { imagesOf, normalisedTemplate } from '../../workloads/template.ts';
import { isOlder, isUnpromoted, wasRolledBack } from '../past.ts';
import { newConfig, type Place, placeOf } from '../state/place.ts';
import { hasTemplate, isControllerRevision, type Kept } from '../state/revisions.ts';
import type { Followed } from './choice.ts';
import type { Ending, Outcome } from './outcome.ts';
import type { Reading } from './reading.ts';

/** Until a controller has seen the next template, it may still promote this one, or the template may be put back. */
export function isSuperseded(followed: Followed, { observed, hash, template }: Reading): boolean {
  if (!observed) return false;
  if (followed.hash && hash) return followed.hash !== hash;
  if (!followed.template || !template) return false;
  return normalisedTemplate(followed.template) !== normalisedTemplate(template);
}

/** Where the Rollout is, if the originals as they were read are known to be what is settling. */
export function settlingPlace({ rollout, workload, originals }: Reading): Place | undefined {
  const isKnown = isSettling(rollout) && !isAnyUnread(originals) && !unseenConfig(rollout, originals);
  return isKnown ? placeOf(rollout, workload, originals) : undefined;
}

/** A change of configuration that is taken back while it settles leaves the same template, and a revision whose success is old. */
export function endingOfWithdrawn({ hash, settling }: Followed, reading: Reading, start: Reading): Ending | undefined {
  const { rollout, workload, originals } = reading;
  if (hash || !settling || !reading.hash) return undefined;
  const found = placeOf(rollout, workload, originals);
  const isFormer = [settling.podHash, start.rollout.status?.stableRS].includes(reading.hash);
  if (!newConfig(settling, found, rollout) || !(isFormer || found.undo)) return undefined;
  return {
    outcome: 'rolled-back',
    detail: 'The configuration that was followed was taken back before its update started.',
  };
}

/** `start` is the reading at which the revision was chosen. */
export function endingOfSuperseded(followed: Followed, reading: Reading, start: Reading): Ending {
  const { rollout, kept, template } = reading;
  const own = ownRevision(followed, reading, start);
  const hash = followed.hash ?? own?.hash;
  const number = own ? own.number : followed.number;
  const images = imagesOf(template).join(', ');
  const isByConfig = rollout.spec.config && own && hasTemplate(own, template);
  const news = isByConfig ? ' The configuration has changed since.' : images && ` The template now has ${images}.`;
  const ending = (outcome: Outcome, what: string): Ending => {
    const subject = number ? `Revision ${number}` : 'The template that was followed';
    return { outcome, detail: `${subject} ${what}.${news}` };
  };

  if (own && own.outcome === 'Aborted') return ending('aborted', 'was aborted');
  if (isRolledBack(hash, own, reading, start)) return ending('rolled-back', 'was rolled back');
  const [stable, formerStable] = [rollout.status?.stableRS, start.rollout.status?.stableRS];
  const promoted = ending('promoted', 'was promoted, and another update has begun since');
  if (hash === stable) {
    // A first revision is the stable one before it has a pod, so only a change of stable proves a promotion.
    const isProven = (formerStable !== undefined && formerStable !== hash) || (number ?? 0) > 1;
    return isProven || isServing(own, reading) ? promoted : ending('replaced', 'was replaced before it was Healthy');
  }
  if (own && kept && !isUnpromoted(own, kept, rollout)) {
    if (own.outcome === 'Promoted' && number !== 1) return promoted;
    return ending('unknown', 'was replaced, and nothing records whether it had been Healthy');
  }
  if (!kept && stable !== formerStable && (!hash || stable === reading.hash))
    return ending(
      'unknown',
      `was replaced. Whether it had been promoted cannot be told: you may not list ${reading.keptAs}s`,
    );
  return ending('replaced', 'was replaced before it was promoted');
}

/** A template that was put back has an object from its earlier turn, which says nothing of this one until it is renumbered. */
function ownRevision(
  { hash, template, isEarlier, settling }: Followed,
  { kept, rollout }: Reading,
  start: Reading,
): Kept | undefined {
  // With new configuration, the ReplicaSets that already had the template are other revisions.
  const isNew = settling !== undefined || mayHaveNewConfig(start.rollout, start.originals);
  const own = kept
    ?.filter((each) => (hash ? each.hash === hash : hasTemplate(each, template)))
    .filter((each) => hash || !isNew || each.number > start.number)
    .sort((a, b) => b.number - a.number)[0];
  if (!own || isEarlier || !hasTemplate(own, start.template) || own.hash === rollout.status?.stableRS) return own;
  return own.number >= start.number ? own : undefined;
}

function isRolledBack(hash: string | undefined, own: Kept | undefined, reading: Reading, start: Reading): boolean {
  const { kept, rollout } = reading;
  const next = kept?.find((each) => each.hash === reading.hash);
  if (own && kept && wasRolledBack(own, kept)) return true;
  // The status is written before the revision that it returns to is renumbered.
  if (own && next && next.number < own.number) return isOlder(next, own);
  if (own || !reading.hash) return false;
  const isReturn = reading.hash === start.rollout.status?.stableRS;
  return isReturn || (hash === rollout.status?.stableRS && /RolledBack$/.test(completionOf(reading)));
}

function completionOf({ rollout }: Reading): string {
  return rollout.status?.duration?.completionStatus ?? '';
}

function isServing(own: Kept | undefined, { rollout: { status = {} } }: Reading): boolean {
  if (own && !isControllerRevision(own)) return own.size > 0 && own.available >= own.size;
  const isAvailable = conditionOf(status.conditions, 'Available')?.status === 'True';
  return isAvailable && (status.availableReplicas ?? 0) > (status.updatedReplicas ?? 0);
}
