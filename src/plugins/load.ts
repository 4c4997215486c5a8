// Imports the configured plugins. Nothing is downloaded, and one that fails is left out, with the reason.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { quoted } from '../api/checks/problems.ts';
import { reasonOf } from '../api/plugin-values.ts';
import { type Absence, PLUGIN_KEYS, type PluginType } from '../core/model/plugins.ts';
import type { Provider } from '../providers/provider.ts';
import { isBuiltIn } from '../routers/built-in/index.ts';
import { guardedRouter } from '../routers/plugins.ts';
import type { Router } from '../routers/router.ts';
import { bounded } from './bound.ts';
import type { Entry } from './config.ts';
import type { Plugins } from './plugins.ts';
import type { Step } from './step.ts';

const IMPORT_LIMIT_MS = 30_000;
const METHODS: Record<PluginType, { required: string[]; optional: string[] }> = {
  router: { required: ['check', 'reads', 'read', 'samples'], optional: ['lists'] },
  metric: { required: ['measure'], optional: ['cancel', 'check'] },
  step: { required: ['run'], optional: ['terminate', 'abort'] },
};

/** Of two entries for one plugin, the later counts. An entry for one that is built in is passed over. */
export async function loadPlugins(entries: readonly Entry[], limitMs = IMPORT_LIMIT_MS): Promise<Required<Plugins>> {
  const wanted = [...new Map(entries.map((entry) => [`${entry.type}/${entry.name}`, entry])).values()].filter(
    ({ type, name }) => type !== 'router' || !isBuiltIn(name),
  );
  const results = await Promise.allSettled(wanted.map((entry) => load(entry, limitMs)));
  const [routers, absent]: [Router[], Absence[]] = [[], []];
  const [metrics, steps] = [new Map<string, Provider>(), new Map<string, Step>()];
  for (const [index, result] of results.entries()) {
    const { type, name, disabled } = wanted[index] as Entry;
    if (result.status === 'rejected') absent.push({ type, name, disabled, reason: reasonOf(result.reason) });
    else if (type === 'router') routers.push(guardedRouter(result.value as Router, bounded));
    else if (type === 'metric') metrics.set(name, withBounds(result.value, type) as Provider);
    else steps.set(name, withBounds(result.value, type) as Step);
  }
  return { routers, metrics, steps, absent };
}

async function load(entry: Entry, limitMs: number): Promise<object> {
  const { type, name } = entry;
  if (entry.disabled) throw new Error(`it is disabled; remove that from its entry in ${PLUGIN_KEYS[type]}`);
  const path = pathOf(entry);
  const plugin = await defaultExport(path, limitMs);
  const lacking = METHODS[type].required.find((method) => typeof plugin?.[method] !== 'function');
  if (!plugin || lacking)
    throw new Error(`the default export of ${path} has no method ${lacking}; export a ${type} plugin`);
  if (type !== 'router') return plugin;
  if (typeof plugin.name === 'string' && isDeepStrictEqual(plugin.configPath, ['plugins', name])) return plugin;
  throw new Error(`the router in ${path} needs a name, and the configPath ["plugins", ${quoted(name)}]`);
}

/** As in Argo Rollouts, `file://./name` is relative. */
function pathOf({ location, folder }: Entry): string {
  if (!location) throw new Error('its entry has no location; give the path of an ES module');
  const path = location.replace(/^file:\/\//, '');
  // A URL is not repeated, since it may hold a token.
  if (/^[a-z][a-z\d+.-]+:/i.test(path))
    throw new Error('its location is a URL, and Serin downloads nothing; give the path of an ES module');
  if (/\.m?js$/.test(path)) return resolve(folder, path);
  throw new Error(`${quoted(path)} is not an ES module, and Serin runs no plugin binaries; give a .mjs or .js file`);
}

async function defaultExport(path: string, limitMs: number): Promise<Record<string, unknown> | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const tooLate = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`it took more than ${limitMs / 1000}s`)), limitMs);
  });
  try {
    return (await Promise.race([import(pathToFileURL(path).href), tooLate])).default;
  } catch (error) {
    throw new Error(`${path} could not be imported: ${reasonOf(error)}`);
  } finally {
    clearTimeout(timer);
  }
}

function withBounds(plugin: object, type: PluginType): object {
  const { required, optional } = METHODS[type];
  const methods = [...required, ...optional].flatMap((name) => {
    const method: unknown = Reflect.get(plugin, name);
    if (typeof method !== 'function') return [];
    return [[name, (...args: unknown[]): unknown => bounded(() => method.apply(plugin, args))]];
  });
  return Object.fromEntries(methods);
}
