import type { Intent } from '../model/intent.ts';
import type { ObservedState } from '../model/state.ts';
import { basicIntent } from './basic.ts';
import { blueGreenIntent } from './blue-green.ts';
import { withRestartPods } from './restart.ts';
import { routedIntent } from './routed.ts';

export function intentOf(state: ObservedState): Intent {
  const { blueGreen, routed } = state.strategy;
  return withRestartPods(state, (blueGreen ? blueGreenIntent : routed ? routedIntent : basicIntent)(state));
}
