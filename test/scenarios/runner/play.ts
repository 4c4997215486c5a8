// Plays a scenario whose pods are those of ReplicaSets.
import { Checker } from '../../checker/checker.ts';
import { NAME } from '../../simulation/router-objects.ts';
import { type Facts, factsOf, summaryOf } from './facts.ts';
import { perform } from './player.ts';
import type { Action, Scenario } from './scenario.ts';
import { SETTLE_SECONDS, type Stage } from './stage.ts';
import { User } from './user.ts';

/** Resolves to all that went wrong, followed by the timeline, or to nothing. */
export function play(scenario: Scenario, stage: Stage): Promise<string[]> {
  const { fresh, without, script } = scenario;
  const { pace, toleranceMs, staleMs } = stage;
  const user = new User(scenario, stage);
  return perform<Action, Facts>(
    {
      script,
      user,
      factsOf,
      summaryOf,
      prepare: () => user.createObjects(without),
      prologue: fresh ? [] : [{ deploy: 'v1' }, { rests: { phase: 'Healthy', stable: 'v1' } }],
      settled: (facts) => ({ running: facts?.pods, available: facts?.pods }),
      newChecker: () => new Checker({ name: NAME, settleSeconds: SETTLE_SECONDS * pace, toleranceMs, staleMs }),
    },
    stage,
  );
}
