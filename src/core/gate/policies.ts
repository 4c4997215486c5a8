// What promise 13 asks of a move. `promises.ts` lists it with the others.

import type { Refusal } from '../model/blockers.ts';
import { isHeldByPolicy } from '../model/holds.ts';
import { need } from '../model/limits.ts';
import { canaryWeight, liveRoutes, routedServices, shareOf } from '../model/shares.ts';
import { hasEveryPod } from '../model/state.ts';
import { gainsOf, restoresHash } from './backends.ts';
import type { Move } from './moves.ts';
import { sizeAfter } from './pods.ts';

/** 13. While a policy holds an update, no revision but the stable gains pods or traffic, whatever the intent. */
export function policiesHold(move: Move, earlier: readonly Move[]): Refusal | false {
  return exposesMore(move, earlier) && { reason: 'policy' };
}

function exposesMore(move: Move, earlier: readonly Move[]): boolean {
  switch (move.kind) {
    case 'resize': {
      const { state, revision, size } = move;
      if (!isHeldByPolicy(state) || revision === state.stable) return false;
      // The requests that it already has must be served when N rises.
      const alone = hasEveryPod(state, revision) ? state.limits.replicas : 0;
      const needed = state.strategy.routed ? need(state.limits, shareOf(state.traffic, revision.hash)) : alone;
      return size > Math.max(sizeAfter(earlier, revision), needed);
    }
    case 'split': {
      const { state, split } = move;
      // A route that has been reset may catch up with the others.
      return (
        isHeldByPolicy(state) &&
        (split.weight > canaryWeight(state.traffic) ||
          split.routes.some(({ name }) => !liveRoutes(state.traffic).includes(name)) ||
          gainsOf(move).experiment.some((service) => !routedServices(state.traffic).includes(service)))
      );
    }
    case 'select':
      return isHeldByPolicy(move.state) && move.revision !== move.state.stable && !restoresHash(move);
    case 'replace':
    case 'set-template':
      return isHeldByPolicy(move.state) && move.revision !== move.state.stable;
    default:
      return false;
  }
}
