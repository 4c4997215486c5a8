// Reads the Rollouts of a list, each with the Deployment that it releases in place.
import { isInPlace } from '../api/in-place/rollout.ts';
import { IN_PLACE_DEPLOYMENT, ROLLOUT, refKey, refTo } from '../api/kinds.ts';
import { memoise } from '../api/memoise.ts';
import type { Deployment } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import type { Scope } from '../cluster/port.ts';
import { type ReferencedWorkload, workloadRef } from '../workloads/referenced.ts';
import { type Reader, readAll, unlessForbidden } from './read.ts';

/** Gives a read for `follow`. A row is made again only when its Rollout or its Deployment has changed. */
export function rowsOf<Row extends object>(
  scope: Scope,
  rowOf: (rollout: Rollout, workload?: ReferencedWorkload) => Row,
): (reader: Reader) => Promise<Row[]> {
  const alone = memoise((rollout: Rollout) => rowOf(rollout));
  const paired = memoise((rollout: Rollout) =>
    memoise((object: Deployment) => rowOf(rollout, { ref: refTo(IN_PLACE_DEPLOYMENT, object), object })),
  );
  return async (reader) => {
    const rollouts = await readAll<Rollout>(reader, ROLLOUT, scope);
    if (!rollouts.some(isInPlace)) return rollouts.map(alone);
    const { namespace } = scope;
    const listing = await reader.list<Deployment>(IN_PLACE_DEPLOYMENT, { namespace }).catch(unlessForbidden);
    const deployments = new Map(listing?.items.map((each) => [refKey(refTo(IN_PLACE_DEPLOYMENT, each)), each]));
    return rollouts.map((rollout) => {
      const ref = isInPlace(rollout) ? workloadRef(rollout) : undefined;
      const deployment = ref && deployments.get(refKey(ref));
      return deployment ? paired(rollout)(deployment) : alone(rollout);
    });
  };
}
