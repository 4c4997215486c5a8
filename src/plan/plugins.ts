// A plan loads no plugin. It takes each to be installed, and those of steps and metrics to pass.

import { isRecord } from '../api/merge-patch.ts';
import { quoted } from '../api/words.ts';
import type { TemplateSpec } from '../core/analysis/check.ts';
import { stepsOf } from '../core/model/strategy.ts';
import type { Plugins } from '../plugins/plugins.ts';
import type { Step } from '../plugins/step.ts';
import type { Provider } from '../providers/provider.ts';
import { assumedRoutersOf } from './assumed-routers.ts';
import type { World } from './world.ts';

const PASSING: Step = { run: async () => ({ phase: 'Successful' }) };

export function standInPlugins(world: World, provider: Provider): Plugins {
  return {
    routers: assumedRoutersOf(world.rollout),
    steps: new Map(stepPluginsIn(world).map((name) => [name, PASSING])),
    metrics: new Map(metricPluginsIn(world).map((name) => [name, provider])),
  };
}

export function* notesOnPlugins(world: World): Generator<string> {
  for (const { name } of assumedRoutersOf(world.rollout)) {
    yield `The router plugin ${quoted(name)} is not loaded, so this is the plan behind any router. Its settings and routes are ` +
      'not checked, and the controller must have it as an ES module.';
  }
  const names = [...new Set([...stepPluginsIn(world), ...metricPluginsIn(world)])];
  if (names.length > 0) yield `Plugins are assumed to be installed and to pass: ${names.map(quoted).join(', ')}.`;
}

function stepPluginsIn({ rollout }: World): string[] {
  return stepsOf(rollout).flatMap(({ plugin }) => plugin?.name ?? []);
}

/** The templates and runs need not be valid. */
function metricPluginsIn({ others }: World): string[] {
  return others.flatMap(({ object }) => {
    const metrics = (object.spec as TemplateSpec | undefined)?.metrics;
    const settings = Array.isArray(metrics) ? metrics.map((metric) => metric?.provider?.plugin) : [];
    return settings.filter(isRecord).flatMap(Object.keys);
  });
}
