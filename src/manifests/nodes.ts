// YAML as it is written, before aliases are followed and scalars typed. Each node has its offset in the file.
import { isAlias, isMap, isScalar, type ParsedNode } from 'yaml';

export interface Scalar {
  type: 'scalar';
  offset: number;
  anchor?: string | undefined;
  text: string;
  /** Whether it is text whatever it looks like, as when it is quoted. */
  isText: boolean;
}

export interface Collection {
  type: 'mapping' | 'sequence';
  offset: number;
  anchor?: string | undefined;
  /** In a mapping, keys and values in turn. */
  items: Node[];
}

export type Node = Scalar | Collection | { type: 'alias'; offset: number; name: string };

const TYPED_TAG = /^(?:!!|tag:yaml\.org,2002:)(?:bool|int|float|null)$/;

/** The library has no node for an absent value, so that is placed at `near`. */
export function fromParsed(node: ParsedNode | null, near: number): Node {
  if (!node) return { type: 'scalar', offset: near, text: '', isText: false };
  const [offset] = node.range;
  if (isAlias(node)) return { type: 'alias', offset, name: node.source };
  const { anchor, tag } = node;
  if (isScalar(node)) {
    return {
      type: 'scalar',
      offset,
      anchor,
      text: node.source,
      isText: tag ? !TYPED_TAG.test(tag) : node.type !== 'PLAIN',
    };
  }
  const items = isMap(node) ? node.items.flatMap(({ key, value }) => [key, value]) : node.items;
  const type = isMap(node) ? 'mapping' : 'sequence';
  return { type, offset, anchor, items: items.map((item) => fromParsed(item, offset)) };
}

/** How many keys and values a node holds, itself included. */
export function sizeOf(node: Node): number {
  return 'items' in node ? node.items.reduce((sum, item) => sum + sizeOf(item), 1) : 1;
}
