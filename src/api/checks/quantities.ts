import { isRecord } from '../merge-patch.ts';
import { type JsonSchema, POD_QUANTITIES } from '../schema/pod-quantities.ts';
import { isQuantity } from '../schema/quantity.ts';
import { quoted } from '../words.ts';
import { type Problems, problem, under } from './problems.ts';

/** The CRDs refuse most of these, but not in an object that was stored under an earlier CRD. */
export function checkQuantities(podSpec: unknown): Problems {
  return visit(podSpec, { properties: POD_QUANTITIES });
}

export function notAQuantity(value: unknown): string {
  const found = typeof value === 'string' ? `is ${quoted(value)}, not` : 'is not';
  return `${found} a quantity; write it like 2, 500m, 128Mi or 1G`;
}

function* visit(value: unknown, { pattern, items, properties, additionalProperties }: JsonSchema): Problems {
  if (value == null) return;
  if (pattern) {
    if (!isQuantity(value)) yield problem([], notAQuantity(value));
  } else if (items && Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* under([index], visit(item, items as JsonSchema));
  } else if (!items && isRecord(value)) {
    for (const key of Object.keys(properties ?? value)) {
      yield* under([key], visit(value[key], (properties?.[key] ?? additionalProperties) as JsonSchema));
    }
  }
}
