// Lint cannot know which plugins a controller has, so it says which ones are needed.
import type { Metric } from '../api/analysis.ts';
import type { Problem } from '../api/problem.ts';
import type { RolloutSpec } from '../api/rollout.ts';
import { quoted } from '../api/words.ts';
import { metricPluginsOf, PLUGIN_KEYS, type PluginType } from '../core/model/plugins.ts';
import { ONLY_IN_CONTROLLER, routerPluginsOf } from '../core/observe/unsupported.ts';
import { CANARY, ROUTING } from '../routers/checks.ts';
import { type Remark, remark } from './rules.ts';

export function checkPlugins(spec: RolloutSpec): Remark[] {
  return [
    ...routerPluginsOf(spec).map((name) => needed('router', name, [...ROUTING, 'plugins', name])),
    ...(spec.strategy?.canary?.steps ?? []).flatMap(({ plugin }, index) =>
      plugin ? [needed('step', plugin.name, [...CANARY, 'steps', index, 'plugin', 'name'])] : [],
    ),
  ];
}

export function checkMetricPlugin(metric: Metric): Remark[] {
  return metricPluginsOf(metric).map((name) => needed('metric', name, ['provider', 'plugin', name]));
}

export function isCertain({ message }: Problem): boolean {
  return message !== ONLY_IN_CONTROLLER;
}

function needed(type: PluginType, name: string, path: Problem['path']): Remark {
  const fix = `make sure that the controller has it under ${PLUGIN_KEYS[type]}, as an ES module`;
  return remark('needs-plugin', path, `needs the ${type} plugin ${quoted(name)}, which lint cannot check; ${fix}`);
}
