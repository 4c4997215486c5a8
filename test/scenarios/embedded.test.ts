import { describe, expect, test } from 'vitest';
import { EXCEPTIONS } from './in-place/variants.ts';
import { SCENARIOS, SCENARIOS_IN_PLACE } from './index.ts';
import { EmbeddedStage } from './runner/embedded-stage.ts';
import { play } from './runner/play.ts';

describe.each(Object.entries({ ...SCENARIOS, ...SCENARIOS_IN_PLACE }))('%s', (_, scenarios) => {
  for (const scenario of scenarios.filter(({ only }) => !only || 'embedded' in only)) {
    test(scenario.name, async () => {
      const stage = new EmbeddedStage(scenario);
      const failures = await play(scenario, stage).finally(() => stage.stop());
      if (failures.length > 0) expect.fail(failures.join('\n'));
    });
  }
});

test.for(EXCEPTIONS)('%s keeps a scenario from being played in place', ([pattern]) => {
  expect(JSON.stringify(SCENARIOS)).toMatch(pattern);
});
