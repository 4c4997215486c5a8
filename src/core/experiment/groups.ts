// Each template's pods and Service: what there is of them, and whether they are ready for use.
import { isOutcome } from '../../api/analysis.ts';
import type { Experiment, ExperimentTemplate } from '../../api/experiment.ts';
import { describeRef, EXPERIMENT, type Kind, REPLICA_SET, type Ref, SERVICE } from '../../api/kinds.ts';
import { EXPERIMENT_TEMPLATE, POD_HASH } from '../../api/labels.ts';
import { controllerOf, type KubeObject, type ReplicaSet, type Service } from '../../api/objects.ts';
import { parseTime, timestamp } from '../../api/time.ts';
import { armOf } from './arms.ts';
import { DEFAULT_DEADLINE_SECONDS } from './check.ts';
import { isOwn, refBeside, type TemplateStatus, type Trial } from './trial.ts';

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
  hash: string;
  replicas: number;
  pods: Slot<ReplicaSet>;
  /** Absent unless the template asks for one. */
  service: Slot<Service> | undefined;
  previous: TemplateStatus | undefined;
}

type State = Pick<TemplateStatus, 'status' | 'message'>;

export function groupsOf(trial: Trial): Group[] {
  const { metadata, spec, status } = trial.experiment;
  const services = trial.ownedBy(SERVICE, trial.experiment);
  return spec.templates.map((template) => {
    const names = armOf(metadata.name, template);
    const slot = <T extends KubeObject>(kind: Kind, name: string, owned: readonly KubeObject[]): Slot<T> =>
      slotOf(trial, refBeside(trial, kind, madeFor(template.name, owned)?.metadata.name ?? name), template);
    const pods = slot<ReplicaSet>(REPLICA_SET, names.replicaSet, trial.replicaSets);
    const previous = status?.templateStatuses?.find(({ name }) => name === template.name);
    return {
      template,
      hash: pods.object?.metadata.labels?.[POD_HASH] ?? previous?.podTemplateHash ?? names.hash,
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

function slotOf<T extends KubeObject>(trial: Trial, ref: Ref, { name }: ExperimentTemplate): Slot<T> {
  const found = trial.get(ref) as T | undefined;
  const isUsable = found && isOwn(trial, found) && madeFor(name, [found]) && !found.metadata.deletionTimestamp;
  return isUsable ? { ref, object: found, occupant: undefined } : { ref, object: undefined, occupant: found };
}

export function templateStatusOf(trial: Trial, group: Group): TemplateStatus {
  const { template, hash, pods, service, previous } = group;
  const found = { ...previous, name: template.name, ...countsOf(pods.object), podTemplateHash: hash };
  const entry = { ...found, serviceName: service?.object?.metadata.name };
  if (isOutcome(previous?.status)) return entry;
  const next = withState(entry, stateOf(trial, group), trial.now);
  if ((deadlineOf(trial, next) ?? Number.POSITIVE_INFINITY) > trial.now) return next;
  const message = `not available within progressDeadlineSeconds (${deadlineSeconds(trial)}): ${next.message}`;
  return withState(next, { status: 'Failed', message }, trial.now);
}

export function countsOf(
  replicaSet: ReplicaSet | undefined,
): Pick<TemplateStatus, 'replicas' | 'updatedReplicas' | 'readyReplicas' | 'availableReplicas'> {
  const { replicas = 0, readyReplicas = 0, availableReplicas = 0 } = replicaSet?.status ?? {};
  return { replicas, updatedReplicas: replicas, readyReplicas, availableReplicas };
}

export function withState(entry: TemplateStatus, { status, message }: State, now: number): TemplateStatus {
  const stands = entry.status === status && parseTime(entry.lastTransitionTime) !== undefined;
  return { ...entry, status, message, lastTransitionTime: stands ? entry.lastTransitionTime : timestamp(now) };
}

/** It counts from when the pods began to be awaited, so that one which comes and goes cannot put it off. */
export function deadlineOf(trial: Trial, { status, lastTransitionTime }: TemplateStatus): number | undefined {
  if (status !== 'Progressing') return undefined;
  return (parseTime(lastTransitionTime) ?? trial.now) + deadlineSeconds(trial) * 1000;
}

function deadlineSeconds({ experiment }: Trial): number {
  return experiment.spec.progressDeadlineSeconds ?? DEFAULT_DEADLINE_SECONDS;
}

function stateOf(trial: Trial, { pods, service, replicas }: Group): State {
  const obstacles = [pods, service].flatMap((slot) => (slot && obstacleTo(trial, slot)) ?? []);
  const obstacle = obstacles.find(({ status }) => status === 'Error') ?? obstacles[0];
  if (obstacle) return obstacle;
  const { spec, status } = pods.object ?? {};
  const available = Math.min(spec?.replicas ?? 0, status?.availableReplicas ?? 0);
  if (pods.object && available >= replicas) {
    return service && !service.object ? waiting(`waiting for ${describeRef(service.ref)}`) : { status: 'Running' };
  }
  const fault = status?.conditions?.find((each) => each.type === 'ReplicaFailure' && each.status === 'True');
  const cause = trial.failureOf(pods.ref)?.message ?? fault?.message;
  return waiting(`${available} of ${replicas} pods are available${cause ? `; ${cause}` : ''}`);
}

function obstacleTo(trial: Trial, { ref, object, occupant }: Slot<KubeObject>): State | undefined {
  if (object) return undefined;
  if (!occupant) {
    const failure = trial.failureOf(ref);
    return failure && { status: failure.isFinal ? 'Error' : 'Progressing', message: failure.message };
  }
  if (isLeaving(trial, occupant)) return waiting(`waiting for an earlier ${describeRef(ref)} to go`);
  const fix = ref.kind === SERVICE ? 'give the template another service.name' : 'rename the template';
  return { status: 'Error', message: `${describeRef(ref)} exists and was not made for this template; ${fix}` };
}

/** Whether it belongs to an Experiment that is over, or that the same Rollout is about to end. */
function isLeaving(trial: Trial, object: KubeObject): boolean {
  if (object.metadata.deletionTimestamp) return true;
  const owner = controllerOf(object);
  if (owner?.kind !== EXPERIMENT.kind || isOwn(trial, object)) return false;
  const other = trial.get(refBeside(trial, EXPERIMENT, owner.name)) as Experiment | undefined;
  if (other?.metadata.uid !== owner.uid || other.metadata.deletionTimestamp) return true;
  const parent = controllerOf(other)?.uid;
  const isSibling = parent !== undefined && parent === controllerOf(trial.experiment)?.uid;
  return isSibling || isOutcome(other.status?.phase) || other.spec?.terminate === true;
}

function waiting(message: string): State {
  return { status: 'Progressing', message };
}
