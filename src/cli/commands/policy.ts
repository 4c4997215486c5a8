import { type Command, Option } from 'commander';
import { CONTROLLER_NAMESPACE } from '../../status/policy.ts';
import { collect } from '../flags/connection.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { onCluster, placeOption } from './verb.ts';

export function addPolicyActions(program: Command, terminal: Terminal): void {
  const load = (): Promise<typeof import('../verbs/policy.ts')> => import('../verbs/policy.ts');

  const approve = program
    .command('approve')
    .description('give an update the approval that a RolloutPolicy asks for')
    .argument('<rollout>')
    .addOption(placeOption());
  onCluster(approve, terminal, async () => (await load()).approve);

  const override = program
    .command('override')
    .description("let one revision past a RolloutPolicy's freezes and approval")
    .argument('<rollout>')
    .requiredOption('--reason <text>', 'why, for the record')
    .addOption(placeOption());
  onCluster(override, terminal, async () => (await load()).override);

  const freeze = program
    .command('freeze')
    .description('hold every update in a namespace, or in all')
    .requiredOption('--reason <text>', 'why, for the people whose updates it holds')
    .option('--until <time>', 'such as 2h or 2030-12-20T08:00:00Z; default: until `serin unfreeze`')
    .option('--override-group <group>', 'a group whose members may override it; may be repeated', collect);
  onCluster(withScope(freeze), terminal, async () => (await load()).freeze);

  const unfreeze = program.command('unfreeze').description('end what `serin freeze` began');
  onCluster(withScope(unfreeze), terminal, async () => (await load()).unfreeze);
}

function withScope(command: Command): Command {
  return command
    .option('-A, --all-namespaces', "every namespace, by a RolloutPolicy in the controller's")
    .addOption(new Option('--controller-namespace <name>', `for -A; default: ${CONTROLLER_NAMESPACE}`));
}
