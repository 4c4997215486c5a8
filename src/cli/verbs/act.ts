// The verbs that change something. What they print on success is what `kubectl argo rollouts` prints.
import { ANALYSIS_RUN, EXPERIMENT, type Kind, type Ref, ROLLOUT } from '../../api/kinds.ts';
import type { Rollout } from '../../api/rollout.ts';
import { duration } from '../../api/words.ts';
import { sleep, systemClock } from '../../cluster/clock.ts';
import type { Cluster } from '../../cluster/port.ts';
import * as actions from '../../operate/actions.ts';
import type { Result } from '../../operate/command.ts';
import { undoFull } from '../../operate/full-undo.ts';
import { readRolloutAlone } from '../../operate/read.ts';
import { workloadIn } from '../../operate/state/objects.ts';
import { formatPlace, placeOf } from '../../operate/state/place.ts';
import { isUpdating, unseenSpec, unseenTurn } from '../../operate/state/standing.ts';
import * as templates from '../../operate/template-actions.ts';
import type { ReferencedWorkload } from '../../workloads/referenced.ts';
import { printable } from '../terminal/text.ts';
import type { Session } from './session.ts';

const PATIENCE_MS = 10_000;
const POLL_MS = 200;

type Act = (cluster: Cluster, ref: Ref) => Promise<Result>;
type Verb = (session: Session, names: string[]) => Promise<void>;

interface Seen {
  place?: string;
}

export const pause: Verb = forEach(ROLLOUT, 'paused', actions.pause);
export const resume: Verb = forEach(ROLLOUT, 'resumed', actions.resume);
export const retryExperiment: Verb = forEach(EXPERIMENT, 'retried', actions.retryExperiment);
export const terminateRun: Verb = forEach(ANALYSIS_RUN, 'terminated', actions.terminate);
export const terminateExperiment: Verb = forEach(EXPERIMENT, 'terminated', actions.terminate);

export function promote(session: Session, name: string, { full, place }: Seen & { full?: boolean }): Promise<void> {
  const act: Act = async (cluster, ref) => {
    const timing = { askedAt: systemClock.now(), clock: systemClock };
    const seen = place ?? (await placeNow(cluster, ref));
    await whenSeen(cluster, ref, unseenTurn);
    if (full) return actions.promoteFull(cluster, ref, seen, place === undefined);
    // A script that names the place has looked, however soon it comes after its last promote.
    return actions.promote(cluster, ref, seen, place === undefined ? timing : undefined);
  };
  return forEach(ROLLOUT, full ? 'fully promoted' : 'promoted', act)(session, [name]);
}

export function abort(session: Session, names: string[], { place }: Seen): Promise<void> {
  return forEach(ROLLOUT, 'aborted', (cluster, ref) => abortAndConfirm(cluster, ref, place))(session, names);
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
    const { result, way } = await templates.putBack(cluster, ref, { toRevision, clock: systemClock });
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

/** Stops at the first that fails. */
function forEach(kind: Kind, done: string, act: Act): Verb {
  const noun = kind.kind.replace(/^./, (initial) => initial.toLowerCase());
  return async (session, names) => {
    for (const name of names) {
      const ref = kind === ROLLOUT ? await session.rollout(name) : session.ref(kind, name);
      tell(session, await act(session.cluster, ref), `${noun} '${ref.name}'`, done);
    }
  };
}

function tell(session: Session, { object, changed, note }: Result, subject: string, done: string): void {
  const { name, namespace } = object.metadata;
  const line = changed ? `${subject} ${done}` : `${subject} unchanged: ${note}`;
  session.print({ kind: object.kind, name, namespace, changed, note }, () => [printable(line)]);
  if (changed && note && session.isText) session.note(`note: ${note}`);
}

/** The abort is written at once. Argo Rollouts drops one that it finds beside a new template, so there it is written again. */
async function abortAndConfirm(cluster: Cluster, ref: Ref, place: string | undefined): Promise<Result> {
  const seen = place ?? (await placeNow(cluster, ref));
  const result = await actions.abort(cluster, ref, seen);
  if (!result.changed) return result;
  const rollout = await whenSeen(cluster, ref, unseenSpec);
  if (!rollout) return { ...result, note: 'no controller has seen its latest spec; check that one is running' };
  if (!rollout.status?.abort) return actions.abort(cluster, ref, seen);
  return isUpdating(rollout) ? { ...result, note: undefined } : result;
}

async function placeNow(cluster: Cluster, ref: Ref): Promise<string> {
  const objects = await readRolloutAlone(cluster, ref);
  return formatPlace(placeOf(objects.subject, workloadIn(objects)));
}

/** The Rollout once a controller has caught up with it, or undefined if none does in time. */
async function whenSeen(
  cluster: Cluster,
  ref: Ref,
  unseen: (rollout: Rollout, workload?: ReferencedWorkload) => string | undefined,
): Promise<Rollout | undefined> {
  for (let waited = 0; waited < PATIENCE_MS; waited += POLL_MS) {
    const objects = await readRolloutAlone(cluster, ref);
    if (!unseen(objects.subject, workloadIn(objects))) return objects.subject;
    await sleep(systemClock, POLL_MS);
  }
  return undefined;
}
