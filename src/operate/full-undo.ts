// An undo that skips the steps. A controller drops a promotion that it finds beside a new template, so this takes two writes.

import { describeRef, type Ref } from '../api/kinds.ts';
import { type Clock, sleep } from '../cluster/clock.ts';
import type { Cluster } from '../cluster/port.ts';
import { settleMsOf } from '../status/config.ts';
import { isLeftToKubernetes } from '../status/in-place.ts';
import { isInvalid, isUpdating, mayHaveNewTemplate, unseenTurn } from '../status/update.ts';
import { promoteFull } from './actions.ts';
import type { Result } from './command.ts';
import { withOriginals } from './config/read.ts';
import { readRolloutAlone } from './read.ts';
import { workloadIn } from './state/objects.ts';
import { formatPlace, newAbort, newConfig, newHold, type Place, placeOf } from './state/place.ts';
import { Refusal } from './state/refusal.ts';
import { putBack } from './undo.ts';

const PATIENCE_MS = 10_000;
const POLL_MS = 200;

export interface FullUndo {
  clock: Clock;
  /** Default: the one before the current, unless that was never promoted. */
  toRevision?: number | undefined;
  place?: string | undefined;
}

/**
 * Puts a revision's template back, waits up to 10 seconds for a controller to see it, and promotes that template in full.
 * If it rejects after the template is back, the message says so.
 */
export async function undoFull(cluster: Cluster, ref: Ref, { clock, toRevision, place }: FullUndo): Promise<Result> {
  const { result, revision, way, left, hash, configNotes } = await putBack(cluster, ref, {
    toRevision,
    place,
    clock,
    full: true,
  });
  if (!left) return { ...result, note: `${result.note}; \`serin promote --full\` skips any steps that are left` };
  const returning = `returning to revision ${revision}`;
  const told = (note: string): Result => ({ ...result, note: [note, ...configNotes].join('; ') });
  try {
    const promotion = await promoteOnceSeen(cluster, ref, left, hash, clock);
    if (promotion) return told(`${returning}, without the steps${promotion.resumed}`);
    if (way !== 'stable')
      throw new Error(`no controller has seen it in ${PATIENCE_MS / 1000} seconds; check that one is running`);
    return told(`${returning}, the stable one, but no controller has seen that; check that one is running`);
  } catch (error) {
    const cause = (error as Error).message.replace(/\.$/, '');
    const message =
      `${describeRef(ref)} was given the ${hash ? 'template and configuration' : 'template'} of revision ${revision}, but was not promoted: ${cause}. ` +
      'Do not undo again. If `serin why` shows that revision, `serin promote --full` skips its steps.';
    throw new Refusal(error instanceof Refusal ? error.reason : 'moved', message);
  }
}

/** `left` is where the undo left the Rollout, and `hash` the revision's if it is known. Gives undefined if no controller sees it in time. */
async function promoteOnceSeen(
  cluster: Cluster,
  ref: Ref,
  left: Place,
  hash: string | undefined,
  clock: Clock,
): Promise<{ resumed: string } | undefined> {
  const start = clock.now();
  for (; ; await sleep(clock, POLL_MS)) {
    const objects = await withOriginals(cluster, await readRolloutAlone(cluster, ref));
    const [rollout, workload] = [objects.subject, workloadIn(objects)];
    const { originals } = objects;
    const found = placeOf(rollout, workload, originals);
    if (found.template !== left.template) throw new Refusal('moved', 'its pod template has changed since');
    // Kubernetes is then the one that updates the Deployment, and it runs no steps.
    if (isLeftToKubernetes(rollout)) return { resumed: '' };
    if (!mayHaveNewTemplate(rollout, workload, originals) && !unseenTurn(rollout, workload)) {
      // Revisions can share a template, so that alone does not show that this is the one which was put back.
      const isOther = hash ? found.podHash !== hash : newConfig({ ...left, early: true }, found, rollout);
      if (isOther) throw new Refusal('moved', 'its configuration has changed since');
      if (!isUpdating(rollout)) return { resumed: '' };
      const change = newAbort(left, found, rollout) ?? newHold(left, found, rollout);
      if (change) throw new Refusal('moved', change);
      // The status now names the template that was put back, and a command for this place falls on no other.
      await promoteFull(cluster, ref, formatPlace(found), true);
      return { resumed: found.paused ? ', and ended the hold that spec.paused set' : '' };
    }
    if (clock.now() < start + PATIENCE_MS + settleMsOf(rollout)) continue;
    if (isInvalid(rollout)) throw new Refusal('invalid', 'its spec is invalid, or names what cannot be read');
    return undefined;
  }
}
