import type { Command } from 'commander';
import type { Terminal } from '../terminal/terminal.ts';
import { addStatus } from './status.ts';
import { EXPERIMENT_ALIASES, onCluster, parseWhole, ROLLOUT_ALIASES } from './verb.ts';

export function addViews(program: Command, terminal: Terminal): void {
  addGet(program.command('get').description('show a Rollout or an Experiment, down to its pods'), terminal);
  addList(program.command('list').description('list Rollouts or Experiments'), terminal);

  addStatus(program, terminal);

  const why = program
    .command('why')
    .description('say what a Rollout is waiting for, and what to do about it')
    .argument('<rollout>');
  onCluster(why, terminal, async () => (await import('../verbs/why.ts')).explain);

  const history = program
    .command('history')
    .description("list a Rollout's revisions, what changed in each, and who gave which command")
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
      .option('-w, --watch', 'keep it up to date')
      .option('--timeout-seconds <s>', 'stop watching after this long', parseWhole)
      .option('--no-color', 'print no colours; NO_COLOR does the same');
  const load = (): Promise<typeof import('../verbs/get.ts')> => import('../verbs/get.ts');

  const rollout = add('rollout', ROLLOUT_ALIASES, "show a Rollout's steps, traffic, revisions, analyses and pods");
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
      .option('--name <name>', 'only those of this name')
      .option('-w, --watch', 'then print a line for each change')
      .option('--timestamps', 'start each line with the time');
  const load = (): Promise<typeof import('../verbs/list.ts')> => import('../verbs/list.ts');

  const rollouts = add('rollouts', ['ro', 'rollout'], 'list Rollouts, with their steps and pods');
  onCluster(rollouts, terminal, async () => (await load()).listRollouts);
  const experiments = add('experiments', ['exp', 'experiment'], 'list Experiments, with the time that they have left');
  onCluster(experiments, terminal, async () => (await load()).listExperiments);
}
