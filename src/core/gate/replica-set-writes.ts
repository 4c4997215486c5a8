import { REPLICA_SET } from '../../api/kinds.ts';
import {
  COVERED_METADATA,
  DESIRED_REPLICAS,
  EPHEMERAL_METADATA,
  POD_HASH,
  REVISION,
  REVISION_HISTORY,
  SCALE_DOWN_DEADLINE,
  TEMPLATE_DIGEST,
} from '../../api/labels.ts';
import { applyPatch, diff } from '../../api/merge-patch.ts';
import { controlledBy, type Labels, type PodTemplate, type ReplicaSet } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';
import { timestamp } from '../../api/time.ts';
import { normalEvent, patchWrite, type Write, warningEvent } from '../decision.ts';
import { scaleDownDeadline } from '../intent/delays.ts';
import { merged } from '../merged.ts';
import { withAdditions } from '../pods/additions.ts';
import { mapsOf, roleMetadata } from '../pods/metadata.ts';
import { outcomeAnnotations } from '../rollout/outcome.ts';
import { type Blueprint, podsOf, type Revision } from '../rollout/revisions.ts';
import type { Scene } from '../rollout/scene.ts';
import { lanesTo } from '../traffic/shares.ts';
import type { Delays } from './linger.ts';
import { scalingEvent } from './scaling-event.ts';

/** Annotations that speak of the Rollout object itself. The rest, such as a change cause, describe the revision. */
const NOT_INHERITED =
  /^(kubectl\.kubernetes\.io\/last-applied-configuration$|rollout\.argoproj\.io\/|notified\.|serin\.dev\/)/;

/** At most one write a ReplicaSet. Under a cap, growth is chained after the shrinking that makes room for it. */
export function replicaSetWrites(scene: Scene, sizes: Map<Revision, number>, delays: Delays): Write[][] {
  const expired = expiredRevisions(scene);
  const change = (revision: Revision): number => (sizes.get(revision) ?? revision.size) - revision.size;
  const writesFor = (revision: Revision): Write[] => {
    const size = revision.size + change(revision);
    if (!revision.replicaSet) return revision.blueprint ? [creation(scene, revision, revision.blueprint)] : [];
    if (expired.includes(revision)) {
      return [
        { verb: 'delete', ref: revision.ref, resourceVersion: revision.replicaSet.metadata.resourceVersion ?? '' },
      ];
    }
    if (size === 0 && isDormant(scene, revision, revision.replicaSet)) return [];
    return update(scene, revision, revision.replicaSet, size, delays.get(revision));
  };
  const chained = scene.capped ? [...sizes.keys()].sort((a, b) => Math.sign(change(a)) - Math.sign(change(b))) : [];
  const alone = scene.revisions.filter((revision) => !chained.includes(revision));
  return [chained.flatMap(writesFor), ...alone.map(writesFor)];
}

/** Most of a Rollout's history: no pods, no role, and no trace of either. */
function isDormant({ current, stable }: Scene, revision: Revision, { metadata, spec }: ReplicaSet): boolean {
  const traces = [
    metadata.annotations?.[EPHEMERAL_METADATA],
    metadata.annotations?.[SCALE_DOWN_DEADLINE],
    spec.template.metadata?.annotations?.[COVERED_METADATA],
  ];
  return (
    revision.size === 0 && revision !== current && revision !== stable && traces.every((each) => each === undefined)
  );
}

/** Empty, since a creation has no precondition and could land long after it was decided. Pods come with the next write. */
function creation(scene: Scene, revision: Revision, blueprint: Blueprint): Write {
  const { rollout, limits } = scene;
  const { ref, hash, number } = revision;
  const hashLabel = { [POD_HASH]: hash };
  const template = applyPatch(blueprint.template, { metadata: { labels: hashLabel } }) as PodTemplate;
  const isCurrent = revision === scene.current;
  // The Rollout's annotations, and perhaps its selector, are by now those of a later revision than a deleted stable.
  const fits = matches(rollout.spec.selector ?? {}, template.metadata?.labels);
  const selector = fits ? rollout.spec.selector : { matchLabels: template.metadata?.labels };
  const inherited = Object.entries((isCurrent && rollout.metadata.annotations) || {}).filter(
    ([key]) => !NOT_INHERITED.test(key),
  );
  const object: ReplicaSet = {
    apiVersion: REPLICA_SET.apiVersion,
    kind: REPLICA_SET.kind,
    metadata: {
      name: ref.name,
      namespace: ref.namespace,
      labels: template.metadata?.labels,
      annotations: {
        ...Object.fromEntries(inherited),
        ...((!scene.suspended || (revision === scene.stable && hasRun(scene))) && {
          [DESIRED_REPLICAS]: String(limits.replicas),
        }),
        ...roleAnnotation(scene, revision),
        [REVISION]: String(number),
        ...(blueprint.digest && { [TEMPLATE_DIGEST]: blueprint.digest }),
        ...(isCurrent && withoutBlanks(outcomeAnnotations(scene))),
      },
      ownerReferences: [controlledBy(rollout)],
    },
    spec: {
      replicas: 0,
      minReadySeconds: rollout.spec.minReadySeconds,
      selector: { ...selector, matchLabels: { ...selector?.matchLabels, ...hashLabel } },
      template: withAdditions(scene, revision, template),
    },
  };
  const event =
    revision === scene.stable && hasRun(scene)
      ? warningEvent(
          'StableRecreated',
          `Created ReplicaSet ${ref.name} (revision ${number}) again, since the stable revision had been deleted`,
        )
      : normalEvent('NewReplicaSetCreated', `Created ReplicaSet ${ref.name} (revision ${number})`);
  return { verb: 'create', ref, object, event };
}

