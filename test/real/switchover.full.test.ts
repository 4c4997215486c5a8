// The strategies and stories that switchover.test.ts has no time for.
import {
  abort,
  BASIC,
  blueGreen,
  CANARY,
  deployment,
  lateRollback,
  losesNoRequest,
  migrating,
  migration,
  promotion,
  restart,
} from './helpers/switchovers.ts';
import { describeUnderLoad } from './helpers/under-load.ts';

describeUnderLoad('through Traefik', (play) => {
  losesNoRequest(play, [
    ['a blue-green promotion of one preview pod', blueGreen({ previewReplicaCount: 1 }), promotion],
    ['a blue-green promotion of pods that do not drain', { ...blueGreen(), preStopSeconds: 0 }, promotion],
    ['a blue-green abort at the pause', blueGreen(), abort],
    ['a rollback after the scale-down delay', blueGreen({ autoPromotionEnabled: true }), lateRollback],
    ['a migration to a basic canary, progressively', migrating(BASIC, 'progressively'), migration, deployment],
    ['a migration to a basic canary, onsuccess', migrating(BASIC, 'onsuccess'), migration, deployment],
    ['a migration to a routed canary, onsuccess', migrating(CANARY, 'onsuccess'), migration, deployment],
    ['a migration to a blue-green, progressively', migrating(blueGreen(), 'progressively'), migration, deployment],
    ['a restart of a basic canary', BASIC, restart],
    ['a restart of a blue-green', blueGreen(), restart],
    ['a restart of a routed canary of one pod', { ...CANARY, replicas: 1 }, restart],
    ['a restart of a blue-green of one pod', { ...blueGreen(), replicas: 1 }, restart],
  ]);
});
