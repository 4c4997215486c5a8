import { isDeepStrictEqual } from 'node:util';
import { POD_HASH } from '../api/labels.ts';
import { applyPatch, isRecord } from '../api/merge-patch.ts';
import type { PodTemplate } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { isAborted } from '../status/update.ts';
import type { Copy } from '../workloads/config/record.ts';
import { imagesOf } from '../workloads/template.ts';
import { type ConfigChange, configChangeOf } from './config/changes.ts';
import { changedCopies } from './config/pairs.ts';
import { isUnpromoted } from './past.ts';
import type { RolloutObjects } from './state/objects.ts';
import { formerNumbers, type Kept, revisionsIn } from './state/revisions.ts';
import { type Role, rolesOf } from './view/rollout.ts';

const CHANGE_CAUSE = 'kubernetes.io/change-cause';

export interface HistoryEntry {
  number: number;
  /** The numbers that it had before it was returned to. */
  formerNumbers: number[];
  /** The name of its ReplicaSet or ControllerRevision. */
  replicaSet: string;
  hash: string;
  /** Of that object, which is older than the revision if it was returned to. */
  createdAt: string | undefined;
  /** When the update to it began. For one that was returned to, that is known only while it is the current one. */
  startedAt: string | undefined;
  /** Set if the latest update to it has ended without a promotion. */
  outcome: 'aborted' | 'superseded' | undefined;
  roles: Role[];
  current: boolean;
  images: string[];
  changeCause: string | undefined;
  /** Of the ConfigMaps and Secrets that are part of it. */
  copies?: readonly Copy[] | undefined;
  /** The revision before it that is still kept, against which `changes` are told. */
  previous: number | undefined;
  changes: Change[];
  /** The ConfigMaps and Secrets that changed. A `KeyReader` adds their keys. */
  config?: ConfigChange[] | undefined;
}

/** One field of the pod template. An added field has no `before`, and a removed one no `after`. */
export interface Change {
  /** `spec.containers[web].image` */
  path: string;
  /** Text as it is, and anything else as JSON. */
  before?: string | undefined;
  after?: string | undefined;
}

/** Newest first. */
export function historyOf(objects: RolloutObjects): HistoryEntry[] {
  const rollout = objects.subject;
  const revisions = revisionsIn(objects).sort((a, b) => b.number - a.number);
  // One that was returned to also comes before whatever followed it the first time.
  const timeline = revisions
    .flatMap((revision) => [revision.number, ...formerNumbers(revision)].map((number) => ({ number, revision })))
    .sort((a, b) => b.number - a.number);
  return revisions.map((revision) => {
    const { name, annotations, creationTimestamp } = revision.object.metadata;
    const { hash, copies } = revision;
    const previous = timeline.find((each) => each.number < revision.number && each.revision !== revision);
    const pairs = previous ? changedCopies(previous.revision, revision) : [];
    return {
      number: revision.number,
      formerNumbers: formerNumbers(revision),
      replicaSet: name,
      hash,
      createdAt: creationTimestamp,
      startedAt: startOf(revision, rollout),
      outcome: outcomeOf(revision, revisions, rollout),
      roles: rolesOf(rollout, hash),
      current: hash === rollout.status?.currentPodHash,
      images: imagesOf(revision.template),
      changeCause: annotations?.[CHANGE_CAUSE],
      copies: copies.length > 0 ? copies : undefined,
      previous: previous?.number,
      changes: previous ? changes(submittedTemplate(previous.revision), submittedTemplate(revision)) : [],
      config: pairs.length > 0 ? pairs.map(configChangeOf) : undefined,
    };
  });
}

function startOf(revision: Kept, { status }: Rollout): string | undefined {
  if (formerNumbers(revision).length === 0) return revision.object.metadata.creationTimestamp;
  return revision.hash === status?.currentPodHash ? status.duration?.rolloutStartedAt : undefined;
}

function outcomeOf(revision: Kept, kept: readonly Kept[], rollout: Rollout): HistoryEntry['outcome'] {
  if (revision.hash === rollout.status?.currentPodHash) return isAborted(rollout) ? 'aborted' : undefined;
  if (!isUnpromoted(revision, kept, rollout)) return undefined;
  return revision.outcome === 'Aborted' ? 'aborted' : 'superseded';
}

/** Without what a controller added to it. */
export function submittedTemplate(revision: Kept): PodTemplate {
  const template = revision.submittedTemplate();
  return tidied(applyPatch(template, { metadata: { labels: { [POD_HASH]: null } } }));
}

/** Without the nulls and empty maps that taking a controller's additions off, or passing through a client, leaves. */
function tidied(template: unknown): PodTemplate {
  const isBlank = (key: string, value: unknown): boolean =>
    value === null || (/^(metadata|labels|annotations|resources)$/.test(key) && isDeepStrictEqual(value, {}));
  return JSON.parse(JSON.stringify(template), (key, value) => (isBlank(key, value) ? undefined : value));
}

function changes(before: unknown, after: unknown, path = ''): Change[] {
  if (isDeepStrictEqual(before, after)) return [];
  const [from, to] = [partsOf(before), partsOf(after)];
  const below = from && to ? [...new Set([...from.keys(), ...to.keys()])] : [];
  const found = below.flatMap((key) => changes(from?.get(key), to?.get(key), path + key));
  // With no part changed, the order has, or it is something empty that came or went.
  return found.length > 0 ? found : [{ path: path.replace(/^\./, ''), before: asText(before), after: asText(after) }];
}

/** By their place in a path. Items that have names are matched by those, so one that is put in moves no other. */
function partsOf(value: unknown): Map<string, unknown> | undefined {
  if (value === undefined) return new Map();
  if (isRecord(value))
    return new Map(Object.entries(value).map(([key, part]) => [/^\w+$/.test(key) ? `.${key}` : `[${key}]`, part]));
  if (!Array.isArray(value) || !value.every((item) => typeof item?.name === 'string')) return undefined;
  const named = new Map(value.map(({ name, ...rest }) => [`[${name}]`, rest]));
  return named.size === value.length ? named : undefined;
}

function asText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
