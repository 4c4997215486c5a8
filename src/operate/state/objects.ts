import type { Experiment } from '../../api/experiment.ts';
import { CONTROLLER_REVISION, type Kind, POD_TEMPLATE, type Ref } from '../../api/kinds.ts';
import { controllerOf, type KubeObject, type PodTemplate } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Snapshot } from '../../core/model/snapshot.ts';
import { recordedStrategy } from '../../core/model/strategy.ts';
import { handedOver } from '../../core/observe/handover.ts';
import { workloadOf } from '../../core/observe/workload.ts';
import { UnusableObject } from '../../routers/router.ts';
import type { Originals } from '../../status/config.ts';
import { podOwnerOf, type SeenWorkload, withApplied } from '../../status/pod-owner.ts';
import { type ReferencedWorkload, workloadRef } from '../../workloads/referenced.ts';
import type { Workload } from '../../workloads/workload.ts';

/** An object and what was read around it. Objects that have nothing to do with it do no harm. */
export interface Surroundings<T extends KubeObject> {
  subject: T;
  /** Revisions, pods, nodes, AnalysisRuns, Experiments, Services, routers' objects and the workload, each with its `kind`. */
  others: readonly KubeObject[];
  /** The kinds that the reader may not see, such as `Pod`. */
  denied: readonly string[];
}

export interface RolloutObjects extends Surroundings<Rollout> {
  /** Undefined unless they were asked for, and then the status alone is gone by. */
  originals?: Originals | undefined;
}

export type ExperimentObjects = Surroundings<Experiment>;

/** Oldest first. */
export function ownedBy<T extends KubeObject>(
  { others }: Surroundings<KubeObject>,
  kind: Kind,
  owner: KubeObject,
): T[] {
  const order = ({ metadata }: KubeObject): string => `${metadata.creationTimestamp} ${metadata.name}`;
  return others
    .filter((object) => object.kind === kind.kind && controllerOf(object)?.uid === owner.metadata.uid)
    .sort((a, b) => (order(a) < order(b) ? -1 : 1)) as T[];
}

export function workloadIn(objects: RolloutObjects): SeenWorkload | undefined {
  const ref = workloadRef(objects.subject);
  const object = ref && find(objects, ref);
  const workload = ref && object && { ref, object: object as ReferencedWorkload['object'] };
  if (!workload || !podOwnerOf(workload)) return workload;
  const isDenied = objects.denied.includes(CONTROLLER_REVISION.kind);
  return withApplied(objects.subject, workload, isDenied ? undefined : ownedBy(objects, CONTROLLER_REVISION, object));
}

/** What runs the Rollout's pods. */
export function runnerOf(objects: RolloutObjects): Workload {
  return workloadOf(objects.subject, (ref) => find(objects, ref));
}

export function templateOfWorkload({ ref, object }: ReferencedWorkload): PodTemplate | undefined {
  return ref.kind === POD_TEMPLATE ? object.template : object.spec?.template;
}

/** The template that was applied last, which a DaemonSet no longer has after an abort. */
export function appliedTemplateOf(workload: SeenWorkload): PodTemplate | undefined {
  return workload.displaced ? workload.displaced.template : templateOfWorkload(workload);
}

/** The Rollout with the template that was applied to its workload. Unlike the controller's, it need not be valid. */
export function resolved(objects: RolloutObjects): Rollout {
  const { subject } = objects;
  const workload = workloadIn(objects);
  return workload ? { ...subject, spec: { ...subject.spec, template: appliedTemplateOf(workload) } } : subject;
}

/** The Rollout under the strategy that routes its traffic, which is an earlier one while the spec's cannot take over. */
export function asRouted(rollout: Rollout): Rollout {
  const strategy = recordedStrategy(handedOver(rollout));
  return strategy ? { ...rollout, spec: { ...rollout.spec, strategy } } : rollout;
}

/** Lets the controller's own rules read revisions and traffic. It knows nothing of time, so no wait has ended. */
export function snapshotOf(objects: RolloutObjects, children: Snapshot['children'] = []): Snapshot {
  const mustBeReadable = (ref: Ref): void => {
    if (objects.denied.includes(ref.kind.kind)) throw new UnusableObject(ref, `you may not read ${ref.kind.plural}`);
  };
  return {
    now: 0,
    options: { settleSeconds: 0, verifyWeights: false },
    rollout: objects.subject,
    workload: runnerOf(objects),
    children,
    canRead: ({ kind }) => !objects.denied.includes(kind),
    obstacle: ({ kind, plural }) => (objects.denied.includes(kind) ? `you may not read ${plural}` : undefined),
    original: () => ({ cause: 'only a controller compares contents' }),
    get(ref) {
      mustBeReadable(ref);
      return find(objects, ref);
    },
    list(kind, namespace) {
      mustBeReadable({ kind, namespace, name: '' });
      return objects.others.filter(
        (object) => object.kind === kind.kind && (object.metadata.namespace ?? '') === namespace,
      );
    },
    ownedBy: (kind, owner) => (owner ? ownedBy(objects, kind, owner) : []),
    podsOf: () => ({ pods: undefined }),
    stampSeenAt: () => 0,
    answer: () => undefined,
    failure: undefined,
    isRefused: () => false,
  };
}

function find({ others }: RolloutObjects, ref: Ref): KubeObject | undefined {
  return others.find(
    ({ kind, metadata }) =>
      kind === ref.kind.kind && metadata.name === ref.name && metadata.namespace === ref.namespace,
  );
}
