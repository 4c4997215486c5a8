import { beforeAll } from 'vitest';
import { describeOnRig } from '../rig/index.ts';
import { PACE } from '../scenarios/runner/real-stage.ts';
import { SETTLE_SECONDS } from '../scenarios/runner/stage.ts';
import { testReplacementScenarios } from './helpers/replacement-scenarios.ts';

describeOnRig('scenarios of StatefulSets and DaemonSets', { routerCrds: false }, (rig) => {
  beforeAll(() => void rig.startController({ settleSeconds: SETTLE_SECONDS * PACE }));
  testReplacementScenarios(rig, () => true);
});
