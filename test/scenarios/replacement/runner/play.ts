// Plays a scenario about a StatefulSet or DaemonSet.

import { ReplacementChecker } from '../../../checker/replacement/checker.ts';
import { NAME } from '../../../simulation/router-objects.ts';
import { perform } from '../../runner/player.ts';
import type { Stage } from '../../runner/stage.ts';
import { type Facts, factsOf, summaryOf } from './facts.ts';
import type { Action, Line, Scenario } from './scenario.ts';
import { type Apply, User } from './user.ts';

/** Resolves to all that went wrong, followed by the timeline, or to nothing. */
export function play(scenario: Scenario, stage: Stage, apply?: Apply): Promise<string[]> {
  const { toleranceMs, staleMs } = stage;
  const user = new User(scenario, stage, apply);
  return perform<Action, Facts>(
    {
      script: scenario.script,
      user,
      factsOf,
      summaryOf,
      prepare: () => user.createObjects(),
      prologue: prologueOf(scenario),
      // Until a new pod has its label, a script that lowers the partition would race with Serin.
      settled: (facts) => ({ down: 0, stopping: 0, ...(facts?.marked && { unkept: 0 }) }),
      newChecker: () => new ReplacementChecker({ name: NAME, toleranceMs, staleMs }),
    },
    stage,
  );
}

function prologueOf({ fresh, unadopted, annotation }: Scenario): Line[] {
  if (fresh) return [];
  const running: Line[] = [{ deploy: 'v1' }, { rests: { revisions: ['v1'] } }];
  if (unadopted) return running;
  const adoption = annotation === undefined ? 'create the Rollout' : { annotate: annotation };
  return [...running, adoption, { rests: { phase: 'Healthy', stable: 'v1' } }];
}
