// A workload's pods get the originals, and the copies go with the Rollout.

import { describeConfig, entryFor } from '../../api/config.ts';
import { conditionOf } from '../../core/model/conditions.ts';
import { CONFIG_UNDONE, isSettling } from '../../core/model/config.ts';
import { isAborted, isInvalid } from '../../status/update.ts';
import { configReferencesIn } from '../../workloads/config/references.ts';
import type { ReferencedWorkload } from '../../workloads/referenced.ts';
import { type RolloutObjects, templateOfWorkload } from '../state/objects.ts';
import { revisionsIn } from '../state/revisions.ts';
import { configDifference } from '../why/config.ts';

/** Why the workload's pods might get other content than the stable's, or none, and the way out. */
export function configObstacle(objects: RolloutObjects, workload: ReferencedWorkload): string | undefined {
  const rollout = objects.subject;
  const revisions = revisionsIn(objects);
  const references = configReferencesIn(templateOfWorkload(workload) ?? {});
  // An undo by Argo Rollouts' plugin puts the names of copies there.
  const named = revisions
    .flatMap(({ copies, formerCopies }) => [...copies, ...formerCopies])
    .find(({ kind, copy }) => entryFor(references, { kind, name: copy }));
  if (named)
    return `its template names ${named.copy}, a copy that would be deleted with the Rollout. Name ${describeConfig(named)} there first`;

  const why = `\`serin why ${rollout.metadata.name}\``;
  if (isSettling(rollout))
    return `its template or configuration has changed, and Kubernetes would release that without the steps. First finish the update, which ${why} explains`;
  if (conditionOf(rollout.status?.conditions, CONFIG_UNDONE))
    return `after an undo, the configuration that is applied is not the one that runs, and Kubernetes would release it. First apply the old content again; ${why} names the objects`;
  const difference = configDifference(objects);
  if (difference && isAborted(rollout))
    return `its update was aborted, and Kubernetes would release that content of ${difference.changed.map(describeConfig).join(', ')}. First apply the stable's ${difference.alone ? 'content' : 'template and content'} again`;
  if (difference?.alone)
    return `its configuration has not been promoted, and Kubernetes would release it without the steps. First finish the update, which ${why} explains, or apply the stable's content again`;
  const stable = revisions.find(({ hash }) => hash === rollout.status?.stableRS);
  if (stable?.copies.length && isInvalid(rollout))
    return `the Rollout is invalid, so nothing shows that the configuration which is applied is the stable's. ${why} says what to correct`;
  return undefined;
}
