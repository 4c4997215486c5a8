import { wholeNumber } from '../../api/annotation.ts';
import { DEPLOYMENT_POD, DEPLOYMENT_REPLICA_SET } from '../../api/kinds.ts';
import {
  DEPLOYMENT_DESIRED_REPLICAS,
  DEPLOYMENT_REVISION,
  OUTCOME,
  RECORDED_REVISION,
  SCALE_DOWN_AT,
  STABLE,
  TEMPLATE_DIGEST,
  TEMPLATE_HASH,
} from '../../api/labels.ts';
import { memoise } from '../../api/memoise.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import type { Deployment, KubeObject, LabelSelector, PodTemplate, ReplicaSet } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';
import { absentRevision, livePods, revisionFrom } from '../replica-set.ts';
import { storedTemplate, templateDigest } from '../template.ts';
import type { Revision, Workload } from '../workload.ts';
import { changesFor, changesToScale } from './changes.ts';

/** The ReplicaSets of a Deployment that is released in place. Without the Deployment there are none. */
export function inDeployment(name: string, deployment: Deployment | undefined): Workload {
  return {
    kind: DEPLOYMENT_REPLICA_SET,
    podKind: DEPLOYMENT_POD,
    hashLabel: TEMPLATE_HASH,
    ownerOf: () => deployment,
    revisionOf,
    absentRevision: ({ metadata: { namespace = '' } }, hash, blueprint) =>
      absentRevision({ kind: DEPLOYMENT_REPLICA_SET, namespace, name: `${name}-${hash}` }, hash, blueprint),
    podsOf: (revision, ownedBy) => livePods(revision, DEPLOYMENT_POD, ownedBy),
    changesFor: (rollout, revision, desired) => (deployment ? changesFor(deployment, rollout, revision, desired) : []),
    changesToScale: (group, scale) => (deployment ? changesToScale(deployment, group, scale) : []),
  };
}

/**
 * Serin's records are labels. `kubectl rollout undo` copies a ReplicaSet's annotations to the Deployment, and Kubernetes copies
 * those on to the next ReplicaSet, so an annotation that said "promoted" would end up on a candidate.
 */
export function revisionOf(object: KubeObject): Revision {
  const replicaSet = object as ReplicaSet;
  const { labels = {}, annotations = {} } = replicaSet.metadata;
  // An outline has none.
  const template = replicaSet.spec.template && withoutTemplateHash(replicaSet.spec.template);
  const recorded = wholeNumber(labels[RECORDED_REVISION]);
  // Kubernetes renumbers a ReplicaSet that is current again, perhaps before Serin has seen where it stood.
  const number = Math.max(recorded ?? 0, wholeNumber(annotations[DEPLOYMENT_REVISION]) ?? 0);
  return revisionFrom(DEPLOYMENT_REPLICA_SET, replicaSet, {
    hash: labels[TEMPLATE_HASH] ?? '',
    sizedFor: wholeNumber(annotations[DEPLOYMENT_DESIRED_REPLICAS]),
    scaleDownAt: wholeNumber(labels[SCALE_DOWN_AT]),
    number,
    storedNumber: recorded ?? number,
    submittedTemplate: () => template,
    digest: labels[TEMPLATE_DIGEST]?.replace('.', ':') ?? (template && templateDigest(template)),
    outcome: labels[OUTCOME] as Revision['outcome'],
    isHeld: recorded !== undefined,
    stableAs: labels[STABLE] as Revision['stableAs'],
  });
}

/** Whether a Service that selects a ReplicaSet's pods would, without the hash, select those of `other` too. */
export function isSiblingOf(replicaSet: ReplicaSet, other: ReplicaSet): boolean {
  const selector = applyPatch(replicaSet.spec.selector ?? {}, {
    matchLabels: { [TEMPLATE_HASH]: null },
  }) as LabelSelector;
  return other !== replicaSet && matches(selector, other.spec.template.metadata?.labels);
}

export const withoutTemplateHash: (template: PodTemplate) => PodTemplate = memoise(
  (template) => applyPatch(template, { metadata: { labels: { [TEMPLATE_HASH]: null } } }) as PodTemplate,
);

/**
 * The one that Kubernetes takes for the Deployment's new ReplicaSet, which is the oldest with an equal template. Where a webhook
 * has changed the template of the one that Serin made, the digest finds it, or Serin would make another and another.
 */
export function newReplicaSetAmong(revisions: readonly Revision[], template: PodTemplate): Revision | undefined {
  const age = ({ object, ref }: Revision): string => `${object?.metadata.creationTimestamp ?? '~'} ${ref.name}`;
  const isEqual = (own: PodTemplate | undefined): boolean =>
    own !== undefined && storedTemplate(own) === storedTemplate(withoutTemplateHash(template));
  const [oldest] = revisions
    .filter((revision) => isEqual(revision.submittedTemplate()))
    .sort((a, b) => (age(a) < age(b) ? -1 : 1));
  return oldest ?? revisions.findLast(({ digest }) => digest === templateDigest(template));
}

/** The one that is labelled as the stable. For a moment in a promotion two are, and the later was promoted. */
export function labelledStable(revisions: readonly Revision[]): Revision | undefined {
  return revisions
    .filter(({ stableAs }) => stableAs)
    .sort((a, b) => a.storedNumber - b.storedNumber)
    .at(-1);
}

/**
 * Whether Serin has no record of the ReplicaSets that still holds. It has never labelled them, or it left the stable with every
 * pod and Kubernetes has since finished an update, which it can only where the policies have been taken away.
 */
export function areRunByKubernetes(revisions: readonly Revision[]): boolean {
  const stable = labelledStable(revisions);
  const isReplaced =
    stable?.stableAs === 'scalable' &&
    stable.size === 0 &&
    stable.sizedFor !== 0 &&
    revisions.some(({ size, number }) => size > 0 && number > stable.number);
  return isReplaced || !revisions.some(({ isHeld }) => isHeld);
}
