import { onTestFinished, test } from 'vitest';
import { systemClock } from '../../src/cluster/clock.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { abortInACrowd, BUDGET } from '../scenarios/evidence/crowd.ts';

describeOnRig('a hundred updates at once', { routerCrds: false }, (rig) => {
  test('updates that wait in line read Progressing at once, and an abort of the last is kept', async () => {
    const stopping = new AbortController();
    onTestFinished(() => stopping.abort());
    rig.startController({ args: [`--qps=${BUDGET.qps}`, `--burst=${BUDGET.burst}`] });

    await abortInACrowd({
      cluster: rig.cluster,
      clock: systemClock,
      namespace: await rig.namespace(),
      signal: stopping.signal,
      until: (what, condition) =>
        waitFor(what, condition, { timeoutMs: 120_000, intervalMs: 500, signal: rig.crashed }),
      whileBusy: (act) => rig.controlPlane.withoutControllerManager(act),
    });
  }, 300_000);
});
