// Each command imports its module when it runs, so that none pays for another's dependencies.

import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { addActions } from './commands/act.ts';
import { addController } from './commands/controller.ts';
import { addDashboard } from './commands/dashboard.ts';
import { addHandover } from './commands/handover.ts';
import { addLint } from './commands/lint.ts';
import { addViews } from './commands/look.ts';
import { addMigrate } from './commands/migrate.ts';
import { addNotifications } from './commands/notifications.ts';
import { addPlan } from './commands/plan.ts';
import { addPolicyActions } from './commands/policy.ts';
import { addShell } from './commands/shell.ts';
import { normalise } from './flags/arguments.ts';
import type { Terminal } from './terminal/terminal.ts';
import { printable } from './terminal/text.ts';

const { version, description } = createRequire(import.meta.url)('../../package.json');

export function createProgram(terminal: Terminal): Command {
  const program = new Command('serin')
    .description(description)
    .version(version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeOut: (text) => terminal.stdout.write(text),
      writeErr: (text) => terminal.stderr.write(text),
    })
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText('after', '\nRun `serin COMMAND --help` for its arguments and flags.');

  program.commandsGroup('Before a release:');
  addPlan(program, terminal);
  addLint(program, terminal);

  program.commandsGroup('Follow a release:');
  addViews(program, terminal);
  addDashboard(program, terminal);

  program.commandsGroup('Steer a release:');
  addActions(program, terminal);
  addPolicyActions(program, terminal);

  program.commandsGroup('Set up:');
  addHandover(program, terminal);
  addController(program);
  addMigrate(program, terminal);
  addNotifications(program, terminal);
  addShell(program, terminal);
  return program.helpCommand(true).helpCommand('help [command]', 'print help for a command');
}

/** Gives the exit code. */
export async function run(args: readonly string[], terminal: Terminal): Promise<number> {
  const program = createProgram(terminal);
  try {
    await program.parseAsync(normalise(program, args), { from: 'user' });
    return 0;
  } catch (error) {
    return error instanceof CommanderError ? error.exitCode : report(error, terminal);
  }
}

export function report(error: unknown, { stderr }: Terminal): number {
  const message = error instanceof Error ? error.message : String(error);
  stderr.write(`error: ${printable(message.replaceAll(/\s*\n\s*/g, ' '))}\n`);
  return 1;
}
