// What some Rollouts have beyond a plain canary.

import type { PodMetadata } from '../checker/manifest.ts';
import type { Action, Additions, BlueGreenTuning, Setup } from './case.ts';
import type { Random } from './random.ts';
import { randomChecks, withCheckSteps } from './random-checks.ts';
import { withPluginSteps } from './random-plugins.ts';
import { randomReplicas, randomSetup } from './random-setup.ts';

/** How often each is picked. */
const FEATURES = {
  'blue-green': 6,
  'strategy-change': 3,
  'rollback-window': 2,
  restart: 5,
  workload: 4,
  additions: 3,
  adoption: 2,
  checks: 12,
  plugins: 6,
};
export type Feature = keyof typeof FEATURES;

/** How each feature changes the weights of the actions. */
const FEATURE_ACTIONS: Record<Feature, Partial<Record<Action['type'], number>>> = {
  'blue-green': { 'edit-blue-green': 2, 'edit-steps': 0, 'edit-tuning': 0, rollback: 5 },
  'strategy-change': { 'change-strategy': 4, 'edit-blue-green': 1 },
  'rollback-window': { rollback: 4 },
  restart: { restart: 2 },
  workload: {},
  additions: { 'edit-additions': 10 },
  adoption: { orphan: 2 },
  checks: { terminate: 1, retry: 3 },
  plugins: { abort: 5, retry: 3, 'edit-steps': 2 },
};

export function randomFeatures(random: Random): Feature[] {
  const count = random.chance(0.5) ? random.pick([1, 1, 1, 2, 2, 3]) : 0;
  return [...new Set(Array.from({ length: count }, () => random.weighted<Feature>(FEATURES)))];
}

export function featureActions(features: Feature[]): Partial<Record<Action['type'], number>> {
  return Object.assign({}, ...features.map((feature) => FEATURE_ACTIONS[feature]));
}

/** Whether each pod is an object, and costs passes of its own. */
export function hasPods(features: Feature[]): boolean {
  return features.includes('restart') || features.includes('additions');
}

export function randomFewReplicas(random: Random): number {
  return random.pick([0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4]);
}

export function setupWith(random: Random, features: Feature[]): Setup {
  const has = (feature: Feature): boolean => features.includes(feature);
  const few = hasPods(features) || has('rollback-window');
  const replicas = few ? randomFewReplicas(random) : randomReplicas(random, random.chance(0.12));
  const changes = has('strategy-change');
  const setup = randomSetup(random, replicas, has('blue-green') && !changes ? [] : undefined);
  if (has('blue-green') || changes) {
    setup.blueGreen = randomBlueGreen(random);
    setup.preview = random.maybe(0.7, [true]);
  }
  if (changes) {
    setup.canaryFirst = random.maybe(0.5, [true]);
    setup.sameServices = random.maybe(0.4, [true]);
  }
  if (has('workload')) {
    setup.workload = randomWorkload(random, replicas);
    setup.coldStart = random.maybe(0.6, [true]);
  }
  if (has('rollback-window')) setup.rollbackWindow = random.pick([1, 1, 2, 3]);
  if (has('additions')) setup.additions = randomAdditions(random);
  if (has('restart')) setup.budget = random.maybe(0.25, [true]);
  if (has('checks')) {
    setup.checks = randomChecks(random);
    setup.steps = withCheckSteps(random, setup, setup.steps);
  }
  if (has('plugins')) {
    setup.plugins = true;
    setup.steps = withPluginSteps(random, setup.steps);
  }
  return setup;
}

export function randomBlueGreen(random: Random): BlueGreenTuning {
  return {
    autoPromotionEnabled: random.maybe(0.55, [false]),
    autoPromotionSeconds: random.maybe(0.4, [10, 60]),
    previewReplicaCount: random.maybe(0.4, [0, 1, 1, 2, 3]),
    maxUnavailable: random.maybe(0.35, [1, '25%', '50%', '100%']),
    scaleDownDelaySeconds: random.maybe(0.6, [0, 2, 60, 120, 120]),
    scaleDownDelayRevisionLimit: random.maybe(0.15, [0, 1]),
    abortScaleDownDelaySeconds: random.maybe(0.4, [0, 2, 60]),
  };
}

function randomWorkload(random: Random, replicas: number): Setup['workload'] {
  return {
    replicas: Math.max(0, replicas + random.pick([0, 0, 0, -1, 2])),
    scaleDown: random.maybe(0.95, [
      'never',
      'onsuccess',
      'onsuccess',
      'progressively',
      'progressively',
      'progressively',
    ]),
    sizesRollout: random.maybe(0.3, [true]),
  };
}

/** `tier` overrides one of the template's own labels. */
export function randomAdditions(random: Random): Additions {
  const metadata = (role: string): Additions['stable'] =>
    random.maybe<PodMetadata>(0.7, [
      { labels: { role } },
      { labels: { tier: role } },
      { labels: { [role]: 'yes' }, annotations: { role } },
    ]);
  const antiAffinity = random.maybe(0.4, [
    { requiredDuringSchedulingIgnoredDuringExecution: {} },
    { preferredDuringSchedulingIgnoredDuringExecution: { weight: 10 } },
  ]);
  return { stable: metadata('stable'), canary: metadata('canary'), antiAffinity };
}
