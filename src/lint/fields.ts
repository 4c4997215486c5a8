// Unknown fields, misplaced ones and wrong types. An API server drops the first two, or refuses them, so the controller
// never sees them.
import { z } from 'zod';
import { NO_EPHEMERAL_CONTAINERS } from '../api/checks/pods.ts';
import { notAQuantity } from '../api/checks/quantities.ts';
import { checkShape } from '../api/checks/shape.ts';
import { isRecord } from '../api/merge-patch.ts';
import { describeProblem, type Problem } from '../api/problem.ts';
import { intOrString } from '../api/schema/fields.ts';
import { isQuantity } from '../api/schema/quantity.ts';
import { adviceOnIntegration, adviceOnStrategy } from './field-advice.ts';
import { completion, likelyParent, respelling, sharedLength } from './guesses.ts';
import { QUANTITY, type Schema } from './kubernetes-types.ts';
import { type Remark, remark } from './rules.ts';
import { type Definitions, fits, PLUGINS, resolved } from './schema.ts';

type Path = Problem['path'];

export interface FieldRemark extends Remark {
  /** The field that was probably meant. */
  meant?: Path;
}

interface Walk {
  object: Record<string, unknown>;
  kind: Schema;
  definitions: Definitions;
  found: FieldRemark[];
}

/** In one object. Past that, it is hardly the kind that it claims to be. */
const MOST_REMARKS = 100;

const TYPES: Record<string, z.ZodType> = {
  string: z.string(),
  integer: z.int(),
  number: z.number(),
  boolean: z.boolean(),
  array: z.array(z.unknown()),
  object: z.object({}),
};

export function checkFields(object: Record<string, unknown>, definitions: Definitions): FieldRemark[] {
  const kind = definitions[String(object.kind)] ?? {};
  const walk: Walk = { object, kind, definitions, found: [] };
  // By custom, keys like `x-defaults` are there only to hold anchors.
  const written = Object.entries(object).filter(([key]) => key !== 'status' && !/^(?:x-|\.)/.test(key));
  visit(Object.fromEntries(written), kind, [], walk);
  return walk.found;
}

/** Whether a refusal by the controller only repeats, or follows from, what is said of a field. */
export function explains({ path, meant }: FieldRemark, problem: Problem): boolean {
  const leadsTo = (field: Path): boolean => sharedLength(problem.path, field) === problem.path.length;
  if (leadsTo(path) && problem.path.length === path.length) return true;
  return meant !== undefined && leadsTo(meant) && isAbsence(problem);
}

export function isAbsence({ message }: Problem): boolean {
  return /^(?:is missing|has no |has neither|lists no |names no )|\bis empty\b|\bdoes not declare\b/.test(message);
}

function visit(value: unknown, written: Schema, path: Path, walk: Walk): void {
  if (walk.found.length >= MOST_REMARKS) return;
  // An API server keeps a plugin's settings whole, so it is for the router to say what it makes of them.
  if (path.length > PLUGINS.length && sharedLength(path, PLUGINS) === PLUGINS.length) return;
  const schema = resolved(written, walk.definitions);
  if (schema === walk.definitions[QUANTITY]) {
    if (!isQuantity(value)) walk.found.push(remark('invalid-spec', path, notAQuantity(value)));
  } else if (!fits(value, schema)) {
    const [wrong] = checkShape(TYPES[String(schema.type)] ?? intOrString, value, path);
    if (wrong) walk.found.push(remark('invalid-spec', path, wrong.message));
  } else if (Array.isArray(value) && value.length > 0 && path.at(-1) === 'ephemeralContainers') {
    walk.found.push(remark('invalid-spec', path, NO_EPHEMERAL_CONTAINERS));
  } else if (Array.isArray(value) && schema.items) {
    for (const [i, item] of value.entries()) visit(item, schema.items as Schema, [...path, i], walk);
  } else if (isRecord(value) && schema.type === 'object') {
    visitFields(value, schema, path, walk);
  }
}

function visitFields(value: Record<string, unknown>, schema: Schema, path: Path, walk: Walk): void {
  const { properties = {}, additionalProperties } = schema;
  for (const key of Object.keys(value)) {
    // Directives of a strategic merge patch.
    if (key.startsWith('$')) continue;
    const field = Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
    if (field) visit(value[key], field as Schema, [...path, key], walk);
    else if (walk.found.length < MOST_REMARKS) walk.found.push(stray(key, value, schema, path, walk));
  }
}

function stray(key: string, siblings: Record<string, unknown>, schema: Schema, parent: Path, walk: Walk): FieldRemark {
  const path = [...parent, key];
  const rename = (name: string): FieldRemark => ({
    ...remark('unknown-field', path, `is not a field; did you mean ${name}?`),
    meant: [...parent, name],
  });
  const leftover = parent.join('.') === 'spec.strategy' && adviceOnStrategy(key, siblings);
  if (leftover) return { ...remark('unknown-field', path, leftover), meant: [...parent, 'canary'] };
  const names = Object.keys(schema.properties ?? {});
  const unused = names.filter((name) => !Object.hasOwn(siblings, name));
  const home = likelyParent(walk.object, path, walk.kind, walk.definitions);
  const respelt = respelling(key, home ? unused.filter((name) => name[0] === key[0]) : names);
  if (respelt) return rename(respelt);
  const completed = completion(key, unused);
  if (home) {
    const message = `is not a field here; it belongs ${placeOf(home)}${completed ? `, unless you meant ${completed}` : ''}`;
    return { ...remark('misplaced-field', path, message), meant: [...home, key] };
  }
  // Only Kubernetes' types are open.
  if (schema.additionalProperties === undefined && parent.at(-1) !== 'metadata') {
    const fix = completed ? `did you mean ${completed}?` : 'remove it, unless your cluster is newer';
    return remark('unknown-pod-field', path, `is not a field that lint knows Kubernetes to have; ${fix}`);
  }
  const unknown = !completed && adviceOnIntegration(key, parent, names);
  if (unknown) return { ...remark('unknown-field', path, unknown), meant: path };
  return completed ? rename(completed) : remark('unknown-field', path, `is not a field; ${choices(names)}`);
}

function placeOf(parent: Path): string {
  return parent.length === 0
    ? 'at the top level'
    : `under ${describeProblem({ path: parent, message: '' }).slice(0, -2)}`;
}

function choices(names: string[]): string {
  if (names.length === 0) return 'remove it';
  return names.length <= 8 ? `remove it, or use one of ${names.join(', ')}` : 'remove it, or check its name';
}
