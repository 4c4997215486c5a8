// Which weights and managed routes to propose.

import type { Split } from '../../routers/router.ts';
import type { Gate } from '../gate/gate.ts';
import type { GateState, Level, Move } from '../gate/moves.ts';
import { NO_SPLIT } from '../model/intent.ts';
import { clamp, need } from '../model/limits.ts';
import { shareOf } from '../model/shares.ts';
import type { ObservedState } from '../model/state.ts';
import type { LiveSplitter } from '../model/traffic.ts';
import { furthest } from './furthest.ts';

type IsAllowed = (split: Split) => boolean;
type Weights = Record<string, number>;

/** A split that changes nothing is proposed too, since its write repairs whatever else the router owns in the object. */
export function planSplits(gate: Gate, state: GateState, level: Level): void {
  for (const splitter of state.traffic.splitters) {
    const move = (split: Split): Move => ({ kind: 'split', state, splitter, split, level });
    const next = splitter.onlyRoute === undefined ? nextSplit : nextForOneRoute;
    gate.admit(move(next(state, splitter, (split) => !gate.refusalOf(move(split)))));
  }
}

/** First the canary's weight, then its managed routes, then the experiment's weights, each as far as the gate allows. */
function nextSplit(state: GateState, splitter: LiveSplitter, isAllowed: IsAllowed): Split {
  const { routes: wanted } = state.intent.split;
  const live = wanted.filter(({ name }) => splitter.routes.includes(name));
  const split = (weight: number, routes: Split['routes'] = live, experiment = splitter.arms): Split => ({
    weight,
    routes,
    arms: fitted(experiment, state.traffic.total - weight),
  });
  const weight = nextWeight(state, splitter, (weight) => isAllowed(split(weight)));
  const routes = live.length < wanted.length && isAllowed(split(weight, wanted)) ? wanted : live;

  const shares = (state.intent.experiment ?? []).map(({ service, available, weight: share }): [string, number] => {
    if (available === 0) return [service, 0];
    const isReady = isAllowed(split(weight, routes, { ...splitter.arms, [service]: share }));
    return [service, isReady ? share : Math.min(share, splitter.arms?.[service] ?? 0)];
  });
  const whole = split(weight, routes, Object.fromEntries(shares));
  return isAllowed(whole) ? whole : split(weight, routes);
}

function nextWeight(
  state: GateState,
  { weights, settled }: LiveSplitter,
  isAllowed: (weight: number) => boolean,
): number {
  const goal = state.intent.split.weight;
  if (weights.length === 0) return goal;
  const [least, most] = [Math.min(...weights), Math.max(...weights)];
  const weight = furthest(clamp(goal, Math.floor(least), Math.ceil(most)), goal, isAllowed);
  if (weight === goal || least !== most || !Number.isInteger(least)) return weight;
  // Going part of the way waits for the last change, or every pod that starts would cost a write.
  return settled && (weight < least || climbsInIncrements(state)) ? weight : least;
}

/** The canary takes a step's weight all at once, unless maxSurge forbids that or the stable is short of pods meanwhile. */
function climbsInIncrements({ strategy, stable, limits, traffic }: ObservedState): boolean {
  return strategy.capped || stable.available < need(limits, shareOf(traffic, stable.hash));
}

/** An experiment's backends share what the canary leaves, in order. */
function fitted(shares: Weights = {}, room: number): Weights {
  const weights: Weights = {};
  let left = room;
  for (const [service, share] of Object.entries(shares)) {
    const weight = Math.min(left, Math.floor(share));
    if (weight > 0) weights[service] = weight;
    left -= weight;
  }
  return weights;
}

/** For an object that exists for one managed route. The other routes are there only to give it its precedence. */
function nextForOneRoute({ intent }: GateState, { onlyRoute }: LiveSplitter, isAllowed: IsAllowed): Split {
  const open = { weight: 0, routes: intent.split.routes };
  return open.routes.some(({ name }) => name === onlyRoute) && isAllowed(open) ? open : NO_SPLIT;
}
