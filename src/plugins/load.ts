// Finds and imports the configured plugins. Nothing is downloaded, and one that fails is left out, with the reason.
import { resolve } from 'node:path';
import { reasonOf } from '../api/plugin-values.ts';
import { quoted } from '../api/words.ts';
import { type Absence, PLUGIN_KEYS } from '../core/model/plugins.ts';
import type { Provider } from '../providers/provider.ts';
import { isBuiltIn } from '../routers/built-in/index.ts';
import { guardedRouter } from '../routers/plugins.ts';
import type { Router } from '../routers/router.ts';
import { bounded } from './bound.ts';
import type { Entry } from './config.ts';
import { importPlugin, type Source } from './import.ts';
import type { Plugins } from './plugins.ts';
import type { Step } from './step.ts';

/** On this thread, for the embedded cluster and for commands. The controller gives each plugin a thread of its own. */
export async function loadPlugins(entries: readonly Entry[], limitMs?: number): Promise<Required<Plugins>> {
  const wanted = wantedAmong(entries);
  const results = await Promise.allSettled(wanted.map(async (entry) => importPlugin(sourceOf(entry), limitMs)));
  const [routers, absent]: [Router[], Absence[]] = [[], []];
  const [metrics, steps] = [new Map<string, Provider>(), new Map<string, Step>()];
  for (const [index, result] of results.entries()) {
    const { type, name, disabled } = wanted[index] as Entry;
    if (result.status === 'rejected') absent.push({ type, name, disabled, reason: reasonOf(result.reason) });
    else if (type === 'router') routers.push(guardedRouter(result.value as Router, bounded));
    else if (type === 'metric') metrics.set(name, result.value as Provider);
    else steps.set(name, result.value as Step);
  }
  return { routers, metrics, steps, absent };
}

/** Of two entries for one plugin, the later counts. An entry for one that is built in is passed over. */
export function wantedAmong(entries: readonly Entry[]): Entry[] {
  const latest = new Map(entries.map((entry) => [`${entry.type}/${entry.name}`, entry]));
  return [...latest.values()].filter(({ type, name }) => type !== 'router' || !isBuiltIn(name));
}

/** Throws the reason if the entry names nothing that may be imported. */
export function sourceOf(entry: Entry): Source {
  const { type, name } = entry;
  if (entry.disabled) throw new Error(`it is disabled; remove that from its entry in ${PLUGIN_KEYS[type]}`);
  return { type, name, path: pathOf(entry) };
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
