import type { Action, Case, Fault, Happening, Kinds, PodFault, Setup } from './case.ts';
import { Random } from './random.ts';
import { withApplies } from './random-applies.ts';
import { withCheckSteps } from './random-checks.ts';
import { withConfig } from './random-config.ts';
import { withCrashes } from './random-crashes.ts';
import { withEtcdRestore } from './random-etcd.ts';
import {
  type Feature,
  featureActions,
  hasPods,
  randomAdditions,
  randomBlueGreen,
  randomFeatures,
  randomFewReplicas,
  setupWith,
} from './random-features.ts';
import { inPlaceCase } from './random-in-place.ts';
import { randomLateCommand, withMishaps } from './random-mishaps.ts';
import { withCrowd, withNamesakes } from './random-namespaces.ts';
import { withNotifications } from './random-notifications.ts';
import { withPluginSteps } from './random-plugins.ts';
import { podOwnerCase } from './random-pod-owners.ts';
import { withPolicies } from './random-policies.ts';
import { randomReplicas, randomSteps, randomTuning, SMALL } from './random-setup.ts';
import { isSharded, withShards } from './random-shards.ts';
import { randomSpan, timed } from './random-times.ts';
import { withWebhook } from './random-webhooks.ts';

/** How often each is picked. Those at 0 come only with a feature or in a mishap. */
export const ACTIONS: Record<Action['type'], number> = {
  update: 5,
  'return-to-stable': 2,
  rollback: 1,
  scale: 4,
  pause: 1,
  resume: 1,
  promote: 5,
  'promote-full': 2,
  abort: 3,
  retry: 1,
  'edit-steps': 1,
  'edit-tuning': 1,
  'invalid-edit': 1,
  'skip-step': 1,
  'update-and-abort': 1,
  'late-command': 1,
  'drop-route': 0,
  'update-neighbours': 0,
  'update-namesake': 0,
  'abort-namesake': 0,
  'promote-namesake': 0,
  'edit-blue-green': 0,
  'change-strategy': 0,
  restart: 0,
  'edit-additions': 0,
  'edit-guard': 0,
  orphan: 0,
  terminate: 0,
  'delete-rollout': 0,
  'malformed-annotation': 0,
  'edit-config': 0,
  'relabel-config': 0,
  'switch-config': 0,
  undo: 0,
};

/** Those at 0 come from streams of their own. */
export const FAULTS: Record<Fault['type'], number> = {
  crash: 4,
  'two-leaders': 2,
  'stale-cache': 4,
  'dropped-watch': 1,
  'expired-watch': 1,
  conflict: 1,
  throttle: 1,
  'server-error': 1,
  'lost-response': 2,
  'slow-write': 1,
  'clock-jump': 1,
  'slow-pods': 1,
  'flapping-pods': 2,
  'pod-death': 2,
  'never-start': 2,
  'router-lag': 6,
  sync: 3,
  'missing-object': 1,
  'bad-metrics': 5,
  'bad-plugin': 5,
  'silent-metrics': 2,
  'stray-label': 1,
  'renamed-backends': 1,
  'deleted-replica-set': 1,
  'deleted-own-route': 1,
  'lost-status': 1,
  restore: 1,
  orphaning: 1,
  'bad-receiver': 0,
  'capping-webhook': 0,
  'stripping-webhook': 0,
  'etcd-snapshot': 0,
  'etcd-restore': 0,
  'crowd-timeouts': 0,
  'crowd-forbidden': 0,
  'crowd-commands': 0,
  'crowd-metrics': 0,
  'pod-crash': 0,
  'crash-loop': 0,
  reboot: 0,
  'startup-crash': 0,
  unpullable: 0,
  'policy-gap': 0,
  'missing-config': 0,
  'deleted-copy': 0,
};

/** Each is named after its flag. */
export type Mode = 'in-place' | 'pod-owners' | 'policies';

/** Leaving out a type of action or fault changes nothing else in the case. */
export function randomCase(seed: number, without: readonly string[] = [], mode?: Mode): Case {
  const { setup, history } =
    mode === 'policies'
      ? withPolicies(seed, shortCase(seed))
      : mode === 'pod-owners'
        ? podOwnerCase(seed)
        : replicaSetCase(seed, mode === 'in-place');
  return { setup, history: history.filter(({ type }) => !without.includes(type)) };
}

