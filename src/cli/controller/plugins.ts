import { CONFIG_MAP } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { sleep } from '../../cluster/clock.ts';
import { hasStatus } from '../../cluster/port.ts';
import { type Config, configOf } from '../../plugins/config.ts';
import { loadPlugins } from '../../plugins/load.ts';
import { installedOf, type Plugins } from '../../plugins/plugins.ts';
import { messageOf } from '../../runtime/log.ts';
import { backoffMs, type Runtime } from '../../runtime/runtime.ts';

const NAME = 'argo-rollouts-config';

/** Those of Argo Rollouts' ConfigMap in the controller's namespace, and those of the file, which win. */
export async function pluginsFor(runtime: Runtime, namespace: string, file: Config | undefined): Promise<Plugins> {
  const { log } = runtime;
  const stored = configOf(await dataOf(runtime, namespace), `ConfigMap ${NAME}`, process.cwd());
  for (const error of [...stored.faults, ...(file?.faults ?? [])]) log.warn({ error }, 'plugin entry not understood');
  const plugins = await loadPlugins([...stored.entries, ...(file?.entries ?? [])]);
  const { routers, metrics, steps, absent } = installedOf(plugins);
  for (const { type, name, reason } of absent) log.warn({ type, plugin: name, reason }, 'plugin not installed');
  if (routers.length + metrics.length + steps.length > 0)
    log.info({ routers: routers.map(({ configPath }) => configPath[1]), metrics, steps }, 'plugins installed');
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
