import { type Command, Option } from 'commander';
import { collect, withConnection } from '../flags/connection.ts';
import type { Terminal } from '../terminal/terminal.ts';

type Verbs = typeof import('../notifications/verbs.ts');

const ROLLOUT = "NAME, rollout/NAME or a workload's KIND/NAME, or a .yaml or .json file that holds a Rollout";

export function addNotifications(program: Command, terminal: Terminal): void {
  const notifications = program.command('notifications').description('list, preview and send notifications');
  const template = notifications.command('template').description('list and try the templates, which word the messages');
  const trigger = notifications.command('trigger').description('list and try the triggers, which decide when to send');

  const finish = (command: Command, verb: keyof Verbs): void => {
    command
      .option('--config-map <file>', "read the ConfigMap from a file, or - for standard input; default: the cluster's")
      .option('--secret <file>', "read the Secret from a file, or :empty for none; default: the cluster's, if needed")
      .option('--config-namespace <name>', "the namespace of the cluster's ConfigMap and Secret; default: --namespace");
    withConnection(command).action(async () => {
      const [{ withInputs }, verbs] = await Promise.all([
        import('../notifications/inputs.ts'),
        import('../notifications/verbs.ts'),
      ]);
      await withInputs(command.opts(), (inputs) =>
        verbs[verb]({ terminal, inputs, flags: command.opts() }, command.args),
      );
    });
  };
  const get = (parent: Command): Command =>
    parent
      .command('get')
      .description(`list the ${parent.name()}s`)
      .argument('[name]', 'list only the one with this name')
      .addOption(
        new Option('-o, --output <format>', 'how to print them')
          .choices(['wide', 'name', 'json', 'yaml'])
          .default('wide'),
      );

  finish(get(template), 'getTemplates');
  finish(
    template
      .command('notify')
      .description('render a template for a Rollout, and print or send it')
      .argument('<name>', "the template's name")
      .argument('<rollout>', ROLLOUT)
      .option(
        '--recipient <service:recipient>',
        'send it there from this machine, in one attempt; may be repeated; default: console:stdout, which prints it with secrets masked',
        collect,
      ),
    'notify',
  );
  finish(get(trigger), 'getTriggers');
  finish(
    trigger
      .command('run')
      .description("show whether a trigger's conditions hold for a Rollout; sends nothing")
      .argument('<name>', "the trigger's name")
      .argument('<rollout>', ROLLOUT),
    'runTrigger',
  );
}
