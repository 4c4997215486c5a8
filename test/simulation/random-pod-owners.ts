// Cases with a StatefulSet, for odd seeds, or a DaemonSet.
//
// The simulated cluster has no claims, a pod on a node that is down still stops, and no taint evicts one.
import type { Step } from '../checker/manifest.ts';
import type { Action, Case, Fault, Kinds, PodOwnerHappening, Setup } from './case.ts';
import { Random } from './random.ts';
import { analysisBy } from './random-checks.ts';
import { withEtcdRestore } from './random-etcd.ts';
import { isSharded, withShards } from './random-shards.ts';
import { randomSpan, timed } from './random-times.ts';

type What = Action | Fault | PodOwnerHappening;

/** How often each is picked. */
export const POD_OWNER_ACTIONS = {
  update: 4,
  'return-to-stable': 2,
  rollback: 1,
  scale: 4,
  pause: 1,
  resume: 1,
  promote: 5,
  'promote-full': 2,
  abort: 4,
  retry: 2,
  'update-and-abort': 1,
  'edit-steps': 1,
  'invalid-edit': 1,
  restart: 1,
  'delete-rollout': 1,
  'state-strategy': 4,
  'join-node': 2,
  'leave-node': 1,
  'narrow-update': 1,
  'hand-back': 1,
};

export const POD_OWNER_FAULTS = {
  crash: 4,
  'two-leaders': 2,
  'stale-cache': 5,
  'dropped-watch': 1,
  'expired-watch': 1,
  conflict: 1,
  throttle: 1,
  'server-error': 1,
  'lost-response': 2,
  'slow-write': 2,
  'clock-jump': 1,
  'slow-pods': 1,
  'flapping-pods': 2,
  'pod-death': 3,
  'never-start': 3,
  'crash-loop': 1,
  'bad-metrics': 1,
  'lost-status': 1,
  'policy-gap': 1,
  'node-down': 2,
  'node-taint': 2,
  'spent-budget': 1,
  'orphaned-pods': 1,
};

type Type = keyof typeof POD_OWNER_ACTIONS | keyof typeof POD_OWNER_FAULTS;

const ONLY_NODES: readonly Type[] = ['join-node', 'leave-node', 'node-down', 'node-taint', 'narrow-update'];

export function podOwnerCase(seed: number): Case {
  const random = new Random(seed);
  const setup = randomSetup(random, seed % 2 === 1 ? 'StatefulSet' : 'DaemonSet');
  const isStatefulSet = setup.podOwner?.kind === 'StatefulSet';
  const fits = (type: Type): boolean => (isStatefulSet ? !ONLY_NODES.includes(type) : type !== 'scale');
  const among = (weights: object, chance: number): Partial<Record<Type, number>> =>
    Object.fromEntries(
      Object.entries(weights).filter(([type]) => fits(type as Type) && (type === 'crash' || random.chance(chance))),
    );
  const [actions, faults] = [among(POD_OWNER_ACTIONS, 1), among(POD_OWNER_FAULTS, 0.4)];
  const faultRate = random.pick([0, 0.4, 0.5, 0.6]);
  const updateAt = random.pick([0, 0, 1, 2]);
  const history = Array.from({ length: random.between(3, random.chance(0.15) ? 14 : 7) }, (_, index) => {
    const type = index === updateAt ? 'update' : random.weighted(random.chance(faultRate) ? faults : actions);
    return timed(random, randomHappening(random, type, setup));
  });
  const plain = { setup, history };
  // The seeds with shards are even, and one less gives a StatefulSet its turn.
  return withEtcdRestore(seed, isSharded(seed) || isSharded(seed + 1) ? withShards(seed, plain) : plain);
}

function randomSetup(random: Random, kind: 'StatefulSet' | 'DaemonSet'): Setup {
  const annotated = random.maybe(0.3, [true]);
  const podOwner = {
    kind,
    annotated,
    holds: annotated ? undefined : random.maybe(0.3, [true]),
    parallel: kind === 'StatefulSet' ? random.maybe(0.4, [true]) : undefined,
    firstOrdinal: kind === 'StatefulSet' ? random.maybe(0.15, [1, 8]) : undefined,
    ignoresZones: kind === 'DaemonSet' && !annotated ? random.maybe(0.2, [true]) : undefined,
    shutdownMs: random.maybe(0.5, [0, 10, 8000]),
  };
  const setup: Setup = {
    replicas: randomReplicas(random),
    steps: [],
    tuning: { maxUnavailable: annotated ? undefined : random.maybe(0.5, [2, 3, '50%']) },
    routers: [],
    podOwner,
    checks: annotated ? undefined : random.maybe(0.3, [{}, { background: 'endless' }]),
    budget: random.maybe(0.25, [true]),
    minReadySeconds: random.maybe(0.2, [5]),
    revisionHistoryLimit: random.maybe(0.2, [0, 1]),
    progressDeadlineAbort: annotated ? undefined : random.maybe(0.2, [true]),
    podStartMs: random.maybe(0.5, [0, 5000, 20_000]),
    responseMs: random.maybe(0.3, [20]),
    watchMs: random.maybe(0.4, [5, 100, 1000]),
    rate: random.maybe(0.04, [{ qps: 10, burst: 2 }]),
    coldStart: random.maybe(0.1, [true]),
    finish: random.maybe(0.5, [true]),
  };
  return { ...setup, steps: randomSteps(random, setup) };
}

