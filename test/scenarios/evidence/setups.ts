// Small Rollouts of each strategy, and the lines that the scenarios about evidence and retreat share.
import { INSTANCE_ID } from '../../../src/api/labels.ts';
import type { Pattern } from '../runner/patterns.ts';
import type { Facts, Line, Scenario } from '../vocabulary.ts';
import { has, inPreview, pausedAt, pausingAt } from '../vocabulary.ts';

export type Setup = Omit<Scenario, 'name' | 'script'>;

export interface Strategy {
  kind: string;
  setup: Setup;
  /** v2 waits for a person, beside the stable v1. */
  waiting(facts?: Pattern<Facts>): Line;
  /** Where its pods and requests are by then. */
  split: Pattern<Facts>;
}

export const brisk = { scaleDownDelaySeconds: 5, abortScaleDownDelaySeconds: 5 };
export const pingPong = { pingService: 'ping', pongService: 'pong' };
export const small = { replicas: 2, podsStartIn: 5 };
const steps = pausingAt(50);

function canary(kind: string, setup: Partial<Setup>, split: Pattern<Facts>): Strategy {
  return {
    kind,
    setup: { ...small, ...setup },
    split,
    waiting: (facts) => pausedAt(1, { stable: 'v1', ...split, ...facts }),
  };
}

const halved = { pods: { v1: 2, v2: 1 }, share: { v1: 50, v2: 50 } };

export const BASIC = canary('a basic canary', { canary: { steps } }, { pods: { v1: 1, v2: 1 } });
export const ROUTED = canary('a routed canary', { routers: ['gateway'], canary: { ...brisk, steps } }, halved);
export const PING_PONG = canary(
  'a pingPong canary',
  { routers: ['alb'], canary: { ...brisk, pingPong, steps } },
  halved,
);
export const NGINX = canary('a canary behind NGINX', { routers: ['nginx'], canary: { ...brisk, steps } }, halved);
export const BLUE_GREEN: Strategy = {
  kind: 'blue-green',
  setup: { ...small, blueGreen: { ...brisk, autoPromotionEnabled: false } },
  split: { pods: { v1: 2, v2: 2 }, selects: { active: 'v1', preview: 'v2' } },
  waiting: (facts) => inPreview('v1', 'v2', { pods: { v1: 2, v2: 2 }, ...facts }),
};

export const STRATEGIES = [BASIC, ROUTED, PING_PONG, NGINX, BLUE_GREEN];

export const neverPromoted: Line = { never: { stable: 'v2' } };

export const warned = (reason: string, text = '') => ({ events: has(new RegExp(`^Warning ${reason}: .*${text}`)) });

const giveTo = (id: string | null): Line => ({
  patch: 'Rollout/web',
  with: { metadata: { labels: { [INSTANCE_ID]: id } } },
});

/** The Rollout is another controller's meanwhile, so Serin sees all of these at once, as after an outage. */
export const unseen = (...lines: Line[]): Line[] => [
  giveTo('absent'),
  { stays: {}, for: 10, because: 'Serin must have let go' },
  ...lines,
  { stays: {}, for: 5, because: 'every watch must have caught up' },
  giveTo(null),
];
