import { type Command, InvalidArgumentError, Option } from 'commander';
import { RULES } from '../../lint/rules.ts';
import { collect, ignoringConnection } from '../flags/connection.ts';
import type { Terminal } from '../terminal/terminal.ts';

export function addLint(program: Command, terminal: Terminal): void {
  ignoringConnection(program.command('lint'))
    .description('find faults and risks in manifests, without a cluster')
    .argument('[file...]', 'YAML or JSON manifests, or folders of them; - reads standard input')
    .option('-f, --filename <file>', 'the same, as kubectl spells it; may be repeated', collect)
    .addOption(
      new Option('-o, --output <format>', 'how to print the findings; sarif is for code scanning')
        .choices(['text', 'json', 'sarif'])
        .default('text'),
    )
    .option(
      '--ignore <rules>',
      'leave these rules, separated by commas, out of the findings and the exit code',
      collectRules,
    )
    .action(async (files, options) =>
      (await import('../lint/run.ts')).runLintCommand(files, { ...options, version: program.version() }, terminal),
    );

  program
    .command('schema')
    .description("print a JSON Schema of Serin's kinds, for editors")
    .action(async () => (await import('../lint/schema.ts')).printSchema(terminal));
}

function collectRules(text: string, earlier: string[] = []): string[] {
  const rules = text.split(',').map((rule) => rule.trim());
  if (rules.every((rule) => Object.hasOwn(RULES, rule))) return [...earlier, ...rules];
  throw new InvalidArgumentError(`Use any of ${Object.keys(RULES).join(', ')}.`);
}
