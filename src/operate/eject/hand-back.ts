// What the two ways of handing a workload back have in common.
import { describeRef, type Ref, ROLLOUT, refTo } from '../../api/kinds.ts';
import type { Rollout } from '../../api/rollout.ts';
import { type Cluster, hasStatus } from '../../cluster/port.ts';
import { isAborted } from '../../status/update.ts';
import { Refusal } from '../state/refusal.ts';

export interface HandBack {
  workload: Ref;
  /** Those that are to go. */
  rollouts: Rollout[];
  /** How long it may take, unless the person says. */
  timeoutMs: number;
  /**
   * Reads afresh and makes the next write, if one is safe, so a hand-back that was cut short can be begun again. Gives
   * undefined once it is done, and rejects if it would release a template.
   */
  advance(): Promise<Awaited | undefined>;
  /** What has been taken out of the cluster, and would come back with the next apply. */
  removed: Set<string>;
  /** What else is left for the person to do, in whole sentences. */
  advice?: Set<string>;
}

export interface Awaited {
  /** Completes "waiting for …". */
  what: string;
  /** What to check if it never comes. */
  fix: string;
}

export const NO_CONTROLLER = 'No controller has answered; check that one is running, and read its log.';

export function notEjected(workload: Ref, why: string): Refusal {
  return new Refusal('invalid', `${describeRef(workload)} was not handed back: ${why}.`);
}

/** Why a template that is not the stable's keeps the workload from being handed back, and the ways out. */
export function unpromoted(rollout: Rollout, stable: number | undefined): string {
  const { name } = rollout.metadata;
  const undo = `\`serin undo ${name}${stable ? ` --to-revision ${stable}` : ''}\``;
  return isAborted(rollout)
    ? `its update was aborted, and Kubernetes would release that template. Put the stable one back first, with ${undo}`
    : `its template has not been promoted, and Kubernetes would release it without the steps. First finish the update, which \`serin why ${name}\` explains, or go back with ${undo}`;
}

/** Only as it was judged, since its next version may have a template or a size that the workload lacks. */
export async function remove(cluster: Cluster, rollout: Rollout, { removed }: HandBack): Promise<void> {
  const { uid, resourceVersion, deletionTimestamp } = rollout.metadata;
  const ref = refTo(ROLLOUT, rollout);
  if (!deletionTimestamp)
    await cluster.delete(ref, { uid, resourceVersion }).catch((error) => {
      if (!hasStatus(error, 404)) throw error;
    });
  removed.add(describeRef(ref));
}
