// These delete the policies for the whole cluster, so they take turns on one of their own.
import { beforeAll, test } from 'vitest';
import { describeOnRig } from '../rig/index.ts';
import { missingPolicies } from '../scenarios/replacement/missing-policies.ts';
import { PACE } from '../scenarios/runner/real-stage.ts';
import { SETTLE_SECONDS } from '../scenarios/runner/stage.ts';
import { playOn } from './helpers/replacement-scenarios.ts';

describeOnRig('in place', { routerCrds: false }, (rig) => {
  beforeAll(() => void rig.startController({ settleSeconds: SETTLE_SECONDS * PACE }));
  for (const scenario of missingPolicies) test(scenario.name, () => playOn(rig, scenario));
});
