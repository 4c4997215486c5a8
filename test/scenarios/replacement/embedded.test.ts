import { describe, expect, test } from 'vitest';
import { EmbeddedStage } from '../runner/embedded-stage.ts';
import { REPLACEMENT_SCENARIOS } from './index.ts';
import { setupOf } from './runner/manifests.ts';
import { play } from './runner/play.ts';

describe.each(Object.entries(REPLACEMENT_SCENARIOS))('%s', (_, scenarios) => {
  for (const scenario of scenarios.filter(({ only }) => !only || 'embedded' in only)) {
    test(scenario.name, async () => {
      const stage = new EmbeddedStage(setupOf(scenario));
      const failures = await play(scenario, stage).finally(() => stage.stop());
      if (failures.length > 0) expect.fail(failures.join('\n'));
    });
  }
});
