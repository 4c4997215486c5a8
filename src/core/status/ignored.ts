import { under } from '../../api/checks/problems.ts';
import type { PodTemplate } from '../../api/objects.ts';
import { describeProblem } from '../../api/problem.ts';
import { unusableFields } from '../../api/unusable-fields.ts';
import { memoise } from '../memoise.ts';
import type { Scene } from '../rollout/scene.ts';
import { conditionOf, type Finding } from './conditions.ts';
import { listProblems } from './invalid.ts';

export const FIELDS_IGNORED = 'FieldsIgnored';

const problemsOf = memoise((template: PodTemplate) =>
  [...under(['spec', 'template'], unusableFields(template))].map(describeProblem),
);

/** It is saved before the fields leave the spec, and stands until the template changes. */
export function ignoredFields({ rollout: { spec, status }, current }: Scene): Finding | undefined {
  const problems = spec.template ? problemsOf(spec.template) : [];
  if (problems.length === 0)
    return status?.currentPodHash === current.hash ? conditionOf(status.conditions, FIELDS_IGNORED) : undefined;
  const message = `Pods run without these fields, which Serin takes out of the spec. ${listProblems(problems)}`;
  return { type: FIELDS_IGNORED, status: 'True', reason: FIELDS_IGNORED, message };
}
