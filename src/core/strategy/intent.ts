import type { Intent } from '../model/intent.ts';
import { hasPlacement } from '../model/replacement.ts';
import type { ObservedState } from '../model/state.ts';
import { basicIntent } from './basic.ts';
import { blueGreenIntent } from './blue-green.ts';
import { replacementIntent } from './replacement.ts';
import { withRestartPods } from './restart.ts';
import { routedIntent } from './routed.ts';

export function intentOf(state: ObservedState): Intent {
  if (hasPlacement(state)) return replacementIntent(state);
  const { blueGreen, routed } = state.strategy;
  return withRestartPods(state, (blueGreen ? blueGreenIntent : routed ? routedIntent : basicIntent)(state));
}
