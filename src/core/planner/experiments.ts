// What a Rollout asks of the Experiments that have a share of its traffic.

import { isOutcome } from '../../api/analysis.ts';
import { type Change, patchBetween } from '../../api/changes.ts';
import type { Experiment } from '../../api/experiment.ts';
import { EXPERIMENT } from '../../api/kinds.ts';
import { IN_TRAFFIC } from '../../api/labels.ts';
import { experimentSize } from '../checks/specs.ts';
import { bookkeeping, type Gate, type Write } from '../gate/gate.ts';
import type { GateState } from '../gate/moves.ts';
import type { ObservedState } from '../model/state.ts';
import { isInTraffic } from '../observe/experiment-backends.ts';

/** Keeps the running Experiment's pods enough as N rises, and lets each ended one go once no router leads to it. */
export function experimentWrites(gate: Gate, state: GateState): Write[] {
  const ended = state.checks.owned.filter(
    (object): object is Experiment =>
      object.kind === EXPERIMENT.kind && isInTraffic(object) && isOutcome(object.status?.phase),
  );
  return [
    ...upkeep(state).map(bookkeeping),
    ...ended.flatMap((experiment) => gate.writesFor({ kind: 'release-experiment', state, experiment })),
  ];
}

/** One that Argo Rollouts began has yet to be told to keep its pods. */
function upkeep({ rollout, checks: { step, backends } }: ObservedState): Change[] {
  if (step?.request.role !== 'Experiment' || !step.object || backends.length === 0) return [];
  const { metadata, spec } = step.object as Experiment;
  const asked = step.request.experiment.templates;
  const templates = spec.templates.map((template) => {
    const weighted = asked.find(({ name, weight }) => name === template.name && weight);
    const size = (weighted && experimentSize(rollout, weighted)) ?? 0;
    return size > (template.replicas ?? 1) ? { ...template, replicas: size } : template;
  });
  return patchBetween(
    step.ref,
    step.object,
    { metadata: { annotations: metadata.annotations ?? {} }, spec: { templates: spec.templates } },
    { metadata: { annotations: { ...metadata.annotations, [IN_TRAFFIC]: 'true' } }, spec: { templates } },
  );
}
