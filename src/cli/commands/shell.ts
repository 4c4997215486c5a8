import { Argument, type Command } from 'commander';
import { ignoringConnection } from '../flags/connection.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { SCRIPTS } from '../verbs/shells.ts';

export function addShell(program: Command, terminal: Terminal): void {
  ignoringConnection(program.command('completion'))
    .summary('print a script that completes commands and names in your shell')
    .description(
      'Prints a script that completes commands, flags and names. ' +
        'In ~/.bashrc, write `source <(serin completion bash)`, and likewise in ~/.zshrc after compinit. ' +
        'For fish, write `serin completion fish | source`, and for PowerShell `serin completion powershell | Out-String | Invoke-Expression`.',
    )
    .addArgument(new Argument('<shell>', 'the shell that is to load it').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => {
      terminal.stdout.write(SCRIPTS[shell]);
    });

  program
    .command('__complete', { hidden: true })
    .argument('[word...]')
    .action(async (words) => {
      terminal.stdout.write(await (await import('../verbs/complete.ts')).complete(program, words));
    });

  ignoringConnection(program.command('version'))
    .description('print the version')
    .option('--short', 'leave out the runtime and the platform')
    .action(({ short }) => {
      const details = `  Node: ${process.version}\n  Platform: ${process.platform}/${process.arch}\n`;
      terminal.stdout.write(`serin: v${program.version()}\n${short ? '' : details}`);
    });
}