function randomReplicas(random: Random): number {
  return random.pick([0, 1, 1, 2, 3, 3, 4, 5, 5, 6, 9]);
}

/** An annotation can say only a weight and then a pause. */
function randomSteps(random: Random, { podOwner, checks }: Setup): Step[] {
  const pause = (): Step => ({ pause: { duration: random.maybe(0.5, ['5s', '30s']) } });
  const weight = (): Step => ({ setWeight: random.pick([0, 10, 20, 34, 50, 60, 90, 100]) });
  if (podOwner?.annotated) return Array.from({ length: random.between(1, 3) }, () => [weight(), pause()]).flat();
  const onNodes = podOwner?.kind === 'DaemonSet' && random.chance(0.5);
  return Array.from({ length: random.between(0, 3) }, (_, index): Step[] => {
    const count = { setCanaryScale: { replicas: random.between(1, 4) } };
    const size = onNodes && index === 0 ? { nodeSelector: { pool: 'canary' } } : random.chance(0.25) ? count : weight();
    const analysis = checks && random.chance(0.6) ? [{ analysis: analysisBy(random.pick(['once', 'counted'])) }] : [];
    return [size, ...analysis, ...(random.chance(0.8) ? [pause()] : [])];
  }).flat();
}

function randomHappening(random: Random, type: Type, setup: Setup): What {
  const kinds = random.pick<Kinds>([
    'Rollout',
    'Pod',
    'Pod',
    setup.podOwner?.kind ?? 'all',
    'ControllerRevision',
    'all',
    random.pick(['Node', 'PodDisruptionBudget', 'AnalysisRun']),
  ]);
  const [side, percent] = [random.pick(['stable', 'current']), random.pick([1, 1, 50, 100])];
  const [byMs, forMs, nth] = [randomSpan(random), randomSpan(random), random.between(0, 8)];
  switch (type) {
    case 'scale':
      return { type, replicas: randomReplicas(random) };
    case 'edit-steps':
      return { type, steps: randomSteps(random, setup) };
    case 'restart':
      return { type, inMs: 0 };
    case 'state-strategy':
      return {
        type,
        as: random.pick(['default', 'stated', 'surge']),
        withUpdate: random.chance(0.5),
        replace: random.chance(0.25),
      };
    case 'join-node':
    case 'leave-node':
      return { type, nth };
    case 'node-down':
    case 'node-taint':
      return { type, nth, forMs: forMs + 10_000 };
    case 'invalid-edit':
    case 'delete-rollout':
    case 'crash':
    case 'two-leaders':
    case 'policy-gap':
    case 'spent-budget':
    case 'orphaned-pods':
      return { type, forMs };
    case 'stale-cache':
      return { type, kinds, byMs, forMs: forMs + byMs };
    case 'slow-write':
      return { type, kinds, byMs: byMs % 8000, forMs };
    case 'dropped-watch':
    case 'expired-watch':
    case 'conflict':
    case 'throttle':
    case 'server-error':
    case 'lost-response':
      return { type, kinds, forMs };
    case 'clock-jump':
      return { type, byMs: byMs * random.pick([-1, 1]) };
    case 'slow-pods':
      return { type, byMs, forMs: forMs + 10_000 };
    case 'flapping-pods':
      return { type, side, percent, forMs };
    case 'pod-death':
      return { type, side, percent };
    case 'never-start':
      return { type, side: random.pick([side, 'next']), running: random.chance(0.5) };
    case 'crash-loop':
      return { type, side: 'next', runMs: random.pick([2000, 20_000]), reason: 'Error' };
    case 'bad-metrics':
      return { type, trouble: random.pick(['bad', 'unclear', 'down']), forMs: forMs + 30_000 };
    default:
      return { type };
  }
}
