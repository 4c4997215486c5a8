// Which plugins a controller has. Code that is given none assumes none.
import type { Metric } from '../../api/analysis.ts';
import { problem } from '../../api/checks/problems.ts';
import type { Problem } from '../../api/problem.ts';
import { quoted } from '../../api/words.ts';
import type { Router } from '../../routers/router.ts';

/** The key under which the controller's configuration lists each type. */
export const PLUGIN_KEYS = {
  router: 'trafficRouterPlugins',
  metric: 'metricProviderPlugins',
  step: 'stepPlugins',
} as const;
export type PluginType = keyof typeof PLUGIN_KEYS;

/** A plugin that is configured and cannot be called. */
export interface Absence {
  type: PluginType;
  name: string;
  /** The cause and then the fix. */
  reason: string;
  disabled?: boolean | undefined;
}

export interface Installed {
  routers: readonly Router[];
  metrics: readonly string[];
  steps: readonly string[];
  absent: readonly Absence[];
}

export const NO_PLUGINS: Installed = { routers: [], metrics: [], steps: [], absent: [] };

export function absenceOf({ absent }: Installed, type: PluginType, name: string): Absence | undefined {
  return absent.find((each) => each.type === type && each.name === name);
}

export function notInstalled(installed: Installed, type: PluginType, name: string): string {
  const reason = absenceOf(installed, type, name)?.reason;
  const fix = `; add it to ${PLUGIN_KEYS[type]} in the controller's configuration, or correct the name`;
  return `the ${type} plugin ${quoted(name)} is not installed${reason ? `: ${reason}` : fix}`;
}

/** The names under the metric's `provider.plugin`. A valid metric has at most one. */
export function metricPluginsOf({ provider }: Metric): string[] {
  return Object.keys(provider.plugin ?? {});
}

/** The path starts at the metric. */
export function lackingMetricPlugins(metric: Metric, installed: Installed): Problem[] {
  return metricPluginsOf(metric)
    .filter((name) => !installed.metrics.includes(name))
    .map((name) => problem(['provider', 'plugin'], notInstalled(installed, 'metric', name)));
}
