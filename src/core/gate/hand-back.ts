// A Rollout that has scaled its workload down is being deleted. Its finalizer keeps its pods until the workload's serve.
import { DEPLOYMENT, describeRef } from '../../api/kinds.ts';
import { POD_HASH, REPLACED, TEMPLATE_DIGEST } from '../../api/labels.ts';
import { diff } from '../../api/merge-patch.ts';
import { controllerOf, type KubeObject, type ReplicaSet } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import {
  type Decision,
  NOTHING,
  normalEvent,
  patchWrite,
  type RolloutEvent,
  type Write,
  warningEvent,
} from '../decision.ts';
import { withoutAdditions } from '../pods/additions.ts';
import { normalisedTemplate, templateDigest } from '../rollout/template.ts';
import type { Workload } from '../rollout/workload.ts';
import { conditionOf, type Finding } from '../status/conditions.ts';
import { type Deletion, decisionOf, type HandBackDecision, RESTORED, type Step } from '../status/deletion.ts';
import { hashesOf, unhash } from './release.ts';
import { finalizerWrite, replacedOf, scalesWorkloadDown } from './workload.ts';

export interface Departure extends Deletion {
  /** Its own, and if none of those serves, all of the namespace. */
  replicaSets: readonly ReplicaSet[];
  /** Its Services and DestinationRule. */
  claimed: readonly KubeObject[];
  /** Whether it has any, since those that could not be read are left out. */
  hasClaims: boolean;
  /** The writes that would reset its routes. */
  resets: Write[];
  settleMs: number;
  /** Since when this controller has found nothing to do at this stage but wait. */
  since(stage: string): number;
  /** Why the workload, a Service or a route could not be read, and so is missing here. */
  trouble: string | undefined;
}

export function handBack(departure: Departure): HandBackDecision {
  const { rollout, workload, replicaSets, trouble } = departure;
  if (!scalesWorkloadDown(rollout)) return letGo(rollout);
  const { finalizers = [], uid } = rollout.metadata;
  const stableHash = rollout.status?.stableRS;
  const isStable = ({ metadata }: KubeObject): boolean =>
    stableHash !== undefined && metadata.labels?.[POD_HASH] === stableHash;
  const own = replicaSets.filter((each) => controllerOf(each)?.uid === uid && !each.metadata.deletionTimestamp);
  const isOrphaning =
    finalizers.includes('orphan') ||
    replicaSets.some((each) => isStable(each) && !controllerOf(each) && availableIn(each) > 0);
  const keepsReplicaSets = !isOrphaning && !finalizers.includes('foregroundDeletion');
  if (!workload && trouble) {
    const retreats = keepsReplicaSets && controlsTraffic(departure);
    return decisionOf(departure, { awaited: `its workload; ${trouble}`, retreats }, []);
  }
  if (!workload || workload.object.metadata.deletionTimestamp) return letGo(rollout);
  // A Deployment adopts ReplicaSets that have lost their owner and scales them away, so beside one no orphan lasts.
  if (isOrphaning && workload.ref.kind !== DEPLOYMENT) {
    const message = `The Rollout's pods go on serving as orphans, so ${describeRef(workload.ref)} is left as it is; scale it up before you delete them`;
    return letGo(rollout, warningEvent('HandBackSkipped', message));
  }

  const serving = own.filter((each) => availableIn(each) > 0);
  const keepsPods = keepsReplicaSets && (serving.length > 0 || mayBeRetreating(departure));
  const stable = own.find(isStable) ?? replicaSets.find(isStable);
  const runs = (replicaSet: ReplicaSet): boolean => hasTemplateOf(workload, replicaSet);
  const isApproved = stable ? runs(stable) : !stableHash && serving.every(runs);
  if (!isApproved && keepsPods && sizeOf(workload) === 0) return decisionOf(departure, hold(workload), []);

  const restoring = restore(rollout, workload);
  // Where the stable cannot serve, the other revisions' pods are better than none.
  const hasOthers =
    stable && serving.includes(stable) && own.some((each) => each !== stable && each.spec.replicas > 0 && !runs(each));
  const step = keepsPods ? nextStep(departure, workload, restoring, hasOthers === true) : hurry(departure, restoring);
  const isNews = restoring.length === 0 && !conditionOf(rollout.status?.conditions, RESTORED);
  const warning = `${describeRef(workload.ref)} takes over with a template that is not known to be the stable revision's, and so may have passed no gate; check its image`;
  const events = isNews && !isApproved ? [warningEvent('UnapprovedTemplate', warning)] : [];
  const message = `${describeRef(workload.ref)} has been given its pods back`;
  const restored: Finding[] = isNews ? [{ type: RESTORED, status: 'True', reason: 'RolloutDeleted', message }] : [];
  return decisionOf(departure, step, events, restored);
}

