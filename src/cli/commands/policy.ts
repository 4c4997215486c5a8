import { type Command, Option } from 'commander';
import { CONTROLLER_NAMESPACE } from '../../status/policy.ts';
import { collect } from '../flags/connection.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { onCluster, placeOption } from './verb.ts';

export function addPolicyActions(program: Command, terminal: Terminal): void {
  const load = (): Promise<typeof import('../verbs/policy.ts')> => import('../verbs/policy.ts');

  const approve = program
    .command('approve')
    .summary('give an update the approval that a RolloutPolicy asks for')
    .description(
      'Gives one approval to the current attempt at an update, and says how many are still needed. It fails if yours would not count.',
    )
    .argument('<rollout>')
    .addOption(placeOption());
  onCluster(approve, terminal, async () => (await load()).approve);

  const override = program
    .command('override')
    .summary("let one revision past a RolloutPolicy's freezes and approval")
    .description(
      'Lets one revision past each RolloutPolicy that has one of your groups in override.groups, and names the policies that still hold it.',
    )
    .argument('<rollout>')
    .requiredOption('--reason <text>', 'why, for the record')
    .addOption(placeOption());
  onCluster(override, terminal, async () => (await load()).override);

  const freeze = program
    .command('freeze')
    .summary('hold every update in a namespace, or in all')
    .description(
      'Holds every update in a namespace, by a RolloutPolicy named serin-freeze. A second freeze takes the place of the first. ' +
        'With -A it fails if no Rollout shows the freeze within 10 seconds, since --controller-namespace may be wrong.',
    )
    .requiredOption('--reason <text>', 'why, for the people whose updates it holds')
    .option('--until <time>', 'when it ends, such as 2h or 2030-12-20T08:00:00Z; default: until `serin unfreeze`')
    .option(
      '--override-group <group>',
      'a group whose members may override it; may be repeated; default: nobody may',
      collect,
    );
  onCluster(withScope(freeze), terminal, async () => (await load()).freeze);

  const unfreeze = program
    .command('unfreeze')
    .description("end what `serin freeze` began, and no other policy's freeze");
  onCluster(withScope(unfreeze), terminal, async () => (await load()).unfreeze);
}

function withScope(command: Command): Command {
  return command
    .option(
      '-A, --all-namespaces',
      "act on every namespace, by the RolloutPolicy serin-freeze-all in the controller's; -n is then ignored",
    )
    .addOption(
      new Option(
        '--controller-namespace <name>',
        `the controller's namespace, for -A; default: ${CONTROLLER_NAMESPACE}`,
      ),
    );
}
