// Which content the Rollout's template is to run with: that of the originals, or what an undo has brought back.

import { isObjectName } from '../../api/checks/names.ts';
import { DEFAULT_CONFIG_SETTLE_SECONDS, describeConfig, entryFor } from '../../api/config.ts';
import { COPIES, describeRef, ROLLOUT, refTo } from '../../api/kinds.ts';
import { COPY_FOR, COPY_OF } from '../../api/labels.ts';
import { controllerOf, type KubeObject, type PodTemplate } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { ConfigKind } from '../../api/schema/config.ts';
import { type ConfigOutline, copyName, copyRef, NO_CONTENT, originalRef } from '../../workloads/config/copies.ts';
import type { Copy } from '../../workloads/config/record.ts';
import { type ConfigReference, configReferencesIn, snapshottedIn } from '../../workloads/config/references.ts';
import { type Undo, undoOf } from '../../workloads/config/undo.ts';
import { templateDigest } from '../../workloads/template.ts';
import type { Revision } from '../../workloads/workload.ts';
import {
  type Config,
  copyKindsOf,
  type Found,
  findCopy,
  haveSameContent,
  NO_CONFIG,
  type Original,
} from '../model/config.ts';
import type { Snapshot } from '../model/snapshot.ts';

/** Each has a watch of its own, and an entry in the status and on every ReplicaSet. */
export const MOST_SNAPSHOTS = 50;

/** A Rollout whose template is a stand-in is given no configuration, and keeps any undo for when its own is back. */
export function observeConfig(snapshot: Snapshot, rollout: Rollout, lacksTemplate: boolean): Config {
  const { config: settings, template = {} } = rollout.spec;
  const copies = copiesOf(snapshot, rollout);
  const named = lacksTemplate ? [] : snapshottedIn(template, settings);
  const none = { ...NO_CONFIG, copies };
  const misnamed = lacksTemplate ? undefined : whyMisnamed(template, copies);
  if (misnamed) return { ...none, problems: [misnamed], isSettled: false, undo: undoOf(rollout) };
  if (named.length > MOST_SNAPSHOTS) {
    const excess = `spec.config: takes snapshots of ${named.length} objects, above the limit of ${MOST_SNAPSHOTS}; join some, or make them Live`;
    return { ...none, problems: [excess], isSettled: false, undo: undoOf(rollout) };
  }
  if (named.length === 0) return { ...none, undo: lacksTemplate ? undoOf(rollout) : undefined };

  const originals = named.map((reference) => readOriginal(snapshot, rollout, reference, copies));
  const undo = undoInForce(rollout, originals, copies);
  const undone = (original: Original): Copy | undefined => entryFor(undo?.copies ?? [], original);
  const faults = originals.flatMap((original) => faultOf(original, undone(original), copies) ?? []);
  const { seenAt, changed } = lastChange(snapshot, rollout, originals);
  // An undo is one command, and a first deploy that has every object has nothing more to wait for.
  const isWhole = undo !== undefined || (snapshot.children.length === 0 && originals.every(exists));
  const settlesAt = isWhole ? 0 : seenAt + (settings?.settleSeconds ?? DEFAULT_CONFIG_SETTLE_SECONDS) * 1000;
  const used = originals.flatMap((original) => (original.state === 'found' && !undone(original) ? original : []));
  return {
    originals,
    wanted: originals.map((original) => {
      const { kind, name } = original;
      return { kind, name, copy: undone(original)?.copy ?? (original.state === 'found' ? original.copy : undefined) };
    }),
    copies,
    problems: [...faults, ...used.flatMap((original) => whyUncopied(snapshot, rollout, original, copies) ?? [])],
    isSettled: faults.length === 0 && settlesAt <= snapshot.now,
    settlesAt,
    changed,
    undo,
  };
}

/** Argo Rollouts' `undo` writes a ReplicaSet's template, which would cut the Rollout off from its originals. */
function whyMisnamed(template: PodTemplate, copies: readonly ConfigOutline[]): string | undefined {
  const references = copies.length > 0 ? configReferencesIn(template) : [];
  const copy = copies.find(({ kind, metadata: { name } }) => entryFor(references, { kind: kind as ConfigKind, name }));
  if (!copy) return undefined;
  const original = describeConfig({ kind: copy.kind as ConfigKind, name: copy.metadata.annotations?.[COPY_OF] ?? '' });
  return `the pod template names ${copy.metadata.name}, which is a copy of ${original}; name the original, or return to a revision with \`serin undo --to-revision\``;
}

/** Nothing records when an object changed, so the wait counts from first sight. A restart only makes it longer. */
function lastChange(
  snapshot: Snapshot,
  rollout: Rollout,
  originals: Original[],
): Pick<Config, 'changed'> & { seenAt: number } {
  const parts = [
    { what: 'the pod template', content: templateDigest(rollout.spec.template ?? {}) },
    ...originals.map((each) => ({
      what: describeConfig(each),
      content: each.state === 'found' ? each.digest : each.state,
    })),
  ];
  // Sightings are kept for good, so they go by a part's place and not by its name, of which Kustomize makes ever more.
  const times = parts.map(({ what, content }, place) =>
    snapshot.stampSeenAt({ ...refTo(ROLLOUT, rollout), name: `config/${place}` }, { to: `${what} ${content}`, at: 0 }),
  );
  const seenAt = Math.max(...times);
  const [only, ...others] = parts.filter((_, place) => times[place] === seenAt);
  return { seenAt, changed: others.length === 0 ? only?.what : undefined };
}

function exists(original: Original): boolean {
  return original.state === 'found' && original.object !== undefined;
}

