// Each of these starts a controller or two, so `npm test` runs them only on the embedded cluster.
import { onTestFinished } from 'vitest';
import { testDeletion } from '../controller/deletion/suite.ts';
import { describeOnRig } from '../rig/index.ts';
import { openSite } from './suites/deletion.ts';

describeOnRig('deleting a Rollout', { routerCrds: ['HTTPRoute', 'VirtualService', 'DestinationRule'] }, (rig) => {
  testDeletion(() => openSite(rig, onTestFinished, { confined: false }));
});
