import { z } from 'zod';

type JsonSchema = z.core.JSONSchema.JSONSchema;

const INT32_MAX = 2 ** 31 - 1;

/** A schema in the subset of OpenAPI that a CRD may use, which Kubernetes calls structural. */
export function structuralSchema(schema: z.ZodType): JsonSchema {
  return restrict(z.toJSONSchema(schema, { target: 'openapi-3.0' }));
}

function restrict(node: JsonSchema): JsonSchema {
  const { properties = {}, items, additionalProperties, minimum, maximum, ...result } = node;
  const fields = Object.entries(properties).map(([name, field]) => [name, restrict(field as JsonSchema)]);
  if (fields.length > 0) result.properties = Object.fromEntries(fields);
  if (items) result.items = restrict(items as JsonSchema);
  if (node.type === 'integer') result.format = maximum === INT32_MAX ? 'int32' : 'int64';
  // Kubernetes allows this one union, spelt in exactly this way.
  if (node['x-kubernetes-int-or-string']) result.anyOf = [{ type: 'integer' }, { type: 'string' }];
  if (typeof additionalProperties !== 'object') return result;
  return Object.keys(additionalProperties).length === 0
    ? { ...result, 'x-kubernetes-preserve-unknown-fields': true }
    : { ...result, additionalProperties: restrict(additionalProperties) };
}
