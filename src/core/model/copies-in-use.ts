import { entryFor } from '../../api/config.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { ConfigKind } from '../../api/schema/config.ts';
import { configReferencesIn } from '../../workloads/config/references.ts';
import { knownCopies } from './config.ts';
import type { ObservedState } from './state.ts';

/** Whether some pod has this copy, or may yet be made with it. */
export function isCopyInUse(state: ObservedState, { kind, metadata: { name } }: KubeObject): boolean {
  const { rollout, revisions, config, copyNeeds } = state;
  const recorded = [
    ...revisions.flatMap(({ copies, formerCopies }) => [...copies, ...formerCopies]),
    ...[...copyNeeds.toSwitch.values()].flat(),
    ...knownCopies(config.wanted),
    ...(config.undo?.over ?? []),
  ];
  if (recorded.some((each) => each.kind === kind && each.copy === name)) return true;
  // An undo by Argo Rollouts' plugin puts a ReplicaSet's template into the Rollout, with the names of its copies.
  const templates = [rollout.spec.template, ...revisions.map(({ template }) => template), ...copyNeeds.ofExperiments];
  return templates.some((each) => each && entryFor(configReferencesIn(each), { kind: kind as ConfigKind, name }));
}
