// Keeps 25 Rollouts updating while AnalysisRuns come and go, and follows the controller's heap and metric series.
import { writeFileSync } from 'node:fs';
import { ANALYSIS_RUN, ROLLOUT } from '../../src/api/kinds.ts';
import type { KubeObject } from '../../src/api/objects.ts';
import { Rig } from '../../test/rig/rig.ts';
import { type Contender, type Controller, countSeries, start, UNLIMITED, untilReady } from './contenders.ts';
import { ANALYSIS, type App, rolloutOf } from './fleet.ts';
import { serveMetric } from './metric-server.ts';
import type { Options } from './options.ts';
import { progress } from './progress.ts';
import { hardware, table } from './report.ts';
import { restsOn } from './states.ts';
import { memoryOf, probed, untilIdle } from './usage.ts';
import { follow, until } from './watcher.ts';

interface Sample {
  /** AnalysisRuns that have been deleted. */
  gone: number;
  heapMiB: number;
  residentMiB: number;
  series: number;
}

const APPS = Array.from({ length: 25 }, (_, i): App => ({ name: `app-${i}`, namespace: 'default', role: 'updated' }));
// A short history is full by the first sample, so that its filling is not taken for growth.
const SPEC = {
  replicas: 0,
  revisionHistoryLimit: 2,
  strategy: { canary: { steps: Array(10).fill({ analysis: ANALYSIS }) } },
};
const FIRST_SAMPLE = 500;
const SAMPLE_EVERY = 1000;

export async function churn(serin: Contender, { runs, json }: Options): Promise<void> {
  const rig = new Rig();
  try {
    progress('churn: starting the control plane');
    await rig.start({ routerCrds: false });
    await serveMetric(rig, {});
    const controller = await start(rig, probed(serin), UNLIMITED, {
      ipc: true,
    });
    await untilReady(serin, controller);
    const samples = await keepUpdating(rig, controller, runs);
    await controller.stop();
    if (json) writeFileSync(json, JSON.stringify({ hardware: hardware(), samples }, null, 2));
    console.log(`${hardware()}\n\n${samplesTable(samples)}`);
  } finally {
    await rig.stop();
  }
}

/** Updates all, scrapes, and updates again as soon as all are done. Samples fall between updates, so they are alike. */
async function keepUpdating(rig: Rig, controller: Controller, runs: number): Promise<Sample[]> {
  const { cluster } = rig;
  const signal = controller.ended;
  const samples: Sample[] = [];
  let gone = 0;
  void follow(cluster, { kind: ANALYSIS_RUN, signal }, (_, deleted) => {
    if (deleted) gone++;
  });
  for (let revision = 1, due = FIRST_SAMPLE; ; revision++) {
    await Promise.all(APPS.map((app) => cluster.apply(app.namespace, rolloutAt(app, revision))));
    const goal = { what: `revision ${revision}`, kind: ROLLOUT, count: APPS.length, isMet: restsOn(revision), signal };
    await Promise.all([until(cluster, goal), countSeries(controller)]);
    if (gone >= due) {
      await untilIdle('Serin', [controller], signal);
      samples.push({ gone, series: await countSeries(controller), ...(await memoryOf(controller)) });
      progress(`churn: ${gone} runs have come and gone`);
      if (gone >= runs) return samples;
      due = Math.min(runs, (Math.floor(gone / SAMPLE_EVERY) + 1) * SAMPLE_EVERY);
    }
  }
}

/** As small as can be, and with no pods, since most of the time goes to the API server's work on it. */
function rolloutAt(app: App, revision: number): KubeObject {
  const containers = [{ name: 'web', image: `web:${revision}` }];
  return rolloutOf(app, revision, {
    ...SPEC,
    template: { metadata: { labels: { app: app.name } }, spec: { containers } },
  });
}

function samplesTable(samples: Sample[]): string {
  const relative = (sample: Sample, key: keyof Sample): string =>
    `${(sample[key] / (samples[0]?.[key] ?? NaN)).toFixed(3)}×`;
  return table(
    ['runs come and gone', 'heap, MiB', 'of the first', 'metric series', 'of the first', 'resident, MiB'],
    samples.map((sample) => [
      String(sample.gone),
      sample.heapMiB.toFixed(1),
      relative(sample, 'heapMiB'),
      String(sample.series),
      relative(sample, 'series'),
      sample.residentMiB.toFixed(0),
    ]),
  );
}
