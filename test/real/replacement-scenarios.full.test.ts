import { beforeAll, describe, expect, test } from 'vitest';
import { POD, refTo } from '../../src/api/kinds.ts';
import { describeOnRig } from '../rig/index.ts';
import { REPLACEMENT_SCENARIOS } from '../scenarios/replacement/index.ts';
import { missingPolicies } from '../scenarios/replacement/missing-policies.ts';
import { daemonSet, healthyOn, type Scenario } from '../scenarios/replacement/vocabulary.ts';
import { PACE } from '../scenarios/runner/real-stage.ts';
import { SETTLE_SECONDS } from '../scenarios/runner/stage.ts';
import { failuresOn, playOn } from './helpers/replacement-scenarios.ts';

describeOnRig('in place', { routerCrds: false }, (rig) => {
  beforeAll(() => void rig.startController({ settleSeconds: SETTLE_SECONDS * PACE }));

  // The topics take turns, since so many pods at once would starve two cores.
  describe.each(Object.entries(REPLACEMENT_SCENARIOS).filter(([, scenarios]) => scenarios !== missingPolicies))(
    '%s',
    (_, scenarios) => {
      for (const scenario of scenarios.filter(({ only }) => !only || 'real' in only))
        test.concurrent(scenario.name, { timeout: 300_000 }, () => playOn(rig, scenario));
    },
  );

  test('the promise checker objects to a pod that goes for no reason, unless the script has deleted it', async () => {
    const scenario: Scenario = {
      name: '',
      ...daemonSet(1),
      canary: { steps: [] },
      script: [{ deletePod: 'a1' }, healthyOn('v1', { created: { v1: 4 } })],
    };
    const behindTheStage = failuresOn(rig, scenario, (stage) => {
      stage.delete = (pod) => rig.cluster.delete(refTo(POD, pod));
      return undefined;
    });
    expect(await Promise.all([behindTheStage, failuresOn(rig, scenario)])).toEqual([
      expect.stringMatching(/promise \d/),
      '',
    ]);
  });

  test('Serin was never refused for want of a right, and never wrote to a claim, a volume or a node', () => {
    const writes = rig.writes();
    expect(writes.some(({ resource }) => resource === 'pods/eviction')).toBe(true);
    expect(writes.filter(({ code, resource }) => code === 403 || /^(persistentvolume|nodes)/.test(resource))).toEqual(
      [],
    );
  });
});
