// Plays a scenario about a StatefulSet or DaemonSet under Kubernetes' own controllers.
import { expect } from 'vitest';
import type { Rig } from '../../rig/index.ts';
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
