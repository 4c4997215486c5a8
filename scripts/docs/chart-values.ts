// The chart's values, from values.yaml's comments and values.schema.json's types.
import { isMap, type Node, parseDocument, type Scalar, stringify, type YAMLMap } from 'yaml';
import { code, described, page, table } from './markdown.ts';

export interface ValueSchema {
  type?: string | string[];
  enum?: string[];
  properties?: Record<string, ValueSchema>;
}

export function chartValuesPage(valuesYaml: string, schema: ValueSchema): string {
  const values = parseDocument(valuesYaml).contents as YAMLMap;
  return page('Chart values', 'deploy/chart/values.yaml', [
    "These are the values of Serin's Helm chart. Helm refuses any other.",
    table(['Value', 'Type', 'Default', 'Meaning'], rowsOf(values, schema, '')),
  ]);
}

/** A map is one value, such as `resources`, unless the schema lists its keys. */
function rowsOf(map: YAMLMap, { properties = {} }: ValueSchema, prefix: string): string[][] {
  return (map as YAMLMap<Scalar<string>, Node>).items.flatMap(({ key, value }, index) => {
    const path = prefix + key.value;
    const schema = properties[key.value] ?? {};
    if (isMap(value) && schema.properties) return rowsOf(value, schema, `${path}.`);
    // The parser gives the comment above a map's first key to the map.
    const comment = key.commentBefore ?? (index === 0 ? map.commentBefore : undefined);
    const type = schema.enum?.map(code) ?? [schema.type ?? (isMap(value) ? 'object' : 'array')].flat();
    const shown = stringify(value?.toJSON() ?? null, { collectionStyle: 'flow', lineWidth: 0 }).trim();
    return [[code(path), type.join(' or '), code(shown), described(path, comment?.replaceAll('\n', ''))]];
  });
}
