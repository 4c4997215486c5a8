import { refKey } from '../../api/kinds.ts';
import { limitsOf } from '../../api/limits.ts';
import type { Rollout } from '../../api/rollout.ts';
import { checksAt } from '../checks/checks.ts';
import { pluginStepsAt } from '../checks/step-plugins.ts';
import { stableCrashLoopOf } from '../guard/stable.ts';
import type { Guard } from '../model/guard.ts';
import { isHeld } from '../model/holds.ts';
import type { AppliedPolicy } from '../model/policy.ts';
import { recordedSide } from '../model/routing.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { ObservedState, Strategy, UpdateState } from '../model/state.ts';
import { stepsOf } from '../model/strategy.ts';
import type { Traffic } from '../model/traffic.ts';
import { weightedBackends } from '../observe/experiment-backends.ts';
import type { Observation } from '../observe/observe.ts';
import { restartOf } from '../observe/pods.ts';
import { observeTraffic } from '../observe/traffic.ts';
import { holdsOfSpec, holdsOfUpdate } from './holds.ts';
import { holdsOfPolicies, policyStateOf } from './policies.ts';

/** What was observed, as it bears on an update that stands here. One pass may go through several such states. */
export function observedState(
  snapshot: Snapshot,
  observation: Observation,
  update: UpdateState,
  guard: Guard,
  unapproved: readonly AppliedPolicy[] = [],
): ObservedState {
  const { now, workload, get, podsOf } = snapshot;
  const { rollout, referenced, placement, config, copyNeeds, leaving, faults, ownedChecks: owned } = observation;
  const { all: revisions, current, isSettling } = observation.revisions;
  const stable = update.phase === 'completed' ? current : observation.revisions.stable;
  const traffic = trafficAt(snapshot, observation, update);
  const strategy = strategyOf(rollout, traffic);
  const { canary, blueGreen } = strategy;
  const limits = limitsOf(
    blueGreen ? { maxUnavailable: blueGreen.maxUnavailable ?? 0 } : canary,
    rollout.spec.replicas ?? 1,
  );
  const restart = restartOf(rollout, revisions, now);

  const policy = policyStateOf(snapshot, observation, update);
  const holds = [
    ...holdsOfSpec(observation, update, stable),
    ...(update.phase === 'updating' ? holdsOfPolicies(policy, unapproved, current.size > 0) : []),
  ];
  const { step, background } = checksAt(snapshot, rollout, current, update, !isHeld({ holds }, 'start'));
  const plugins = pluginStepsAt(snapshot, rollout, current, update);
  const checks = {
    step,
    background,
    plugins,
    owned,
    backends: weightedBackends(snapshot, rollout, step, traffic.settleMs),
  };
  const stableCrashing = stableCrashLoopOf(snapshot, rollout, stable);
  const pods = { workload, revisions, current, stable, restart, placement, referenced, guard, stableCrashing, podsOf };
  const rest = { config, copyNeeds, isSettling, traffic, leaving, faults, policy };
  const state = { now, rollout, strategy, limits, update, checks, holds, get, ...pods, ...rest };
  return { ...state, holds: [...holds, ...holdsOfUpdate(state)] };
}

function strategyOf(rollout: Rollout, { stableOnlyRules }: Traffic): Strategy {
  const { canary = {}, blueGreen } = rollout.spec.strategy ?? {};
  const routed = canary.trafficRouting !== undefined || blueGreen !== undefined;
  // A rule that leads only to the stable has a share that nobody knows, so the stable can spare no pod.
  const dynamic = routed && canary.dynamicStableScale === true && stableOnlyRules.length === 0;
  const capped = !routed || (dynamic && canary.maxSurge !== undefined);
  return { canary, blueGreen, steps: stepsOf(rollout), routed, dynamic, capped };
}

function trafficAt(
  snapshot: Snapshot,
  { rollout, traffic, leaving }: Observation,
  { stableSide }: UpdateState,
): Traffic {
  // A promotion with pingPong swaps the backends.
  if (stableSide !== recordedSide(rollout))
    return observeTraffic(snapshot, rollout, stableSide, traffic.experimentBackends);
  if (!leaving) return traffic;
  const released = leaving.idle.map(({ ref }) => refKey(ref));
  return { ...traffic, splitters: traffic.splitters.filter(({ ref }) => !released.includes(refKey(ref))) };
}
