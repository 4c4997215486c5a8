import { setMaxListeners } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';
import { runController } from '../../../src/controllers/controller.ts';
import { silentLog } from '../../../src/runtime/log.ts';
import { Scheduler } from '../../../src/runtime/scheduler/scheduler.ts';
import { abortInACrowd, BUDGET } from './crowd.ts';

test('updates that wait in line read Progressing at once, and an abort of the last is kept', async () => {
  const cluster = new EmbeddedCluster({ reactionMs: 2000 });
  const { clock } = cluster;
  const stopping = new AbortController();
  const { signal } = stopping;
  setMaxListeners(0, signal);
  onTestFinished(() => stopping.abort());
  void runController({ cluster, clock, log: silentLog, signal, scheduler: new Scheduler(clock, BUDGET) });

  await abortInACrowd({
    cluster,
    clock,
    namespace: 'shop',
    signal,
    async until(what, condition) {
      // Asking after every event would take longer than the updates do.
      for (let seconds = 0; seconds < 600 && !condition(); seconds++) await clock.runUntil(() => false, 1000);
      expect(condition(), what).toBe(true);
    },
    whileBusy: (act) => act(),
  });
});
