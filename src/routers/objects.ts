// Reading objects that anyone may have written, and changing them without disturbing the rest.
import type { z } from 'zod';
import { checkShape } from '../api/checks/shape.ts';
import { describeRef, type Kind, type Ref } from '../api/kinds.ts';
import type { KubeObject, Labels } from '../api/objects.ts';
import { describeProblem } from '../api/problem.ts';
import type { CanaryStep, Rollout } from '../api/rollout.ts';
import { type Routing, UnusableObject } from './router.ts';

const CANARY_SUFFIX = '-canary';
const LONGEST_NAME = 253;

export type WithSpec<Spec> = KubeObject & { spec: Spec };

export function namespaceOf({ rollout }: Routing): string {
  return rollout.metadata.namespace ?? 'default';
}

/** An object in the Rollout's own namespace. */
export function localRef(routing: Routing, kind: Kind, name: string): Ref {
  return { kind, namespace: namespaceOf(routing), name };
}

/** `complaint` continues a sentence that starts with the object's name, and gives the cause and then the fix. */
export function unusable(ref: Ref, complaint: string): UnusableObject {
  return new UnusableObject(ref, `${describeRef(ref)} ${complaint}`);
}

/**
 * Makes a function that returns an object once it is known to exist and to have such a spec. It is the object itself,
 * with every field that the schema does not mention, and each spec is checked only once.
 */
export function specReader<Spec>(
  schema: z.ZodType<Spec>,
): (ref: Ref, object: KubeObject | undefined) => WithSpec<Spec> {
  const sound = new WeakSet<WeakKey>();
  return (ref, object) => {
    if (!object) {
      throw unusable(ref, `does not exist in namespace "${ref.namespace}"; create it, or correct trafficRouting`);
    }
    if (!sound.has(object.spec as WeakKey)) {
      const [fault] = checkShape(schema, object.spec);
      if (fault) throw unusable(ref, `is malformed: ${describeProblem({ ...fault, path: ['spec', ...fault.path] })}`);
      sound.add(object.spec as WeakKey);
    }
    return object as WithSpec<Spec>;
  };
}

/** Sets labels or annotations, and removes those given as undefined. Returns `object` itself if none changes. */
export function withMetadata<T extends KubeObject>(
  object: T,
  field: 'labels' | 'annotations',
  changes: Record<string, string | undefined>,
): T {
  const { [field]: before, ...metadata } = object.metadata;
  if (Object.entries(changes).every(([key, value]) => before?.[key] === value)) return object;
  const after = Object.entries({ ...before, ...changes }).filter(([, value]) => value !== undefined);
  // An API server stores no empty map.
  const kept = after.length > 0 ? { [field]: Object.fromEntries(after) as Labels } : {};
  return { ...object, metadata: { ...metadata, ...kept } };
}

export function newObject<Spec>(ref: Ref, spec: Spec): WithSpec<Spec> {
  const { kind, namespace, name } = ref;
  return { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name, namespace }, spec };
}

/** The JSON in an annotation, or undefined without one. The result is shared, so it must not be changed. */
export function jsonAnnotation<T>(ref: Ref, object: KubeObject, key: string, schema: z.ZodType<T>): T | undefined {
  const { annotations } = object.metadata;
  const text = annotations?.[key];
  if (annotations === undefined || text === undefined) return undefined;
  const known = parsedAnnotations.get(annotations) ?? new Map<string, unknown>();
  if (!known.has(key)) {
    try {
      parsedAnnotations.set(annotations, known.set(key, schema.parse(JSON.parse(text))));
    } catch {
      throw unusable(ref, `has an annotation ${key} that is not JSON of the expected form; correct or remove it`);
    }
  }
  return known.get(key) as T;
}

const parsedAnnotations = new WeakMap<Labels, Map<string, unknown>>();

export function stepsOf({ rollout }: Routing): CanaryStep[] {
  return (rollout as Partial<Rollout>).spec?.strategy?.canary?.steps ?? [];
}

/** The name of an object's canary copy, as Argo Rollouts gives it. */
export function canaryName(stem: string): string {
  return stem.slice(0, LONGEST_NAME - CANARY_SUFFIX.length) + CANARY_SUFFIX;
}

/** What an annotation that several Rollouts share calls this one. */
export function keyOf(routing: Routing): string {
  return `${namespaceOf(routing)}/${routing.rollout.metadata.name}`;
}
