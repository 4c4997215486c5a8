// A kind whose list keeps failing holds a Rollout up as a fault in its spec does, but it passes, and is no fault of its author's.

import { type Kind, SECRET } from '../../api/kinds.ts';
import { POLICIES_MISSING } from './in-place.ts';

export const LIST_FAILED = 'ListFailed';

/** The conditions under which a Rollout's spec is marked as observed, though it may not have been acted on. */
export const NOT_ACTED_ON: readonly string[] = ['InvalidSpec', LIST_FAILED, POLICIES_MISSING];

const KEEPS_FAILING = "keeps failing; the controller's log says why";

export function listKeepsFailing({ plural }: Kind): string {
  return `listing ${plural} ${KEEPS_FAILING}`;
}

export function isUnread(problem: string): boolean {
  return problem.endsWith(KEEPS_FAILING);
}

export function rightsForCopies({ kind, plural }: Kind): string {
  const value = kind === SECRET.kind ? 'secrets' : 'configMaps';
  return `grant Serin get, list, watch, create, patch and delete on ${plural}, as the chart's controller.snapshots.${value} does`;
}
