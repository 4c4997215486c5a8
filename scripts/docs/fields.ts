// The kinds' fields, from their CRDs. A description may end in `Default: ….`, and then in `Serin only.` or `Not supported.`
import type { z } from 'zod';
import { code, described, link, page, plain, table } from './markdown.ts';

export type Schema = z.core.JSONSchema.JSONSchema;

const DEFAULT = / Default: (.*)\.$/;
const MARK = / (Serin only|Not supported)\.$/;

/** An object with more fields than this, at all depths, gets a table of its own. */
const MOST_INLINE = 6;

export function fieldsPage(title: string, kinds: Record<string, Schema>, introduction: string): string {
  const sections = new Sections();
  const names = Object.keys(kinds);
  const blocks = Object.entries(kinds).flatMap(([kind, schema]) => sections.ofKind(kind, schema, names.length > 1));
  return page(title, 'the schemas in src/api', [
    `${introduction} ${code(`kubectl explain ${names[0]?.toLowerCase()}.spec`)} gives the same descriptions.`,
    'What is marked **Serin only** does not exist in Argo Rollouts. In a path, `[]` stands for each item of a list, and `*` for each key of a map. A required field is needed only where its parent is present.',
    ...blocks,
  ]);
}

class Sections {
  /** The heading under which each set of fields stands, so that a set that recurs is listed once. */
  readonly #headings = new Map<string, string>();

  ofKind(kind: string, schema: Schema, isOneOfSeveral: boolean): string[] {
    const { apiVersion: _version, kind: _kind, metadata: _metadata, ...properties } = schema.properties ?? {};
    const later: string[] = [];
    const rows = this.#rows({ ...schema, properties }, isOneOfSeveral ? `${kind}.` : '', '', later);
    return [isOneOfSeveral ? `## ${kind}` : '', meaningOf(kind, schema).text, fieldTable(rows), ...later];
  }

  /** Adds the sections to which these rows link to `later`. */
  #rows(parent: Schema, base: string, prefix: string, later: string[]): string[][] {
    return fieldsOf(parent).flatMap(([name, field]) => {
      const { text, otherwise } = meaningOf(base + prefix + name, field);
      const cells = [code(prefix + name), typeOf(field), parent.required?.includes(name) ? 'required' : otherwise];
      const [inner, suffix] = contentsOf(field);
      const path = prefix + name + suffix;
      if (sizeOf(field) <= MOST_INLINE && name !== 'spec')
        return [[...cells, text], ...this.#rows(inner, base, `${path}.`, later)];
      if (sizeOf(field) === 0) return [[...cells, text]];
      return [[...cells, `${text} See ${link(this.#section(inner, base + path, text, later))}.`]];
    });
  }

  #section(schema: Schema, path: string, introduction: string, later: string[]): string {
    const key = JSON.stringify([schema.properties, schema.required]);
    const earlier = this.#headings.get(key);
    if (earlier) return earlier;
    const heading = code(path);
    this.#headings.set(key, heading);
    const below: string[] = [];
    const rows = this.#rows(schema, `${path}.`, '', below);
    later.push(`## ${heading}`, introduction, fieldTable(rows), ...below);
    return heading;
  }
}

function fieldTable(rows: string[][]): string {
  return table(['Field', 'Type', 'Default', 'Meaning'], rows);
}

function meaningOf(path: string, { description = '' }: Schema): { text: string; otherwise: string } {
  const mark = MARK.exec(description)?.[1];
  const unmarked = description.replace(MARK, '');
  const text = described(path, unmarked.replace(DEFAULT, ''));
  return { text: mark ? `**${mark}.** ${text}` : text, otherwise: plain(DEFAULT.exec(unmarked)?.[1] ?? '') };
}

/** Kubernetes documents its own types: label selectors, and pod templates, which are left open to unknown fields. */
function fieldsOf(schema: Schema): [string, Schema][] {
  const isForeign = schema['x-kubernetes-preserve-unknown-fields'] || schema['x-kubernetes-map-type'];
  return isForeign ? [] : Object.entries((schema.properties ?? {}) as Record<string, Schema>);
}

/** The object that holds a field's own fields, and how a path goes on to it. */
function contentsOf(field: Schema): [Schema, suffix: string] {
  if (field.description?.endsWith('Not supported.')) return [{}, ''];
  if (field.items) return [field.items as Schema, '[]'];
  return typeof field.additionalProperties === 'object' ? [field.additionalProperties, '.*'] : [field, ''];
}

function sizeOf(field: Schema): number {
  return fieldsOf(contentsOf(field)[0]).reduce((sum, [, inner]) => sum + 1 + sizeOf(inner), 0);
}

function typeOf(field: Schema): string {
  if (field.enum) return field.enum.map((value) => code(String(value))).join(' or ');
  if (field['x-kubernetes-int-or-string']) return 'integer or string';
  if (field['x-kubernetes-map-type']) return 'label selector';
  if (field.format === 'date-time') return 'time';
  if (field.items) return `list of ${typeOf(field.items as Schema)}`;
  if (typeof field.additionalProperties === 'object') return `map of ${typeOf(field.additionalProperties)}`;
  return String(field.type ?? 'string');
}
