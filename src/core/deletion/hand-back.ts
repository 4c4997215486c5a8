// A Rollout that has scaled its workload down is being deleted. Its finalizer keeps its pods until the workload's serve.

import { normalEvent, type RolloutEvent, warningEvent } from '../../api/changes.ts';
import { DEPLOYMENT, describeRef } from '../../api/kinds.ts';
import { controllerOf } from '../../api/objects.ts';
import type { Copy } from '../../workloads/config/record.ts';
import { hasTemplateOf, scalesWorkloadDown } from '../../workloads/referenced.ts';
import type { Revision } from '../../workloads/workload.ts';
import { Gate, type Write } from '../gate/gate.ts';
import type { MoveOf } from '../gate/moves.ts';
import { routeResets } from '../gate/route-resets.ts';
import type { Refusal } from '../model/blockers.ts';
import { conditionOf } from '../model/conditions.ts';
import type { HandBackState } from '../model/deletion.ts';
import { hasHash } from '../observe/claims.ts';
import { type Decision, NOTHING, separately } from '../report/decision.ts';
import { type Deletion, decisionOf, type HandBackDecision, RESTORED, type Step } from './report.ts';

export interface Departure extends Deletion, Pick<HandBackState, 'claimed' | 'routes' | 'trouble'> {
  /** Its own, and if none of those serves, all of the namespace. */
  revisions: readonly Revision[];
  /** Whether it has any Service or DestinationRule, since those that could not be read are not among the claimed. */
  hasClaims: boolean;
  /** Whether the original, which the workload's pods get, is known to have the content of this copy. */
  isApplied(copy: Copy): boolean;
  settleMs: number;
  /** Since when this controller has found nothing to do at this stage but wait. */
  since(stage: string): number;
}

type Stage = MoveOf<'hand-back'>['stage'];

export function handBack(departure: Departure): HandBackDecision {
  const { rollout, referenced, trouble } = departure;
  const done = (writes: Write[]): Decision => ({ ...NOTHING, status: rollout.status ?? {}, chains: [writes] });
  if (!scalesWorkloadDown(rollout)) return done(new Gate().writesFor({ kind: 'remove-finalizer', rollout }));
  const { state, keepsRevisions } = observeHandBack(departure);
  if (!referenced && trouble)
    return decisionOf(
      departure,
      { awaited: `its workload; ${trouble}`, retreats: keepsRevisions && controlsTraffic(departure) },
      [],
    );

  const letGo = (event?: RolloutEvent): Decision => done(writesAt('finalizer', state, event));
  if (!referenced || referenced.object.metadata.deletionTimestamp) return letGo();
  const name = describeRef(referenced.ref);
  if (!state.referenced) {
    const message = `The Rollout's pods go on serving as orphans, so ${name} is left as it is; scale it up before you delete them`;
    return letGo(warningEvent('HandBackSkipped', message));
  }
  if (refusalAt('scale-up', state)) {
    const what = rollout.spec.config ? 'template and configuration' : 'template';
    const awaited = `${name} to have the stable revision's ${what}, since its own has not been promoted; apply that ${what} again, or scale it up yourself to accept its own`;
    return decisionOf(departure, { awaited, held: true, retreats: true }, []);
  }

  const scaleUp = writesAt('scale-up', state);
  const step = state.keepsPods ? nextStep(departure, state, name, scaleUp) : hurry(state, scaleUp);
  if (scaleUp.length > 0 || state.isRestored) return decisionOf(departure, step, []);
  const warning = `${name} takes over with a template that is not known to be the stable revision's, and so may have passed no gate; check its image`;
  const restored = {
    type: RESTORED,
    status: 'True',
    reason: 'RolloutDeleted',
    message: `${name} has been given its pods back`,
  };
  return decisionOf(departure, step, state.isApproved ? [] : [warningEvent('UnapprovedTemplate', warning)], [restored]);
}

