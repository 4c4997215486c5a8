// Argo Rollouts runs a template in spite of two faults for which no ReplicaSet could be created, so Serin does too.
import { problem, quoted } from './checks/problems.ts';
import { isRecord } from './merge-patch.ts';
import type { PodTemplate } from './objects.ts';
import type { Problem } from './problem.ts';
import { isQuantity } from './quantity.ts';

type Path = Problem['path'];

export const NO_EPHEMERAL_CONTAINERS = 'is not allowed in a pod template; remove it, and use `kubectl debug`';

/** With paths that start at the template. */
export function unusableFields({ spec }: PodTemplate): Problem[] {
  const { containers, initContainers, ephemeralContainers } = fieldsOf(spec);
  const amounts = Object.entries({ containers, initContainers }).flatMap(([name, list]) =>
    Array.isArray(list) ? list.flatMap((container, i) => badAmounts(container, ['spec', name, i])) : [],
  );
  const hasEphemeral = Array.isArray(ephemeralContainers) && ephemeralContainers.length > 0;
  return hasEphemeral ? [...amounts, problem(['spec', 'ephemeralContainers'], NO_EPHEMERAL_CONTAINERS)] : amounts;
}

/** The template itself, if it has none. */
export function withoutUnusableFields(template: PodTemplate): PodTemplate {
  const found = unusableFields(template);
  if (found.length === 0) return template;
  const copy = structuredClone(template);
  for (const { path } of found) {
    const parent = path.slice(0, -1).reduce<object>((each, key) => Reflect.get(each, key), copy);
    Reflect.deleteProperty(parent, path.at(-1) as string);
  }
  return copy;
}

export function notAQuantity(value: unknown): string {
  const found = typeof value === 'string' ? `is ${quoted(value)}, not` : 'is not';
  return `${found} a quantity; write it like 2, 500m, 128Mi or 1G`;
}

function badAmounts(container: unknown, path: Path): Problem[] {
  const resources = fieldsOf(fieldsOf(container).resources);
  return ['limits', 'requests'].flatMap((list) =>
    Object.entries(fieldsOf(resources[list]))
      .filter(([, amount]) => amount !== null && !isQuantity(amount))
      .map(([name, amount]) => problem([...path, 'resources', list, name], notAQuantity(amount))),
  );
}

function fieldsOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}
