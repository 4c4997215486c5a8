import { lint } from '../../lint/lint.ts';
import { readInput } from '../../manifests/read.ts';
import { paintFor } from '../terminal/style.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { jsonLines } from '../terminal/text.ts';
import { sarifOf } from './sarif.ts';
import { renderFindings } from './text.ts';

export interface LintCommandOptions {
  filename?: string[];
  output: 'text' | 'json' | 'sarif';
  ignore?: string[];
  /** Serin's, for SARIF. */
  version: string | undefined;
}

export async function runLintCommand(
  files: string[],
  options: LintCommandOptions,
  { stdout }: Terminal,
): Promise<void> {
  const { filename = [], output, ignore = [], version } = options;
  const paths = [...filename, ...files];
  if (paths.length === 0) throw new Error('nothing to lint; name files or folders, or - for standard input');
  const input = await readInput(paths);
  const result = await lint(input);
  const findings = result.findings.filter(({ rule }) => !ignore.includes(rule));
  if (findings.some(({ severity }) => severity === 'error')) process.exitCode = 1;
  const lines =
    output === 'text'
      ? renderFindings({ ...result, findings }, input.files.length, paintFor(stdout))
      : jsonLines(output === 'json' ? { findings } : sarifOf(findings, version));
  stdout.write(`${lines.join('\n')}\n`);
}
