// The worker thread of one plugin. It is an entry point of the build.

import { workerData } from 'node:worker_threads';
import { type Measuring, measuringWith } from '../../controllers/analysis/measure.ts';
import { type Answering, answeringWith } from '../../controllers/plugins/answering.ts';
import type { RouterFields } from '../../controllers/plugins/stand-in-router.ts';
import { type Stepping, steppingWith } from '../../controllers/plugins/stepping.ts';
import { importPlugin, type Source } from '../../plugins/import.ts';
import { pluginProvider } from '../../plugins/metric.ts';
import type { Step } from '../../plugins/step.ts';
import type { Provider } from '../../providers/provider.ts';
import { guardedRouter } from '../../routers/plugins.ts';
import type { Router } from '../../routers/router.ts';
import type { Context, Functions } from '../../runtime/threads/calls.ts';
import { serve } from '../../runtime/threads/serve.ts';

/** Of the others, only those for the plugin's own type may be called. */
export type PluginFunctions = Answering &
  Measuring &
  Stepping & {
    /** Rejects with the reason if the plugin cannot be loaded. */
    load(input: undefined): Promise<RouterFields | undefined>;
  };

const source = workerData as Source;

function functionsOf(plugin: object): Functions {
  if (source.type === 'step') return steppingWith(plugin as Step);
  if (source.type === 'metric') {
    const provider = pluginProvider(new Map([[source.name, plugin as Provider]]));
    return measuringWith(() => provider);
  }
  const router = guardedRouter(plugin as Router);
  const { name, configPath, needsStablePod } = router;
  return { ...answeringWith(router), load: async () => ({ name, configPath, needsStablePod }) };
}

function onceLoaded<Name extends keyof PluginFunctions>(name: Name): PluginFunctions[Name] {
  const call = async (input: never, context: Context): Promise<unknown> => {
    const functions = await loading.catch((error: unknown) => {
      // Node keeps a failed import for the life of its thread, so only a new thread can try again.
      setImmediate(() => process.exit(1));
      throw error;
    });
    return functions[name]?.(input, context);
  };
  return call as PluginFunctions[Name];
}

// It serves first, so that the thread is watched while the module loads.
serve({
  load: onceLoaded('load'),
  answer: onceLoaded('answer'),
  measure: onceLoaded('measure'),
  cancel: onceLoaded('cancel'),
  step: onceLoaded('step'),
} satisfies PluginFunctions);

// It begins outside any call, so that the module's own timers are blamed on none.
const loading = importPlugin(source).then(functionsOf);
// The first call reports a failure.
loading.catch(() => {});
