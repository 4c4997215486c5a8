import type { Command } from 'commander';
import type { Terminal } from '../terminal/terminal.ts';
import { addRouterVersions } from './controller.ts';
import { onCluster } from './verb.ts';

export function addMigrate(program: Command, terminal: Terminal): void {
  const command = program
    .command('migrate')
    .description('see what Serin would do to the Rollouts of a cluster that Argo Rollouts runs')
    .requiredOption('--check', 'only read and report, which is all that this command does')
    .option('-n, --namespace <name>', 'check only this namespace; default: every namespace')
    .option('--plugins <file>', 'count the plugins that this file names as installed');
  addRouterVersions(command);
  onCluster(command, terminal, async () => (await import('../migrate/run.ts')).migrate);
}
