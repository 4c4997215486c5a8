import { isInPlace } from '../../api/in-place/rollout.ts';
import type { Rollout } from '../../api/rollout.ts';
import { nextOf } from '../../api/time.ts';
import { UnusableObject } from '../../routers/router.ts';
import { callDueAt } from '../checks/step-plugin-entries.ts';
import { nextCall } from '../checks/step-plugins.ts';
import { blocksApply } from '../gate/field-ownership.ts';
import { deploymentWrites, podMetadataWrites, type Write } from '../gate/gate.ts';
import { deploymentOf } from '../model/in-place.ts';
import type { Question, Snapshot, ToConfirm } from '../model/snapshot.ts';
import { abortOverdueAt, type ObservedState, type UpdateState, yieldsToWorkload } from '../model/state.ts';
import { LONGEST_CONFIRMATION_MS } from '../model/traffic.ts';
import { inPlaceSpec } from '../observe/in-place-spec.ts';
import { type Observation, observe } from '../observe/observe.ts';
import { observePlacement, overdueAt } from '../observe/placement.ts';
import { podOwnerSpec } from '../observe/pod-owner-spec.ts';
import { availableAt, restartTime } from '../observe/pods.ts';
import { type UsableSpec, usableSpec } from '../observe/usable-spec.ts';
import { checkWrites } from '../planner/checks.ts';
import { copyCreations, copyUpkeep, keptUntil } from '../planner/copies.ts';
import { experimentWrites } from '../planner/experiments.ts';
import { finalizerWrites } from '../planner/in-place.ts';
import { referencedWrites } from '../planner/referenced.ts';
import { scaleStableAlone } from '../planner/stable-alone.ts';
import { updateStateOf } from '../progress/commands.ts';
import { rejectionGraceEnds } from '../progress/cut-off.ts';
import { dueAt, PATIENCE } from '../progress/deadline.ts';
import { policyStateOf } from '../progress/policies.ts';
import { withCommands } from '../report/commands.ts';
import { awaitedConfig, withCopyKinds } from '../report/config.ts';
import { type Decision, type Evaluation, separately } from '../report/decision.ts';
import { deploymentStatusOf } from '../report/deployment-status.ts';
import { eventsOf } from '../report/events.ts';
import { invalid, waiting } from '../report/invalid.ts';
import { inStatusFormat } from '../report/kstatus.ts';
import { mostPodsShown, scaleStatus } from '../report/scale.ts';
import { statusOf } from '../report/status.ts';
import { adoptions, whileAdopting } from './adoption.ts';
import { objectsToConfirm, restsOnOriginals } from './confirm.ts';
import { evaluate } from './evaluate.ts';
import { whileFirstDeployIsHeld } from './first-deploy.ts';
import { holdingStill, whilePreparing, withInPlaceFields } from './in-place.ts';
import { needsEveryCrash, podInterestOf } from './pod-interest.ts';

/** All that Serin does for a Rollout, as a pure function of what it sees. */
export function decide(snapshot: Snapshot): Decision {
  return inStatusFormat(snapshot, withCommands(snapshot, decideForWorkload(snapshot)));
}

function decideForWorkload(snapshot: Snapshot): Decision {
  if (!isInPlace(snapshot.rollout)) return orUnrunnable(snapshot, () => decideWith(snapshot, usableSpec(snapshot)));
  const decision = orUnrunnable(
    snapshot,
    () => whilePreparing(snapshot) ?? decideWith(snapshot, specInPlace(snapshot)),
  );
  return withInPlaceFields(snapshot, decision);
}

function specInPlace(snapshot: Snapshot): UsableSpec {
  const placement = observePlacement(snapshot);
  return placement ? podOwnerSpec(snapshot, placement) : inPlaceSpec(snapshot);
}

function orUnrunnable(snapshot: Snapshot, decideReadable: () => Decision): Decision {
  try {
    return decideReadable();
  } catch (error) {
    if (!(error instanceof UnusableObject)) throw error;
    return unrunnable(snapshot, [error.message], [error.ref]);
  }
}

function unrunnable(snapshot: Snapshot, problems: readonly string[], toConfirm: ToConfirm[]): Decision {
  return { ...invalid(snapshot, problems), chains: separately(scaleStableAlone(snapshot)), toConfirm };
}

function unstarted(snapshot: Snapshot, observation: Observation): Decision {
  const { faults, config, toConfirm } = observation;
  const decision =
    faults.spec.length > 0
      ? unrunnable(snapshot, faults.spec, toConfirm)
      : {
          ...waiting(snapshot, [awaitedConfig(config), snapshot.failure].filter(Boolean).join('; ')),
          wakeAt: nextOf(snapshot.now, [config.settlesAt]),
        };
  const creations = copyCreations(observation);
  if (creations.length === 0) return decision;
  const status = withCopyKinds(decision.status, observation.rollout);
  return { ...decision, status, chains: [...decision.chains, ...separately(creations)] };
}

