// The shapes in which an update that has not been promoted looks most like one that is over, under each tool that waits.
import { beforeAll, describe, test } from 'vitest';
import { whyMissing, whyNoHelm3 } from '../rig/binaries.ts';
import { describeOnRig } from '../rig/index.ts';
import { judged } from './helpers/health.ts';
import { HALF, rolloutOf } from './helpers/in-place-objects.ts';
import { fails, keepWaiting, Release, rolloutStatus, succeedOncePromoted } from './helpers/pipeline.ts';

const SHAPES: { name: string; replicas: number; canary?: string }[] = [
  { name: 'half of 4 replicas', replicas: 4, canary: HALF },
  { name: 'one replica', replicas: 1, canary: HALF },
  { name: 'a 100% manual step', replicas: 4, canary: '100% manual' },
  { name: 'a blue-green preview', replicas: 4 },
];

const BLUE_GREEN = rolloutOf({
  blueGreen: {
    activeService: 'web',
    autoPromotionEnabled: false,
    scaleDownDelaySeconds: 2,
    abortScaleDownDelaySeconds: 5,
  },
});

const unavailable = whyMissing(['helm']) ?? whyNoHelm3();

describeOnRig('in place', { routerCrds: false, concurrent: true, unavailable }, (rig) => {
  beforeAll(() => void rig.startController({ settleSeconds: 1 }));

  describe.for([3, 4] as const)('Helm %i, kubectl, kstatus and Argo CD', (major) => {
    test.for(SHAPES)('wait for the promotion, and fail at an abort, with $name', async ({ replicas, canary }) => {
      const release = await Release.install(rig, major, replicas);
      const { web } = release;
      await (canary ? web.annotate(canary) : web.apply(BLUE_GREEN));
      await web.isAdopted();
      const endsAs = await judged(web);
      const toPause = async (tag: number, ...flags: string[]) => {
        const upgrade = release.upgrade(tag, ...flags);
        await web.pauses();
        const status = await rolloutStatus(web);
        await keepWaiting(web, [upgrade, status]);
        return { upgrade, status };
      };

      await succeedOncePromoted(web, Object.values(await toPause(2)));
      await endsAs('nginx:2', 'done');

      const { upgrade, status } = await toPause(3, ...(major === 3 ? ['--timeout=45s'] : []));
      await web.abort();
      await fails(status, /exceeded its progress deadline/);
      await fails(upgrade, major === 3 ? /context deadline exceeded|timed out/ : /Progress deadline exceeded/i);
      await endsAs('nginx:3', 'failed');
      await web.restsOn('nginx:2');
    });
  });
});
