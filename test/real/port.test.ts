import { testPort } from '../cluster/port-suite.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';

describeOnRig('a real API server', { routerCrds: false }, (rig) => {
  testPort(async () => ({ cluster: rig.cluster, namespace: await rig.namespace(), until: waitFor }));
});
