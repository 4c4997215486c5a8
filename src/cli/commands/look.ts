import type { Command } from 'commander';
import type { Terminal } from '../terminal/terminal.ts';
import { addStatus } from './status.ts';
import {
  colourOption,
  EXPERIMENT_ALIASES,
  KIND_OPTIONAL,
  onCluster,
  outputOption,
  parseWhole,
  ROLLOUT_ALIASES,
} from './verb.ts';

export function addViews(program: Command, terminal: Terminal): void {
  addGet(
    program.command('get').description('show a Rollout or an Experiment, down to its pods').usage(KIND_OPTIONAL),
    terminal,
  );
  addList(program.command('list').description('list Rollouts or Experiments'), terminal);

  addStatus(program, terminal);

  const why = program
    .command('why')
    .description('say what a Rollout is waiting for, and what to do about it')
    .argument('<rollout>');
  onCluster(why, terminal, async () => (await import('../verbs/why.ts')).explain);

  const history = program
    .command('history')
    .summary("list a Rollout's revisions, what changed in each, and who gave which command")
    .description(
      "Lists a Rollout's revisions, what changed in each, and who gave which command. A revision's cause is its " +
        'kubernetes.io/change-cause annotation. Of a Secret, only the keys are shown. Long differences in ' +
        'configuration are cut short, and -o json names the copies that have the whole content.',
    )
    .argument('<rollout>');
  onCluster(history, terminal, async () => (await import('../verbs/history.ts')).history);
}

function addGet(get: Command, terminal: Terminal): void {
  const add = (noun: string, aliases: string[], description: string): Command =>
    get
      .command(noun)
      .aliases(aliases)
      .description(description)
      .argument(`<${noun}>`)
      .option('-w, --watch', 'redraw it at each change, or into a pipe print it again')
      .option('--timeout-seconds <s>', 'stop watching after this many seconds; default: never', parseWhole)
      .addOption(colourOption());
  const load = (): Promise<typeof import('../verbs/get.ts')> => import('../verbs/get.ts');

  const rollout = add('rollout', ROLLOUT_ALIASES, "show a Rollout's steps, traffic, revisions, analyses and pods");
  rollout
    .summary(rollout.description())
    .description(
      "Shows a Rollout's steps, traffic, revisions, analyses and pods. SetWeight is the percentage that the steps ask for. " +
        "ActualWeight and Traffic are read from the router's objects and the Services, so they show a change made by hand. " +
        'Without a router they follow the available pods.',
    );
  onCluster(rollout, terminal, async () => (await load()).getRollout);
  const experiment = add('experiment', EXPERIMENT_ALIASES, "show an Experiment's pods and analyses");
  onCluster(experiment, terminal, async () => (await load()).getExperiment);
}

function addList(list: Command, terminal: Terminal): void {
  const add = (noun: string, aliases: string[], description: string): Command =>
    list
      .command(noun)
      .aliases(aliases)
      .description(description)
      .option('-A, --all-namespaces', 'look in every namespace')
      .option('--name <name>', 'list only those with this name')
      .option('-w, --watch', 'keep running, and print a line for each change')
      .option('--timestamps', 'start each line with the time');
  const load = (): Promise<typeof import('../verbs/list.ts')> => import('../verbs/list.ts');

  const rollouts = add('rollouts', ['ro', 'rollout'], 'list Rollouts, with their steps and pods');
  rollouts
    .summary(rollouts.description())
    .description(
      'Lists Rollouts, with their steps and pods. -o wide adds whether each needs a person, how long it has waited, and why.',
    )
    .addOption(outputOption('wide'));
  onCluster(rollouts, terminal, async () => (await load()).listRollouts);
  const experiments = add('experiments', ['exp', 'experiment'], 'list Experiments, with the time that they have left');
  onCluster(experiments, terminal, async () => (await load()).listExperiments);
}
