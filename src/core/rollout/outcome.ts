import { OUTCOME, STABLE_REVISION, TEMPLATE_DIGEST } from '../../api/labels.ts';
import { withoutAdditions } from '../pods/additions.ts';
import type { Revision } from './revisions.ts';
import type { Scene } from './scene.ts';
import { formatStableRecord, type StableRecord, stableRecordOf } from './stable-record.ts';

/** What the current revision's ReplicaSet must say for the roles to outlive the status. An undefined one is removed. */
export function outcomeAnnotations({ current, stable, course }: Scene): Record<string, string | undefined> {
  if (current === stable) return { [OUTCOME]: 'Promoted', [STABLE_REVISION]: undefined };
  const stored = current.replicaSet && stableRecordOf(current.replicaSet);
  const isUpToDate = stored?.hash === stable.hash && stored.number === stable.number && stored.template !== undefined;
  return {
    [OUTCOME]: course.abort && 'Aborted',
    ...(!isUpToDate && { [STABLE_REVISION]: formatStableRecord(recordOf(stable)) }),
  };
}

function recordOf({ hash, number, replicaSet, blueprint }: Revision): StableRecord {
  const digest = replicaSet ? replicaSet.metadata.annotations?.[TEMPLATE_DIGEST] : blueprint?.digest;
  const template = replicaSet ? withoutAdditions(replicaSet.spec.template, replicaSet) : blueprint?.template;
  return { hash, number, digest, template: template as StableRecord['template'] };
}
