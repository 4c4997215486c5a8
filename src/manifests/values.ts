import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../api/merge-patch.ts';
import type { Collection, Node, Scalar } from './nodes.ts';
import { oddKey } from './pasted.ts';
import { scalarValue } from './scalars.ts';
import { LIMITS, TOO_DEEP, YamlFault } from './source.ts';

type Offsets = Map<string | number, number>;

const LOST_CHARACTER =
  'this text has a character that is not UTF-8, which kubectl sends as U+FFFD; save the file as UTF-8, and check the text';

/**
 * Turns one document's YAML nodes into JSON values, and remembers where each field was written, also when it came through
 * an alias or a merge key. Null fields are dropped, as an API server drops them.
 */
export class Values {
  readonly #offsets = new Map<object, Offsets>();
  readonly #anchors = new Map<string, Node>();
  readonly #targets = new Map<Node, Node>();
  #outermostAlias: Node | undefined;
  /** How many values the aliases have stood for. */
  aliased = 0;
  /** Where kubectl, and so the result, departs from what the author wrote. */
  readonly surprises: YamlFault[] = [];

  /** Throws YamlFault. */
  ofDocument(contents: Node): unknown {
    return this.#convert(contents, 0);
  }

  /** Where a field of a value was written or, for a field that is absent, the nearest one above it. */
  offsetOf(value: unknown, path: readonly (string | number)[]): number | undefined {
    const [key, ...rest] = path;
    const offset = key === undefined ? undefined : this.#offsets.get(value as object)?.get(key);
    if (key === undefined || offset === undefined) return undefined;
    return this.offsetOf((value as Record<string | number, unknown>)[key], rest) ?? offset;
  }

  #convert(node: Node, depth: number): unknown {
    if (this.#outermostAlias && (++this.aliased > LIMITS.aliasedValues || depth > LIMITS.depth)) {
      const limits = `${LIMITS.aliasedValues} values or ${LIMITS.depth} levels`;
      const message = `aliases expand past the limit of ${limits}; look for anchors that repeat each other`;
      throw new YamlFault('input-limit', this.#outermostAlias.offset, message);
    }
    if (depth > LIMITS.depth) throw new YamlFault('input-limit', node.offset, TOO_DEEP);
    if (node.type === 'alias') return this.#expand(node, node.name, depth);
    if (node.anchor && !this.#outermostAlias) this.#anchors.set(node.anchor, node);
    if (node.type === 'scalar') return this.#scalar(node);
    return node.type === 'mapping' ? this.#mapping(node, depth + 1) : this.#sequence(node, depth + 1);
  }

  #scalar(node: Scalar): unknown {
    if (!this.#outermostAlias && node.text.includes('\ufffd'))
      this.surprises.push(new YamlFault('lost-character', node.offset, LOST_CHARACTER));
    return scalarValue(node);
  }

  #expand(alias: Node, name: string, depth: number): unknown {
    // An anchor's name can be used again, so an alias keeps the target that it had where it was written.
    const target = this.#targets.get(alias) ?? this.#anchors.get(name);
    if (!target)
      throw new YamlFault(
        'invalid-yaml',
        alias.offset,
        `*${name} has no anchor; put &${name} above it, in this document`,
      );
    this.#targets.set(alias, target);
    const outer = this.#outermostAlias;
    this.#outermostAlias ??= alias;
    const value = this.#convert(target, depth);
    this.#outermostAlias = outer;
    return value;
  }

  #sequence({ items }: Collection, depth: number): unknown[] {
    const list = items.map((item) => this.#convert(item, depth));
    this.#offsets.set(list, new Map(items.map((item, i) => [i, item.offset])));
    return list;
  }

  #mapping({ items }: Collection, depth: number): Record<string, unknown> {
    const fields = new Map<string, unknown>();
    const offsets: Offsets = new Map();
    const written = new Set<string>();
    for (let i = 0; i < items.length; i += 2) {
      const keyNode = items[i] as Node;
      const { offset } = keyNode;
      const key = keyOf(this.#convert(keyNode, depth), offset);
      const pasted = keyNode.type === 'scalar' && !keyNode.isText && oddKey(key, offset);
      if (pasted) throw pasted;
      const value = this.#convert(items[i + 1] as Node, depth);
      if (key === '<<' && keyNode.type === 'scalar' && !keyNode.isText) {
        for (const [name, merged, at] of this.#merged(value, offset)) {
          if (written.has(name) && !isDeepStrictEqual(fields.get(name), merged)) this.#overridden(name, offset);
          fields.set(name, merged);
          offsets.set(name, at);
        }
        continue;
      }
      if (written.has(key)) throw new YamlFault('duplicate-key', offset, duplicate(key));
      written.add(key);
      fields.set(key, value);
      offsets.set(key, offset);
    }
    const record = recordOf(fields);
    this.#offsets.set(record, offsets);
    return record;
  }

  /** The fields that a merge key brings, and their offsets. Of several sources the first wins, and so comes last. */
  #merged(value: unknown, offset: number): [string, unknown, number][] {
    return mergeSources(value, offset)
      .toReversed()
      .flatMap((source) =>
        [...(this.#offsets.get(source) ?? [])].map(([key, at]): [string, unknown, number] => [
          String(key),
          Object.hasOwn(source, key) ? source[key] : null,
          at,
        ]),
      );
  }

  #overridden(key: string, offset: number): void {
    if (this.#outermostAlias) return;
    const cause = `kubectl lets this << replace the ${JSON.stringify(key)} written above it, though other tools do not`;
    this.surprises.push(new YamlFault('merge-order', offset, `${cause}; put << first in its mapping`));
  }
}

function recordOf(fields: Map<string, unknown>): Record<string, unknown> {
  const record: Record<string, unknown> = {};
  for (const [key, value] of fields) {
    if (value === null) continue;
    if (key === '__proto__') Object.defineProperty(record, key, { value, enumerable: true });
    else record[key] = value;
  }
  return record;
}

function keyOf(key: unknown, offset: number): string {
  if (typeof key !== 'object') return String(key);
  const message = isRecord(key)
    ? 'a value that starts with {{ is read as a mapping; put quotes around it'
    : 'this key is not text; put quotes around it';
  throw new YamlFault('invalid-yaml', offset, message);
}

function mergeSources(value: unknown, offset: number): Record<string, unknown>[] {
  const sources = [value].flat();
  if (sources.every(isRecord)) return sources;
  throw new YamlFault('invalid-yaml', offset, '<< merges only mappings; give it an alias of one, or a list of those');
}

function duplicate(key: string): string {
  const fix = key === 'apiVersion' || key === 'kind' ? 'put a line of --- between objects' : 'remove one';
  return `the key ${JSON.stringify(key)} appears twice in this mapping; ${fix}`;
}
