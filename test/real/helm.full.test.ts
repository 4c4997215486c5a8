// A routed Rollout as Helm delivers it, under requests through Traefik.
import { describe, expect, test } from 'vitest';
import { whyMissing, whyNoHelm3 } from '../rig/binaries.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { Chart } from './helpers/chart.ts';
import { fails, succeeds } from './helpers/pipeline.ts';
import { describeUnderLoad, expectFlawless, summarise } from './helpers/under-load.ts';

const KSTATUS = { 'serin.dev/status-format': 'kstatus' };
const DELAYS = { scaleDownDelaySeconds: 8, abortScaleDownDelaySeconds: 8 };
const SHAPE = { replicas: 3, weights: [], canary: DELAYS };
const LONG = { timeout: 480_000 };
const ROUTES = ['HTTPRoute', 'TraefikService'] as const;

describeUnderLoad('a chart with a routed Rollout', (play, _, traffic) => {
  /** Plays the story on a release that has just been installed, and expects no request to be lost. */
  async function released(major: 3 | 4, route, annotations, story: (chart: Chart) => Promise<void>) {
    let chart: Chart;
    const outcome = await play(
      { ...SHAPE, route },
      () => story(chart),
      async (rig, options) => {
        chart = await Chart.create(rig, major, options, annotations);
        await succeeds(chart.run('install', 'v1', ...(annotations === KSTATUS ? ['--wait'] : [])));
        if (annotations === KSTATUS) expect((await chart.app.rollout()).status.availableReplicas).toBe(3);
        else await chart.restsOn('v1');
        return chart.app;
      },
    );
    await expectFlawless(outcome);
    return summarise(outcome);
  }

  /** Samples all the way to the first pause, where the new pod is ready and has no weight. */
  async function toFirstPause(chart: Chart, from: string, to: string) {
    let hasPaused = false;
    const pause = chart.pausesAt(to, 1).finally(() => {
      hasPaused = true;
    });
    const answered = new Set<string>();
    for (let isLast = false; !isLast; ) {
      isLast = hasPaused;
      for (const image of Object.keys((await traffic().sample(chart.app.host, 20)).served)) answered.add(image);
      await Promise.race([pause, new Promise((resolve) => setTimeout(resolve, 250))]);
    }
    expect([...answered]).toEqual([from]);
  }

  async function throughPauses(chart: Chart, from: string, to: string) {
    await toFirstPause(chart, from, to);
    await chart.app.promote();
    await chart.pausesAt(to, 4);
    await chart.app.promote();
  }

  describe.concurrent.each(ROUTES)('by %s', (route) => {
    test.for([3, 4] as const)(
      'Helm %i installs it, upgrades it three times and rolls it back, with no flag',
      LONG,
      async (major, { annotate, skip }) => {
        if (major === 3 && whyNoHelm3()) skip(whyNoHelm3());
        const figures = await released(major, route, {}, async (chart) => {
          for (const [from, to] of [
            ['v1', 'v2'],
            ['v2', 'v3'],
            ['v3', 'v4'],
          ]) {
            await Promise.all([succeeds(chart.run('upgrade', to)), throughPauses(chart, from, to)]);
            await chart.restsOn(to);
          }
          await Promise.all([succeeds(chart.helm('rollback', 'web')), throughPauses(chart, 'v4', 'v3')]);
          await chart.restsOn('v3');
        });
        await annotate(figures);
      },
    );

    test("Helm 4's --wait passes a good release, and rolls a bad one back", LONG, async ({ annotate }) => {
      const figures = await released(4, route, KSTATUS, async (chart) => {
        // Each command follows the last at once, so a wait that ended before rest would meet a conflict.
        const good = chart.run('upgrade', 'v2', '--wait');
        await toFirstPause(chart, 'v1', 'v2');
        await chart.app.promote();
        await chart.pausesAt('v2', 4);
        expect(good.process.exitCode).toBeNull();
        await chart.app.promote();
        await succeeds(good);

        const bad = chart.run('upgrade', 'v3', '--set=exit=1', '--rollback-on-failure');
        await throughPauses(chart, 'v2', 'v3');
        await fails(bad, /has been rolled back.*RolloutAborted.*smoke/s);
        await chart.restsOn('v2');
      });
      await annotate(figures);
    });

    test(
      'in mid-update Helm 4 changes no traffic unless it is forced, and Serin repairs that',
      LONG,
      async ({ annotate }) => {
        const figures = await released(4, route, {}, async (chart) => {
          const canaryShare = async () => ((await traffic().sample(chart.app.host, 100)).served.v2 ?? 0) / 100;
          await succeeds(chart.run('upgrade', 'v2'));
          await chart.pausesAt('v2', 1);
          // By now Serin has written neither the stable Service nor the route for this update.
          await fails(chart.run('upgrade', 'v2'), new RegExp(`conflict.*/stable .*conflict.*Kind=${route}`, 's'));
          expect(await canaryShare()).toBe(0);

          await chart.app.promote();
          await chart.pausesAt('v2', 4);
          await succeeds(chart.run('upgrade', 'v2', '--force-conflicts'));
          await chart.pausesAt('v2', 4);
          await waitFor('30%', async () => Math.abs((await canaryShare()) - 0.3) < 0.04, { intervalMs: 500 });

          await succeeds(chart.helm('rollback', 'web', '1', '--force-conflicts'));
          await chart.restsOn('v1');

          // The conflict fails the command, but the Rollout has been applied, so the retreat goes on.
          await succeeds(chart.run('upgrade', 'v2'));
          await chart.pausesAt('v2', 1);
          await fails(chart.helm('rollback', 'web'), /conflict/);
          await chart.restsOn('v1');
          await succeeds(chart.helm('rollback', 'web', '1'));
        });
        await annotate(figures);
      },
    );
  });
});

