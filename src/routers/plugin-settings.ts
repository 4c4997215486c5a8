// The settings of the plugins that are built in. No CRD checks them, and the plugins read them with Go's JSON decoder, which
// takes a key in any case, takes null as absent, and passes over a key that it does not know.
import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { problem, under } from '../api/checks/problems.ts';
import { checkShape } from '../api/checks/shape.ts';
import { memoise } from '../api/memoise.ts';
import { isRecord } from '../api/merge-patch.ts';
import type { Problem } from '../api/problem.ts';
import type { TrafficRouting } from '../api/rollout.ts';
import { quoted } from '../api/words.ts';
import { ROUTING } from './checks.ts';
import type { Routing } from './router.ts';

const MOST_SLIPS = 2;

export interface PluginSettings<Settings> {
  name: string;
  schema: z.ZodType<Settings>;
  /** Below `trafficRouting`. */
  configPath: readonly string[];
  /** Whatever has the wrong type or is missing, or else what `checkMeaning` finds. Its paths start at the settings. */
  check(routing: Routing, checkMeaning: (settings: Settings) => Iterable<Problem>): Problem[];
  isWellFormed(routing: Routing): boolean;
  /** They must be well formed. */
  of(routing: Pick<Routing, 'config'>): Settings;
  /** The keys that are passed over. */
  unknown(routing: Routing): Problem[];
}

export function pluginSettings<Settings>(plugin: string, schema: z.ZodType<Settings>): PluginSettings<Settings> {
  const configPath = ['plugins', plugin];
  const rooted = (problems: Iterable<Problem>): Problem[] => [...under([...ROUTING, ...configPath], problems)];
  const decoded = memoise(({ plugins }: TrafficRouting) => {
    const unknown: Problem[] = [];
    return { value: decode(schema, plugins?.[plugin], [], unknown), unknown: rooted(unknown) };
  });
  const of = ({ config }: Pick<Routing, 'config'>): Settings => decoded(config).value as Settings;
  const unknown = ({ config }: Routing): Problem[] => decoded(config).unknown;
  return {
    name: plugin,
    schema,
    configPath,
    of,
    unknown,
    isWellFormed: (routing) => schema.safeParse(of(routing)).success,
    check(routing, checkMeaning) {
      const malformed = checkShape(schema, of(routing));
      return rooted(malformed.length > 0 ? malformed : checkMeaning(of(routing)));
    },
  };
}

/** The value with only the schema's keys, as the schema spells them. Its types have yet to be checked. */
function decode(schema: z.core.$ZodType, value: unknown, path: Problem['path'], unknown: Problem[]): unknown {
  if (schema instanceof z.ZodOptional) return decode(schema.unwrap(), value, path, unknown);
  if (schema instanceof z.ZodArray && Array.isArray(value))
    return value.map((each, index) => decode(schema.element, each, [...path, index], unknown));
  if (!(schema instanceof z.ZodObject) || !isRecord(value)) return value;
  const known = Object.keys(schema.shape);
  const fields: Record<string, unknown> = {};
  for (const [key, each] of Object.entries(value)) {
    const field = known.find((name) => name.toLowerCase() === key.toLowerCase());
    if (field === undefined) unknown.push(problem([...path, key], describeUnknown(key, known)));
    else if (each !== null) fields[field] = decode(schema.shape[field], each, [...path, key], unknown);
  }
  return fields;
}

function describeUnknown(key: string, known: readonly string[]): string {
  const slips = (name: string): number => distance(name.toLowerCase(), key.toLowerCase());
  const [meant] = known.filter((name) => slips(name) <= MOST_SLIPS).sort((a, b) => slips(a) - slips(b));
  return `is not a setting here, and has no effect; ${meant ? `did you mean ${quoted(meant)}?` : 'correct, move or remove it'}`;
}
