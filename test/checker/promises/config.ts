// Promise 10, for configuration: a revision's pods only ever get that revision's content.

import { isDeepStrictEqual } from 'node:util';
import { CONFIG, COPY_OF, POD_HASH, UNDO } from '../../../src/api/labels.ts';
import {
  type ConfigObject,
  controllerOf,
  type KubeObject,
  type Pod,
  type ReplicaSet,
} from '../../../src/api/objects.ts';
import type { Breach } from '../change.ts';
import {
  appliedContent,
  contentOf,
  hasContent,
  isCopy,
  isSame,
  isSettling,
  isSnapshotted,
  type Named,
  namedIn,
  receivedBy,
  undoneIn,
} from '../config.ts';
import { backFrom, CONFIG_KINDS, keyOf, lastKnown, type Version } from '../history.ts';
import { isUpdating } from '../manifest.ts';
import type { ObservedState } from '../observed-state.ts';
import { isFirstDeploy } from '../roles.ts';
import type { Write } from '../write.ts';

const breach = (rule: string, detail: string): Breach => ({ promise: 10, rule, detail });

export function* contentIsKept(write: Write): Iterable<Breach> {
  if (CONFIG_KINDS.includes(write.kind)) yield* copiesAreTrue(write);
  else if (write.kind === 'ReplicaSet') yield* podsGetTheirContent(write);
  else if (write.version.records && write.after.rollout.spec.config) yield* oneApplyIsOneRevision(write);
}

function* copiesAreTrue({ version, before }: Write): Iterable<Breach> {
  const { key, kind, object, previous } = version;
  const known = lastKnown(version) as ConfigObject;
  if (!isCopy(known)) return yield breach('original-written', `${key} is no copy`);
  if (!object) {
    const [user] = usersOf(before, { kind, name: known.metadata.name });
    if (user) yield breach('copy-deleted', `${key} was deleted, and ${user} names it`);
    return;
  }
  const { labels = {}, annotations = {} } = object.metadata;
  const foreign = Object.keys({ ...labels, ...annotations }).find((each) => !each.startsWith('serin.dev/'));
  if (foreign || !known.immutable) yield breach('copy-exposed', `${key} ${foreign ? `has ${foreign}` : 'is mutable'}`);
  const earlier = lastKnown(previous);
  const originals = [...backFrom(before.find(kind, annotations[COPY_OF] ?? ''))].map((each) => each.object);
  const sources = earlier ? [earlier] : [...originals, undefined];
  if (!sources.some((each) => contentOf(each) === contentOf(object)))
    yield breach('copy-untrue', `${key} has content that ${earlier ? 'it had not before' : 'its original never had'}`);
}

/** The revisions, the experiments' ReplicaSets that have pods, and the pods, that name the object. */
function usersOf(state: ObservedState, named: Named): string[] {
  const isRevision = (version: Version): boolean => state.revisions.some((each) => each.version === version);
  // One that a Deployment has adopted after a restore is no revision any more, and Serin cannot know of it.
  const wantsPods = (replicaSet: ReplicaSet | undefined): boolean =>
    !!replicaSet?.spec.replicas && controllerOf(replicaSet)?.kind !== 'Deployment';
  const replicaSets = state
    .all<ReplicaSet>('ReplicaSet')
    .filter((each) => (isRevision(each) && !hasCrossed(state, each)) || wantsPods(each.object));
  const pods = state.all<Pod>('Pod').filter(({ object }) => {
    const owner = object && !object.metadata.deletionTimestamp && controllerOf(object);
    return owner && wantsPods(state.find<ReplicaSet>('ReplicaSet', owner.name)?.object);
  });
  return [
    ...replicaSets.filter(({ object }) => namedIn(object?.spec.template).some(isSame(named))),
    ...pods.filter(({ object }) => namedIn(object).some(isSame(named))),
  ].map(({ key }) => key);
}

/** A creation cannot be fenced off, so that of a revision which was superseded at once can cross the deletion of its copy. */
function hasCrossed(state: ObservedState, version: Version<ReplicaSet>): boolean {
  const { stableRS, currentPodHash } = state.status;
  const isNewAndEmpty = ({ object, at }: Version<ReplicaSet>): boolean =>
    !object || (object.spec.replicas === 0 && state.now - at < 1000);
  const hash = version.object?.metadata.labels?.[POD_HASH];
  return hash !== stableRS && hash !== currentPodHash && [...backFrom(version)].every(isNewAndEmpty);
}

