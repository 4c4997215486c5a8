// Suites on one control plane whose tests start no controller, or one that is confined to their namespace.
import { describe } from 'vitest';
import { testPort } from '../cluster/port-suite.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { testRealDeletion } from './suites/deletion.ts';
import { testLeaderRights } from './suites/leader-rights.ts';

describeOnRig('with no cluster-wide controller', { routerCrds: ['HTTPRoute'] }, (rig) => {
  describe('a real API server', () => {
    testPort(async () => ({ cluster: rig.cluster, namespace: await rig.namespace(), until: waitFor }));
  });
  describe.concurrent('deleting a Rollout', () => testRealDeletion(rig));
  describe.concurrent('a controller that may not read the Lease', () => testLeaderRights(rig));
});
