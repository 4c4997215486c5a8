// Picks a valid Rollout and the cluster around it.
import type { Step } from '../checker/manifest.ts';
import { BY_SUBSET, ROUTERS, type RouterName, type Setup, type Tuning } from './case.ts';
import type { Random } from './random.ts';
import { HEADER_ROUTE, MIRROR_ROUTE } from './router-objects.ts';

const WITH_MIRRORS: RouterName[] = ['istio-hosts', 'istio-subsets', 'gateway'];
const WITH_HEADERS: RouterName[] = [...WITH_MIRRORS, 'nginx', 'alb', 'apisix'];
const WITH_PING_PONG: RouterName[] = ['gateway', 'istio-hosts', 'alb'];
const CONFIRMING: RouterName[] = ['gateway', 'alb', 'contour', 'consul'];
const WITH_ANY_TOTAL: RouterName[] = ['gateway', 'nginx'];

/** Above this size, limits are percentages: one pod at a time would take thousands of writes. */
export const SMALL = 12;

/** `replicas` and `routers` are for a caller that has chosen those already. */
export function randomSetup(random: Random, replicas: number, routers = randomRouters(random)): Setup {
  const allOf = (able: RouterName[]): boolean => routers.length > 0 && routers.every((name) => able.includes(name));
  const setup: Setup = {
    replicas,
    steps: [],
    tuning: {},
    routers,
    services: routers.length === 0 ? random.maybe(0.5, [true]) : undefined,
    pingPong: allOf(WITH_PING_PONG) ? random.maybe(0.2, [true]) : undefined,
    confirms: routers.some((name) => CONFIRMING.includes(name)) ? random.maybe(0.5, [true]) : undefined,
    maxTrafficWeight: allOf(WITH_ANY_TOTAL)
      ? random.maybe(0.2, [routers.includes('nginx') ? 200 : 10, 1000])
      : undefined,
    settleSeconds: routers.length > 0 ? random.maybe(0.4, [0, 1, 20]) : undefined,
    progressDeadlineSeconds: random.maybe(0.6, [30, 60, 120]),
    progressDeadlineAbort: random.maybe(0.3, [true]),
    minReadySeconds: random.maybe(0.15, [3, 10]),
    revisionHistoryLimit: random.maybe(0.3, [0, 1, 2]),
    podStartMs: random.maybe(0.7, [200, 3000, 8000, 15_000]),
    responseMs: random.maybe(0.5, [2, 20]),
    watchMs: random.maybe(0.5, [1, 10, 40]),
    finish: random.maybe(0.3, [true]),
    coldStart: random.maybe(0.1, [true]),
  };
  if (setup.pingPong && routers.includes('istio-hosts') && random.chance(0.5)) {
    setup.fixedServices = true;
    if (routers.length === 1) setup.routers = [...routers, 'alb'];
  }
  return { ...setup, steps: randomSteps(random, setup), tuning: randomTuning(random, setup) };
}

function randomRouters(random: Random): RouterName[] {
  if (random.chance(0.25)) return [];
  const first = random.pick(ROUTERS);
  const second = random.maybe(0.12, ['gateway', 'traefik']);
  return second && second !== first && !BY_SUBSET.includes(first) ? [first, second] : [first];
}

export function randomReplicas(random: Random, large: boolean): number {
  if (!large) return random.chance(0.5) ? random.pick([0, 1, 1, 2, 2, 3, 3, 4, 4, 5]) : random.between(1, SMALL);
  return random.between(SMALL + 1, random.pick([50, 200, 2000]));
}

export function randomTuning(random: Random, { replicas, routers }: Setup): Tuning {
  const routed = routers.length > 0;
  const dynamic = routed && random.chance(0.6);
  const limits = replicas > SMALL ? [0, '10%', '25%', '50%', '100%'] : [0, 0, 1, 1, 2, '10%', '25%', '50%', '100%'];
  const maxSurge = random.maybe(dynamic || !routed ? 0.55 : 0.1, limits);
  const maxUnavailable = random.maybe(0.6, limits);
  const threshold = random.maybe(0.08, [
    { type: 'Percent', value: 50 },
    { type: 'Percent', value: 90 },
    { type: 'Pods', value: 2 },
  ]);
  return {
    maxSurge,
    maxUnavailable: maxSurge === 0 && maxUnavailable === 0 ? undefined : maxUnavailable,
    dynamicStableScale: dynamic || undefined,
    minPodsPerReplicaSet: routed ? random.maybe(0.15, [1, 2, 3]) : undefined,
    scaleDownDelaySeconds: routed && !dynamic ? random.maybe(0.4, [0, 2, 60]) : undefined,
    scaleDownDelayRevisionLimit: routed && !dynamic ? random.maybe(0.15, [0, 1]) : undefined,
    abortScaleDownDelaySeconds: routed ? random.maybe(0.3, [0, 2, 30]) : undefined,
    replicaProgressThreshold: threshold,
  };
}

export function randomSteps(random: Random, setup: Setup): Step[] {
  const steps: Step[] = [];
  for (let moves = random.pick([0, 1, 1, 1, 2, 2, 2, 3, 4]); moves > 0; moves--) {
    steps.push(randomMove(random, setup));
    if (random.chance(0.6)) steps.push({ pause: random.pick([{}, {}, { duration: 10 }, { duration: '1m' }]) });
  }
  return random.chance(0.05) ? [{ pause: {} }, ...steps] : steps;
}

function randomMove(random: Random, { routers, maxTrafficWeight = 100 }: Setup): Step {
  const can = (able: RouterName[]): boolean => routers.length > 0 && routers.every((name) => able.includes(name));
  const percent = random.chance(0.7) ? random.pick([1, 10, 25, 50, 50, 75, 90, 99, 100]) : random.between(0, 100);
  const weight = Math.ceil((percent * maxTrafficWeight) / 100);
  if (can(WITH_HEADERS) && random.chance(0.15)) {
    const match = random.maybe(0.8, [[{ headerName: 'canary', headerValue: { exact: 'yes' } }]]);
    return { setHeaderRoute: { name: HEADER_ROUTE, match: match && [...match] } };
  }
  if (can(WITH_MIRRORS) && random.chance(0.15)) {
    const match = random.maybe(0.8, [[{ path: { prefix: '/' } }]]);
    return { setMirrorRoute: { name: MIRROR_ROUTE, match: match && [...match] } };
  }
  if (random.chance(0.78)) return { setWeight: weight };
  const minReplicas = random.maybe(0.3, [2, 3]);
  const replicas = random.pick([0, 1, 1, 2, 3, 20]);
  return {
    setCanaryScale: random.pick([{ replicas }, { weight, minReplicas }, { matchTrafficWeight: true, minReplicas }]),
  };
}
