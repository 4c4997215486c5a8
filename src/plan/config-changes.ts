// How the snapshotted configuration of one revision differs from that of another.

import { type ConfigName, configKey, entryFor, isSnapshotted } from '../api/config.ts';
import type { ConfigObject, PodTemplate } from '../api/objects.ts';
import type { ConfigSettings } from '../api/schema/config.ts';
import { withoutHashSuffix } from '../manifests/generated-names.ts';
import { keyChanges } from '../workloads/config/difference.ts';
import { type ConfigReference, configReferencesIn } from '../workloads/config/references.ts';
import { isAssumed } from './config-content.ts';
import { fieldsOf } from './loose.ts';
import type { ConfigChange } from './report.ts';

/** A revision's template, as it was submitted, and what its pods get of each object. */
export interface Side {
  template: PodTemplate;
  /** Undefined if that is not known. */
  contentOf(object: ConfigName): ConfigObject | undefined;
}

/** In the order of their names, without those that are the same. */
export function configChanges(before: Side, after: Side, settings: ConfigSettings | undefined): ConfigChange[] {
  return pairsOf(before.template, after.template)
    .flatMap(([former, next]): ConfigChange[] => {
      const object = next ?? former;
      if (!object || !isSnapshotted(settings, object)) return [];
      const { kind, name } = object;
      const [was, is] = [former && before.contentOf(former), next && after.contentOf(next)];
      const isKnown = (!former || was !== undefined) && (!next || is !== undefined);
      const differences = keyChanges(was, is);
      const keys = isKnown && ![was, is].some((each) => each && isAssumed(each)) ? differences : null;
      if (!former || !next) return [{ kind, name, change: next ? 'added' : 'removed', keys }];
      if (former.name !== name) return [{ kind, name, formerName: former.name, change: 'changed', keys }];
      if (!isKnown) return [{ kind, name, change: 'unknown', keys }];
      return differences.length > 0 ? [{ kind, name, change: 'changed', keys }] : [];
    })
    .sort((a, b) => (configKey(a) < configKey(b) ? -1 : 1));
}

type Pair = [former: ConfigName | undefined, next: ConfigName | undefined];

/** An object that has a new name, as each of Kustomize's has after a change, is paired with the one whose place it has taken. */
function pairsOf(before: PodTemplate, after: PodTemplate): Pair[] {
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
    return typeof step === 'number' ? (fieldsOf(value).name ?? step) : step;
  });
  return JSON.stringify(steps);
}

function without(references: readonly ConfigReference[], object: ConfigName): ConfigReference[] {
  return references.filter((each) => configKey(each) !== configKey(object));
}

function distinct(references: readonly ConfigReference[]): ConfigReference[] {
  return [...new Map(references.map((each) => [configKey(each), each])).values()];
}
