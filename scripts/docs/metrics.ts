// The controller's metrics, from a registry that is filled as the controller fills its own.
import type { KubeObject } from '../../src/api/objects.ts';
import { systemClock } from '../../src/cluster/clock.ts';
import { Metrics } from '../../src/runtime/metrics/metrics.ts';
import { describeScheduler } from '../../src/runtime/metrics/scheduler.ts';
import { Scheduler } from '../../src/runtime/scheduler/scheduler.ts';
import { code, described, page, table } from './markdown.ts';

/** The metrics that describe objects declare no labels, so they are read from the series for this object. It serves for every kind. */
const EXAMPLE = {
  apiVersion: '',
  kind: '',
  metadata: { namespace: 'shop', name: 'web' },
  spec: { metrics: [{ name: 'check', provider: { job: { spec: {} } } }] },
} satisfies KubeObject & { spec: object };

export async function metricsPage(): Promise<string> {
  const metrics = new Metrics(systemClock, '');
  const { registry } = metrics;
  metrics.describeShards(() => []);
  describeScheduler(registry, new Scheduler(systemClock), systemClock);
  metrics.started({ get: () => undefined, all: () => [EXAMPLE], whyStale: () => undefined });

  const rows = (await registry.getMetricsAsJSON()).map(({ name, type, help, values }) => {
    const { labelNames } = registry.getSingleMetric(name) as unknown as { labelNames: string[] };
    const labels = labelNames.length > 0 ? labelNames : Object.keys(values[0]?.labels ?? {});
    return [code(name), String(type), labels.map(code).join(', '), described(name, help)];
  });
  return page('Metrics', 'the help texts in src/runtime/metrics', [
    "The controller serves these at `/metrics`, beside Node's usual `process_*` and `nodejs_*`. [The controller](../controller.md) says how they are reported.",
    table(['Metric', 'Type', 'Labels', 'Meaning'], rows.sort()),
  ]);
}
