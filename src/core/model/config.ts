// A Rollout's snapshots of configuration, as a pass sees them.

import { type ConfigName, snapshottedKinds } from '../../api/config.ts';
import { COPY_OF } from '../../api/labels.ts';
import type { PodTemplate } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { type ConfigKind, configKind } from '../../api/schema/config.ts';
import type { ConfigOutline } from '../../workloads/config/copies.ts';
import type { Copy } from '../../workloads/config/record.ts';
import type { Undo } from '../../workloads/config/undo.ts';
import type { Revision } from '../../workloads/workload.ts';

/** The condition that an undo's copies stand in for the originals. */
export const CONFIG_UNDONE = 'ConfigUndone';
/** The condition that a revision with a role has lost a copy. */
export const COPY_LOST = 'ConfigCopyLost';

/** A ConfigMap or Secret that a template names, or why it cannot be read. */
export type OriginalReading = { object: ConfigOutline | undefined } | { cause: string };

/** An object that is snapshotted. One that is optional and does not exist is `found`, with no content. */
export type Original = ConfigName & (Found | { state: 'missing' } | { state: 'unread'; cause: string });

export interface Found {
  state: 'found';
  object: ConfigOutline | undefined;
  digest: string;
  /** The name of the copy that has this content, or that is to have it. */
  copy: string;
}

/** What the pods of the Rollout's template are to get of one object. Without a copy, that is not known. */
export type Wanted = ConfigName & { copy: string | undefined };

export interface Config {
  /** Those that the Rollout's template names. */
  originals: readonly Original[];
  /** One for each of those. */
  wanted: readonly Wanted[];
  /** The copies that were made for this Rollout and can be relied on, with or without an owner. */
  copies: readonly ConfigOutline[];
  /** What keeps the Rollout's template from getting its configuration. */
  problems: readonly string[];
  /** No original is at fault, and nothing has changed for long enough that the apply is taken to be over. */
  isSettled: boolean;
  settlesAt: number;
  /** What has changed last, if that was one thing. */
  changed?: string | undefined;
  /** The undo that is in force, as it is to be stored. */
  undo: Undo | undefined;
}

export const NO_CONFIG: Config = {
  originals: [],
  wanted: [],
  copies: [],
  problems: [],
  isSettled: true,
  settlesAt: 0,
  undo: undefined,
};

export interface CopyNeeds {
  toCreate: (ConfigName & Found)[];
  /** The copies that a revision's new pods are to get, where snapshots have been switched on or off. */
  toSwitch: Map<Revision, Copy[]>;
  /** Those of the current and the stable revision that somebody has deleted. One is on its way if the original still fits. */
  lost: { revision: Revision; copy: Copy; isOnItsWay: boolean }[];
  /** The templates of the Experiments' pods, which may outlive the revisions that they were made from. */
  ofExperiments: PodTemplate[];
}

export function hasLostCopy({ lost }: CopyNeeds, revision: Revision): boolean {
  return lost.some((each) => each.revision === revision);
}

/** Whether the status says that a change has been seen, and that its revision has yet to start. */
export function isSettling({ spec, status }: Rollout): boolean {
  return spec.config !== undefined && status?.serin?.config?.settling === true;
}

/** The kinds whose copies a pass looks at. They stay on record after snapshots are switched off, until the last copy has gone. */
export function copyKindsOf({ spec, status }: Rollout): ConfigKind[] {
  const kinds = [...snapshottedKinds(spec.config), ...(status?.serin?.config?.kinds ?? [])];
  return configKind.options.filter((kind) => kinds.includes(kind));
}

export function findCopy(copies: readonly ConfigOutline[], { kind, name, copy }: Copy): ConfigOutline | undefined {
  return copies.find(
    (each) => each.kind === kind && each.metadata.name === copy && each.metadata.annotations?.[COPY_OF] === name,
  );
}

/** Two Secrets that were copied at the same moment can have one content under two names. */
export function haveSameContent(copies: readonly ConfigOutline[], one: Copy, otherCopy: string): boolean {
  if (one.copy === otherCopy) return true;
  const digest = findCopy(copies, one)?.digest;
  return digest !== undefined && digest === findCopy(copies, { ...one, copy: otherCopy })?.digest;
}

/** Those of the wanted copies that are known. */
export function knownCopies(wanted: readonly Wanted[]): Copy[] {
  return wanted.flatMap(({ kind, name, copy }) => (copy === undefined ? [] : { kind, name, copy }));
}

/** Whether every original has been read, and either exists or has a copy that stands in for it. */
export function isKnown({ wanted, originals }: Config): boolean {
  return wanted.every(({ copy }) => copy !== undefined) && originals.every(({ state }) => state !== 'unread');
}

/** Whether a new revision can start with the wanted copies. */
export function isCopied({ wanted, copies, isSettled }: Config): boolean {
  return isSettled && knownCopies(wanted).every((each) => findCopy(copies, each));
}
