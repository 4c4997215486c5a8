import { beforeAll, describe, expect, test } from 'vitest';
import { describeOnRig } from '../rig/index.ts';
import { REPLACEMENT_SCENARIOS } from '../scenarios/replacement/index.ts';
import { missingPolicies } from '../scenarios/replacement/missing-policies.ts';
import { PACE } from '../scenarios/runner/real-stage.ts';
import { SETTLE_SECONDS } from '../scenarios/runner/stage.ts';
import { playOn } from './helpers/replacement-scenarios.ts';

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

  test('Serin was never refused for want of a right, and never wrote to a claim, a volume or a node', () => {
    const writes = rig.writes();
    expect(writes.some(({ resource }) => resource === 'pods/eviction')).toBe(true);
    expect(writes.filter(({ code, resource }) => code === 403 || /^(persistentvolume|nodes)/.test(resource))).toEqual(
      [],
    );
  });
});
