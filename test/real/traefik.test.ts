import { describe, expect, test } from 'vitest';
import { FULL } from '../suite/full.ts';
import { ROUTES, type Route } from './helpers/routes.ts';
import { describeUnderLoad, expectFlawless, STORIES, summarise, wholeUpdate } from './helpers/under-load.ts';
import { testTrafficAnalysis } from './suites/traefik-analysis.ts';

const SHAPE = { replicas: 5, weights: [30] };

// The shortest delays, and pods that stop serving at once, leave settleSeconds as the only protection.
const FULL_STABLE = { canary: { scaleDownDelaySeconds: 0, abortScaleDownDelaySeconds: 1 } };

// Here a revision shrinks while it still takes traffic. As in any scale-down behind Traefik, a pod must then serve until
// Traefik has dropped its address, which takes up to 2 s, and longer on a busy machine.
const DYNAMIC = { canary: { dynamicStableScale: true }, preStopSeconds: 6 };

// `npm test` tells one story for each route.
const SHORT = [
  'HTTPRoute without dynamicStableScale: a whole update',
  'TraefikService with dynamicStableScale: an abort',
  'NGINX with dynamicStableScale: a full promotion',
];

describeUnderLoad('through Traefik', (play, rig, traffic) => {
  // In the full set, the stories fill the machine by themselves.
  describe('analysis of real traffic', { concurrent: !FULL }, () => testTrafficAnalysis(rig, traffic));

  describe.concurrent.each(Object.keys(ROUTES) as Route[])('by %s', (route) => {
    describe.each([
      ['without dynamicStableScale', FULL_STABLE],
      ['with dynamicStableScale', DYNAMIC],
    ])('%s', (setting, settings) => {
      for (const [name, story] of Object.entries(STORIES)) {
        test.runIf(FULL || SHORT.includes(`${route} ${setting}: ${name}`))(
          `${name} loses no request`,
          async ({ annotate }) => {
            const weights = name === 'a whole update' ? [30, 70] : SHAPE.weights;
            const outcome = await play({ ...SHAPE, ...settings, route, weights }, story);
            await annotate(summarise(outcome));
            await expectFlawless(outcome);
          },
        );
      }
    });

    test.runIf(FULL)('a whole update with settleSeconds: 0 does lose requests', async ({ annotate }) => {
      // An update can be lucky, when Traefik's throttle happens to open just after its last write.
      let lost = 0;
      for (let attempt = 0; attempt < 6 && lost === 0; attempt++) {
        const unsafe = { ...SHAPE, ...FULL_STABLE, route, settleSeconds: 0 };
        const outcome = await play(unsafe, wholeUpdate('v2'));
        await annotate(summarise(outcome));
        lost = outcome.lost.length;
      }
      expect(lost).toBeGreaterThan(0);
    });
  });
});
