import { isAlias, isMap, isScalar, type ParsedNode, type YAMLMap, type YAMLSeq } from 'yaml';
import { isRecord } from '../../api/merge-patch.ts';
import { LIMITS } from './source.ts';

/** A fault in a file's YAML, at an offset into its text. */
export class YamlFault extends Error {
  readonly offset: number;

  constructor(offset: number, message: string) {
    super(message);
    this.offset = offset;
  }
}

export const TOO_DEEP = `is nested deeper than the limit of ${LIMITS.depth} levels; check the brackets and indentation`;

type Offsets = Map<string | number, number>;

/**
 * Turns one file's YAML nodes into JSON values, and remembers where each field was written, also when it came through
 * an alias or a merge key. Null fields are dropped, as an API server drops them.
 */
export class Values {
  readonly #offsets = new WeakMap<object, Offsets>();
  readonly #anchors = new Map<string, ParsedNode>();
  readonly #targets = new WeakMap<ParsedNode, ParsedNode>();
  #outermostAlias: ParsedNode | undefined;
  #aliased = 0;

  /** The value of one document. Throws YamlFault. */
  ofDocument(contents: ParsedNode | null): unknown {
    this.#anchors.clear();
    return this.#convert(contents, 0);
  }

  /** Where a field of a value was written or, for a field that is absent, the nearest one above it. */
  offsetOf(value: unknown, path: readonly (string | number)[]): number | undefined {
    const [key, ...rest] = path;
    const offset = key === undefined ? undefined : this.#offsets.get(value as object)?.get(key);
    if (key === undefined || offset === undefined) return undefined;
    return this.offsetOf((value as Record<string | number, unknown>)[key], rest) ?? offset;
  }

  #convert(node: ParsedNode | null, depth: number): unknown {
    if (!node) return null;
    if (this.#outermostAlias && (++this.#aliased > LIMITS.aliasedValues || depth > LIMITS.depth)) {
      const limits = `${LIMITS.aliasedValues} values or ${LIMITS.depth} levels`;
      const message = `aliases expand past the limit of ${limits}; look for anchors that repeat each other`;
      throw new YamlFault(this.#outermostAlias.range[0], message);
    }
    if (depth > LIMITS.depth) throw new YamlFault(node.range[0], TOO_DEEP);
    if (isAlias(node)) return this.#expand(node, node.source, depth);
    if (node.anchor && !this.#outermostAlias) this.#anchors.set(node.anchor, node);
    if (isScalar(node)) return node.value;
    return isMap(node) ? this.#mapping(node, depth + 1) : this.#sequence(node, depth + 1);
  }

  #expand(alias: ParsedNode, name: string, depth: number): unknown {
    // An anchor's name can be used again, so an alias keeps the target that it had where it was written.
    const target = this.#targets.get(alias) ?? this.#anchors.get(name);
    if (!target) throw new YamlFault(alias.range[0], `*${name} has no anchor; put &${name} above it, in this document`);
    this.#targets.set(alias, target);
    const outer = this.#outermostAlias;
    this.#outermostAlias ??= alias;
    const value = this.#convert(target, depth);
    this.#outermostAlias = outer;
    return value;
  }

  #sequence({ items }: YAMLSeq.Parsed, depth: number): unknown[] {
    const list = items.map((item) => this.#convert(item, depth));
    this.#offsets.set(list, new Map(items.map((item, i) => [i, item.range[0]])));
    return list;
  }

  #mapping({ items }: YAMLMap.Parsed, depth: number): Record<string, unknown> {
    const fields = new Map<string, unknown>();
    const offsets: Offsets = new Map();
    const merged: Record<string, unknown>[] = [];
    for (const pair of items) {
      const offset = pair.key.range[0];
      const key = this.#convert(pair.key, depth);
      const value = this.#convert(pair.value, depth);
      if (typeof key === 'object') throw new YamlFault(offset, 'this key is not text; put quotes around it');
      if (key === '<<') merged.push(...mergeSources(value, offset));
      else if (fields.has(String(key))) throw new YamlFault(offset, duplicate(String(key)));
      else fields.set(String(key), value);
      offsets.set(String(key), offset);
    }
    for (const source of merged) {
      for (const [key, value] of Object.entries(source).filter(([key]) => !fields.has(key))) {
        fields.set(key, value);
        offsets.set(key, this.offsetOf(source, [key]) ?? 0);
      }
    }
    const record = Object.fromEntries([...fields].filter(([, value]) => value !== null));
    this.#offsets.set(record, offsets);
    return record;
  }
}

function mergeSources(value: unknown, offset: number): Record<string, unknown>[] {
  const sources = [value].flat();
  if (sources.every(isRecord)) return sources;
  throw new YamlFault(offset, '<< merges only mappings; give it an alias of one, or a list of those');
}

function duplicate(key: string): string {
  const fix = key === 'apiVersion' || key === 'kind' ? 'put a line of --- between objects' : 'remove one';
  return `the key ${JSON.stringify(key)} appears twice in this mapping; ${fix}`;
}
