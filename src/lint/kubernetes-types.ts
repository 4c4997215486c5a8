// Kubernetes' own types as JSON Schema.
import type { z } from 'zod';
import { modelIn, modelOf } from '../cluster/models.ts';

export type Schema = z.core.JSONSchema.JSONSchema;

export const QUANTITY = 'Quantity';

/** The models give these the type of a string, though a number will do. */
const QUANTITY_FIELDS = ['limits', 'requests', 'overhead', 'sizeLimit', 'divisor'];

const PLAIN_TYPES: Record<string, Schema> = {
  string: { type: 'string' },
  number: { type: 'integer' },
  boolean: { type: 'boolean' },
  IntOrString: { anyOf: [{ type: 'integer' }, { type: 'string' }] },
  Date: {},
  any: {},
};

export function reference(name: string): Schema {
  return { $ref: `#/definitions/${name}` };
}

/** These types and all that they hold, by name. Each is open, since a later Kubernetes will have more fields. */
export function kubernetesTypes(names: string[]): Record<string, Schema> {
  const types = new Map<string, Schema>([[QUANTITY, { anyOf: [{ type: 'number' }, { type: 'string' }] }]]);
  const wanted = new Set(names);
  for (const name of wanted) {
    const fields = [...modelOf(name)];
    const properties = Object.fromEntries(fields.map(([field, type]) => [field, schemaOf(field, type)]));
    types.set(name, { type: 'object', properties });
    for (const inner of fields.flatMap(([, type]) => modelIn(type) ?? [])) wanted.add(inner);
  }
  return Object.fromEntries([...types].sort(([a], [b]) => (a < b ? -1 : 1)));
}

function schemaOf(field: string, type: string): Schema {
  const [, item] = /^Array<(.+)>$/.exec(type) ?? [];
  if (item) return { type: 'array', items: schemaOf(field, item) };
  if (type.startsWith('{')) return { type: 'object', additionalProperties: schemaOf(field, 'string') };
  if (type === 'string' && QUANTITY_FIELDS.includes(field)) return reference(QUANTITY);
  return PLAIN_TYPES[type] ?? reference(type);
}
