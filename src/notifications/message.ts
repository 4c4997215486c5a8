// A `template.NAME`: a message, and a block of fields for each service. Every text in it is a Go template.
import { isRecord } from '../api/merge-patch.ts';
import { own } from '../lang/expr/values/values.ts';
import {
  type Format,
  parseTemplate,
  renderTemplate,
  type Surroundings,
  type Template,
} from '../lang/template/index.ts';
import { mapTexts, optional, shaped, within } from './schema/shapes.ts';
import { SERVICES } from './services/index.ts';

/** `message`, and the blocks by the type of their service. */
export type Message = Record<string, unknown>;

export interface MessageTemplate {
  fields: Message;
  /** By source. */
  parsed: ReadonlyMap<string, Template>;
}

const MOST_FIELDS = 100;

export function readTemplate(document: unknown): MessageTemplate {
  if (!isRecord(document)) throw new Error('it must be a map, such as `message: Hello`');
  const entries = Object.entries(document).flatMap(([written, value]): [string, unknown][] => {
    const key = written.toLowerCase();
    const schema = key === 'message' ? optional : SERVICES.get(key)?.block;
    return value === null ? [] : [[key, schema ? shaped(schema, value, [key]) : value]];
  });
  const [fields, parsed] = [Object.fromEntries(entries), new Map<string, Template>()];
  let count = 0;
  mapTexts(fields, (source, path) => {
    if (++count > MOST_FIELDS) throw new Error(`it has more than ${MOST_FIELDS} fields; split it`);
    parsed.set(
      source,
      within(path.join('.'), () => parseTemplate(source)),
    );
  });
  return { fields, parsed };
}

export interface Rendering extends Surroundings {
  /** Of the text at a path such as `slack.blocks`. Undefined leaves it out. */
  formatOf(path: string[]): Format | undefined;
}

export function renderMessage({ fields, parsed }: MessageTemplate, { formatOf, ...around }: Rendering): Message {
  return mapTexts(fields, (source, path) => {
    const format = formatOf(path);
    return format && within(path.join('.'), () => renderTemplate(parsed.get(source) as Template, around, format));
  }) as Message;
}

/** A later template fills in and replaces fields, but blanks none. Empty fields are dropped. */
export function merged(earlier: unknown, later: unknown): unknown {
  if (!isRecord(later)) return later === '' || later == null ? earlier : later;
  const base = isRecord(earlier) ? earlier : {};
  const entries = Object.entries(later).map(([key, value]) => [key, merged(own(base, key), value)]);
  return { ...base, ...Object.fromEntries(entries.filter(([, value]) => value !== undefined)) };
}
