// Carries a command out on the Rollout that its author saw, or not at all.

import type { Ref } from '../api/kinds.ts';
import type { MergePatch } from '../api/merge-patch.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { type CommandRequest, MOST_REQUESTS } from '../api/schema/policy-record.ts';
import { type Cluster, hasStatus } from '../cluster/port.ts';
import type { Originals } from '../status/config.ts';
import type { SeenWorkload } from '../status/pod-owner.ts';
import { callerIfPrompt } from './caller.ts';
import { withOriginals } from './config/read.ts';
import { readRolloutAlone } from './read.ts';
import { workloadIn } from './state/objects.ts';
import { type Change, mustBeAt, type Place, parsePlace, placeOf } from './state/place.ts';

const MOST_TRIES = 30;

export interface Result {
  /** What was patched, as it now stands. */
  object: KubeObject;
  changed: boolean;
  /** Why nothing was changed, or what else the person should know. */
  note?: string | undefined;
}

/** What to do to a Rollout as it was read. With no patch, the note says why. */
export interface Verdict {
  patch?: { status: MergePatch } | { spec: MergePatch };
  /** Goes into a patch of the status with the caller's name, for the record. */
  request?: Omit<CommandRequest, 'user'> & { user?: string };
  note?: string | undefined;
}

export interface Reading {
  ref: Ref;
  rollout: Rollout;
  workload: SeenWorkload | undefined;
  originals: Originals | undefined;
  seen: Place;
}

/**
 * Rejects if any of `changes` has come about since `place`, which by default is where the Rollout is first read. The write
 * names the version that was judged, so nothing can come between the two.
 */
export function command(
  cluster: Cluster,
  ref: Ref,
  place: string | undefined,
  changes: readonly Change[],
  decide: (reading: Reading) => Verdict,
): Promise<Result> {
  let seen: Place | undefined;
  let caller: ReturnType<typeof callerIfPrompt> | undefined;
  return untilNoConflict(async () => {
    const objects = await withOriginals(cluster, await readRolloutAlone(cluster, ref));
    const [rollout, workload] = [objects.subject, workloadIn(objects)];
    const { originals } = objects;
    const found = placeOf(rollout, workload, originals);
    seen ??= place === undefined ? found : parsePlace(place);
    mustBeAt(seen, found, rollout, ref, changes);
    const { note, patch, request } = decide({ ref, rollout, workload, originals, seen });
    if (!patch) return { object: rollout, changed: false, note };
    const write = async (what: MergePatch): Promise<Result> => {
      const object = await cluster.patch(ref, unlessChanged(rollout, what), 'status' in patch ? 'status' : undefined);
      return { object, changed: true, note };
    };
    // Where there is no name, or no room for one while the controller is down, the command goes without.
    const earlier = rollout.status?.serin?.requests ?? [];
    if (!request || !('status' in patch) || earlier.length >= MOST_REQUESTS) return write(patch);
    if (!request.user) caller ??= callerIfPrompt(cluster);
    const user = request.user ?? (await caller)?.username;
    if (!user) return write(patch);
    const serin = { ...(patch.status.serin as MergePatch | undefined), requests: [...earlier, { ...request, user }] };
    return write({ status: { ...patch.status, serin } }).catch((error) => {
      // An abort matters more than the name on it, which the API server may refuse, as it does one that is too long.
      if (request.command === 'abort' && hasStatus(error, 403, 422)) return write(patch);
      throw error;
    });
  });
}

export function unlessChanged({ metadata }: KubeObject, patch: MergePatch): MergePatch {
  return {
    ...patch,
    metadata: { ...(patch.metadata as MergePatch | undefined), resourceVersion: metadata.resourceVersion },
  };
}

/** A controller writes the status often, so a conflict seldom means that anything of note has changed. */
export async function untilNoConflict<T>(attempt: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!hasStatus(error, 409) || tries === MOST_TRIES) throw error;
    }
  }
}