describeOnRig('with no controller', { routerCrds: ['HTTPRoute'], unavailable: whyMissing(['helm']) }, (rig) => {
  test("Helm 4's --wait does not take a Rollout that has no status yet for finished", async () => {
    const options = { ...SHAPE, route: 'HTTPRoute' } as const;
    const chart = await Chart.create(rig, 4, options, KSTATUS);
    await fails(chart.run('install', 'v1', '--wait', '--timeout=3s'), /Rollout.*not ready.*InProgress/s);
  });

  test('--status-format lets it wait for a Rollout with no annotation, and not for one that asks for argo', async () => {
    rig.startController({ settleSeconds: 1, args: ['--status-format', 'kstatus'] });
    const options = { ...SHAPE, route: 'HTTPRoute' } as const;
    await succeeds((await Chart.create(rig, 4, options)).run('install', 'v1', '--wait', '--timeout=60s'));

    const asArgo = await Chart.create(rig, 4, options, { 'serin.dev/status-format': 'argo' });
    await succeeds(asArgo.run('install', 'v1'));
    await asArgo.restsOn('v1');
    expect((await asArgo.app.rollout()).status.observedGeneration).toBe('1');
    await fails(asArgo.run('upgrade', 'v1', '--wait', '--timeout=3s'), /Rollout.*not ready/s);
  });

  test('under a CRD that takes only a string, the Rollout still runs, and a Warning names the fix', async () => {
    const path = '/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/observedGeneration';
    const patch = JSON.stringify([{ op: 'replace', path, value: { type: 'string' } }]);
    await rig.kubectl('patch', 'crd/rollouts.argoproj.io', '--type=json', `--patch=${patch}`);
    await waitFor('the former schema', async () =>
      /observedGeneration <string>/.test(await rig.kubectl('explain', 'rollout.status.observedGeneration')),
    );
    const chart = await Chart.create(rig, 4, { ...SHAPE, route: 'HTTPRoute' }, KSTATUS);
    await succeeds(chart.run('install', 'v1'));
    await chart.restsOn('v1');
    expect((await chart.app.rollout()).status.observedGeneration).toBe('1');
    expect(await rig.kubectl('get', 'events', `-n=${chart.app.namespace}`)).toMatch(/only as a string.*serin crds/);
  });
});
