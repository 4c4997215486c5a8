// Whether a Rollout's status answers its ConfigMaps and Secrets, a change to which does not show in its generation.

import {
  type ConfigName,
  DEFAULT_CONFIG_SETTLE_SECONDS,
  describeConfig,
  entryFor,
  isSnapshotted,
} from '../api/config.ts';
import type { Rollout } from '../api/rollout.ts';
import { conditionOf } from '../core/model/conditions.ts';
import { CONFIG_UNDONE, isSettling } from '../core/model/config.ts';
import { NOT_ACTED_ON } from '../core/model/unread.ts';
import { type Undo, undoOf } from '../workloads/config/undo.ts';

/** The resourceVersion of each original. It is empty for one that does not exist, and undefined if it may not be read. */
export type Originals = readonly (ConfigName & { version: string | undefined })[];

/** How much longer than usual a command must wait for the controller to start the revision. */
export function settleMsOf(rollout: Rollout): number {
  return isSettling(rollout) ? (rollout.spec.config?.settleSeconds ?? DEFAULT_CONFIG_SETTLE_SECONDS) * 1000 : 0;
}

/** The controller has taken an abort for the revision that is about to start. */
export function isAbortedAhead({ status }: Rollout): boolean {
  return status?.abort === true && status.serin?.abortedTemplate !== undefined;
}

/** The originals that the status answers, and that are still snapshotted. */
export function observedOriginals({ spec, status }: Rollout): (ConfigName & { version: string })[] {
  return status?.serin?.config?.observed?.filter((each) => isSnapshotted(spec.config, each)) ?? [];
}

/** What the controller has yet to see. Completes "waiting for the controller to see …". */
export function unseenConfig(rollout: Rollout, originals: Originals = []): string | undefined {
  if (unseenUndo(rollout)) return 'the undo';
  if (!undoOf(rollout) && conditionOf(rollout.status?.conditions, CONFIG_UNDONE)) return 'the end of the undo';
  const changed = observedOriginals(rollout).find(
    (each) => (entryFor(originals, each)?.version ?? each.version) !== each.version,
  );
  return changed && `the changed ${describeConfig(changed)}`;
}

/** What is applied may be a revision that the status does not name, even though its template is that of one which it does. */
export function mayHaveNewConfig(rollout: Rollout, originals?: Originals): boolean {
  return isSettling(rollout) || unseenConfig(rollout, originals) !== undefined;
}

export function isAnyUnread(originals: Originals = []): boolean {
  return originals.some(({ version }) => version === undefined);
}

/** The controller completes the annotation once its status answers the undo, unless a fault keeps it from reading the originals. */
export function unseenUndo(rollout: Rollout): Undo | undefined {
  const undo = rollout.spec.config && undoOf(rollout);
  if (!undo || undo.over) return undefined;
  const isInvalid = NOT_ACTED_ON.some((type) => conditionOf(rollout.status?.conditions, type));
  return !isInvalid || undo.copies.some((each) => isMissed(rollout, each)) ? undo : undefined;
}

/** The status calls the Rollout invalid for the lack of this original. */
export function isMissed({ status }: Rollout, original: ConfigName): boolean {
  const fault = conditionOf(status?.conditions, 'InvalidSpec')?.message ?? '';
  return fault.includes(`${describeConfig(original)} does not exist`);
}