function* podsGetTheirContent({ version, before, after }: Write): Iterable<Breach> {
  const [object, previous] = [version.object, version.previous?.object] as (ReplicaSet | undefined)[];
  if (!object || namedIn(object.spec.template).length === 0) return;
  if (controllerOf(object)?.kind === 'Experiment') return yield* experimentFollowsRevisions(before, object);
  const { rollout, status } = after;
  const hash = object.metadata.labels?.[POD_HASH];
  const isRecreated = !previous && hash === status.stableRS && isUpdating(status);
  const earlier = isRecreated ? (lastKnown(version.previous) as ReplicaSet | undefined) : previous;
  const had = receivedBy(after, earlier?.spec.template);
  for (const each of receivedBy(after, object.spec.template)) {
    const [was, what] = [had.find(isSame(each)), keyOf(each.kind, each.name)];
    const isSwitchedOff = !each.copy && !isSnapshotted(rollout, each) && hash === status.currentPodHash;
    // The record that a deleted stable is made from can be from before snapshots were switched on or off.
    if (was?.copy && was.content !== each.content && !isSwitchedOff && !(isRecreated && hasSwitched(after)))
      yield breach('content-changed', `${hash} now gets other content of ${what}`);
    if (!previous && hash !== status.stableRS && !each.copy && startedWithSnapshot(after, each))
      yield breach('original-named', `${hash} was created with ${what} itself`);
    const grows = object.spec.replicas > (previous?.spec.replicas ?? 0) && hash !== status.stableRS;
    const isNamedAnew = previous !== undefined && each.copy !== was?.copy;
    if (each.copy && (grows || isNamedAnew) && !after.find(each.kind, each.copy)?.object)
      yield breach('copy-missing', `${hash} was given pods or a template that need ${each.copy}, which is gone`);
  }
}

/** A ReplicaSet that is on its way when snapshots are switched on gets its copies afterwards, as any candidate does. */
function startedWithSnapshot({ version, status }: ObservedState, named: Named): boolean {
  for (const { object } of backFrom(version)) {
    if (!object || object.status?.currentPodHash !== status.currentPodHash) break;
    if (!isSnapshotted(object, named)) return false;
  }
  return true;
}

function hasSwitched({ version, rollout }: ObservedState): boolean {
  return [...backFrom(version)].some(
    ({ object }) => object && !isDeepStrictEqual(object.spec.config, rollout.spec.config),
  );
}

function* experimentFollowsRevisions(state: ObservedState, { metadata, spec }: ReplicaSet): Iterable<Breach> {
  const isOfRollout = (object: KubeObject): boolean =>
    controllerOf(object)?.kind !== 'Experiment' && !!object.metadata.labels?.[POD_HASH];
  const isAlike = ({ object }: Version<ReplicaSet>): boolean =>
    !!object && isOfRollout(object) && isDeepStrictEqual(namedIn(object.spec.template), namedIn(spec.template));
  if (!state.all<ReplicaSet>('ReplicaSet').some((latest) => [...backFrom(latest)].some(isAlike)))
    yield breach('experiment-content', `${metadata.name} gets configuration that no revision has had`);
}

/** A revision starts only with content that has been applied for `settleSeconds`, and a wait for that is not reported as over. */
function* oneApplyIsOneRevision({ before, after }: Write): Iterable<Breach> {
  const { status, rollout } = after;
  if (isSettling(status) && status.phase !== 'Progressing' && !rollout.metadata.deletionTimestamp)
    yield breach('settled-too-soon', `it is ${status.phase} while a change has yet to start`);
  const { currentPodHash: was, stableRS } = before.status;
  const starts = was !== undefined && ![was, stableRS].includes(status.currentPodHash);
  if (!starts || isFirstDeploy(before) || undoneIn(before.rollout)) return;
  if (!hasContent(after, status.currentPodHash))
    yield breach('wrong-content', `${status.currentPodHash} became current, and has other content than is applied`);
  const settleMs = (rollout.spec.config?.settleSeconds ?? 10) * 1000;
  for (const named of namedIn(rollout.spec.template).filter((each) => isSnapshotted(rollout, each))) {
    const content = appliedContent(after, named);
    const first = [...backFrom(after.find(named.kind, named.name))].findLast(
      ({ object }) => contentOf(object) === content,
    );
    if (content === undefined) yield breach('started-without-config', `${named.name} does not exist`);
    else if (first?.object && before.revisions.length > 0 && !after.hasWaited(first.at, settleMs))
      yield breach('half-an-apply', `a revision started ${after.now - first.at} ms after ${named.name} had changed`);
  }
}

