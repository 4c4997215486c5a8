// What stands between a Rollout and its intent. The same blocker holds a step back and explains that in the status.

import { BACKENDS } from '../../routers/weights.ts';
import type { Revision } from '../../workloads/workload.ts';
import { Gate } from '../gate/gate.ts';
import { type GateState, trafficChangeOf } from '../gate/moves.ts';
import { sizeAfter } from '../gate/pods.ts';
import { podMetadataChanges } from '../gate/revision-changes.ts';
import type { Blocker } from '../model/blockers.ts';
import { activeChecks } from '../model/checks.ts';
import type { Hold } from '../model/holds.ts';
import { type Target, targetOf } from '../model/intent.ts';
import { basicSplit } from '../model/pod-split.ts';
import { hasPlacement, type WithPlacement } from '../model/replacement.ts';
import { canaryWeight, isServing, selectorsOf } from '../model/shares.ts';
import {
  abortOf,
  currentStep,
  isPromoting,
  isUpdating,
  type ObservedState,
  requiredOf,
  updating,
  yieldsToWorkload,
} from '../model/state.ts';
import { settingsAt } from '../model/steps.ts';
import type { Leaving } from '../model/traffic.ts';
import { isLastingHold } from '../progress/holds.ts';
import { creationOf } from './checks.ts';
import { replacementBlocker } from './replacements.ts';
import { selectorsToYield } from './selectors.ts';

type Found = Blocker | undefined;

/** Undefined once the step has been reached or, with no update under way, the stable has everything. */
export function blockerOf(state: GateState, gate: Gate): Found {
  if (state.leaving) return leavingRoutes(state, state.leaving);
  if (hasPlacement(state)) return inPlacement(state, gate);
  return isUpdating(state) ? inUpdate(state, gate) : onWayToStable(state, gate);
}

function inUpdate(state: GateState, gate: Gate): Found {
  const { intent, current, limits, strategy } = state;
  return (
    hold(state, isLastingHold) ??
    checks(state) ??
    trafficToReturn(state) ??
    pods(current, requiredOf(state, isPromoting(state) ? limits.replicas : targetOf(intent, current).size)) ??
    regrowth(state) ??
    backends(state) ??
    rejection(state) ??
    weight(state) ??
    (strategy.routed && gate.moves.some(trafficChangeOf) ? { kind: 'unwritten' } : undefined) ??
    (strategy.blueGreen ? undefined : settling(state)) ??
    sizes(state, gate) ??
    labels(state) ??
    hold(state, ({ blocks }) => !blocks.includes('deadline'))
  );
}

function onWayToStable(state: GateState, gate: Gate): Found {
  const { strategy, traffic, current, stable, limits } = state;
  // An abort that has moved all traffic away waits for no more pods.
  const needed = abortOf(state) && strategy.routed && !isServing(traffic, current.hash) ? 0 : limits.replicas;
  return (
    pods(stable, needed) ??
    weight(state) ??
    (abortOf(state) && rejection(state)) ??
    backends(state) ??
    leftovers(state, gate)
  );
}

/** A StatefulSet or DaemonSet has no traffic to move and no size to set. */
function inPlacement(state: WithPlacement<GateState>, gate: Gate): Found {
  const { intent, current, stable, limits } = state;
  if (!isUpdating(state)) return replacementBlocker(gate, state, pods(stable, targetOf(intent, stable).size));
  const size = isPromoting(state) ? limits.replicas : targetOf(intent, current).size;
  return (
    hold(state, isLastingHold) ??
    checks(state) ??
    replacementBlocker(gate, state, pods(current, requiredOf(state, size))) ??
    hold(state, ({ blocks }) => !blocks.includes('deadline'))
  );
}

function leavingRoutes(state: GateState, { busy, idle, faults, deleted }: Leaving): Blocker {
  if (faults[0]) return { kind: 'route-unknown', detail: faults[0] };
  if (busy.length === 0 && deleted[0]) return { kind: 'route-deleted', ref: deleted[0].ref };
  const cause = busy.length > 0 ? (stablePods(state) ?? settling(state)) : undefined;
  return { kind: 'route-leaving', refs: (busy.length > 0 ? busy : idle).map(({ ref }) => ref), cause };
}

/** A hold that stops the deadline is no blocker, since the Rollout is then reported as paused. */
function hold({ holds }: ObservedState, matches: (hold: Hold) => boolean): Found {
  const found = holds.find(matches);
  return found && { kind: 'hold', hold: found };
}

function checks(state: ObservedState): Found {
  const { step, plugins } = state.checks;
  const uncreated = activeChecks(state.checks).find(({ phase }) => phase === '');
  if (uncreated) {
    const creation = creationOf(state, uncreated);
    return { kind: 'uncreated-check', ref: uncreated.ref, detail: typeof creation === 'string' ? creation : undefined };
  }
  // A plugin step also waits for the plugins before it to be told that they are over.
  const entry = currentStep(state)?.plugin && (plugins.run ?? plugins.next);
  return (
    hold(state, ({ reason }) => reason === 'unwatched') ??
    (step && { kind: 'check', check: step }) ??
    (entry && { kind: 'plugin', entry })
  );
}

function pods(revision: Revision, needed: number): Found {
  return revision.object && revision.available >= needed ? undefined : { kind: 'pods', revision, needed };
}

function stablePods({ stable, intent }: GateState): Found {
  return pods(stable, targetOf(intent, stable).size);
}

