// The real HPA controller on a Deployment behind a router. It sees the pods of both revisions, by the Deployment's selector.
import { describe, expect, test } from 'vitest';
import { describeOnRig } from '../rig/index.ts';
import { App } from './helpers/app.ts';
import { CPU, external, MILLICORES, STEADY, underAutoscaler, WEIGHTS } from './helpers/autoscaled.ts';

describeOnRig('in place, under the real HPA', { routerCrds: ['TraefikService', 'IngressRoute'] }, (rig) => {
  const { autoscale, updateTo, finish, cpuFollowingTraffic } = underAutoscaler(rig);
  const deploy = (canary = {}) =>
    App.deploy(rig, { inPlace: true, replicas: 10, weights: WEIGHTS, route: 'TraefikService', canary });

  describe.concurrent("through weights 10, 50 and 100, the Deployment's spec.replicas", () => {
    test.for(Object.entries(STEADY))('stays at 10 with %s', async ([, { metric, source }], { annotate }) => {
      const app = await deploy();
      const seen = await autoscale(app, metric, source, 10);
      await updateTo(app, 100);
      await finish(app);
      await annotate(`${seen}`);
      expect(seen).toEqual([10]);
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

    test('stays at 10 with a Value metric just outside the tolerance of the HPA', async ({ annotate }) => {
      const app = await deploy();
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