/** Promise 8: the revisions with a role have their copies, and there are no others than those in use. */
export function* configGaps(state: ObservedState): Iterable<string> {
  const { rollout, status } = state;
  if (isSettling(status)) yield 'a change has yet to start';
  if (!hasContent(state, status.currentPodHash)) yield 'the current revision has other content than is asked for';
  for (const hash of new Set([status.stableRS, status.currentPodHash])) {
    for (const each of receivedBy(state, state.revision(hash).version?.object?.spec.template)) {
      const isOn = isSnapshotted(rollout, each);
      if (isOn && !each.copy && appliedContent(state, each) !== undefined) yield `${hash} has no copy of ${each.name}`;
      if (!isOn && each.copy && hash === status.currentPodHash) yield `${hash} keeps its copy of ${each.name}`;
      const isLost = each.copy && !state.find(each.kind, each.copy)?.object;
      if (isLost && !status.conditions?.some(({ type }) => type === 'ConfigCopyLost'))
        yield `${each.copy} is gone in silence`;
    }
  }
  yield* undoGaps(state);
  for (const { key, object } of CONFIG_KINDS.flatMap((kind) => state.all(kind))) {
    if (!object || !isCopy(object) || isLeftBehind(state, object)) continue;
    if (!wasUsedByRevision(state, object) && !rollout.metadata.annotations?.[UNDO]?.includes(object.metadata.name))
      yield `${key} is of no revision that remains`;
    else if (controllerOf(object)?.uid !== rollout.metadata.uid) yield `${key} has not been adopted`;
  }
}

/**
 * A Rollout that has no snapshots of a kind any more is led to such a copy only by its records. It has none of one that lost its
 * owner, or that a pass made before it knew of a restore of etcd, which counts as somebody else's write.
 */
function isLeftBehind(state: ObservedState, copy: KubeObject): boolean {
  const { config } = state.rollout.spec;
  const modes = [
    copy.kind === 'Secret' ? config?.secrets : config?.configMaps,
    ...(config?.overrides ?? []).filter(({ kind }) => kind === copy.kind).map(({ mode }) => mode),
  ];
  const isUnknown = !controllerOf(copy) || !state.find(copy.kind, copy.metadata.name)?.bySerin;
  return isUnknown && !modes.includes('Snapshot') && !isOnRecord(state, copy);
}

/** A revision has it in its record of copies, so the Rollout knows to look for that kind. */
function isOnRecord({ revisions }: ObservedState, { metadata: { name } }: KubeObject): boolean {
  return revisions.some(({ version }) => version?.object?.metadata.annotations?.[CONFIG]?.includes(`"${name}"`));
}

/** One that a revision had before snapshots were switched off stays, for its pods of that time. */
function wasUsedByRevision({ revisions }: ObservedState, { kind, metadata: { name } }: KubeObject): boolean {
  return revisions.some(({ version }) =>
    [...backFrom(version)].some(({ object }) => namedIn(object?.spec.template).some(isSame({ kind, name }))),
  );
}

/** An undo that is in force says so, and outlasts no later change of an original. */
function* undoGaps(state: ObservedState): Iterable<string> {
  const { rollout, status, version } = state;
  const undo = undoneIn(rollout);
  const isTold = status.conditions?.some(({ type }) => type === 'ConfigUndone') === true;
  if (isTold !== (undo !== undefined))
    yield isTold ? 'the status tells of an undo that is over' : 'an undo goes untold';
  if (!undo) return;
  const taken = [...backFrom(version)].find(
    ({ previous }) => previous?.object && undoneIn(previous.object)?.over === undefined,
  );
  for (const named of undo.copies.filter((each) => isSnapshotted(rollout, each))) {
    const latest = state.find(named.kind, named.name);
    const isOld = ({ object, resourceVersion }: Version): boolean =>
      resourceVersion < (taken?.resourceVersion ?? 0) && contentOf(object) === contentOf(latest?.object);
    const isUndone = contentOf(latest?.object) === contentOf(lastKnown(state.find(named.kind, named.copy)));
    if (latest?.object && !isUndone && ![...backFrom(latest)].some(isOld))
      yield `an undo hides a later change to ${named.name}`;
  }
}
