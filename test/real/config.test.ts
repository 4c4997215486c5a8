import { beforeAll, test } from 'vitest';
import { STORIES } from '../config/stories/index.ts';
import { whyMissing } from '../rig/binaries.ts';
import { describeOnRig } from '../rig/index.ts';
import { grantByChart, startVerbose, type Verbose, venueOn } from './helpers/config-venue.ts';

const options = { routerCrds: false, auditReads: true, concurrent: true, unavailable: whyMissing(['helm']) };

describeOnRig('snapshots of ConfigMaps and Secrets', options, (rig) => {
  let controller: Verbose;
  beforeAll(async () => {
    await grantByChart(rig, 'controller.snapshots.secrets=true');
    controller = await startVerbose(rig);
  });

  test.for(STORIES)('%s', { timeout: 540_000 }, async ([, play], { annotate, onTestFinished }) => {
    const stopping = new AbortController();
    onTestFinished(() => stopping.abort());
    const figures = await play(await venueOn(rig, controller, stopping.signal));
    if (typeof figures === 'string') await annotate(figures);
  });
});
