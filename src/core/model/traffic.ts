// Where requests go. A backend is a Service or an Istio subset that leads to the pods of one revision, or of an experiment.
// The routers' interface calls an experiment's backends `arms`: on a splitter their weights by Service, on a selector their subsets.

import type { Ref } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type {
  BackendName,
  ExperimentBackend,
  Routing,
  Selector,
  Splitter,
  UnusableObject,
} from '../../routers/router.ts';
import { BACKENDS } from '../../routers/weights.ts';
import type { Answer } from './snapshot.ts';
import type { Stamp } from './stamp.ts';

/** Whether an object's last change has had time to reach every proxy. */
export interface Settling {
  /** Undefined when it is missing or tells of another split, which starts the wait afresh. */
  stamp: Stamp | undefined;
  /** Infinity until there is a stamp that needs no more confirmation. */
  settlesAt: number;
  settled: boolean;
}

export interface LiveSplitter extends Splitter, Settling {
  /** What the router says of the object as it stands. Undefined where it cannot say. */
  confirmation: Answer | undefined;
  /** Set for an object that exists for this managed route alone, and so has no weights. */
  onlyRoute?: string;
  /** The API server turned down the last write to it. */
  refused: boolean;
}

export interface LiveSelector extends Selector, Settling {
  /** Each of its backends has had a hash, so no other workload's pods can be serving through it. */
  adopted: boolean;
  /** The hashes that its stamp names and somebody else has since removed, as an apply does. */
  removed?: Selector['hashes'] | undefined;
  /** The hashes to which every proxy has been leading, if only among others while one was removed. */
  settledOn?: Selector['hashes'] | undefined;
}

export interface LostObject extends Pick<Settling, 'settlesAt' | 'settled'> {
  ref: Ref;
  object: KubeObject | undefined;
  /** It may be there and at work, in a way that Serin cannot read. */
  unreadable: boolean;
}

export interface Traffic {
  total: number;
  services: Routing['services'];
  /** None in a basic canary. */
  splitters: LiveSplitter[];
  selectors: LiveSelector[];
  /** Every backend of an experiment that the objects may name. */
  experimentBackends: readonly ExperimentBackend[];
  /** Every object that is missing, malformed or another Rollout's, or that would not select the template's pods. */
  faults: UnusableObject[];
  /** Those of them that are not among the splitters and selectors. */
  lost: LostObject[];
  /** The backends that have lost their Service or subset. */
  closedBackends: BackendName[];
  stableOnlyRules: string[];
  settleMs: number;
  /** A router fails requests when the stable backend has no pods, even at no weight. */
  needsStablePod: boolean;
  /** The stamp's words for a split. They stay the same when `pingPong` swaps the backends. */
  describeSplit(split: Pick<Splitter, 'weights' | 'routes' | 'arms' | 'fixed'>): string;
}

/** A Gateway that has been removed confirms nothing, and that is a common reason to take its route out of the spec. */
export const LONGEST_CONFIRMATION_MS = 120_000;

/** The objects of the strategy in force that the spec's strategy would not look after. */
export interface Leaving {
  /** They may still send requests to the canary or an experiment. */
  busy: LiveSplitter[];
  /** They send none. All that is left is to take Serin's marks off them. */
  idle: LiveSplitter[];
  /** Why each of the others may still send some: it cannot be read, or has only just been lost. */
  faults: string[];
  /** Serin's own objects that have been deleted, and that proxies may still be using. */
  deleted: LostObject[];
}

/** The stamp's words for what a selector selects. */
export function describeSelection({ hashes, arms = [] }: Pick<Selector, 'hashes' | 'arms'>): string {
  const backends = BACKENDS.filter((backend) => backend in hashes).map((backend) => hashes[backend] ?? '*');
  return [...backends, ...arms.toSorted()].join(' ');
}

/** The hashes that these words of a stamp have and the selector lacks. Undefined if it lacks none, or has another. */
export function removedHashes(hashes: Selector['hashes'], words: string): Selector['hashes'] | undefined {
  const stamped = words.split(' ');
  const changed = BACKENDS.filter((backend) => backend in hashes)
    .map((backend, index) => [backend, stamped[index]] as const)
    .filter(([backend, hash]) => (hashes[backend] ?? '*') !== hash);
  const isRemoval = changed.length > 0 && changed.every(([backend, hash]) => hash && !hashes[backend]);
  return isRemoval ? Object.fromEntries(changed) : undefined;
}
