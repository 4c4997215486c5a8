import { configKey } from '../../api/config.ts';
import { memoise } from '../../api/memoise.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { ConfigKind } from '../../api/schema/config.ts';
import { configReferencesIn } from '../../workloads/config/references.ts';
import { knownCopies } from './config.ts';
import type { ObservedState } from './state.ts';

/** Whether some pod has this copy, or may yet be made with it. */
export function isCopyInUse(state: ObservedState, { kind, metadata: { name } }: KubeObject): boolean {
  return keysInUse(state).has(configKey({ kind: kind as ConfigKind, name }));
}

const keysInUse = memoise(({ rollout, revisions, config, copyNeeds }: ObservedState): Set<string> => {
  const recorded = [
    ...revisions.flatMap(({ copies, formerCopies }) => [...copies, ...formerCopies]),
    ...[...copyNeeds.toSwitch.values()].flat(),
    ...knownCopies(config.wanted),
    ...(config.undo?.over ?? []),
  ];
  // An undo by Argo Rollouts' plugin puts a ReplicaSet's template into the Rollout, with the names of its copies.
  const templates = [rollout.spec.template, ...revisions.map(({ template }) => template), ...copyNeeds.ofExperiments];
  const named = templates.flatMap((template) => (template ? configReferencesIn(template) : []));
  return new Set([...recorded.map(({ kind, copy }) => ({ kind, name: copy })), ...named].map(configKey));
});
