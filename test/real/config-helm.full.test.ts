// A Rollout with snapshots of a ConfigMap, as Helm delivers it.
import { beforeAll, describe, expect, test } from 'vitest';
import { whyMissing, whyNoHelm3 } from '../rig/binaries.ts';
import { type Child, describeOnRig } from '../rig/index.ts';
import { ConfigChart } from './helpers/config-chart.ts';
import { fails, succeeds } from './helpers/pipeline.ts';

const UPGRADES = 20;
const LONG = { timeout: 480_000 };

describeOnRig('a chart with snapshots', { routerCrds: false, unavailable: whyMissing(['helm']) }, (rig) => {
  let controller: Child;
  beforeAll(() => {
    controller = rig.startController();
  });

  describe.concurrent.for([3, 4] as const)('under Helm %i', (major) => {
    const withHelm = test.skipIf(major === 3 && whyNoHelm3());

    withHelm('an upgrade of the image and the ConfigMap is one revision', async () => {
      const chart = await ConfigChart.install(rig, major, { services: 30 });
      await succeeds(chart.upgrade('v2', 'green'));
      await chart.web.reaches('Paused', { 'v1 blue': 1, 'v2 green': 1 });
      expect(await chart.web.replicaSets()).toHaveLength(2);
      expect(await chart.web.copies()).toHaveLength(2);
    });

    withHelm('the control: with settleSeconds 0, such an upgrade can be two', LONG, async () => {
      const chart = await ConfigChart.install(rig, major, { services: 30, settleSeconds: 0 });
      // It is a race between Helm and the controller, so it gets several tries.
      let halves: string[] = [];
      for (let upgrade = 2; upgrade < 8 && halves.length === 0; upgrade++) {
        await succeeds(chart.upgrade(`v${upgrade}`, `c${upgrade}`));
        await chart.web.reaches('Paused', { 'v1 blue': 1, [`v${upgrade} c${upgrade}`]: 1 });
        const revisions = (await chart.web.replicaSets()).map(({ spec }) => chart.web.contentOf(spec.template));
        halves = (await Promise.all(revisions)).filter((each) => each === `v${upgrade - 1} c${upgrade}`);
      }
      expect(halves).toHaveLength(1);
    });

    withHelm('a rollback returns to the old content, and uninstalling leaves nothing', async () => {
      const chart = await ConfigChart.install(rig, major);
      const { web } = chart;
      const [stable] = await web.replicaSets();
      const podsOfStable = async () =>
        (await web.pods()).filter(({ metadata }) => metadata.ownerReferences[0].uid === stable.metadata.uid);

      await succeeds(chart.upgrade('v2', 'green'));
      await web.reaches('Paused', { 'v1 blue': 1, 'v2 green': 1 });
      await succeeds(chart.helm('rollback', 'web'));
      await web.reaches('Healthy', { 'v1 blue': 2 });
      expect(await podsOfStable()).toHaveLength(2);

      await succeeds(chart.upgrade('v2', 'green'));
      await web.reaches('Paused', { 'v1 blue': 1, 'v2 green': 1 });
      await web.promote();
      await web.reaches('Healthy', { 'v2 green': 2 });
      await succeeds(chart.helm('rollback', 'web'));
      await web.reaches('Paused', { 'v2 green': 1, 'v1 blue': 1 });
      expect(await podsOfStable()).toHaveLength(1);
      expect(await web.replicaSets()).toHaveLength(2);
      expect(await web.copies()).toHaveLength(2);

      await succeeds(chart.helm('uninstall', 'web'));
      const kinds = 'rollouts,replicasets,pods,configmaps,secrets';
      await web.place.eventually(async () => {
        const names = await rig.kubectl('get', kinds, `-n=${web.place.namespace}`, '-o=name');
        expect(names.split('\n').filter((name) => name && name !== 'configmap/kube-root-ca.crt')).toEqual([]);
      });
    });
  });

  describe("Helm 4's --wait for a change to the ConfigMap alone", () => {
    /** An update stays paused until it is promoted, so a Helm that has ended by then has ended early. */
    async function countEarlyReturns(checksum: boolean): Promise<number> {
      const chart = await ConfigChart.install(rig, 4, { checksum, settleSeconds: 2 });
      let early = 0;
      for (let upgrade = 1, stable = 'v1 blue'; upgrade <= UPGRADES; stable = `v1 c${upgrade++}`) {
        const command = chart.upgrade('v1', `c${upgrade}`, '--wait');
        await chart.web.reaches('Paused', { [stable]: 1, [`v1 c${upgrade}`]: 1 });
        const { exitCode } = command.process;
        if (exitCode !== null) early++;
        await chart.web.promote();
        // A Helm that has stopped waiting on the last status may yet see the next one, and fail on that.
        await (exitCode ? fails(command, /not ready. status: InProgress/) : succeeds(command));
        await chart.web.reaches('Healthy', { [`v1 c${upgrade}`]: 2 });
      }
      return early;
    }

    test.concurrent('never ends early with a checksum annotation', LONG, async ({ annotate }) => {
      const early = await countEarlyReturns(true);
      await annotate(`${early} of ${UPGRADES} ended early`);
      expect(early).toBe(0);
    });

    // Which of Helm and the controller looks first is a race, so the count is a figure and only the updates are judged.
    test.concurrent('is followed by a whole update without one', LONG, async ({ annotate }) => {
      await annotate(`${await countEarlyReturns(false)} of ${UPGRADES} ended early`);
    });

    test('fails on an abort, and --rollback-on-failure puts the old content back', async () => {
      const chart = await ConfigChart.install(rig, 4, { checksum: true });
      const command = chart.upgrade('v1', 'green', '--rollback-on-failure');
      await chart.web.reaches('Paused', { 'v1 blue': 1, 'v1 green': 1 });
      await chart.web.abort();
      await fails(command, /has been rolled back.*RolloutAborted/s);
      await chart.web.reaches('Healthy', { 'v1 blue': 2 });
      expect(await chart.web.replicaSets()).toHaveLength(2);
    });

    test('while no controller runs, ends early without a checksum annotation and waits with one', async () => {
      const without = await ConfigChart.install(rig, 4);
      const withChecksum = await ConfigChart.install(rig, 4, { checksum: true });
      await controller.stop();
      await succeeds(without.upgrade('v1', 'green', '--wait', '--timeout=5s'));
      await fails(withChecksum.upgrade('v1', 'green', '--wait', '--timeout=5s'), /Rollout.*not ready/s);
      controller = rig.startController();
      for (const { web } of [without, withChecksum]) await web.reaches('Paused', { 'v1 blue': 1, 'v1 green': 1 });
    });
  });
});