/** Each stage keeps requests served by itself: without a hash a Service selects the pods of both. */
function nextStep(departure: Departure, workload: Workload, restoring: Write[], hasOthers: boolean): Step {
  const { now, rollout, claimed, resets, settleMs, since, trouble } = departure;
  const name = describeRef(workload.ref);
  const retreats = controlsTraffic(departure);
  if (restoring.length > 0) return { awaited: `${name} to be scaled up`, chains: [restoring], retreats };
  const needed = Math.min(sizeOf(workload), replicasOf(rollout));
  const { metadata, status } = workload.object as ReplicaSet;
  const available =
    (status?.observedGeneration ?? 0) < (metadata.generation ?? 0) ? 0 : (status?.availableReplicas ?? 0);
  if (available < needed) return { awaited: `pods of ${name}: ${available} of ${needed} are available`, retreats };

  const selecting = `the Services to select the pods of ${name}`;
  const unhashing = claimed.map((object) => unhash(object, rollout.metadata.name)).filter((chain) => chain.length > 0);
  if (unhashing.length > 0 && hasOthers)
    return {
      awaited: 'the pods of other revisions to stop, since the Services would select those too',
      retreats: true,
    };
  if (unhashing.length > 0 || trouble)
    return { awaited: trouble ? `${selecting}; ${trouble}` : selecting, chains: unhashing };
  const until = since(resets.length > 0 ? 'selectors' : 'routes') + settleMs;
  if (now < until) return { awaited: `traffic to settle on ${name}`, until };
  if (resets.length > 0)
    return { awaited: 'the routes to lead to the stable Service', chains: resets.map((write) => [write]) };
  return {
    awaited: 'the Rollout to go',
    chains: [[finalizerWrite(rollout, false, normalEvent('HandedBack', `${name} serves again`))]],
  };
}

/** Once the Services select the workload's pods too, a retreat would put their hashes back. */
function controlsTraffic({ hasClaims, claimed }: Departure): boolean {
  return !hasClaims || claimed.some((object) => hashesOf(object).length > 0);
}

/** Without room to surge, a retreat leaves a moment with no pod. That approves no template, and ends no wait. */
function mayBeRetreating(departure: Departure): boolean {
  const { spec, status } = departure.rollout;
  const hasBegun = status?.abort === true || conditionOf(status?.conditions, RESTORED) !== undefined;
  return hasBegun && spec.replicas !== 0 && controlsTraffic(departure);
}

/** The Rollout's pods are going or serve nobody, so a wait would keep nothing. Its routes are reset once it has gone. */
function hurry({ rollout, claimed }: Departure, restoring: Write[]): Step {
  const unhashing = claimed.map((object) => unhash(object, rollout.metadata.name));
  return {
    awaited: 'the workload to be scaled up',
    chains: restoring.length > 0 ? [restoring, ...unhashing] : [...unhashing, [finalizerWrite(rollout, false)]],
  };
}

/** The Rollout's pods keep requests served, so nothing calls for a revision that nobody has approved. */
function hold({ ref }: Workload): Step {
  return {
    awaited: `${describeRef(ref)} to have the stable revision's template, since its own has not been promoted; apply that template again, or scale it up yourself to accept its own`,
    held: true,
    retreats: true,
  };
}

/** A workload at 0 is always scaled up, since an autoscaler leaves one alone. */
function restore(rollout: Rollout, workload: Workload): Write[] {
  const { ref, object } = workload;
  const size = sizeOf(workload);
  if (size > 0 && conditionOf(rollout.status?.conditions, RESTORED)) return [];
  const replicas = Math.max(replicasOf(rollout), size + replacedOf(object));
  const patch = diff(
    { metadata: { annotations: { [REPLACED]: object.metadata.annotations?.[REPLACED] } }, spec: { replicas: size } },
    { metadata: { annotations: {} }, spec: { replicas } },
  );
  const event = normalEvent('ScalingWorkload', `Scaled ${describeRef(ref)} from ${size} to ${replicas}`);
  return patch ? [patchWrite(ref, object, patch, replicas === size ? undefined : event)] : [];
}

/** Nothing is owed, or nothing is there to be given it. */
function letGo(rollout: Rollout, event?: RolloutEvent): Decision {
  return { ...NOTHING, status: rollout.status ?? {}, chains: [[finalizerWrite(rollout, false, event)]] };
}

function hasTemplateOf({ object }: Workload, replicaSet: ReplicaSet): boolean {
  const template = object.spec?.template ?? {};
  return (
    replicaSet.metadata.annotations?.[TEMPLATE_DIGEST] === templateDigest(template) ||
    normalisedTemplate(withoutAdditions(replicaSet.spec.template, replicaSet)) ===
      normalisedTemplate(withoutAdditions(template))
  );
}

function replicasOf({ spec }: Rollout): number {
  return Math.max(1, spec.replicas ?? 1);
}

function sizeOf({ object }: Workload): number {
  return object.spec?.replicas ?? 1;
}

export function availableIn({ spec, status }: ReplicaSet): number {
  return Math.min(spec.replicas, status?.availableReplicas ?? 0);
}
