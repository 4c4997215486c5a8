import type { Intent } from '../model/intent.ts';
import type { ObservedState } from '../model/state.ts';
import { basicIntent } from './basic.ts';
import { blueGreenIntent } from './blue-green.ts';
import { routedIntent } from './routed.ts';

export function intentOf(state: ObservedState): Intent {
  if (state.strategy.blueGreen) return blueGreenIntent(state);
  return state.strategy.routed ? routedIntent(state) : basicIntent(state);
}
