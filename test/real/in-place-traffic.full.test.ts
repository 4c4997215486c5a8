// Requests through Traefik to a Deployment that is released in place, with Serin's default delays.
import { expect, test } from 'vitest';
import type { AppOptions } from './helpers/app.ts';
import { ROUTES, type Route } from './helpers/routes.ts';
import { abort, losesNoRequest, promotion } from './helpers/switchovers.ts';
import { describeUnderLoad, expectFlawless, STORIES, type Story, summarise } from './helpers/under-load.ts';

const ROUTED: AppOptions = { inPlace: true, replicas: 4, weights: [30], route: 'HTTPRoute' };
const BLUE_GREEN: AppOptions = {
  ...ROUTED,
  spec: { strategy: { blueGreen: { activeService: 'stable', previewService: 'canary', autoPromotionEnabled: false } } },
};
// The route's Service selects every pod, so a deleted pod must serve until Traefik has dropped its address.
const BASIC: AppOptions = {
  ...ROUTED,
  weights: [50],
  preStopSeconds: 6,
  spec: { strategy: { canary: { steps: [{ setWeight: 50 }, { pause: {} }] } } },
};

function basic(end: 'promote' | 'abort'): Story {
  return async (loaded) => {
    await loaded.app.update('v2');
    await loaded.pausesAt(50, 'v2');
    await loaded.app[end]();
    await (end === 'promote' ? loaded.restsOn('v2') : loaded.restsOn('v1', 'Degraded'));
  };
}

describeUnderLoad('in place, through Traefik', (play) => {
  const routed = (Object.keys(ROUTES) as Route[]).flatMap((route) =>
    ['a whole update', 'an abort'].map((story) => ({ route, story })),
  );
  test.concurrent.for(routed)('$story by $route loses no request', async ({ route, story }, { annotate }) => {
    const outcome = await play({ ...ROUTED, route }, STORIES[story] as Story);
    await annotate(summarise(outcome));
    await expectFlawless(outcome);
  });

  losesNoRequest(play, [
    ['a blue-green promotion', BLUE_GREEN, promotion],
    ['a blue-green abort', BLUE_GREEN, abort],
  ]);

  test.concurrent.for(['promote', 'abort'] as const)(
    'a basic canary of pods that drain loses no request: %s',
    async (end, { annotate }) => {
      const outcome = await play(BASIC, basic(end));
      await annotate(summarise(outcome));
      expect(outcome.lost).toEqual([]);
      expect(Object.keys(outcome.served)).toEqual(['v1', 'v2']);
    },
  );

  test.concurrent('a basic update of pods that do not drain does lose requests', async ({ annotate }) => {
    // An update can be lucky, when Traefik's throttle happens to be open at each deletion.
    let lost = 0;
    for (let attempt = 0; attempt < 4 && lost === 0; attempt++) {
      const outcome = await play({ ...BASIC, preStopSeconds: 0 }, basic('promote'));
      await annotate(summarise(outcome));
      lost = outcome.lost.length;
    }
    expect(lost).toBeGreaterThan(0);
  });
});
