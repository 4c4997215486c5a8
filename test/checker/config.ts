// What a revision's pods get of ConfigMaps and Secrets, and what the Rollout asks for. It goes by the objects that a template
// names and by their content, and never by Serin's own record of them.

import { COPY, COPY_OF, UNDO } from '../../src/api/labels.ts';
import { isRecord } from '../../src/api/merge-patch.ts';
import type { ConfigObject, KubeObject, PodTemplate } from '../../src/api/objects.ts';
import { keyOf, lastKnown } from './history.ts';
import type { Rollout, Status } from './manifest.ts';
import type { ObservedState } from './observed-state.ts';

export interface Named {
  kind: string;
  name: string;
  optional?: boolean;
}

export interface Received extends Named {
  /** The copy that stands in for it. Without one, pods get the original. */
  copy?: string;
  /** The copy's, also if that has been deleted since. */
  content?: string;
}

const KIND_BY_FIELD: Record<string, string> = {
  configMap: 'ConfigMap',
  configMapRef: 'ConfigMap',
  configMapKeyRef: 'ConfigMap',
  secret: 'Secret',
  secretRef: 'Secret',
  secretKeyRef: 'Secret',
};

/** The value with `rename` applied to each name of a ConfigMap or Secret in it. */
function renamed(value: unknown, rename: (named: Named) => string, field = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => renamed(item, rename));
  if (!isRecord(value)) return value;
  const [kind, nameField] = [KIND_BY_FIELD[field], 'secretName' in value ? 'secretName' : 'name'];
  if (kind)
    return { ...value, [nameField]: rename({ kind, name: String(value[nameField]), optional: !!value.optional }) };
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, renamed(part, rename, key)]));
}

const namesBySpec = new WeakMap<object, Named[]>();

/** For a pod template or a pod. */
export function namedIn({ spec }: { spec?: unknown } = {}): Named[] {
  if (!isRecord(spec)) return [];
  if (!namesBySpec.has(spec)) {
    const all: Named[] = [];
    renamed(spec, (named) => String(all.push(named)));
    namesBySpec.set(spec, all);
  }
  return namesBySpec.get(spec) ?? [];
}

export function isCopy(object: KubeObject | undefined): boolean {
  return object?.metadata.labels?.[COPY] !== undefined;
}

/** An object that does not exist has that of an empty one. */
export function contentOf(object: KubeObject | undefined): string {
  const { data = {}, binaryData = {} } = (object ?? {}) as ConfigObject;
  return JSON.stringify([Object.entries(data).sort(), Object.entries(binaryData).sort()]);
}

export function isSnapshotted({ spec: { config } }: Rollout, { kind, name }: Named): boolean {
  const override = config?.overrides?.find((each) => each.kind === kind && each.name === name);
  return (override?.mode ?? (kind === 'Secret' ? config?.secrets : config?.configMaps)) === 'Snapshot';
}

export function isSettling(status: Status | undefined): boolean {
  return status?.serin?.config?.settling === true;
}

export function receivedBy(state: ObservedState, template: { spec?: unknown } | undefined): Received[] {
  return namedIn(template).map((named) => {
    const object = lastKnown(state.find(named.kind, named.name));
    const name = object?.metadata.annotations?.[COPY_OF];
    return isCopy(object) && name ? { ...named, name, copy: named.name, content: contentOf(object) } : named;
  });
}

export function withOriginalNames(state: ObservedState, template: PodTemplate | undefined): PodTemplate | undefined {
  if (namedIn(template).length === 0) return template;
  const original = ({ kind, name }: Named): string =>
    lastKnown(state.find(kind, name))?.metadata.annotations?.[COPY_OF] ?? name;
  return renamed(template, original) as PodTemplate;
}

export function undoneIn({
  metadata,
}: KubeObject): { copies: (Named & { copy: string })[]; over?: unknown } | undefined {
  return JSON.parse(metadata.annotations?.[UNDO] ?? 'null') ?? undefined;
}

export const isSame = (one: Named) => (other: Named) => keyOf(one.kind, one.name) === keyOf(other.kind, other.name);

/** Undefined for an object that is missing and not optional. */
export function appliedContent(state: ObservedState, { kind, name, optional }: Named): string | undefined {
  const object = state.find(kind, name)?.object;
  return object || optional ? contentOf(object) : undefined;
}

/** The same, unless an undo has put a copy in its place. */
export function wantedContent(state: ObservedState, named: Named): string | undefined {
  const undone = undoneIn(state.rollout)?.copies.find(isSame(named));
  return undone ? contentOf(lastKnown(state.find(named.kind, undone.copy))) : appliedContent(state, named);
}

export function lacksCopy(state: ObservedState, hash: string): boolean {
  const received = receivedBy(state, state.revision(hash).version?.object?.spec.template);
  return received.some(({ kind, copy }) => copy && !state.find(kind, copy)?.object);
}

/** Whether no copy that the revision has differs from what is asked for. */
export function hasContent(state: ObservedState, hash: string | undefined, wanted = wantedContent): boolean {
  return receivedBy(state, state.revision(hash).version?.object?.spec.template).every(
    (each) =>
      !each.copy || !isSnapshotted(state.rollout, each) || (wanted(state, each) ?? each.content) === each.content,
  );
}

/** Whether the configuration can be what has started a new revision in place of the current one. */
export function hasNewContent(state: ObservedState): boolean {
  const { rollout, status } = state;
  const template = state.revision(status.currentPodHash).version?.object?.spec.template;
  if (!template) return namedIn(rollout.spec.template).length > 0;
  const differs = (wanted: typeof wantedContent): boolean => !hasContent(state, status.currentPodHash, wanted);
  return (
    differs(wantedContent) ||
    differs(appliedContent) ||
    hasLostSecret(state, status.currentPodHash) ||
    isStableAppliedAgain(state)
  );
}

/** Nothing is left to compare a Secret with once its copy has been deleted. */
export function hasLostSecret(state: ObservedState, hash: string | undefined): boolean {
  return receivedBy(state, state.revision(hash).version?.object?.spec.template).some(
    ({ kind, copy }) => kind === 'Secret' && !!copy && !state.find(kind, copy)?.object,
  );
}

/** The stable's content in the originals is a return to it, also once snapshots have been switched off. */
function isStableAppliedAgain(state: ObservedState): boolean {
  const { stableRS, currentPodHash } = state.status;
  const copied = receivedBy(state, state.revision(stableRS).version?.object?.spec.template).filter(({ copy }) => copy);
  const isApplied = (each: Received): boolean =>
    (isSnapshotted(state.rollout, each) ? wantedContent : appliedContent)(state, each) === each.content;
  return stableRS !== currentPodHash && copied.length > 0 && copied.every(isApplied);
}
