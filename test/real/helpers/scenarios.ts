// Scenarios side by side, on one control plane and under one controller process.
import { beforeAll, expect, test } from 'vitest';
import { describeOnRig, type Rig } from '../../rig/index.ts';
import { SCENARIOS, SCENARIOS_IN_PLACE } from '../../scenarios/index.ts';
import { play } from '../../scenarios/runner/play.ts';
import { PACE, RealStage } from '../../scenarios/runner/real-stage.ts';
import type { Scenario } from '../../scenarios/runner/scenario.ts';
import { PLUGINS_FILE, SETTLE_SECONDS } from '../../scenarios/runner/stage.ts';

/** `choose` is given each topic's scenarios that the real cluster can play. `more` adds tests that share the controller. */
export function describeScenarios(
  choose: (scenarios: Scenario[], topic: string) => Scenario[],
  more?: (rig: Rig) => void,
): void {
  describeOnRig('scenarios', {}, (rig) => {
    beforeAll(
      () => void rig.startController({ settleSeconds: SETTLE_SECONDS * PACE, args: ['--plugins', PLUGINS_FILE] }),
    );

    more?.(rig);
    for (const [topic, scenarios] of Object.entries({ ...SCENARIOS, ...SCENARIOS_IN_PLACE })) {
      for (const scenario of choose(
        scenarios.filter(({ only }) => !only || 'real' in only),
        topic,
      )) {
        test.concurrent(`${topic}: ${scenario.name}`, async () => {
          const stage = await RealStage.open(rig, scenario);
          const failures = await play(scenario, stage).finally(() => stage.stop());
          if (failures.length > 0) expect.fail(failures.join('\n'));
        });
      }
    }
  });
}

/** Every third scenario, from the one with this number on. Three files play them all, and three more play them in place. */
export function describeThird(first: 1 | 2 | 3, topics = SCENARIOS): void {
  let seen = 0;
  describeScenarios((scenarios, topic) => (topic in topics ? scenarios.filter(() => seen++ % 3 === first - 1) : []));
}