/** One that an earlier Rollout of this name still owns is about to be collected as garbage. */
function copiesOf({ canRead, ownedBy }: Snapshot, rollout: Rollout): ConfigOutline[] {
  const isUsable = ({ metadata }: KubeObject): boolean =>
    metadata.annotations?.[COPY_FOR] === rollout.metadata.name && !metadata.deletionTimestamp;
  return copyKindsOf(rollout)
    .map((kind) => COPIES[kind])
    .filter(canRead)
    .flatMap((kind) => [...ownedBy(kind, rollout), ...ownedBy(kind, undefined)])
    .filter(isUsable) as ConfigOutline[];
}

export function readOriginal(
  snapshot: Snapshot,
  rollout: Rollout,
  { kind, name, optional }: Omit<ConfigReference, 'path'>,
  copies: readonly ConfigOutline[],
): Original {
  const obstacle = snapshot.obstacle(COPIES[kind]);
  if (obstacle) return { kind, name, state: 'unread', cause: obstacle };
  const reading = isObjectName(name) ? snapshot.original(originalRef(rollout, { kind, name })) : { object: undefined };
  if ('cause' in reading) return { kind, name, state: 'unread', cause: reading.cause };
  const { object } = reading;
  if (!object && !(optional && isObjectName(name))) return { kind, name, state: 'missing' };
  const digest = object?.digest ?? NO_CONTENT;
  const fresh = copyName(rollout.metadata.name, { kind, name }, object);
  // A Secret's copy is not named by its content, so it is found by comparing contents.
  const [copy = fresh] = copies
    .filter((each) => kind === 'Secret' && each.kind === kind && each.digest === digest)
    .filter(({ metadata }) => metadata.annotations?.[COPY_OF] === name)
    .map(({ metadata }) => metadata.name)
    .sort();
  return { kind, name, state: 'found', object, digest, copy };
}

/**
 * An undo lasts for as long as what is applied is what it went back from. It has nothing more to do once the originals have the
 * old content themselves. An original that has been pruned, or cannot be read, ends nothing.
 */
function undoInForce(rollout: Rollout, originals: Original[], copies: readonly ConfigOutline[]): Undo | undefined {
  const undo = undoOf(rollout);
  if (!undo || ![undo.template, undo.submitted].includes(templateDigest(rollout.spec.template ?? {}))) return undefined;
  const holds = (entries: readonly Copy[], original: Original): boolean => {
    const entry = entryFor(entries, original);
    return entry !== undefined && original.state === 'found' && haveSameContent(copies, entry, original.copy);
  };
  const differing = originals.filter((each) => entryFor(undo.copies, each) && !holds(undo.copies, each));
  const found = differing.flatMap((each) => (each.state === 'found' ? each : []));
  const { over } = undo;
  if (differing.length === 0 || (over && found.some((each) => !holds(over, each)))) return undefined;
  if (over || originals.some(({ state }) => state === 'unread')) return undo;
  return { ...undo, over: found.map(({ kind, name, copy }) => ({ kind, name, copy })) };
}

function faultOf(original: Original, undone: Copy | undefined, copies: readonly ConfigOutline[]): string | undefined {
  const object = describeConfig(original);
  if (original.state === 'unread') return `${object} cannot be read: ${original.cause}`;
  if (undone && !findCopy(copies, undone) && !(original.state === 'found' && original.copy === undone.copy))
    return `the undo needs ${undone.copy}, a copy of ${object} that is gone; put that content in the original`;
  if (original.state === 'missing' && !undone)
    return `${object} does not exist; create it, correct its name in the pod template, or make it optional there`;
  return undefined;
}

function whyUncopied(
  snapshot: Snapshot,
  rollout: Rollout,
  original: Original & Found,
  copies: readonly ConfigOutline[],
): string | undefined {
  if (findCopy(copies, original)?.digest === original.digest) return undefined;
  const ref = copyRef(rollout, original);
  const occupant = snapshot.get(ref);
  if (occupant && !isLeaving(occupant, rollout))
    return `${describeRef(ref)} is not a true copy of ${describeConfig(original)}; delete it, and look for a mutating webhook if it comes back`;
  return snapshot.isRefused(ref)
    ? `${describeConfig(original)} cannot be copied; mend what the last ReconciliationError event names, or make it Live`
    : undefined;
}

function isLeaving(copy: KubeObject, { metadata }: Rollout): boolean {
  const { name, uid } = controllerOf(copy) ?? {};
  return copy.metadata.deletionTimestamp !== undefined || (name === metadata.name && uid !== metadata.uid);
}

/** Whether the revision has copies, and each has the content that is applied. An object that is `Live` again is compared too. */
export function hasAppliedContent(snapshot: Snapshot, rollout: Rollout, config: Config, { copies }: Revision): boolean {
  const isApplied = (own: Copy): boolean => {
    const original =
      entryFor(config.wanted, own) ?? readOriginal(snapshot, rollout, { ...own, optional: true }, config.copies);
    return 'copy' in original && original.copy !== undefined && haveSameContent(config.copies, own, original.copy);
  };
  return copies.length > 0 && copies.every(isApplied);
}

/** Whether the status was worked out from these very versions of the originals. */
export function isConfigObserved({ status }: Rollout, { originals }: Config): boolean {
  const { observed = [] } = status?.serin?.config ?? {};
  return originals.every((each) => each.state !== 'unread' && entryFor(observed, each)?.version === versionOf(each));
}

export function versionOf(original: Original): string {
  return (original.state === 'found' && original.object?.metadata.resourceVersion) || '';
}
