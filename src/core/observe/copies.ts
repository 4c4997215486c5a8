// Which copies the current and the stable revision are to have, and which of them are missing.

import { isOutcome } from '../../api/analysis.ts';
import { entryFor, isSnapshotted } from '../../api/config.ts';
import type { Experiment } from '../../api/experiment.ts';
import { COPIES, EXPERIMENT } from '../../api/kinds.ts';
import type { PodTemplate } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { areSameCopies, type Copy, hasCopy } from '../../workloads/config/record.ts';
import { type ConfigReference, snapshottedIn } from '../../workloads/config/references.ts';
import { replicaSets } from '../../workloads/replica-sets/index.ts';
import type { Revision } from '../../workloads/workload.ts';
import { ownedChecks } from '../checks/checks.ts';
import { type Config, type CopyNeeds, copyKindsOf, findCopy, knownCopies, type Original } from '../model/config.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { MOST_SNAPSHOTS, readOriginal } from './config.ts';
import type { Revisions } from './revisions.ts';

export function copyNeedsOf(
  snapshot: Snapshot,
  rollout: Rollout,
  config: Config,
  { current, stable, waiting }: Revisions,
  isFaulty: boolean,
): CopyNeeds {
  const { copies, originals, wanted, isSettled } = config;
  const ofExperiments = copies.length > 0 ? templatesOfExperiments(snapshot, rollout) : [];
  const needs: CopyNeeds = { toCreate: [], toSwitch: new Map(), lost: [], ofExperiments };
  const isMissing = (copy: Copy): boolean => !findCopy(copies, copy);
  const create = (original: Original | undefined, copy: Copy): void => {
    const isSource = original?.state === 'found' && original.copy === copy.copy;
    if (isSource && isMissing(copy) && !hasCopy(needs.toCreate, copy)) needs.toCreate.push(original);
  };
  if (isSettled) for (const copy of knownCopies(wanted)) create(entryFor(originals, copy), copy);

  // Only a copy can tell that a Secret still has the content that an undo went back from.
  for (const copy of config.undo?.over ?? []) if (copy.kind === 'Secret') create(entryFor(originals, copy), copy);

  // What a webhook has added to a ReplicaSet is no part of its revision. Of an object that only the stable names, the
  // candidate's ReplicaSet tells whether a webhook adds it.
  const isSubmitted = (each: ConfigReference): boolean =>
    entryFor(originals, each) !== undefined ||
    (!!current.object && !!current.blueprint && !entryFor(namedBy(rollout, current), each));
  const readable = copyKindsOf(rollout).filter((kind) => snapshot.canRead(COPIES[kind]));
  for (const revision of new Set([stable, current])) {
    const lost = revision.copies.filter((copy) => readable.includes(copy.kind) && isMissing(copy));
    const lacks = (each: ConfigReference): boolean =>
      revision.object !== undefined && !entryFor(revision.copies, each) && isSubmitted(each);
    // Only these originals are read, so the stable's are not watched for as long as it has its copies.
    const sources = namedBy(rollout, revision)
      .filter((each) => entryFor(lost, each) ?? lacks(each))
      .map((each) => readOriginal(snapshot, rollout, each, copies));
    const added = sources.flatMap((each) =>
      each.state === 'found' && !entryFor(lost, each) ? { kind: each.kind, name: each.name, copy: each.copy } : [],
    );
    for (const copy of [...lost, ...added]) create(entryFor(sources, copy), copy);
    needs.lost.push(...lost.map((copy) => ({ revision, copy, isOnItsWay: hasCopy(needs.toCreate, copy) })));

    // The stable keeps its copies through an update, since the originals may be what that update is to try. A fault may be
    // the very reason that an object seems not to be snapshotted.
    const mayDrop = !isFaulty && revision.object !== undefined && revision === current && waiting === undefined;
    const kept = revision.copies.filter((copy) => !mayDrop || isSnapshotted(rollout.spec.config, copy));
    const next = [...kept, ...added.filter((copy) => !isMissing(copy))];
    if (!areSameCopies(next, revision.copies)) needs.toSwitch.set(revision, next);
  }
  return needs;
}

function namedBy({ spec: { config } }: Rollout, revision: Revision): ConfigReference[] {
  return config ? snapshottedIn(revision.submittedTemplate(), config).slice(0, MOST_SNAPSHOTS) : [];
}

function templatesOfExperiments(snapshot: Snapshot, rollout: Rollout): PodTemplate[] {
  const experiments = ownedChecks(snapshot, rollout).filter(({ kind }) => kind === EXPERIMENT.kind) as Experiment[];
  return experiments.flatMap((experiment) => {
    const groups = snapshot.ownedBy(replicaSets.kind, experiment).map(replicaSets.revisionOf);
    const running = groups.filter(({ size, reported }) => size + reported.pods > 0);
    const planned = isOutcome(experiment.status?.phase) ? [] : experiment.spec.templates;
    return [...running, ...planned].flatMap(({ template }) => (template as PodTemplate | undefined) ?? []);
  });
}
