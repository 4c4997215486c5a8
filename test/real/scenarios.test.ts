// The whole set takes minutes, so `npm test` plays a few here, and all of it on the embedded cluster.
import { test } from 'vitest';
import type { Rig } from '../rig/index.ts';
import { REPLACEMENT_SCENARIOS } from '../scenarios/replacement/index.ts';
import { playOn } from './helpers/replacement-scenarios.ts';
import { describeScenarios } from './helpers/scenarios.ts';

/** These topics' first scenarios stand for the areas that have no essential one. */
const SAMPLED = [
  'updates',
  'routers',
  'blue-green promotions',
  'analysis steps',
  'plugin steps',
  'experiments',
  'pod metadata',
  'in place: the annotation',
  'in place: the Deployment',
];

function testReplacements(rig: Rig): void {
  for (const scenario of Object.values(REPLACEMENT_SCENARIOS).flat())
    if (scenario.essential) test.concurrent(scenario.name, () => playOn(rig, scenario));
}

describeScenarios(
  (scenarios, topic) =>
    scenarios.filter(({ only, essential, inPlace }, index) =>
      inPlace ? index === 0 && SAMPLED.includes(topic) : only || essential || (index === 0 && SAMPLED.includes(topic)),
    ),
  testReplacements,
);
