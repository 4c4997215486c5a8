// kills.full.test.ts is the long form of this.
import { describeUnderKills, MODES } from './helpers/under-kills.ts';

const steps = [{ setWeight: 50 }, { pause: {} }];
const ROLLOUTS = [
  ['routed', 'gateway'],
  ['dynamic', 'nginx'],
  ['capped', 'istio-subsets'],
] as const;

describeUnderKills({
  seed: 1,
  kills: 3,
  apiServerRestarts: 1,
  lanes: ROLLOUTS.map(([mode, router]) => () => ({
    name: mode,
    replicas: 2,
    routers: [router],
    canary: { ...MODES[mode], steps },
    podsStartIn: 1,
    atPause: { v2: ['promote'] },
  })),
});