function replicaSetCase(seed: number, inPlace: boolean): Case {
  const plain = plainCase(new Random(seed));
  const mixed = withMishaps(seed, isSharded(seed) ? withShards(seed, plain) : plain);
  // From a stream of its own, as the shards are.
  const rate = new Random(seed ^ 0x40000000).maybe(0.04, [{ qps: 10, burst: 2 }]);
  const limited = rate ? { ...mixed, setup: { ...mixed.setup, rate } } : mixed;
  const widened = [withNamesakes, withNotifications, withEtcdRestore, withWebhook].reduce(
    (each, add) => add(seed, each),
    limited,
  );
  const crowded = withCrowd(seed, widened, ({ type }) => type in ACTIONS);
  const whole = withApplies(seed, withCrashes(seed, crowded));
  return inPlace ? inPlaceCase(seed, whole) : withConfig(seed, whole);
}

/** Of ten seeds, two have a Deployment in place, one a DaemonSet and one a StatefulSet. None has other namespaces. */
function shortCase(seed: number): Case {
  if (seed % 10 >= 8) return podOwnerCase(seed);
  const plain = plainCase(new Random(seed));
  const whole = withEtcdRestore(seed, withMishaps(seed, isSharded(seed) ? withShards(seed, plain) : plain));
  return seed % 10 >= 6 ? inPlaceCase(seed, whole, 0.5) : whole;
}

function plainCase(random: Random): Case {
  const features = randomFeatures(random);
  const setup = setupWith(random, features);
  // Each seed has only some of the faults, so that those it has can meet each other often.
  const needs: Record<string, unknown> = {
    'router-lag': setup.confirms,
    'bad-metrics': setup.checks,
    'silent-metrics': setup.checks,
    'deleted-own-route': setup.routers.some((name) => ['nginx', 'smi', 'ambassador'].includes(name)),
    'bad-plugin': setup.plugins,
  };
  const has = (type: string): boolean =>
    type in needs ? !!needs[type] : type === 'crash' || (type === 'sync' && !!setup.workload) || random.chance(0.4);
  const faults = Object.fromEntries(Object.entries(FAULTS).filter(([type, weight]) => weight > 0 && has(type)));
  const faultRate = random.pick([0, 0.5, 0.6, 0.6, 0.7, 0.7]);
  const history: Happening[] = [];
  const updateAt = random.pick([0, 0, 0, 1, 2]);
  // Features bring happenings of their own, and cost more passes.
  const length = random.between(3, random.chance(0.1) ? 12 : features.length > 0 ? 4 : 6);
  for (let index = 0; index < length; index++) {
    const what: Action | Fault =
      index === updateAt
        ? { type: 'update' }
        : random.chance(faultRate)
          ? randomFault(random, random.weighted<PlainFault>(faults), features)
          : randomAction(random, randomActionType(random, features, history), setup, features);
    history.push(timed(random, what));
  }
  // Each feature's own action is sure to come.
  for (const type of features.flatMap((feature) => SIGNATURES[feature] ?? [])) {
    const index = random.between(type === 'rollback' ? updateAt + 1 : 0, history.length);
    history.splice(index, 0, timed(random, randomAction(random, type, setup, features)));
  }
  if (setup.checks && random.chance(0.4))
    history.splice(updateAt + 1, 0, timed(random, randomFault(random, 'bad-metrics', features)));
  if (setup.plugins && random.chance(0.4))
    history.splice(updateAt + 1, 0, timed(random, randomFault(random, 'bad-plugin', features)));
  if (setup.checks && random.chance(0.15))
    history.splice(updateAt + 1, 0, { type: 'terminate', afterMs: random.between(0, 30_000) });
  if (features.includes('rollback-window')) history.unshift(...earlierUpdates(random));
  else if (features.includes('blue-green') && random.chance(0.2)) history.splice(updateAt + 1, 0, ...undoing(random));
  return { setup, history };
}

/** A window needs revisions that came before the stable. */
function earlierUpdates(random: Random): Happening[] {
  const update: Happening[] = [
    { type: 'update', afterMs: 0 },
    { type: 'promote-full', afterMs: 1000 },
    { type: 'resume', afterMs: 45_000 },
  ];
  return random.chance(0.25) ? [...update, ...update] : update;
}

/** A promotion, and a rollback at about the end of the scale-down delay or before it. */
function undoing(random: Random): Happening[] {
  return [
    { type: 'promote-full', afterMs: 1000 },
    { type: 'rollback', afterMs: random.between(5000, 45_000) },
  ];
}

const SIGNATURES: Partial<Record<Feature, Action['type']>> = {
  'strategy-change': 'change-strategy',
  'rollback-window': 'rollback',
  restart: 'restart',
  adoption: 'orphan',
};

/** Actions that mean little unless they follow another. */
const SEQUELS: Partial<Record<Happening['type'], Action['type'][]>> = {
  abort: ['retry', 'retry', 'promote-full', 'scale'],
  pause: ['resume'],
};

function randomActionType(random: Random, features: Feature[], history: readonly Happening[]): Action['type'] {
  const sequels = SEQUELS[history.findLast(({ type }) => type in ACTIONS)?.type ?? 'update'];
  if (sequels && random.chance(0.5)) return random.pick(sequels);
  return random.weighted<Action['type']>({ ...ACTIONS, ...featureActions(features) });
}

