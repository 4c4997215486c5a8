import { expect, test } from 'vitest';
import {
  abortAfterPromote,
  BASIC,
  blueGreen,
  CANARY,
  deployment,
  fastRollback,
  losesNoRequest,
  migrating,
  migration,
  promotion,
  restart,
} from './helpers/switchovers.ts';
import { describeUnderLoad, summarise } from './helpers/under-load.ts';

describeUnderLoad('through Traefik', (play) => {
  losesNoRequest(play, [
    ['a blue-green promotion', blueGreen(), promotion],
    ['a blue-green abort after a promote', blueGreen({ previewReplicaCount: 1 }), abortAfterPromote],
    ['a rollback within the scale-down delay', blueGreen({ scaleDownDelaySeconds: 600 }), fastRollback],
    ['a migration to a routed canary, progressively', migrating(CANARY, 'progressively'), migration, deployment],
    ['a migration to a blue-green, onsuccess', migrating(blueGreen(), 'onsuccess'), migration, deployment],
    ['a restart of a routed canary', CANARY, restart],
    ['a restart of a basic canary of one pod', { ...BASIC, replicas: 1 }, restart],
  ]);

  test.concurrent('a restart of pods that do not drain does lose requests', async ({ annotate }) => {
    const outcome = await play({ ...BASIC, preStopSeconds: 0 }, restart);
    await annotate(summarise(outcome));
    expect(outcome.lost.length).toBeGreaterThan(0);
  });
});
