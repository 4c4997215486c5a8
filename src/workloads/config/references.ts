// Where a pod template names ConfigMaps and Secrets. No schema checks a template's shape, so whatever does not fit is passed over.

import { type ConfigName, configKey, isSnapshotted } from '../../api/config.ts';
import { memoise } from '../../api/memoise.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { PodTemplate } from '../../api/objects.ts';
import type { ConfigKind, ConfigSettings } from '../../api/schema/config.ts';

type Path = (string | number)[];

export interface ConfigReference extends ConfigName {
  optional: boolean;
  /** From the template to the field that has the name. */
  path: Path;
}

/** Stands for each item of a list. */
const EACH = '*';

/** Each leads to the field that has a name, beside which `optional` may stand. */
const PLACES: readonly (readonly [ConfigKind, string[]])[] = [
  ...['initContainers', 'containers'].flatMap((containers): [ConfigKind, string[]][] => [
    ['ConfigMap', ['spec', containers, EACH, 'env', EACH, 'valueFrom', 'configMapKeyRef', 'name']],
    ['Secret', ['spec', containers, EACH, 'env', EACH, 'valueFrom', 'secretKeyRef', 'name']],
    ['ConfigMap', ['spec', containers, EACH, 'envFrom', EACH, 'configMapRef', 'name']],
    ['Secret', ['spec', containers, EACH, 'envFrom', EACH, 'secretRef', 'name']],
  ]),
  ['ConfigMap', ['spec', 'volumes', EACH, 'configMap', 'name']],
  ['Secret', ['spec', 'volumes', EACH, 'secret', 'secretName']],
  ['ConfigMap', ['spec', 'volumes', EACH, 'projected', 'sources', EACH, 'configMap', 'name']],
  ['Secret', ['spec', 'volumes', EACH, 'projected', 'sources', EACH, 'secret', 'name']],
];

/** One for each place, so an object may come more than once. */
export const configReferencesIn: (template: PodTemplate) => readonly ConfigReference[] = memoise((template) =>
  PLACES.flatMap(([kind, pattern]) => referencesAt(template, pattern, [], kind)),
);

function referencesAt(
  value: unknown,
  [field = '', ...rest]: string[],
  path: Path,
  kind: ConfigKind,
): ConfigReference[] {
  if (field === EACH)
    return Array.isArray(value) ? value.flatMap((item, index) => referencesAt(item, rest, [...path, index], kind)) : [];
  if (!isRecord(value)) return [];
  const found = value[field];
  if (rest.length > 0) return referencesAt(found, rest, [...path, field], kind);
  return typeof found === 'string' && found !== ''
    ? [{ kind, name: found, optional: value.optional === true, path: [...path, field] }]
    : [];
}

/** Each object once, in the order of their keys. One is optional only if it is so in every place. */
export function snapshottedIn(
  template: PodTemplate | undefined,
  settings: ConfigSettings | undefined,
): ConfigReference[] {
  const byKey = new Map<string, ConfigReference>();
  for (const reference of template && settings ? configReferencesIn(template) : []) {
    const isNeededElsewhere = byKey.get(configKey(reference))?.optional === false;
    if (!isNeededElsewhere && isSnapshotted(settings, reference)) byKey.set(configKey(reference), reference);
  }
  return [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, reference]) => reference);
}

/** The template with other names for its objects. It is the same one if `rename` gives none. */
export function withConfigNames(
  template: PodTemplate,
  rename: (object: ConfigName) => string | undefined,
): PodTemplate {
  return configReferencesIn(template).reduce((renamed, reference) => {
    const name = rename(reference);
    return name === undefined ? renamed : (withValue(renamed, reference.path, name) as PodTemplate);
  }, template);
}

function withValue(parent: unknown, [step, ...rest]: Path, value: string): unknown {
  if (step === undefined) return value;
  if (Array.isArray(parent)) return parent.with(Number(step), withValue(parent[Number(step)], rest, value));
  const fields = parent as Record<string, unknown>;
  return { ...fields, [step]: withValue(fields[step], rest, value) };
}
