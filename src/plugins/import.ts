// Imports one plugin's module on the thread that asks, and checks that it is a plugin of its type.
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { reasonOf } from '../api/plugin-values.ts';
import { quoted } from '../api/words.ts';
import type { PluginType } from '../core/model/plugins.ts';

export interface Source {
  type: PluginType;
  name: string;
  /** Absolute. */
  path: string;
}

const IMPORT_LIMIT_MS = 30_000;
const REQUIRED_METHODS: Record<PluginType, string[]> = {
  router: ['check', 'reads', 'read', 'samples'],
  metric: ['measure'],
  step: ['run'],
};

export async function importPlugin({ type, name, path }: Source, limitMs = IMPORT_LIMIT_MS): Promise<object> {
  const plugin = await defaultExport(path, limitMs);
  const lacking = REQUIRED_METHODS[type].find((method) => typeof plugin?.[method] !== 'function');
  if (!plugin || lacking)
    throw new Error(`the default export of ${path} has no method ${lacking}; export a ${type} plugin`);
  if (type !== 'router') return plugin;
  if (typeof plugin.name === 'string' && isDeepStrictEqual(plugin.configPath, ['plugins', name])) return plugin;
  throw new Error(`the router in ${path} needs a name, and the configPath ["plugins", ${quoted(name)}]`);
}

export function notImported(path: string, thrown: unknown): Error {
  return new Error(`${path} could not be imported: ${reasonOf(thrown)}`);
}

async function defaultExport(path: string, limitMs: number): Promise<Record<string, unknown> | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const tooLate = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`it took more than ${limitMs / 1000}s`)), limitMs);
  });
  try {
    return (await Promise.race([import(pathToFileURL(path).href), tooLate])).default;
  } catch (error) {
    throw notImported(path, error);
  } finally {
    clearTimeout(timer);
  }
}
