// What the author of an unknown field probably meant.
import { distance } from 'fastest-levenshtein';
import { isRecord } from '../api/merge-patch.ts';
import type { Problem } from '../api/problem.ts';
import type { Schema } from './kubernetes-types.ts';
import { type Definitions, EACH, fits, resolved } from './schema.ts';

type Path = Problem['path'];

/** A place in a kind where a field of some name exists. */
interface Home {
  parent: Path;
  schema: Schema;
}

const LONGEST_NAME = 64;
/** How many levels a field is taken to stray. A name with many homes, such as `name`, proves little from afar. */
const FARTHEST = { rare: 7, common: 2 };
const MANY_HOMES = 8;

const homesByKind = new WeakMap<Schema, Map<string, Home[]>>();

/** The name that differs from the word only in case, dashes, or a slip of the fingers. */
export function respelling(word: string, names: readonly string[]): string | undefined {
  if (word.length > LONGEST_NAME) return undefined;
  const plainOf = (name: string): string => name.toLowerCase().replaceAll(/[-_ ]/g, '');
  const plain = plainOf(word);
  const slips = plain.length < 3 ? 0 : plain.length < 5 ? 1 : 2;
  return least(names, (name) => distance(plain, plainOf(name)), slips);
}

/** The one name that starts or ends with the word, or the other way round: `weight` for `setWeight`. */
export function completion(word: string, names: readonly string[]): string | undefined {
  const holds = (whole: string, part: string): boolean =>
    part.length > 4 &&
    (whole.toLowerCase().startsWith(part.toLowerCase()) || whole.toLowerCase().endsWith(part.toLowerCase()));
  const found = names.filter((name) => holds(name, word) || holds(word, name));
  return found.length === 1 ? found[0] : undefined;
}

/** The nearest parent under which the field at `path` would be right. Branches that the object has count as nearer. */
export function likelyParent(object: unknown, path: Path, kind: Schema, definitions: Definitions): Path | undefined {
  const homes = homesIn(kind, definitions).get(String(path.at(-1))) ?? [];
  const from = path.slice(0, -1);
  const value = valueAt(object, path);
  const parents = homes.filter(({ schema }) => fits(value, schema)).map(({ parent }) => alongside(parent, from));
  const cost = (parent: Path): number => {
    const shared = sharedLength(parent, from);
    const steps = [...from.slice(shared), ...parent.slice(shared)].filter((step) => typeof step === 'string');
    const absent = parent.filter((_, i) => valueAt(object, parent.slice(0, i + 1)) === undefined);
    return steps.length + absent.length * 0.9;
  };
  return least(parents, cost, homes.length > MANY_HOMES ? FARTHEST.common : FARTHEST.rare);
}

/** The home with the indexes of the lists that the stray field is in. */
function alongside(home: Path, from: Path): Path {
  const shared = sharedLength(
    home,
    from.map((step) => (typeof step === 'number' ? EACH : step)),
  );
  return [...from.slice(0, shared), ...home.slice(shared)];
}

export function sharedLength(a: Path, b: Path): number {
  const differs = a.findIndex((step, i) => step !== b[i]);
  return differs < 0 ? a.length : differs;
}

function valueAt(object: unknown, path: Path): unknown {
  return path.reduce(
    (value, step) => (isRecord(value) || Array.isArray(value) ? Reflect.get(value, step) : undefined),
    object,
  );
}

function least<T>(items: readonly T[], cost: (item: T) => number, most: number): T | undefined {
  const costs = items.map(cost);
  const lowest = Math.min(...costs);
  return lowest <= most ? items[costs.indexOf(lowest)] : undefined;
}

function homesIn(kind: Schema, definitions: Definitions): Map<string, Home[]> {
  const known = homesByKind.get(kind);
  if (known) return known;
  const homes = new Map<string, Home[]>();
  const visit = (node: Schema, parent: Path): void => {
    if (node.items) visit(resolved(node.items as Schema, definitions), [...parent, EACH]);
    for (const [name, field] of Object.entries(node.properties ?? {})) {
      if (parent.length === 0 && name === 'status') continue;
      const schema = resolved(field as Schema, definitions);
      homes.set(name, [...(homes.get(name) ?? []), { parent, schema }]);
      visit(schema, [...parent, name]);
    }
  };
  visit(kind, []);
  homesByKind.set(kind, homes);
  return homes;
}
