// The plugins that the operator names, under Argo Rollouts' keys.
import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { checkShape } from '../api/checks/shape.ts';
import { isRecord } from '../api/merge-patch.ts';
import { reasonOf } from '../api/plugin-values.ts';
import { describeProblem } from '../api/problem.ts';
import { PLUGIN_KEYS, type PluginType } from '../core/model/plugins.ts';

const entry = z.object({ name: z.string().min(1), location: z.string().optional(), disabled: z.boolean().optional() });

export interface Entry extends z.infer<typeof entry> {
  type: PluginType;
  /** What a relative location starts from. */
  folder: string;
}

export interface Config {
  entries: Entry[];
  /** What could not be read. The rest still counts. */
  faults: string[];
}

/** Each list may be text, as a ConfigMap has it. `source` names the place in a fault. */
export function configOf(data: Record<string, unknown>, source: string, folder: string): Config {
  const config: Config = { entries: [], faults: [] };
  for (const [type, key] of Object.entries(PLUGIN_KEYS) as [PluginType, string][]) {
    try {
      for (const [index, item] of listOf(data[key]).entries()) {
        const [fault] = checkShape(entry, item);
        if (!fault) config.entries.push({ ...entry.parse(item), type, folder });
        else config.faults.push(`${source}: ${describeProblem({ ...fault, path: [key, index, ...fault.path] })}`);
      }
    } catch (error) {
      config.faults.push(`${source}: ${key}: ${reasonOf(error)}`);
    }
  }
  return config;
}

function listOf(value: unknown): unknown[] {
  // The parser's longer errors quote the text, in which Argo Rollouts' entries may have credentials.
  const list: unknown = (typeof value === 'string' ? parse(value, { merge: true, prettyErrors: false }) : value) ?? [];
  if (Array.isArray(list)) return list;
  throw new Error('is not a list; write each plugin as "- name: …" with a location');
}

/** Rejects if the file is of no use at all, since the operator asked for it by name. */
export async function readConfig(path: string): Promise<Config> {
  const keys: string[] = Object.values(PLUGIN_KEYS);
  try {
    const data: unknown = parse(await readFile(path, 'utf8'), { merge: true }) ?? {};
    if (isRecord(data) && Object.keys(data).every((key) => keys.includes(key)))
      return configOf(data, path, dirname(path));
    throw new Error(`it must be a mapping with no keys but ${keys.join(', ')}`);
  } catch (error) {
    throw new Error(`cannot read the plugins in ${path}: ${reasonOf(error)}`);
  }
}