function randomAction(random: Random, type: Action['type'], setup: Setup, features: Feature[]): Action {
  switch (type) {
    case 'scale':
      if (hasPods(features)) return { type, replicas: randomFewReplicas(random) };
      return { type, replicas: randomReplicas(random, setup.replicas > SMALL && random.chance(0.8)) };
    case 'edit-steps': {
      const plain = randomSteps(random, setup);
      const steps = setup.plugins && random.chance(0.7) ? withPluginSteps(random, plain) : plain;
      return { type, steps: setup.checks ? withCheckSteps(random, setup, steps) : steps };
    }
    case 'edit-tuning':
      return { type, tuning: randomTuning(random, setup) };
    case 'edit-blue-green':
      return { type, blueGreen: randomBlueGreen(random) };
    case 'edit-additions':
      return { type, additions: randomAdditions(random) };
    case 'edit-guard':
      return { type, guard: {} };
    case 'rollback':
      return { type, skip: random.maybe(0.5, [1, 1, 2]) };
    case 'restart':
      return { type, inMs: random.pick([0, 0, 1000, 20_000]), blockedMs: random.maybe(0.2, [2000, 15_000]) };
    case 'invalid-edit':
      return { type, part: random.pick(['number', 'step', 'template']), forMs: randomSpan(random) };
    case 'update-namesake':
    case 'abort-namesake':
    case 'promote-namesake':
      return { type, nth: 0 };
    case 'delete-rollout':
    case 'malformed-annotation':
      return { type, forMs: 0 };
    case 'late-command':
      return randomLateCommand(random);
    default:
      return { type };
  }
}

type PlainFault = Exclude<Fault, PodFault>['type'];

function randomFault(random: Random, type: PlainFault, features: Feature[]): Fault {
  const pods = hasPods(features) ? (['Pod', 'Pod'] as const) : [];
  const workload = features.includes('workload') ? (['Deployment', 'Deployment'] as const) : [];
  const hasChecks = features.includes('checks');
  const checks = hasChecks ? (['AnalysisRun', 'AnalysisRun', 'Experiment', 'AnalysisTemplate'] as const) : [];
  const kinds = random.pick<Kinds>([
    'Rollout',
    'ReplicaSet',
    'Service',
    'routers',
    'all',
    ...pods,
    ...workload,
    ...checks,
  ]);
  const side = hasChecks && random.chance(0.3) ? 'experiment' : random.pick(['stable', 'current']);
  const percent = random.pick([1, 1, 50, 100]);
  const [byMs, forMs] = [randomSpan(random), randomSpan(random)];
  switch (type) {
    case 'crash':
    case 'two-leaders':
    case 'policy-gap':
    case 'restore':
    case 'orphaning':
    case 'silent-metrics':
    case 'capping-webhook':
    case 'stripping-webhook':
      return { type, forMs };
    case 'etcd-restore':
      return { type, apiServer: 'restarted' };
    case 'etcd-snapshot':
    case 'lost-status':
    case 'deleted-own-route':
      return { type };
    case 'deleted-replica-set':
      return { type, side };
    case 'stray-label':
    case 'renamed-backends':
      return { type, nth: random.between(0, 3), forMs };
    case 'stale-cache':
      return { type, kinds, byMs, forMs: forMs + byMs };
    case 'slow-write':
      return { type, kinds, byMs: byMs % 8000, forMs };
    case 'clock-jump':
      return { type, byMs: byMs * random.pick([-1, 1]) };
    case 'slow-pods':
    case 'router-lag':
      return { type, byMs, forMs: forMs + 10_000 };
    case 'flapping-pods':
      return { type, side, percent, forMs };
    case 'pod-death':
      return { type, side, percent };
    case 'never-start':
      return { type, side: random.pick([side, 'next']), running: random.chance(0.5) };
    case 'sync':
      return { type, kinds: random.pick(['Service', 'routers', 'all', ...workload]), replace: random.chance(0.4) };
    case 'missing-object':
      return {
        type,
        kinds: hasChecks && random.chance(0.6) ? 'AnalysisTemplate' : random.pick(['Service', 'routers', ...workload]),
        nth: random.between(0, 5),
        forMs,
      };
    case 'bad-receiver':
      return { type, trouble: 'down', forMs };
    case 'bad-plugin':
      return { type, trouble: random.pick(['fails', 'throws', 'hangs']), forMs: forMs + 30_000 };
    case 'bad-metrics':
      return { type, trouble: random.pick(['bad', 'unclear', 'down']), forMs: forMs + 30_000 };
    default:
      return { type, kinds, forMs };
  }
}
