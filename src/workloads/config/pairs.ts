// Which object of one template stands for which of another.

import { type ConfigName, configKey, entryFor } from '../../api/config.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { PodTemplate } from '../../api/objects.ts';
import { type ConfigReference, configReferencesIn } from './references.ts';

/** Kustomize ends a generated name with ten characters of a digest of the content, from an alphabet that spells no word. */
export const HASH_SUFFIX = /-[24-9bcdfghkmt]{10}$/;

/** The name that a ConfigMap or Secret has in its kustomization. Any other name is returned as it is. */
export function withoutHashSuffix(name: string): string {
  return name.replace(HASH_SUFFIX, '');
}

type Pair = [former: ConfigName | undefined, next: ConfigName | undefined];

/** An object that has a new name, as each of Kustomize's has after a change, is paired with the one whose place it has taken. */
export function pairsOf(before: PodTemplate, after: PodTemplate): Pair[] {
  let [formers, nexts] = [configReferencesIn(before), configReferencesIn(after)];
  const pairs: Pair[] = [];
  const pairBy = (markOf: (reference: ConfigReference, template: PodTemplate) => string): void => {
    for (const next of nexts) {
      const former = formers.find((each) => each.kind === next.kind && markOf(each, before) === markOf(next, after));
      if (!former || !entryFor(nexts, next)) continue;
      pairs.push([former, next]);
      [formers, nexts] = [without(formers, former), without(nexts, next)];
    }
  };
  pairBy(({ name }) => name);
  // An entry of `envFrom` has only its index for a place, which one inserted above it would shift.
  pairBy(({ name }) => withoutHashSuffix(name));
  pairBy(placeOf);
  return [
    ...pairs,
    ...distinct(nexts).map((next): Pair => [undefined, next]),
    ...distinct(formers).map((former): Pair => [former, undefined]),
  ];
}

/** The path, with the name of each container, variable or volume for its index. */
function placeOf({ path }: ConfigReference, template: PodTemplate): string {
  let value: unknown = template;
  const steps = path.map((step) => {
    value = (value as Record<string | number, unknown>)[step];
    return typeof step === 'number' ? (isRecord(value) && value.name) || step : step;
  });
  return JSON.stringify(steps);
}

function without(references: readonly ConfigReference[], object: ConfigName): ConfigReference[] {
  return references.filter((each) => configKey(each) !== configKey(object));
}

function distinct(references: readonly ConfigReference[]): ConfigReference[] {
  return [...new Map(references.map((each) => [configKey(each), each])).values()];
}
