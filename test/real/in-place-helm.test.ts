import { expect, test } from 'vitest';
import { whyMissing } from '../rig/binaries.ts';
import { describeOnRig } from '../rig/index.ts';
import { HALF } from './helpers/in-place-objects.ts';
import { fails, keepWaiting, Release, succeedOncePromoted } from './helpers/pipeline.ts';

describeOnRig(
  'the chart of helm create, annotated',
  { routerCrds: false, unavailable: whyMissing(['helm']) },
  (rig) => {
    test('makes helm upgrade --wait succeed at a promotion and fail at an abort, with no write to its spec', async () => {
      rig.startController();
      const release = await Release.annotated(rig, 4, 4, HALF);
      const { web } = release;
      const promoted = release.upgrade(2);
      await web.pauses();
      await keepWaiting(web, [promoted], 1000);
      await succeedOncePromoted(web, [promoted]);

      const aborted = release.upgrade(3);
      await web.pauses();
      await web.abort();
      await fails(aborted, /Progress deadline exceeded/i);
      await web.restsOn('nginx:2');

      const written = rig.writes(web.namespace).map(({ resource }) => resource);
      expect(new Set(written.filter((each) => each.startsWith('deployments')))).toEqual(
        new Set(['deployments/status']),
      );
    });
  },
);
