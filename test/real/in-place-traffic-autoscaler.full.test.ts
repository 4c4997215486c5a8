// The real HPA controller on a Deployment behind a router. It sees the pods of both revisions, by the Deployment's selector.
import { describe, expect, test } from 'vitest';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { App } from './helpers/app.ts';
import { CPU, external, MILLICORES, STEADY, underAutoscaler, WEIGHTS } from './helpers/autoscaled.ts';

// The HPA scales these by the number of pods, which is above 10 for as long as a step surges.
const MOVES = ['an External Value metric 20% under target', 'an External AverageValue metric that asks for 10'];

describeOnRig('in place, under the real HPA', { routerCrds: ['TraefikService', 'IngressRoute'] }, (rig) => {
  const { autoscale, updateTo, finish, cpuFollowingTraffic } = underAutoscaler(rig);
  const deploy = (canary = {}) =>
    App.deploy(rig, { inPlace: true, replicas: 10, weights: WEIGHTS, route: 'TraefikService', canary });

  describe.concurrent("through weights 10, 50 and 100, the Deployment's spec.replicas", () => {
    test.for(Object.entries(STEADY))('does not climb with %s', async ([name, { metric, source }], { annotate }) => {
      const app = await deploy();
      const seen = await autoscale(app, metric, source, 10);
      await updateTo(app, 100);
      await finish(app);
      await annotate(`${seen}`);
      expect(Math.max(...seen)).toBeLessThanOrEqual(MOVES.includes(name) ? 11 : 10);
      await waitFor('10 replicas', () => seen.at(-1) === 10);
    });

    test('stays at 10 with CPU that follows the traffic', async ({ annotate }) => {
      const app = await deploy();
      const source = cpuFollowingTraffic(app, () => MILLICORES);
      const seen = await autoscale(app, CPU, source, 1);
      await updateTo(app, 100);
      await finish(app);
      await annotate(`${seen}`);
      expect(seen).toEqual([10]);
    });

    test('stays at 10 with the Value metric under maxSurge: 1', async ({ annotate }) => {
      const app = await deploy({ maxSurge: 1 });
      const seen = await autoscale(app, external({ type: 'Value', value: '100' }), { external: () => '89' }, 10);
      await updateTo(app, 100);
      await finish(app);
      await annotate(`${seen}`);
      expect(seen).toEqual([10]);
    });

    test('does rise with the Value metric under dynamicStableScale: false', async ({ annotate }) => {
      const app = await deploy({ dynamicStableScale: false });
      const seen = await autoscale(app, external({ type: 'Value', value: '100' }), { external: () => '80' }, 10);
      await updateTo(app, 50);
      await annotate(`${seen}`);
      expect(Math.max(...seen)).toBeGreaterThan(10);
    });
  });
});
