// Plays a scenario about a StatefulSet or DaemonSet under Kubernetes' own controllers.
import { expect } from 'vitest';
import type { Rig } from '../../rig/index.ts';
import { isSerins } from '../../scenarios/replacement/runner/authors.ts';
import { kindsOf, setupOf } from '../../scenarios/replacement/runner/manifests.ts';
import { play } from '../../scenarios/replacement/runner/play.ts';
import type { Scenario } from '../../scenarios/replacement/runner/scenario.ts';
import type { Apply } from '../../scenarios/replacement/runner/user.ts';
import { RealStage } from '../../scenarios/runner/real-stage.ts';

/** It is given the stage before the script begins, and may name a tool that applies the workload. */
type Preparation = (stage: RealStage) => Apply | undefined;

export async function failuresOn(rig: Rig, scenario: Scenario, prepare?: Preparation): Promise<string> {
  const stage = await RealStage.open(rig, setupOf(scenario), { kinds: kindsOf(scenario), isSerins });
  return (await play(scenario, stage, prepare?.(stage)).finally(() => stage.stop())).join('\n');
}

/** Fails the test if anything goes wrong. */
export async function playOn(rig: Rig, scenario: Scenario, prepare?: Preparation): Promise<void> {
  const failures = await failuresOn(rig, scenario, prepare);
  if (failures) expect.fail(failures);
}
