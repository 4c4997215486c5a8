// The revisions of a StatefulSet or DaemonSet. Kubernetes creates, numbers and prunes their ControllerRevisions, on which Serin
// only keeps its records.

import { wholeNumber } from '../../api/annotation.ts';
import { patchBetween } from '../../api/changes.ts';
import { type ControllerRevision, isStatefulSet, type Node, type PodOwner } from '../../api/in-place/objects.ts';
import { CONTROLLER_REVISION, REVISION_POD, type Ref, refTo, STATEFUL_SET } from '../../api/kinds.ts';
import { KEEP, OUTCOME, RECORDED_REVISION, RESTORED_FROM, REVISION_HASH, STABLE } from '../../api/labels.ts';
import { memoise } from '../../api/memoise.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import { controllerOf, type KubeObject, type Pod, type PodTemplate } from '../../api/objects.ts';
import { labelledStable } from '../deployment/index.ts';
import { absentRevision } from '../replica-set.ts';
import { outcomeOf } from '../stable-record.ts';
import { storedTemplate, templateDigest } from '../template.ts';
import type { Revision, Workload } from '../workload.ts';
import { type History, placementInDaemonSet } from './daemon-set.ts';
import { hashOf, type Placement } from './placement.ts';
import { placementInStatefulSet } from './stateful-set.ts';

/** Its revisions come without pods, since a ControllerRevision counts none. `core/observe/placement.ts` adds them. */
export function inPodOwner({ kind, name, namespace }: Ref, owner: PodOwner | undefined): Workload {
  return {
    kind: CONTROLLER_REVISION,
    podKind: REVISION_POD,
    hashLabel: REVISION_HASH,
    ownerOf: () => owner,
    revisionOf: (object) => revisionOf(object as ControllerRevision, owner),
    absentRevision: (_, hash) =>
      absentRevision(
        { kind: CONTROLLER_REVISION, namespace, name: kind === STATEFUL_SET ? hash : `${name}-${hash}` },
        hash,
      ),
    podsOf: ({ pods }) => [...pods],
    changesFor(_, revision, desired) {
      const { ref, object, number, storedNumber } = revision;
      if (!object) return [];
      const { labels = {} } = object.metadata;
      const wanted = {
        ...labels,
        [RECORDED_REVISION]: String(desired.update ? number : storedNumber),
        [STABLE]: desired.stableAs,
        // Kubernetes prunes a revision that has no pods, which an abort or a retry may yet need.
        [KEEP]: desired.update || desired.stableAs ? 'true' : undefined,
        ...(desired.update && { [OUTCOME]: outcomeOf(revision, desired) }),
      };
      return patchBetween(ref, object, { metadata: { labels } }, { metadata: { labels: wanted } });
    },
    changesToScale: () => [],
  };
}

function revisionOf(object: ControllerRevision, owner: PodOwner | undefined): Revision {
  const { name, labels = {} } = object.metadata;
  // The pods of a StatefulSet have their revision's whole name where those of a DaemonSet have its hash.
  const hash = (owner ?? controllerOf(object))?.kind === STATEFUL_SET.kind ? name : (labels[REVISION_HASH] ?? '');
  // An outline has none.
  const template = object.data && templateIn(object.data);
  const recorded = wholeNumber(labels[RECORDED_REVISION]);
  const restoredFrom = owner?.metadata.annotations?.[RESTORED_FROM];
  const selector = owner?.spec.selector;
  return {
    ...absentRevision(refTo(CONTROLLER_REVISION, object), hash),
    object,
    // Kubernetes renumbers a revision whose template an abort or a retry puts back, but neither is a new update.
    number: recorded ?? object.revision,
    storedNumber: recorded ?? object.revision,
    template,
    submittedTemplate: () => template,
    digest: template && templateDigest(template),
    selector: selector && { ...selector, matchLabels: { ...selector.matchLabels, [REVISION_HASH]: hash } },
    minReadySeconds: owner?.spec.minReadySeconds ?? 0,
    outcome: hash === restoredFrom ? 'Aborted' : (labels[OUTCOME] as Revision['outcome']),
    isHeld: recorded !== undefined,
    stableAs: labels[STABLE] as Revision['stableAs'],
  };
}

const templateIn = memoise(
  (data: NonNullable<ControllerRevision['data']>) => applyPatch(data.spec?.template, { $patch: null }) as PodTemplate,
);

/** The one that Kubernetes creates new pods from. Undefined until it has recorded the workload's template. */
export function revisionOfTemplate(owner: PodOwner, revisions: readonly Revision[]): Revision | undefined {
  const numberOf = ({ object }: Revision): number => (object as ControllerRevision).revision;
  const [newest] = withTemplate(revisions, owner.spec.template).sort((a, b) => numberOf(b) - numberOf(a));
  if (!isStatefulSet(owner)) return newest && countedAs(newest, revisions);
  // After an upgrade of Kubernetes has added a default to the template, a StatefulSet keeps the revision that lacks it.
  const named = isObserved(owner) ? owner.status?.updateRevision : undefined;
  return newest ?? revisions.find((each) => each.hash === named && each.template);
}

/**
 * A DaemonSet gets a second revision of one template when Kubernetes changes how it serialises that, as 1.34 did. That must neither
 * start an update of the stable nor end an abort. A candidate's twin is a new revision, since checks know its pods by their hash.
 */
function countedAs(revision: Revision, revisions: readonly Revision[]): Revision {
  const twins = [revision, ...withTemplate(revisions, revision.template)];
  const oldest = labelledStable(revisions) ? revision : twins.toSorted((a, b) => a.number - b.number)[0];
  return (
    twins.find(({ stableAs }) => stableAs) ?? twins.find(({ outcome }) => outcome === 'Aborted') ?? oldest ?? revision
  );
}

function withTemplate(revisions: readonly Revision[], template: PodTemplate | undefined): Revision[] {
  return revisions.filter(
    (each) => template && each.template && storedTemplate(each.template) === storedTemplate(template),
  );
}

/** The revision that was applied last. That is the template's, unless an abort has put the stable's template in its place. */
export function appliedRevision(
  owner: PodOwner,
  revisions: readonly Revision[],
  stableHash: string | undefined,
): Revision | undefined {
  const own = revisionOfTemplate(owner, revisions);
  const displaced = revisions.find(({ hash }) => hash === owner.metadata.annotations?.[RESTORED_FROM]);
  return own && own.hash === stableHash && displaced?.template ? displaced : own;
}

export function isObserved({ metadata, status }: PodOwner): boolean {
  return (status?.observedGeneration ?? 0) >= (metadata.generation ?? 0);
}

/** Only a DaemonSet needs the nodes and the revisions. */
export function placementOf(
  owner: PodOwner,
  pods: readonly KubeObject[],
  nodes: readonly KubeObject[],
  revisions: readonly Revision[],
  stable = labelledStable(revisions),
): Placement {
  return isStatefulSet(owner)
    ? placementInStatefulSet(owner, pods as Pod[])
    : placementInDaemonSet(owner, pods as Pod[], nodes as Node[], historyOf(owner, revisions, stable));
}

function historyOf(owner: PodOwner, revisions: readonly Revision[], stable: Revision | undefined): History {
  const twins = new Map(revisions.map((each) => [each.hash, countedAs(each, revisions).hash]));
  return {
    stable,
    templateHash: revisionOfTemplate(owner, revisions)?.hash,
    hashOf: (pod) => twins.get(hashOf(pod) ?? '') ?? hashOf(pod),
  };
}
