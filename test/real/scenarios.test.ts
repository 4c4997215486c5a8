// The scenarios side by side, on one control plane and under one controller process.
import { beforeAll, expect, test } from 'vitest';
import { describeOnRig } from '../rig/index.ts';
import { SCENARIOS } from '../scenarios/index.ts';
import { play } from '../scenarios/runner/play.ts';
import { PACE, RealStage } from '../scenarios/runner/real-stage.ts';
import { PLUGINS_FILE, SETTLE_SECONDS } from '../scenarios/runner/stage.ts';

/** The whole set takes minutes, so `npm test` plays part of each topic here, and all of it on the embedded cluster. */
const STRIDE = process.env.SERIN_FULL ? 1 : 4;

describeOnRig('scenarios', {}, (rig) => {
  beforeAll(
    () => void rig.startController({ settleSeconds: SETTLE_SECONDS * PACE, args: ['--plugins', PLUGINS_FILE] }),
  );

  for (const [topic, scenarios] of Object.entries(SCENARIOS)) {
    for (const scenario of scenarios.filter(({ only, essential }, index) =>
      only ? 'real' in only : essential || index % STRIDE === 0,
    )) {
      test.concurrent(`${topic}: ${scenario.name}`, async () => {
        const stage = await RealStage.open(rig, scenario);
        const failures = await play(scenario, stage).finally(() => stage.stop());
        if (failures.length > 0) expect.fail(failures.join('\n'));
      });
    }
  }
});
