import { replacesPods } from '../api/in-place/rollout.ts';
import { CONTROLLER_REVISION, type Kind, ROLLOUT, refKey, refTo } from '../api/kinds.ts';
import { KEEP } from '../api/labels.ts';
import { memoise } from '../api/memoise.ts';
import { controllerOf, type KubeObject } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import type { Scope } from '../cluster/port.ts';
import { type SeenWorkload, withApplied } from '../status/pod-owner.ts';
import { type ReferencedWorkload, workloadRef } from '../workloads/referenced.ts';
import { type Reader, readAll, unlessForbidden } from './read.ts';

/** Gives a read for `follow`. A row is made again only when its Rollout, its workload or what is applied to that has changed. */
export function rowsOf<Row extends object>(
  scope: Scope,
  rowOf: (rollout: Rollout, workload?: SeenWorkload) => Row,
): (reader: Reader) => Promise<Row[]> {
  const alone = memoise((rollout: Rollout) => rowOf(rollout));
  const made = new WeakMap<Rollout, { workload: SeenWorkload; row: Row }>();
  const paired = (rollout: Rollout, workload: SeenWorkload): Row => {
    const last = made.get(rollout);
    if (last?.workload.object === workload.object && last.workload.appliedHash === workload.appliedHash)
      return last.row;
    const row = rowOf(rollout, workload);
    made.set(rollout, { workload, row });
    return row;
  };
  return async (reader) => {
    const rollouts = await readAll<Rollout>(reader, ROLLOUT, scope);
    const kinds = [...new Set(rollouts.flatMap((rollout) => workloadRef(rollout)?.kind ?? []))];
    const [workloads, revisions] = await Promise.all([
      readWorkloads(reader, kinds, scope),
      rollouts.some(replacesPods) ? readKeptRevisions(reader, scope) : undefined,
    ]);
    return rollouts.map((rollout) => {
      const ref = workloadRef(rollout);
      const workload = ref && workloads.get(refKey(ref));
      if (!workload) return alone(rollout);
      const own = revisions && (revisions.get(workload.object.metadata.uid) ?? []);
      return paired(rollout, withApplied(rollout, workload, own));
    });
  };
}

/** By their keys, and without the kinds that may not be listed. */
async function readWorkloads(
  reader: Reader,
  kinds: Kind[],
  { namespace }: Scope,
): Promise<Map<string, ReferencedWorkload>> {
  const lists = kinds.map(async (kind) => {
    const listing = await reader.list<ReferencedWorkload['object']>(kind, { namespace }).catch(unlessForbidden);
    return (listing?.items ?? []).map((object) => ({ ref: refTo(kind, object), object }));
  });
  return new Map((await Promise.all(lists)).flat().map((workload) => [refKey(workload.ref), workload]));
}

/** Only those of the stable and the current revisions, by their owner's uid. Undefined if they may not be listed. */
async function readKeptRevisions(
  reader: Reader,
  { namespace }: Scope,
): Promise<Map<string | undefined, KubeObject[]> | undefined> {
  const listing = await reader.list(CONTROLLER_REVISION, { namespace, hasLabel: KEEP }).catch(unlessForbidden);
  if (!listing) return undefined;
  const byOwner = new Map<string | undefined, KubeObject[]>();
  for (const each of listing.items) {
    const uid = controllerOf(each)?.uid;
    byOwner.set(uid, [...(byOwner.get(uid) ?? []), each]);
  }
  return byOwner;
}
