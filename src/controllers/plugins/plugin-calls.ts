// How one controller calls its plugins, whichever thread they are on.

import type { KubeObject } from '../../api/objects.ts';
import { type Absence, type Installed, metricPluginsOf } from '../../core/model/plugins.ts';
import { pluginProvider } from '../../plugins/metric.ts';
import { installedOf, type Plugins } from '../../plugins/plugins.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { type Callee, onThisThread } from '../../runtime/threads/calls.ts';
import { type Measuring, measuringWith } from '../analysis/measure.ts';
import type { Answering } from './answering.ts';
import { RouterAnswers } from './router-answers.ts';
import { type RouterFields, standInRouter } from './stand-in-router.ts';
import { type Stepping, steppingWith } from './stepping.ts';

/** Plugins that each have a thread, by name. */
export interface PluginThreads {
  threads: {
    routers: ReadonlyMap<string, { fields: RouterFields; thread: Callee<Answering> }>;
    metrics: ReadonlyMap<string, Callee<Measuring>>;
    steps: ReadonlyMap<string, Callee<Stepping>>;
  };
  absent: readonly Absence[];
}

export interface PluginCalls {
  /** It must be read anew for each pass. */
  installed(): Installed;
  /** Hands each metric to the plugin that it names. A run starts only if that is there. */
  metrics: Callee<Measuring>;
  steps: ReadonlyMap<string, Callee<Stepping>>;
}

/** `wake` asks for a pass of a Rollout whose router plugin is worth another try. */
export function pluginCallsOf(
  plugins: Plugins | PluginThreads,
  runtime: Runtime,
  wake: (rollout: KubeObject) => void,
): PluginCalls {
  return 'threads' in plugins ? onTheirThreads(plugins, runtime, wake) : inProcess(plugins, runtime);
}

function inProcess(plugins: Plugins, { clock }: Runtime): PluginCalls {
  const installed = installedOf(plugins);
  const provider = pluginProvider(plugins.metrics);
  const measuring = measuringWith(() => provider);
  return {
    installed: () => installed,
    metrics: onThisThread(measuring, clock),
    steps: new Map([...(plugins.steps ?? [])].map(([name, step]) => [name, onThisThread(steppingWith(step), clock)])),
  };
}

function onTheirThreads(
  { threads: { routers, metrics, steps }, absent }: PluginThreads,
  runtime: Runtime,
  wake: (rollout: KubeObject) => void,
): PluginCalls {
  const standIns = [...routers.values()].map(({ fields, thread }) =>
    standInRouter(fields, new RouterAnswers(runtime, thread, forgiven)),
  );
  let installed: Installed = { routers: standIns, metrics: [...metrics.keys()], steps: [...steps.keys()], absent };

  // The core remembers what routers have said for as long as these two objects live, and that includes their failures.
  function forgiven(rollout: KubeObject): void {
    installed = { ...installed, routers: [...standIns] };
    wake(rollout);
  }

  return {
    installed: () => installed,
    metrics: {
      call: (name, errand, caller) =>
        (metrics.get(metricPluginsOf(errand.item.metric)[0] ?? '') as Callee<Measuring>).call(name, errand, caller),
    },
    steps,
  };
}
