// A first install that never got ready still counts as the stable, so its fix goes through the steps like any update.

import type { State } from '../../status/standing.ts';
import type { Case, Finding } from './finding.ts';

/** In the other states something speaks against the new revision, or a full promotion would not move it. */
const ONLY_WAITING: State[] = ['progressing', 'paused', 'analysis', 'experiment', 'timed-out'];

/** The usual advice would send that person back to a revision that cannot serve. */
export function withUnavailableStable({ view }: Case, finding: Finding): Finding {
  const stable = view.revisions.find(({ roles, current }) => roles.includes('stable') && !current);
  const current = view.revisions.find((revision) => revision.current);
  if (!stable?.replicaSet.replicas || stable.replicaSet.available > 0 || view.aborted) return finding;
  const note = `Revision ${stable.number} is the stable and has no available pod, so an abort has nothing to return to yet.`;
  const canTakeOver =
    current?.replicaSet.available && ONLY_WAITING.includes(finding.state) && view.actions.includes('promoteFull');
  const rest = finding.advice.filter(({ action }) => action !== 'promoteFull');
  return {
    ...finding,
    notes: [...(finding.notes ?? []), note],
    advice: canTakeOver
      ? [{ text: `Replace it with revision ${current.number}, without the steps`, action: 'promoteFull' }, ...rest]
      : finding.advice,
  };
}
