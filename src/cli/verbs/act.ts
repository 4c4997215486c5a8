// The verbs that change something. What they print on success is what `kubectl argo rollouts` prints.

import { ANALYSIS_RUN, EXPERIMENT, type Ref, ROLLOUT } from '../../api/kinds.ts';
import type { Rollout } from '../../api/rollout.ts';
import { duration } from '../../api/words.ts';
import { systemClock } from '../../cluster/clock.ts';
import type { Cluster } from '../../cluster/port.ts';
import { isSettling } from '../../core/model/config.ts';
import * as actions from '../../operate/actions.ts';
import type { Result } from '../../operate/command.ts';
import { despiteOriginals } from '../../operate/config/read.ts';
import { undoFull } from '../../operate/full-undo.ts';
import * as templates from '../../operate/template-actions.ts';
import { putBack } from '../../operate/undo.ts';
import { isAbortedAhead, isAnyUnread, type Originals, settleMsOf } from '../../status/config.ts';
import type { SeenWorkload } from '../../status/pod-owner.ts';
import { isUpdating, unseenSpec, unseenTurn } from '../../status/update.ts';
import { type Act, forEach, placeNow, type Seen, tell, type Verb, whenSeen } from './acting.ts';
import type { Session } from './session.ts';

export const pause: Verb = forEach(ROLLOUT, 'paused', actions.pause);
export const resume: Verb = forEach(ROLLOUT, 'resumed', actions.resume);
export const retryExperiment: Verb = forEach(EXPERIMENT, 'retried', actions.retryExperiment);
export const terminateRun: Verb = forEach(ANALYSIS_RUN, 'terminated', actions.terminate);
export const terminateExperiment: Verb = forEach(EXPERIMENT, 'terminated', actions.terminate);

export function promote(session: Session, name: string, { full, place }: Seen & { full?: boolean }): Promise<void> {
  const act: Act = async (cluster, ref) => {
    const timing = { askedAt: systemClock.now(), clock: systemClock };
    const seen = place ?? (await placeNow(cluster, ref));
    // Only a full promotion can be for a revision that has yet to start, so no other waits for a change to settle.
    await whenSeen(cluster, ref, full ? unseenTurn : unseenUnlessSettling, settleMsOf);
    if (full) return actions.promoteFull(cluster, ref, seen, place === undefined);
    // A script that names the place has looked, however soon it comes after its last promote.
    return actions.promote(cluster, ref, seen, place === undefined ? timing : undefined);
  };
  return forEach(ROLLOUT, full ? 'fully promoted' : 'promoted', act)(session, [name]);
}

export function abort(session: Session, names: string[], { place }: Seen): Promise<void> {
  return forEach(ROLLOUT, 'aborted', (cluster, ref) => abortAndConfirm(despiteOriginals(cluster), ref, place))(
    session,
    names,
  );
}

export function retryRollout(session: Session, names: string[], { place }: Seen): Promise<void> {
  return forEach(ROLLOUT, 'retried', (cluster, ref) => actions.retry(cluster, ref, place))(session, names);
}

export function restart(session: Session, name: string, { in: delay = 0 }: { in?: number }): Promise<void> {
  const act: Act = (cluster, ref) => actions.restart(cluster, ref, systemClock.now() + delay);
  return forEach(ROLLOUT, `restarts in ${duration(delay / 1000)}`, act)(session, [name]);
}

export function undo(session: Session, name: string, options: { toRevision?: number; full?: boolean }): Promise<void> {
  const { toRevision, full } = options;
  const act: Act = async (cluster, ref) => {
    if (full) return undoFull(cluster, ref, { toRevision, clock: systemClock });
    const { result, way } = await putBack(cluster, ref, { toRevision, clock: systemClock });
    // A second undo would return to the revision that this one leaves, so the advice for now is a promote.
    const advice = 'To skip them now, use `serin promote --full`; next time, `serin undo --full`.';
    return result.changed && way === 'steps' ? { ...result, note: `${result.note}. ${advice}` } : result;
  };
  return forEach(ROLLOUT, 'undo', act)(session, [name]);
}

export async function setImage(session: Session, name: string, images: Map<string, string>): Promise<void> {
  const result = await templates.setImage(session.cluster, await session.rollout(name), images);
  tell(session, result, `${result.object.kind.toLowerCase()} "${result.object.metadata.name}"`, 'image updated');
}

/** The abort is written at once. Argo Rollouts drops one that it finds beside a new template, so there it is written again. */
async function abortAndConfirm(cluster: Cluster, ref: Ref, place: string | undefined): Promise<Result> {
  const seen = place ?? (await placeNow(cluster, ref));
  const send = (): Promise<Result> => actions.abort(cluster, ref, seen, place === undefined);
  const result = await send();
  if (!result.changed) return result;
  const objects = await whenSeen(cluster, ref, unseenAbort);
  if (!objects) return { ...result, note: 'no controller has seen its latest spec; check that one is running' };
  const { subject: rollout, originals } = objects;
  if (!rollout.status?.abort) {
    // Serin's controller has read the originals that the author may not, and has found no change in them.
    const isNeedless = isAnyUnread(originals) && !isUpdating(rollout) && !isSettling(rollout);
    return isNeedless ? { ...result, changed: false, note: actions.NOTHING_TO_ABORT } : send();
  }
  if (!isUpdating(rollout)) return result;
  return { ...result, note: isSettling(rollout) ? 'the revision that is about to start is aborted too' : undefined };
}

function unseenUnlessSettling(rollout: Rollout, workload?: SeenWorkload, originals?: Originals): string | undefined {
  return isSettling(rollout) ? undefined : unseenTurn(rollout, workload, originals);
}

/** A controller that waits for a change to settle keeps the abort for its revision, so that need not be waited for. */
function unseenAbort(rollout: Rollout, workload?: SeenWorkload, originals?: Originals): string | undefined {
  const { abort, abortedAt } = rollout.status ?? {};
  if (isSettling(rollout)) return abort && !isAbortedAhead(rollout) ? 'the abort' : undefined;
  const isUnjudged = isAnyUnread(originals) && abort && !abortedAt && !isAbortedAhead(rollout);
  return isUnjudged ? 'the abort' : unseenSpec(rollout, workload, originals);
}
