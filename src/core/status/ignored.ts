import { under } from '../../api/checks/problems.ts';
import { describeProblem } from '../../api/problem.ts';
import type { Rollout } from '../../api/rollout.ts';
import { unusableFields } from '../../api/unusable-fields.ts';
import { templateOf } from '../rollout/revisions.ts';
import type { Finding } from './conditions.ts';
import { listProblems } from './invalid.ts';

export const FIELDS_IGNORED = 'FieldsIgnored';

/** It stands for as long as the template has a field that its pods lack. */
export function ignoredFields(rollout: Rollout): Finding | undefined {
  const problems = [...under(['spec', 'template'], unusableFields(templateOf(rollout)))].map(describeProblem);
  if (problems.length === 0) return undefined;
  const message = `Pods run without these fields. ${listProblems(problems)}`;
  return { type: FIELDS_IGNORED, status: 'True', reason: FIELDS_IGNORED, message };
}
