// The scenarios about StatefulSets and DaemonSets, side by side under Kubernetes' own controllers.
import { expect, test } from 'vitest';
import type { Rig } from '../../rig/index.ts';
import { REPLACEMENT_SCENARIOS } from '../../scenarios/replacement/index.ts';
import { isSerins } from '../../scenarios/replacement/runner/authors.ts';
import { kindsOf, setupOf } from '../../scenarios/replacement/runner/manifests.ts';
import { play } from '../../scenarios/replacement/runner/play.ts';
import type { Scenario } from '../../scenarios/replacement/runner/scenario.ts';
import type { Apply } from '../../scenarios/replacement/runner/user.ts';
import { RealStage } from '../../scenarios/runner/real-stage.ts';

/** Fails the test if anything goes wrong. */
export async function playOn(rig: Rig, scenario: Scenario, toolFor?: (stage: RealStage) => Apply): Promise<void> {
  const stage = await RealStage.open(rig, setupOf(scenario), { kinds: kindsOf(scenario), isSerins });
  const failures = await play(scenario, stage, toolFor?.(stage)).finally(() => stage.stop());
  if (failures.length > 0) expect.fail(failures.join('\n'));
}

/** The rig must have a controller. */
export function testReplacementScenarios(rig: Rig, isChosen: (scenario: Scenario) => boolean): void {
  for (const [topic, scenarios] of Object.entries(REPLACEMENT_SCENARIOS)) {
    for (const scenario of scenarios.filter(({ only }) => !only || 'real' in only).filter(isChosen)) {
      test.concurrent(`${topic}: ${scenario.name}`, () => playOn(rig, scenario));
    }
  }
}
