// Analyses and experiments: where a Rollout has them, and the templates that they use.
import { ANALYSIS_TEMPLATE } from '../../src/api/kinds.ts';
import type { Analysis, Step } from '../checker/manifest.ts';
import type { Checks, Setup } from './case.ts';
import type { Random } from './random.ts';
import { type Manifest, manifest } from './router-objects.ts';

/** The provider is scripted, and its result is 1 when good, 0 when bad and 0.5 when unclear. */
export const METRIC = {
  name: 'health',
  provider: { web: { url: 'http://metrics.invalid' } },
  successCondition: 'result == 1',
  failureCondition: 'result == 0',
};

const SCHEDULES = {
  once: {},
  counted: { count: 3, interval: '10s' },
  endless: { interval: '10m' },
};

export const TEMPLATES: Manifest[] = Object.entries(SCHEDULES).map(([name, schedule]) =>
  manifest(ANALYSIS_TEMPLATE, name, { metrics: [{ ...METRIC, ...schedule, consecutiveErrorLimit: 1 }] }),
);

export function analysisBy(templateName: string | undefined): Analysis | undefined {
  return templateName ? { templates: [{ templateName }] } : undefined;
}

export function randomChecks(random: Random): Checks {
  return {
    background: random.maybe(0.5, ['endless', 'endless', 'counted']),
    startingStep: random.maybe(0.3, [1, 2]),
    prePromotion: random.maybe(0.6, ['once', 'counted']),
    postPromotion: random.maybe(0.6, ['once', 'counted']),
    historyLimit: random.maybe(0.4, [0, 1]),
  };
}

/** The steps with up to two analyses or experiments among them. */
export function withCheckSteps(random: Random, setup: Setup, steps: Step[]): Step[] {
  const all = [...steps];
  for (let count = random.pick([0, 1, 1, 1, 2]); count > 0; count--) {
    const index = random.between(0, all.length);
    const weight = all.slice(0, index).findLast((step) => step.setWeight !== undefined)?.setWeight ?? 0;
    const analysis = analysisBy(random.pick(['once', 'counted']));
    all.splice(index, 0, random.chance(0.55) ? { analysis } : randomExperiment(random, setup, weight));
  }
  return all;
}

function randomExperiment(random: Random, { routers, maxTrafficWeight = 100 }: Setup, canaryWeight: number): Step {
  const weighted =
    routers.length > 0 &&
    !routers.some((name) => ['nginx', 'ambassador', 'consul'].includes(name)) &&
    random.chance(0.85);
  const weight = Math.floor((maxTrafficWeight - canaryWeight) * random.pick([0.1, 0.25, 0.5]));
  const templates = ['stable', 'canary'].slice(random.pick([0, 0, 1])).map((specRef) => ({
    name: specRef,
    specRef,
    weight: weighted && weight > 0 ? weight : undefined,
    service: random.maybe(0.3, [{ name: `arm-${specRef}` }]),
  }));
  const analyses = random.maybe(0.5, [[{ name: 'health', templateName: 'counted', requiredForCompletion: true }]]);
  const scaleDownDelaySeconds = random.maybe(0.6, [0, 0, 2]);
  return { experiment: { templates, duration: random.pick(['20s', '1m']), analyses, scaleDownDelaySeconds } };
}
