// What the verbs that change something share: how they wait for a controller, and what they print.

import { type Kind, type Ref, ROLLOUT } from '../../api/kinds.ts';
import type { Rollout } from '../../api/rollout.ts';
import { sleep, systemClock } from '../../cluster/clock.ts';
import type { Cluster } from '../../cluster/port.ts';
import type { Result } from '../../operate/command.ts';
import { withOriginals } from '../../operate/config/read.ts';
import { readRolloutAlone } from '../../operate/read.ts';
import { type RolloutObjects, workloadIn } from '../../operate/state/objects.ts';
import { formatPlace, placeOf } from '../../operate/state/place.ts';
import type { unseenSpec } from '../../status/update.ts';
import { printable } from '../terminal/text.ts';
import type { Session } from './session.ts';

const PATIENCE_MS = 10_000;
const POLL_MS = 200;

export type Act = (cluster: Cluster, ref: Ref) => Promise<Result>;
export type Verb = (session: Session, names: string[]) => Promise<void>;

export interface Seen {
  place?: string;
}

/** Stops at the first that fails. */
export function forEach(kind: Kind, done: string, act: Act): Verb {
  const noun = kind.kind.replace(/^./, (initial) => initial.toLowerCase());
  return async (session, names) => {
    for (const name of names) {
      const ref = kind === ROLLOUT ? await session.rollout(name) : session.ref(kind, name);
      tell(session, await act(session.cluster, ref), `${noun} '${ref.name}'`, done);
    }
  };
}

export function tell(session: Session, { object, changed, note }: Result, subject: string, done: string): void {
  const { name, namespace } = object.metadata;
  const line = changed ? `${subject} ${done}` : `${subject} unchanged: ${note}`;
  session.print({ kind: object.kind, name, namespace, changed, note }, () => [printable(line)]);
  if (changed && note && session.isText) session.note(`note: ${note}`);
}

export async function placeNow(cluster: Cluster, ref: Ref): Promise<string> {
  const objects = await withOriginals(cluster, await readRolloutAlone(cluster, ref));
  return formatPlace(placeOf(objects.subject, workloadIn(objects), objects.originals));
}

/** The Rollout once a controller has caught up with it, or undefined if none does in time. */
export async function whenSeen(
  cluster: Cluster,
  ref: Ref,
  unseen: typeof unseenSpec,
  extraMs: (rollout: Rollout) => number = () => 0,
): Promise<RolloutObjects | undefined> {
  for (let waited = 0; ; waited += POLL_MS) {
    const objects = await withOriginals(cluster, await readRolloutAlone(cluster, ref));
    if (!unseen(objects.subject, workloadIn(objects), objects.originals)) return objects;
    if (waited >= PATIENCE_MS + extraMs(objects.subject)) return undefined;
    await sleep(systemClock, POLL_MS);
  }
}