/** Whether the stable revision had a ReplicaSet before, so that this is no first deploy. */
function hasRun({ rollout: { status }, stable, revisions }: Scene): boolean {
  const isFirstUnderWay = revisions.length === 1 && status?.duration !== undefined && !status.duration.finishedAt;
  return status?.stableRS === stable.hash && !isFirstUnderWay;
}

function withoutBlanks(annotations: Record<string, string | undefined>): Labels {
  return applyPatch({}, annotations) as Labels;
}

function update(
  scene: Scene,
  revision: Revision,
  replicaSet: ReplicaSet,
  size: number,
  delay: number | undefined,
): Write[] {
  const resized = size !== revision.size;
  const isCurrent = revision === scene.current;
  const firstSized = isCurrent && revision.sizedFor === undefined && !scene.suspended;
  const annotations: Record<string, string | undefined> = merged(replicaSet.metadata.annotations, {
    [EPHEMERAL_METADATA]: undefined,
    ...roleAnnotation(scene, revision),
    ...(isCurrent && { ...identity(revision, replicaSet.metadata.annotations ?? {}), ...outcomeAnnotations(scene) }),
    ...((resized || firstSized) && { [DESIRED_REPLICAS]: String(scene.limits.replicas) }),
  });
  const deadline = size > 0 && Number.isFinite(delay) ? delay : undefined;
  if (deadline !== scaleDownDeadline(revision))
    annotations[SCALE_DOWN_DEADLINE] = deadline === undefined ? undefined : timestamp(deadline);

  const { minReadySeconds = 0, template } = replicaSet.spec;
  const comparable = ({ metadata = {}, spec }: PodTemplate): object => ({ metadata: mapsOf(metadata), spec });
  const patch = diff(
    {
      metadata: { annotations: replicaSet.metadata.annotations ?? {} },
      spec: { replicas: revision.size, minReadySeconds, template: comparable(template) },
    },
    {
      metadata: { annotations },
      spec: {
        replicas: size,
        minReadySeconds:
          isCurrent && scene.problems.length === 0 ? (scene.rollout.spec.minReadySeconds ?? 0) : minReadySeconds,
        template: comparable(withAdditions(scene, revision, template)),
      },
    },
  );
  const event = scalingEvent(`${revision.ref.name} (revision ${revision.number})`, revision.size, size);
  return patch ? [patchWrite(revision.ref, replicaSet, patch, event)] : [];
}

/** For Argo Rollouts, should it take the ReplicaSet over. Any addition that is not listed would make it start an update. */
function roleAnnotation(scene: Scene, revision: Revision): Labels {
  const role = roleMetadata(scene, revision);
  const annotations = { ...role?.annotations, [COVERED_METADATA]: '' };
  return role ? { [EPHEMERAL_METADATA]: JSON.stringify({ labels: role.labels, annotations }) } : {};
}

/** A ReplicaSet that is current again takes the newest number, and one that Argo Rollouts made takes a digest. */
function identity(revision: Revision, annotations: Labels): Record<string, string | undefined> {
  const former = annotations[REVISION];
  const renumbered = former !== undefined && former !== String(revision.number);
  const history = [...(annotations[REVISION_HISTORY]?.split(',') ?? []), former].slice(-100);
  return {
    [REVISION]: String(revision.number),
    [TEMPLATE_DIGEST]: annotations[TEMPLATE_DIGEST] ?? revision.blueprint?.digest,
    ...(renumbered && { [REVISION_HISTORY]: history.join(',') }),
  };
}

/** Those beyond `revisionHistoryLimit` that have no pods, and that nothing selects. */
function expiredRevisions({ old, rollout, traffic, halted }: Scene): Revision[] {
  // The limit may be the very fault, and any revision may be the one that a person needs.
  if (halted) return [];
  const excess = old.length - (rollout.spec.revisionHistoryLimit ?? 10);
  return old
    .slice(0, Math.max(0, excess))
    .filter(
      (revision) => revision.size === 0 && podsOf(revision) === 0 && lanesTo(traffic, revision.hash).length === 0,
    );
}
