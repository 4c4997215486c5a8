// The changes to a Deployment's ReplicaSets. Their templates must stay equal to the Deployment's, so a role adds nothing to them.

import { type Change, patchBetween, type RolloutEvent } from '../../api/changes.ts';
import {
  DEPLOYMENT_DESIRED_REPLICAS,
  DEPLOYMENT_MAX_REPLICAS,
  DEPLOYMENT_REVISION,
  OUTCOME,
  RECORDED_REVISION,
  SCALE_DOWN_AT,
  STABLE,
  TEMPLATE_DIGEST,
  TEMPLATE_HASH,
} from '../../api/labels.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import {
  controlledBy,
  type Deployment,
  type KubeObject,
  type Labels,
  type PodTemplate,
  type ReplicaSet,
} from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { creationEvent, scalingEvent } from '../replica-set.ts';
import { outcomeAnnotations } from '../stable-record.ts';
import type { Blueprint, Desired, PodGroup, Revision, Scale } from '../workload.ts';
import { inheritedMarks } from './marks.ts';
import { rollingLimits } from './settings.ts';

type Values = Record<string, string | undefined>;

export function changesFor(deployment: Deployment, rollout: Rollout, revision: Revision, desired: Desired): Change[] {
  const { object, blueprint } = revision;
  const { [OUTCOME]: outcome, ...stableRecord } = outcomeAnnotations(revision, desired);
  const labels = {
    [RECORDED_REVISION]: String(desired.update ? revision.number : revision.storedNumber || revision.number),
    [STABLE]: desired.stableAs,
    [SCALE_DOWN_AT]: desired.scaleDownAt?.toFixed(),
    ...(desired.update && { [OUTCOME]: outcome }),
  };
  const annotations = { ...stableRecord, ...sizeAnnotations(deployment, desired) };
  if (!object) {
    const metadata = { labels, annotations: { ...annotations, ...inheritedMarks(deployment, rollout) } };
    return blueprint ? [creation(deployment, revision, blueprint, metadata, desired)] : [];
  }
  // Kubernetes keeps those of the current ReplicaSet up to date, and two writers with two caches would undo each other.
  const marks = desired.update ? {} : inheritedMarks(deployment, rollout);
  const event = scalingEvent(`${revision.ref.name} (revision ${revision.number})`, revision.size, desired.size);
  return patch(revision, object, { labels, annotations: { ...annotations, ...marks } }, desired.size, event);
}

export function changesToScale(deployment: Deployment, group: PodGroup, scale: Scale): Change[] {
  const { ref, object, size } = group;
  const metadata = { annotations: sizeAnnotations(deployment, scale) };
  return object ? patch(group, object, metadata, scale.size, scalingEvent(ref.name, size, scale.size)) : [];
}

function patch(
  { ref, size }: PodGroup,
  object: KubeObject,
  wanted: { labels?: Values; annotations: Values },
  replicas: number,
  event: RolloutEvent | undefined,
): Change[] {
  const { labels = {}, annotations = {} } = object.metadata;
  const metadata = { labels: { ...labels, ...wanted.labels }, annotations: { ...annotations, ...wanted.annotations } };
  const before = { metadata: { labels, annotations }, spec: { replicas: size } };
  return patchBetween(ref, object, before, { metadata, spec: { replicas } }, event);
}

/** Kubernetes tells by these that the Deployment has been scaled. */
function sizeAnnotations(deployment: Deployment, { sizedFor }: Scale): Values {
  if (sizedFor === undefined) return {};
  const most = sizedFor + rollingLimits(deployment, sizedFor).maxSurge;
  return { [DEPLOYMENT_DESIRED_REPLICAS]: String(sizedFor), [DEPLOYMENT_MAX_REPLICAS]: String(most) };
}

/** It has no pods, since a creation has no precondition. Kubernetes gives it the Deployment's other annotations. */
function creation(
  deployment: Deployment,
  { ref, hash, number }: Revision,
  { template, digest }: Blueprint,
  { labels, annotations }: { labels: Values; annotations: Values },
  { isRecreated }: Desired,
): Change {
  const { selector, minReadySeconds } = deployment.spec;
  const hashed = applyPatch(template, { metadata: { labels: { [TEMPLATE_HASH]: hash } } }) as PodTemplate;
  const object: ReplicaSet = {
    apiVersion: ref.kind.apiVersion,
    kind: ref.kind.kind,
    metadata: {
      name: ref.name,
      namespace: ref.namespace,
      labels: applyPatch(hashed.metadata?.labels, {
        ...labels,
        [TEMPLATE_DIGEST]: digest?.replace(':', '.'),
      }) as Labels,
      annotations: applyPatch({}, { ...annotations, [DEPLOYMENT_REVISION]: String(number) }) as Labels,
      ownerReferences: [controlledBy(deployment)],
    },
    spec: {
      replicas: 0,
      minReadySeconds,
      selector: { ...selector, matchLabels: { ...selector.matchLabels, [TEMPLATE_HASH]: hash } },
      template: hashed,
    },
  };
  return { verb: 'create', ref, object, event: creationEvent(ref.name, number, isRecreated) };
}
