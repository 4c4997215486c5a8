import { counted } from '../../api/words.ts';
import type { LintResult } from '../../lint/lint.ts';
import type { Finding } from '../../lint/rules.ts';
import { describePlace } from '../../manifests/source.ts';
import type { Paint } from '../terminal/style.ts';
import { printable } from '../terminal/text.ts';

/** A line for each finding, in the form that compilers use and editors follow, and then a count. */
export function renderFindings({ findings, objects }: LintResult, files: number, paint: Paint): string[] {
  const lines = findings.map((finding) => renderFinding(finding, paint));
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const scope = `${counted(objects, 'object')} in ${counted(files, 'file')}`;
  if (findings.length > 0) {
    return [
      ...lines,
      '',
      `Checked ${scope}: ${counted(errors, 'error')}, ${counted(findings.length - errors, 'warning')}.`,
    ];
  }
  if (objects === 0)
    return [
      `Found no Rollout, analysis, Experiment, policy or annotated Deployment to check in ${counted(files, 'file')}.`,
    ];
  return [`Checked ${scope}: ${paint('green', 'no findings')}.`];
}

function renderFinding(finding: Finding, paint: Paint): string {
  const { severity, rule, message } = finding;
  const place = paint('bold', printable(describePlace(finding)));
  const label = paint(severity === 'error' ? 'red' : 'yellow', severity);
  return `${place}: ${label}: ${printable(message)} ${paint('dim', `[${rule}]`)}`;
}
