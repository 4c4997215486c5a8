// Each template's pods and Service: what there is of them, and whether they are ready for use.

import { isOutcome } from '../../api/analysis.ts';
import { DEFAULT_DEADLINE_SECONDS } from '../../api/checks/experiment.ts';
import type { Experiment, ExperimentTemplate } from '../../api/experiment.ts';
import { describeRef, EXPERIMENT, type Kind, type Ref, SERVICE } from '../../api/kinds.ts';
import { EXPERIMENT_TEMPLATE } from '../../api/labels.ts';
import { controllerOf, type KubeObject, type Service } from '../../api/objects.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import type { PodGroup } from '../../workloads/workload.ts';
import { namesOf } from './names.ts';
import { type ExperimentSnapshot, isOwn, refBeside, type TemplateStatus } from './snapshot.ts';

/** The place of an object that a template needs. */
export interface Slot<T> {
  ref: Ref;
  /** The template's own. */
  object: T | undefined;
  /** Another object that has the name. */
  occupant: KubeObject | undefined;
}

export interface Group {
  template: ExperimentTemplate;
  replicas: number;
  pods: PodGroup & Slot<KubeObject>;
  /** Absent unless the template asks for one. */
  service: Slot<Service> | undefined;
  previous: TemplateStatus | undefined;
}

type State = Pick<TemplateStatus, 'status' | 'message'>;

export function groupsOf(snapshot: ExperimentSnapshot): Group[] {
  const { experiment, workload, children } = snapshot;
  const { metadata, spec, status } = experiment;
  const services = snapshot.ownedBy(SERVICE, experiment);
  return spec.templates.map((template) => {
    const names = namesOf(metadata.name, template);
    const slot = <T extends KubeObject>(kind: Kind, name: string, owned: readonly KubeObject[]): Slot<T> =>
      slotOf(snapshot, refBeside(snapshot, kind, madeFor(template.name, owned)?.metadata.name ?? name), template);
    const found = slot(workload.kind, names.replicaSet, children);
    const previous = status?.templateStatuses?.find(({ name }) => name === template.name);
    const group = found.object ? workload.revisionOf(found.object) : workload.absentRevision(experiment, '');
    const pods = { ...group, ...found, hash: group.hash || (previous?.podTemplateHash ?? names.hash) };
    return {
      template,
      replicas: template.replicas ?? 1,
      pods,
      service: template.service && slot<Service>(SERVICE, names.service, services),
      previous,
    };
  });
}

/** By annotation and not by name, so that what Argo Rollouts made is taken over as it is. */
export function madeFor<T extends KubeObject>(template: string, owned: readonly T[]): T | undefined {
  return owned.find(({ metadata }) => metadata.annotations?.[EXPERIMENT_TEMPLATE] === template);
}

function slotOf<T extends KubeObject>(snapshot: ExperimentSnapshot, ref: Ref, { name }: ExperimentTemplate): Slot<T> {
  const found = snapshot.get(ref) as T | undefined;
  const isUsable = found && isOwn(snapshot, found) && madeFor(name, [found]) && !found.metadata.deletionTimestamp;
  return isUsable ? { ref, object: found, occupant: undefined } : { ref, object: undefined, occupant: found };
}

export function templateStatusOf(snapshot: ExperimentSnapshot, group: Group): TemplateStatus {
  const { template, pods, service, previous } = group;
  const found = { ...previous, name: template.name, ...countsOf(pods), podTemplateHash: pods.hash };
  const entry = { ...found, serviceName: service?.object?.metadata.name };
  if (isOutcome(previous?.status)) return entry;
  const next = withState(entry, stateOf(snapshot, group), snapshot.now);
  if ((deadlineOf(snapshot, next) ?? Number.POSITIVE_INFINITY) > snapshot.now) return next;
  const message = `not available within progressDeadlineSeconds (${deadlineSeconds(snapshot)}): ${next.message}`;
  return withState(next, { status: 'Failed', message }, snapshot.now);
}

export function countsOf(
  group: PodGroup | undefined,
): Pick<TemplateStatus, 'replicas' | 'updatedReplicas' | 'readyReplicas' | 'availableReplicas'> {
  const { pods = 0, ready = 0, available = 0 } = group?.reported ?? {};
  return { replicas: pods, updatedReplicas: pods, readyReplicas: ready, availableReplicas: available };
}

export function withState(entry: TemplateStatus, { status, message }: State, now: number): TemplateStatus {
  const stands = entry.status === status && parseTime(entry.lastTransitionTime) !== undefined;
  return { ...entry, status, message, lastTransitionTime: stands ? entry.lastTransitionTime : timestamp(now) };
}

/** It counts from when the pods began to be awaited, so that one which comes and goes cannot put it off. */
export function deadlineOf(
  snapshot: ExperimentSnapshot,
  { status, lastTransitionTime }: TemplateStatus,
): number | undefined {
  if (status !== 'Progressing') return undefined;
  return (parseTime(lastTransitionTime) ?? snapshot.now) + deadlineSeconds(snapshot) * 1000;
}

function deadlineSeconds({ experiment }: ExperimentSnapshot): number {
  return experiment.spec.progressDeadlineSeconds ?? DEFAULT_DEADLINE_SECONDS;
}

function stateOf(snapshot: ExperimentSnapshot, { pods, service, replicas }: Group): State {
  const obstacles = [pods, service].flatMap((slot) => (slot && obstacleTo(snapshot, slot)) ?? []);
  const obstacle = obstacles.find(({ status }) => status === 'Error') ?? obstacles[0];
  if (obstacle) return obstacle;
  const { available } = pods;
  if (pods.object && available >= replicas) {
    return service && !service.object ? waiting(`waiting for ${describeRef(service.ref)}`) : { status: 'Running' };
  }
  const cause = snapshot.failureOf(pods.ref)?.message ?? pods.failure?.message;
  return waiting(`${available} of ${replicas} pods are available${cause ? `; ${cause}` : ''}`);
}

function obstacleTo(snapshot: ExperimentSnapshot, { ref, object, occupant }: Slot<KubeObject>): State | undefined {
  if (object) return undefined;
  if (!occupant) {
    const failure = snapshot.failureOf(ref);
    return failure && { status: failure.isFinal ? 'Error' : 'Progressing', message: failure.message };
  }
  if (isLeaving(snapshot, occupant)) return waiting(`waiting for an earlier ${describeRef(ref)} to go`);
  const fix = ref.kind === SERVICE ? 'give the template another service.name' : 'rename the template';
  return { status: 'Error', message: `${describeRef(ref)} exists and was not made for this template; ${fix}` };
}

/** Whether it belongs to an Experiment that is over, or that the same Rollout is about to end. */
function isLeaving(snapshot: ExperimentSnapshot, object: KubeObject): boolean {
  if (object.metadata.deletionTimestamp) return true;
  const owner = controllerOf(object);
  if (owner?.kind !== EXPERIMENT.kind || isOwn(snapshot, object)) return false;
  const other = snapshot.get(refBeside(snapshot, EXPERIMENT, owner.name)) as Experiment | undefined;
  if (other?.metadata.uid !== owner.uid || other.metadata.deletionTimestamp) return true;
  const parent = controllerOf(other)?.uid;
  const isSibling = parent !== undefined && parent === controllerOf(snapshot.experiment)?.uid;
  return isSibling || isOutcome(other.status?.phase) || other.spec?.terminate === true;
}

function waiting(message: string): State {
  return { status: 'Progressing', message };
}
