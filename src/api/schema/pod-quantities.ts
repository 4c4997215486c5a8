// Where a pod spec has quantities. The CRDs and the controller's check both follow this.
import type { z } from 'zod';
import { QUANTITY_PATTERN } from './quantity.ts';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** It has no type, since `cpu: 0.5` is a quantity too, and a CRD can allow only whole numbers beside strings. */
const quantity: JsonSchema = {
  description: 'A quantity, such as 500m or 128Mi.',
  'x-kubernetes-preserve-unknown-fields': true,
  nullable: true,
  minLength: 1,
  pattern: QUANTITY_PATTERN,
};

/** Null is allowed throughout, since an API server would otherwise take it out of what was written. */
function holding(type: 'object' | 'array', contents: JsonSchema): JsonSchema {
  return { description: 'As in a pod spec.', type, nullable: true, ...contents };
}

const fields = (properties: Record<string, JsonSchema>): JsonSchema =>
  holding('object', { properties, additionalProperties: {} });
const listOf = (properties: Record<string, JsonSchema>): JsonSchema => holding('array', { items: fields(properties) });

const amounts = holding('object', { additionalProperties: quantity });
const resources = fields({ limits: amounts, requests: amounts });
const resourceFieldRef = fields({ divisor: quantity });
const downwardAPI = fields({ items: listOf({ resourceFieldRef }) });
const containers = listOf({ resources, env: listOf({ valueFrom: fields({ resourceFieldRef }) }) });

/** The fields of a pod spec that lead to a quantity. Every object among them stays open to other fields. */
export const POD_QUANTITIES: Record<string, JsonSchema> = {
  containers,
  initContainers: containers,
  resources,
  overhead: amounts,
  volumes: listOf({
    emptyDir: fields({ sizeLimit: quantity }),
    ephemeral: fields({ volumeClaimTemplate: fields({ spec: fields({ resources }) }) }),
    downwardAPI,
    projected: fields({ sources: listOf({ downwardAPI }) }),
  }),
};
