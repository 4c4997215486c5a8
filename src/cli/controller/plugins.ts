import { CONFIG_MAP } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { sleep } from '../../cluster/clock.ts';
import { hasStatus } from '../../cluster/port.ts';
import type { PluginThreads } from '../../controllers/plugins/plugin-calls.ts';
import { type Config, configOf } from '../../plugins/config.ts';
import { messageOf } from '../../runtime/log.ts';
import { backoffMs, type Runtime } from '../../runtime/runtime.ts';
import { PluginHost } from './plugin-host.ts';

const NAME = 'argo-rollouts-config';

/** There is one for the process, as there is one cache of the modules that it has imported. */
const host = new PluginHost({ entry: new URL(import.meta.resolve('#plugin-thread')) });

/** Those of Argo Rollouts' ConfigMap in the controller's namespace, and those of the file, which win. */
export async function pluginsFor(
  runtime: Runtime,
  namespace: string,
  file: Config | undefined,
): Promise<PluginThreads> {
  const { log } = runtime;
  const stored = configOf(await dataOf(runtime, namespace), `ConfigMap ${NAME}`, process.cwd());
  for (const error of [...stored.faults, ...(file?.faults ?? [])]) log.warn({ error }, 'plugin entry not understood');
  const plugins = await host.load([...stored.entries, ...(file?.entries ?? [])], runtime);
  for (const { type, name, reason } of plugins.absent) log.warn({ type, plugin: name, reason }, 'plugin not installed');
  const names = Object.entries(plugins.threads).map(([types, threads]) => [types, [...threads.keys()]] as const);
  if (names.some(([, each]) => each.length > 0)) log.info(Object.fromEntries(names), 'plugins installed');
  return plugins;
}

/** It waits out a server that is down, since starting without the plugins would end their runs in Error. */
async function dataOf({ cluster, clock, log, signal }: Runtime, namespace: string): Promise<Record<string, unknown>> {
  for (let failures = 1; !signal.aborted; failures++) {
    try {
      const found = await cluster.get({ kind: CONFIG_MAP, namespace, name: NAME });
      return (found as (KubeObject & { data?: Record<string, string> }) | undefined)?.data ?? {};
    } catch (error) {
      log.warn({ configMap: `${namespace}/${NAME}`, error: messageOf(error) }, 'cannot read the plugins');
      if (hasStatus(error, 403)) break;
      await sleep(clock, backoffMs(failures, 500, 15_000), signal);
    }
  }
  return {};
}
