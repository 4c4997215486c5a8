import { isOutcome } from '../../api/analysis.ts';
import { entryFor } from '../../api/config.ts';
import type { Experiment } from '../../api/experiment.ts';
import { EXPERIMENT } from '../../api/kinds.ts';
import type { KubeObject, PodTemplate } from '../../api/objects.ts';
import type { ConfigKind } from '../../api/schema/config.ts';
import { configReferencesIn } from '../../workloads/config/references.ts';
import { knownCopies } from './config.ts';
import type { ObservedState } from './state.ts';

/** Whether some pod has this copy, or may yet be made with it. */
export function isCopyInUse(state: ObservedState, { kind, metadata: { name } }: KubeObject): boolean {
  const { rollout, revisions, config, copyNeeds, checks } = state;
  const recorded = [
    ...revisions.flatMap(({ copies, formerCopies }) => [...copies, ...formerCopies]),
    ...[...copyNeeds.toSwitch.values()].flat(),
    ...knownCopies(config.wanted),
    ...(config.undo?.over ?? []),
  ];
  if (recorded.some((each) => each.kind === kind && each.copy === name)) return true;
  // An undo by Argo Rollouts' plugin puts a ReplicaSet's template into the Rollout, with the names of its copies.
  const templates = [
    rollout.spec.template,
    ...revisions.map(({ template }) => template),
    ...checks.owned.flatMap(podsOf),
  ];
  return templates.some((each) => each && entryFor(configReferencesIn(each), { kind: kind as ConfigKind, name }));
}

/** An Experiment's pods may outlive the revision that they were made from. */
function podsOf(check: KubeObject): PodTemplate[] {
  const { kind, spec, status } = check as Experiment;
  const mayHavePods = !isOutcome(status?.phase) || status?.templateStatuses?.some(({ replicas = 0 }) => replicas > 0);
  return kind === EXPERIMENT.kind && mayHavePods ? spec.templates.map(({ template }) => template as PodTemplate) : [];
}
