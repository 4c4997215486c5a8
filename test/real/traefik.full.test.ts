// More settings and stories than `npm test` has time for.
import { describe, test } from 'vitest';
import { ROUTES, type Route } from './helpers/routes.ts';
import { describeUnderLoad, expectFlawless, STORIES, type Story, summarise } from './helpers/under-load.ts';

const SETTINGS = {
  'with the default scale-down delays': { weights: [30, 70] },
  'with dynamicStableScale under maxSurge': {
    weights: [30, 70],
    canary: { dynamicStableScale: true, maxSurge: 2 },
    preStopSeconds: 6,
  },
  // In one step no revision shrinks while it takes traffic, so pods need not outlive their deletion.
  'with dynamicStableScale and no preStop hook': { weights: [100], canary: { dynamicStableScale: true } },
};

const abortAndRetry: Story = async (loaded) => {
  const { app } = loaded;
  await app.update('v2');
  await loaded.pausesAt(app.options.weights[0] as number, 'v2');
  await app.abort();
  await app.until('the abort', ({ status }) => status.phase === 'Degraded');
  await app.retry();
  await loaded.pausesAt(app.options.weights[0] as number, 'v2');
  await app.update('v1');
  await loaded.restsOn('v1');
};

const stories = Object.entries({ ...STORIES, 'an abort, a retry and a return to the stable': abortAndRetry });

describeUnderLoad('through Traefik', (play) => {
  describe.each(Object.keys(ROUTES) as Route[])('by %s', (route) => {
    describe.concurrent.each(Object.entries(SETTINGS))('%s', (_, settings) => {
      test.for(stories)('%s loses no request', { timeout: 400_000 }, async ([, story], { annotate }) => {
        const outcome = await play({ replicas: 5, ...settings, route }, story);
        await annotate(summarise(outcome));
        await expectFlawless(outcome);
      });
    });
  });
});