function observeHandBack(departure: Departure): {
  state: HandBackState;
  keepsRevisions: boolean;
} {
  const { now, rollout, referenced, revisions, claimed, routes, trouble } = departure;
  const { finalizers = [], uid } = rollout.metadata;
  const stableHash = rollout.status?.stableRS;
  const isStable = ({ hash }: Revision): boolean => hash === stableHash;
  const ownerOf = ({ object }: Revision): string | undefined => object && controllerOf(object)?.uid;
  const own = revisions.filter((each) => ownerOf(each) === uid && !each.object?.metadata.deletionTimestamp);
  const isOrphaning =
    finalizers.includes('orphan') || revisions.some((each) => isStable(each) && !ownerOf(each) && each.available > 0);
  const keepsRevisions = !isOrphaning && !finalizers.includes('foregroundDeletion');

  const serving = own.filter(({ available }) => available > 0);
  const stable = own.find(isStable) ?? revisions.find(isStable);
  const runs = (revision: Revision): boolean =>
    referenced !== undefined && hasTemplateOf(referenced, revision) && revision.copies.every(departure.isApplied);
  const isRestored = conditionOf(rollout.status?.conditions, RESTORED) !== undefined;
  // Without room to surge, a retreat leaves a moment with no pod. That approves no template, and ends no wait.
  const mayBeRetreating =
    (rollout.status?.abort === true || isRestored) && rollout.spec.replicas !== 0 && controlsTraffic(departure);
  // A Deployment adopts ReplicaSets that have lost their owner and scales them away, so beside one no orphan lasts.
  const needsNoPods =
    referenced && (referenced.object.metadata.deletionTimestamp || (isOrphaning && referenced.ref.kind !== DEPLOYMENT));
  const state = {
    now,
    rollout,
    claimed,
    routes,
    isRestored,
    settlesAt: Number.POSITIVE_INFINITY,
    ...(needsNoPods ? { referenced: undefined, trouble: undefined } : { referenced, trouble }),
    keepsPods: keepsRevisions && (serving.length > 0 || mayBeRetreating),
    isApproved: stable ? runs(stable) : !stableHash && serving.every(runs),
    // Where the stable cannot serve, the other revisions' pods are better than none.
    hasOtherRevisions:
      serving.some((each) => each === stable) && own.some((each) => each !== stable && each.size > 0 && !runs(each)),
  };
  return { state, keepsRevisions };
}

/** Each stage keeps requests served by itself: without a hash a Service selects the pods of both. */
function nextStep(departure: Departure, state: HandBackState, name: string, scaleUp: Write[]): Step {
  const retreats = controlsTraffic(departure);
  if (scaleUp.length > 0) return { awaited: `${name} to be scaled up`, chains: [scaleUp], retreats };
  const refusal = refusalAt('selectors', state);
  if (refusal?.reason === 'pods')
    return { awaited: `pods of ${name}: ${refusal.available} of ${refusal.needed} are available`, retreats };
  if (refusal)
    return {
      awaited: 'the pods of other revisions to stop, since the Services would select those too',
      retreats: true,
    };

  const chains = separately(writesAt('selectors', state));
  const trouble = state.trouble ? `; ${state.trouble}` : '';
  if (chains.length > 0 || trouble) return { awaited: `the Services to select the pods of ${name}${trouble}`, chains };
  const stage = routeResets(state.routes).length > 0 ? 'routes' : 'finalizer';
  const settled = { ...state, settlesAt: departure.since(stage) + departure.settleMs };
  if (refusalAt(stage, settled)) return { awaited: `traffic to settle on ${name}`, until: settled.settlesAt };
  const writes = writesAt(stage, settled, normalEvent('HandedBack', `${name} serves again`));
  return {
    awaited: stage === 'routes' ? 'the routes to lead to the stable Service' : 'the Rollout to go',
    chains: separately(writes),
  };
}

/** The Rollout's pods are going or serve nobody, so a wait would keep nothing. Its routes are reset once it has gone. */
function hurry(state: HandBackState, scaleUp: Write[]): Step {
  const unhashing = separately(writesAt('selectors', state));
  const chains = scaleUp.length > 0 ? [scaleUp, ...unhashing] : [...unhashing, writesAt('finalizer', state)];
  return { awaited: 'the workload to be scaled up', chains };
}

/** Once the Services select the workload's pods too, a retreat would put their hashes back. */
function controlsTraffic({ hasClaims, claimed }: Departure): boolean {
  return !hasClaims || claimed.some(hasHash);
}

function refusalAt(stage: Stage, state: HandBackState): Refusal | undefined {
  return new Gate().refusalOf({ kind: 'hand-back', state, stage });
}

function writesAt(stage: Stage, state: HandBackState, event?: RolloutEvent): Write[] {
  return new Gate().writesFor({ kind: 'hand-back', state, stage, event });
}
