// The real HPA controller on a routed canary that keeps its stable at full size.
import { describe, expect, test } from 'vitest';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { App } from './helpers/app.ts';
import { CPU, external, MILLICORES, STEADY, underAutoscaler, WEIGHTS } from './helpers/autoscaled.ts';

describeOnRig('under the real HPA', {}, (rig) => {
  const { autoscale, updateTo, finish, cpuFollowingTraffic } = underAutoscaler(rig);

  function deploy(canary = {}) {
    const delays = { scaleDownDelaySeconds: 3 };
    return App.deploy(rig, {
      replicas: 10,
      weights: WEIGHTS,
      route: 'TraefikService',
      canary: { ...delays, ...canary },
    });
  }

  describe.concurrent('through weights 10, 50 and 100, spec.replicas', () => {
    test.for(Object.entries(STEADY))('stays at 10 with %s', async ([, { metric, source }]) => {
      const app = await deploy();
      const seen = await autoscale(app, metric, source, 10);
      await updateTo(app, 100);
      await finish(app);
      expect(seen).toEqual([10]);
    });

    test('never falls below 10 with CPU that follows the traffic, and rises when the load triples', async ({
      annotate,
    }) => {
      const app = await deploy();
      let load = MILLICORES;
      const seen = await autoscale(
        app,
        CPU,
        cpuFollowingTraffic(app, () => load),
        1,
      );
      await updateTo(app, 100);
      await annotate(`under constant load: ${seen}`);
      load *= 3;
      await app.until('about three times the pods', ({ spec }) => spec.replicas >= 27);
      await finish(app);
      await annotate(`in all: ${seen}`);
      expect(Math.min(...seen)).toBe(10);
    });

    // The two controls show that the choice of selector is what holds it steady.
    test('does rise with the Value metric under scaleSelector: All', async ({ annotate }) => {
      const app = await deploy({ scaleSelector: 'All' });
      const seen = await autoscale(app, external({ type: 'Value', value: '100' }), { external: () => '80' }, 10);
      await updateTo(app, 50);
      await annotate(`${seen}`);
      expect(Math.max(...seen)).toBeGreaterThan(10);
    });

    test('does fall with CPU under scaleSelector: Stable', async ({ annotate }) => {
      const app = await deploy({ scaleSelector: 'Stable' });
      const seen = await autoscale(
        app,
        CPU,
        cpuFollowingTraffic(app, () => MILLICORES),
        1,
      );
      await updateTo(app, 50);
      await waitFor('fewer than 10 replicas', () => Math.min(...seen) < 10);
      await annotate(`${seen}`);
    });
  });
});