/** The canary backend has more than the intent gives it, and the stable must take the rest. */
function trafficToReturn(state: GateState): Found {
  const { detour, split } = state.intent;
  const live = canaryWeight(state.traffic);
  if (detour !== 'return' && (live <= split.weight || updating(state)?.stableUnhealthy)) return undefined;
  return { kind: 'return', from: Math.ceil(live), to: split.weight, cause: stablePods(state) };
}

/** Without a router, a step that lowers the weight has done so only when the stable pods that it added are serving. */
function regrowth(state: ObservedState): Found {
  const { strategy, update, limits, stable } = state;
  if (strategy.routed || updating(state)?.stableUnhealthy || update.step === 0) return undefined;
  const stableAt = (step: number): number => basicSplit(limits, settingsAt(strategy.canary, step)).stable;
  const needed = stableAt(update.step);
  return needed > stableAt(update.step - 1) ? pods(stable, needed) : undefined;
}

function weight(state: GateState): Found {
  const { splitters } = state.traffic;
  const { split } = state.intent;
  // Traffic that an unhealthy stable cannot take back must not hold up the update that replaces it.
  const isExcused = updating(state)?.stableUnhealthy === true;
  const isBehind = (live: number): boolean => live < split.weight || (live > split.weight && !isExcused);
  for (const splitter of splitters) {
    const live = splitter.weights.find(isBehind);
    if (live === undefined) continue;
    const refusal = new Gate().refusalOf({ kind: 'split', state, splitter, split, level: 'normal' });
    const cause = refusal?.reason === 'settling' ? unconfirmedSelector(state) : undefined;
    return cause ?? { kind: 'weight', ref: splitter.ref, from: Math.round(live), to: split.weight, refusal };
  }
  const shared = isExcused ? undefined : splitters.find(({ arms }) => arms);
  return shared && { kind: 'experiment-weights', ref: shared.ref };
}

/** During an update only a backend to the current revision counts: a stable without pods could never be selected. */
function backends(state: GateState): Found {
  const { traffic, strategy, current, intent } = state;
  const [hashed] = selectorsToYield(state);
  if (yieldsToWorkload(state)) return hashed && { kind: 'hash', ref: hashed.ref };
  for (const backend of BACKENDS) {
    const revision = intent.backends[backend];
    if (isUpdating(state) && (revision !== current || (backend === 'stable' && !strategy.routed))) continue;
    const selector = selectorsOf(traffic, backend).find(({ hashes }) => hashes[backend] !== revision.hash);
    if (!selector) continue;
    const refusal = new Gate().refusalOf({ kind: 'select', state, selector, backend, revision, level: 'normal' });
    return { kind: 'selector', ref: selector.ref, revision, refusal };
  }
  return undefined;
}

function rejection({ traffic }: ObservedState): Found {
  const rejected = traffic.splitters.find((splitter) => splitter.rejection !== undefined);
  return rejected && { kind: 'unconfirmed', ref: rejected.ref, detail: rejected.rejection };
}

function unconfirmedSelector({ traffic }: ObservedState): Found {
  const found = traffic.selectors.find(({ stamp, confirmed }) => stamp?.pending && confirmed === false);
  return found && { kind: 'unconfirmed', ref: found.ref, detail: found.rejection };
}

function settling(state: ObservedState): Found {
  const { traffic, strategy } = state;
  const unconfirmed = traffic.splitters.find((splitter) => splitter.stamp?.pending);
  if (unconfirmed) return { kind: 'unconfirmed', ref: unconfirmed.ref, detail: unconfirmed.confirmation?.message };
  const fresh = strategy.routed
    ? [...traffic.splitters, ...traffic.selectors].find((object) => !object.settled)
    : undefined;
  return fresh && (unconfirmedSelector(state) ?? { kind: 'settling', ref: fresh.ref });
}

/** A promotion waits for the current revision alone. A step also waits for the others, as far as they can go. */
function sizes(state: GateState, gate: Gate): Found {
  const { strategy, current, intent } = state;
  const mayStall = strategy.routed || updating(state)?.stableUnhealthy || strategy.canary.replicaProgressThreshold;
  const off = intent.targets.find(({ revision, size }) => {
    if (revision === current && revision.size < size) return true;
    return (
      !isPromoting(state) &&
      (sizeAfter(gate.moves, revision) !== revision.size || (!mayStall && revision.size !== size))
    );
  });
  return off && size(state, gate, off);
}

function size(state: GateState, gate: Gate, { revision, size }: Target): Blocker {
  const isMoving = sizeAfter(gate.moves, revision) !== revision.size;
  return {
    kind: 'size',
    revision,
    size,
    refusal: isMoving ? undefined : gate.refusalOf({ kind: 'resize', state, revision, size }),
  };
}

/** Without a router every pod that is left serves requests. With one, old pods may sit out their delay. */
function leftovers(state: GateState, gate: Gate): Found {
  const { strategy, revisions, stable, intent } = state;
  const target = targetOf(intent, stable);
  if (stable.size !== target.size) return size(state, gate, target);
  const left = strategy.routed
    ? undefined
    : revisions.find((each) => each !== stable && each.size + each.reported.pods > 0);
  return left && { kind: 'stopping', revision: left };
}

/** The analysis after a blue-green switch may select its pods by the active labels. */
function labels(state: ObservedState): Found {
  const isNext = state.strategy.blueGreen && isPromoting(state) && currentStep(state)?.analysis;
  return isNext && podMetadataChanges(state).length > 0 ? { kind: 'labels' } : undefined;
}
