// What the ReplicaSets record of the revisions' roles, and which template each runs.
import { OUTCOME, STABLE_REVISION } from '../../src/api/labels.ts';
import { isRecord } from '../../src/api/merge-patch.ts';
import { matches } from '../../src/api/selector.ts';
import { hasContent, withOriginalNames } from './config.ts';
import { backFrom } from './history.ts';
import { isUpdating } from './manifest.ts';
import type { ObservedState, Revision } from './observed-state.ts';

export function outcomeOn({ version }: Revision): string | undefined {
  return version?.object?.metadata.annotations?.[OUTCOME];
}

/** The stable revision, as one that has not been promoted records it. */
export function stableOn({ version }: Revision): { hash?: string; template?: unknown } | undefined {
  const json = version?.object?.metadata.annotations?.[STABLE_REVISION];
  return json === undefined ? undefined : JSON.parse(json);
}

export function isFirstDeploy({ revisions, status }: ObservedState): boolean {
  return revisions.length === 0 && !isUpdating(status);
}

/** The stable's ReplicaSet was deleted in an update, and has not had N available pods since. */
export function isStableOut(state: ObservedState): boolean {
  if (!isUpdating(state.status)) return false;
  const { version } = state.revision(state.status.stableRS);
  for (const { object } of backFrom(version)) {
    if (!object) return true;
    if ((object.status?.availableReplicas ?? 0) >= state.limits.replicas) return false;
  }
  return !version;
}

/** Whether the revision's ReplicaSet runs the template that the spec has now, with the content that is asked for. */
export function runsTemplate(state: ObservedState, hash: string | undefined): boolean {
  const { template, selector = {} } = state.rollout.spec;
  const running = withOriginalNames(state, state.revision(hash).version?.object?.spec.template);
  return (
    hasContent(state, hash) &&
    contains(running?.spec, template?.spec) &&
    (!template?.metadata || matches(selector, template.metadata.labels))
  );
}

/** The API server adds defaults to a ReplicaSet's template. */
function contains(whole: unknown, part: unknown): boolean {
  if (Array.isArray(part)) return Array.isArray(whole) && part.every((item, index) => contains(whole[index], item));
  if (isRecord(part))
    return Object.entries(part).every(([key, value]) => contains(isRecord(whole) ? whole[key] : undefined, value));
  return part === null || whole === undefined ? !part : String(whole) === String(part);
}
