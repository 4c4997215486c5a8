// YAML as it is written, before aliases are followed and scalars typed. Each node has its offset in the file.
import { EVENT_ID, type Event, getScalarValue, SCALAR_STYLE } from 'js-yaml/browser';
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

/** The top node of each document, from js-yaml's events for a text that starts at `base`. */
export function fromEvents(events: readonly Event[], text: string, base: number): Node[] {
  const top: Collection = { type: 'sequence', offset: base, items: [] };
  const open: Collection[] = [];
  for (const event of events) {
    if (event.type === EVENT_ID.POP) open.pop();
    else if (event.type === EVENT_ID.DOCUMENT) open.push(top);
    else {
      const parent = open.at(-1) ?? top;
      const node = fromEvent(event, text, base, parent.offset);
      parent.items.push(node);
      if ('items' in node) open.push(node);
    }
  }
  return top.items;
}

function fromEvent(event: Extract<Event, { anchorStart: number }>, text: string, base: number, near: number): Node {
  const anchor = event.anchorStart < 0 ? undefined : text.slice(event.anchorStart, event.anchorEnd);
  if (event.type === EVENT_ID.ALIAS) return { type: 'alias', offset: base + event.anchorStart - 1, name: anchor ?? '' };
  if (event.type !== EVENT_ID.SCALAR) {
    return {
      type: event.type === EVENT_ID.MAPPING ? 'mapping' : 'sequence',
      offset: base + event.start,
      anchor,
      items: [],
    };
  }
  const { style, valueStart, tagStart, tagEnd } = event;
  const isQuoted = style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED;
  return {
    type: 'scalar',
    offset: valueStart < 0 ? near : base + valueStart - Number(isQuoted),
    anchor,
    text: getScalarValue(text, event),
    isText: tagStart < 0 ? style !== SCALAR_STYLE.PLAIN : !TYPED_TAG.test(text.slice(tagStart, tagEnd)),
  };
}

/** The same from a node of the `yaml` package, which has none for an absent value. */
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