function decideWith(snapshot: Snapshot, usable: UsableSpec): Decision {
  if (!usable.rollout && usable.referenced?.ref.kind.inPlace) return holdingStill(snapshot, usable.problems);
  if (!usable.rollout) return unrunnable(snapshot, usable.problems, usable.toConfirm);
  const claims = adoptions(snapshot, usable.rollout);
  const adopting = whileAdopting(snapshot, usable.rollout, claims);
  if (adopting) return adopting;

  const observation = observe(snapshot, usable, usable.rollout);
  const { faults, rollout, revisions } = observation;
  // A Rollout that has never run has nothing to retreat to.
  if (!rollout.status?.stableRS && (faults.spec.length > 0 || revisions.isSettling))
    return unstarted(snapshot, observation);

  const update = updateStateOf(observation, snapshot.now);
  const policy = policyStateOf(snapshot, observation, update);
  const decision = whileFirstDeployIsHeld(snapshot, observation, policy) ?? run(snapshot, observation, update, claims);
  return { ...decision, revision: { number: revisions.current.number, grants: policy.grants } };
}

function run(snapshot: Snapshot, observation: Observation, update: UpdateState, claims: Write[]): Decision {
  const { rollout, revisions, toConfirm } = observation;
  const evaluation = evaluate(snapshot, observation, update);
  const { state, gate } = evaluation;
  const scale = scaleStatus(snapshot, state);
  const status = {
    ...statusOf(evaluation, snapshot.failure),
    ...scale.fields,
    collisionCount: revisions.collisionCount,
  };
  const deployment = deploymentOf(state);
  const deploymentStatus = deployment && deploymentStatusOf(state, deployment, status, mostPodsShown(snapshot, state));
  const moves = gate.rolloutWrites(state, snapshot.rollout as Rollout);
  return {
    status,
    events: eventsOf(state, status, scale.warning),
    chains: [
      ...moves,
      ...separately([
        ...experimentWrites(gate, state),
        ...claims,
        ...copyCreations(state),
        ...copyUpkeep(gate, state),
        ...checkWrites(gate, state, status),
        ...(isInPlace(snapshot.rollout)
          ? finalizerWrites(gate, state, snapshot.rollout, moves.flat())
          : referencedWrites(gate, state, status.phase)),
        ...podMetadataWrites(state),
      ]),
      // A write to the Deployment that hangs must delay no other.
      deployment ? deploymentWrites(deployment, rollout.metadata.name, deploymentStatus) : [],
    ].filter((chain) => chain.length > 0),
    isEvaluated: true,
    blocksApply: blocksApply(state),
    questions: questions(state),
    stepCall: nextCall(state.checks.plugins, state.now),
    pods: podInterestOf(evaluation, status),
    confirmPodsOf: needsEveryCrash(evaluation) ? state.current.hash : undefined,
    wakeAt: wakeAt(evaluation),
    confirmsOriginals: restsOnOriginals(state),
    toConfirm: [...toConfirm, ...objectsToConfirm(state, gate.moves)],
  };
}

function questions({ traffic }: ObservedState): Question[] {
  return traffic.splitters.flatMap(({ ref, stamp, confirmed, confirmation }) =>
    stamp?.pending && typeof confirmed === 'object' && !confirmation?.confirmed ? [{ ref, probe: confirmed }] : [],
  );
}

/** The next moment at which time alone could change the decision. */
function wakeAt({ state, progress }: Evaluation): number | undefined {
  const { traffic, checks, leaving, holds, intent, strategy, restart, revisions, guard, stableCrashing } = state;
  const settling =
    strategy.routed || yieldsToWorkload(state)
      ? [...traffic.splitters, ...traffic.selectors, ...traffic.lost, ...checks.backends]
      : [];
  return nextOf(state.now, [
    ...holds.map(({ until }) => until),
    ...(state.policy.candidate || state.policy.isStrategyKept
      ? state.policy.applied.map(({ changesAt }) => changesAt)
      : []),
    ...intent.targets.map(({ scaleDownAt }) => scaleDownAt),
    ...[...settling, ...(leaving?.deleted ?? [])].map(({ settlesAt }) => settlesAt),
    ...(leaving?.busy ?? []).map(({ stamp }) => stamp && stamp.at + LONGEST_CONFIRMATION_MS),
    ...rejectionGraceEnds(state),
    ...(restart || state.placement
      ? revisions.flatMap((revision) => revision.pods.map((pod) => availableAt(pod, revision)))
      : []),
    ...(state.placement?.slots ?? []).map(overdueAt),
    ...state.config.copies.map(keptUntil),
    guard.actsAt,
    guard.changesAt,
    typeof stableCrashing === 'object' ? stableCrashing.changesAt : undefined,
    restartTime(state.rollout),
    checks.plugins.next && callDueAt(checks.plugins.next),
    dueAt(state, progress),
    dueAt(state, progress, PATIENCE),
    abortOverdueAt(state),
  ]);
}
