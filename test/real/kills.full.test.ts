import type { Line } from '../scenarios/runner/scenario.ts';
import { ROUTERS } from '../simulation/case.ts';
import type { Random } from '../simulation/random.ts';
import { describeUnderKills, MODES, type Updates } from './helpers/under-kills.ts';

const AT_PAUSE: Line[][] = [
  ['promote'],
  ['promote'],
  ['promote fully'],
  ['abort', { rests: { phase: 'Degraded' } }, 'retry', { rests: { phase: 'Paused', step: 1 } }, 'promote'],
];

const WORKERS = ['routed', 'dynamic', 'capped', 'routed', 'dynamic', 'capped'] as const;

function updates(mode: keyof typeof MODES, worker: number, round: number, random: Random): Updates {
  const steps = [
    { setWeight: random.between(10, 45) },
    { pause: {} },
    { setWeight: random.between(55, 90) },
    { pause: { duration: 15 } },
  ];
  // The longer ones outlast the start of a controller, which must then finish a wait that another began.
  const trafficRouting = { settleSeconds: random.pick([10, 15, 20]) };
  return {
    name: mode,
    replicas: random.between(2, 5),
    routers: [ROUTERS[(worker + round) % ROUTERS.length] as (typeof ROUTERS)[number]],
    canary: { ...MODES[mode], trafficRouting, steps },
    atPause: { v2: random.pick(AT_PAUSE), v3: random.pick(AT_PAUSE) },
  };
}

describeUnderKills({
  seed: 2,
  kills: 50,
  apiServerRestarts: 5,
  workers: WORKERS.map((mode, worker) => {
    let round = 0;
    return (random) => updates(mode, worker, round++, random);
  }),
  timeoutMs: 1_200_000,
});
