import { wholeNumber } from '../../api/annotation.ts';
import { POD, REPLICA_SET } from '../../api/kinds.ts';
import {
  DESIRED_REPLICAS,
  EPHEMERAL_METADATA,
  OUTCOME,
  POD_HASH,
  REVISION,
  SCALE_DOWN_DEADLINE,
  TEMPLATE_DIGEST,
} from '../../api/labels.ts';
import type { ReplicaSet } from '../../api/objects.ts';
import { parseTime } from '../../api/time.ts';
import { withoutAdditions } from '../additions.ts';
import { copiesIn, withoutCopies } from '../config/record.ts';
import { absentRevision, livePods, revisionFrom } from '../replica-set.ts';
import type { Revision, Workload } from '../workload.ts';
import { changesFor, changesToScale } from './changes.ts';

/** A Rollout's own ReplicaSets, one for each revision, as Argo Rollouts has them. */
export const replicaSets: Workload = {
  kind: REPLICA_SET,
  hashLabel: POD_HASH,
  podKind: POD,
  ownerOf: (rollout) => rollout,
  revisionOf: (object) => revisionOf(object as ReplicaSet),
  absentRevision: ({ metadata: { namespace = '', name } }, hash, blueprint) =>
    absentRevision({ kind: REPLICA_SET, namespace, name: `${name}-${hash}` }, hash, blueprint),
  podsOf: (revision, ownedBy) => livePods(revision, POD, ownedBy),
  changesFor,
  changesToScale,
};

function revisionOf(replicaSet: ReplicaSet): Revision {
  const { labels, annotations = {} } = replicaSet.metadata;
  const number = wholeNumber(annotations[REVISION]) ?? 0;
  const config = copiesIn(annotations);
  return revisionFrom(REPLICA_SET, replicaSet, {
    ...config,
    hash: labels?.[POD_HASH] ?? '',
    sizedFor: wholeNumber(annotations[DESIRED_REPLICAS]),
    scaleDownAt: parseTime(annotations[SCALE_DOWN_DEADLINE]),
    number,
    storedNumber: number,
    submittedTemplate: () =>
      withoutCopies(withoutAdditions(replicaSet.spec.template, annotations[EPHEMERAL_METADATA]), config.copies),
    digest: annotations[TEMPLATE_DIGEST],
    addedMetadata: annotations[EPHEMERAL_METADATA],
    outcome: annotations[OUTCOME] as Revision['outcome'],
  });
}
