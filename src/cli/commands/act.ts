import { type Command, Option } from 'commander';
import { collect, parseDuration } from '../flags/connection.ts';
import type { Terminal } from '../terminal/terminal.ts';
import {
  collectPairs,
  colourOption,
  EXPERIMENT_ALIASES,
  KIND_OPTIONAL,
  onCluster,
  parseWhole,
  placeOption,
  ROLLOUT_ALIASES,
} from './verb.ts';

type Verbs = typeof import('../verbs/act.ts');
type Runs = (command: Command, verb: keyof Verbs) => void;

export function addActions(program: Command, terminal: Terminal): void {
  const runs: Runs = (command, verb) =>
    onCluster(command, terminal, async () => (await import('../verbs/act.ts'))[verb]);
  addForward(program, runs);
  addBackward(program, runs);
  addCreate(program, terminal);
}

function addForward(program: Command, runs: Runs): void {
  const image = program
    .command('set')
    .description("set a container's image, which starts an update")
    .command('image')
    .description('set images in a Rollout, or in the workload that it refers to')
    .argument('<rollout>')
    .argument(
      '<container=image...>',
      "a container's name and its new image; '*' stands for every container and init container",
      collectPairs('CONTAINER=IMAGE', 1),
    );
  runs(image, 'setImage');

  const promote = program
    .command('promote')
    .summary('end the pause or skip the step that an update is at')
    .description(
      'Ends one wait: spec.paused if that is set, or else an inconclusive analysis, or else the pause or step that the update is at.',
    )
    .argument('<rollout>')
    .option('--full', 'skip every remaining step, pause and analysis, also after an abort or `serin pause`')
    .addOption(placeOption())
    .addOption(new Option('-a, --skip-all-steps', 'the same as --full').implies({ full: true }).hideHelp())
    .addOption(new Option('-c, --skip-current-step', 'the same as no flag').conflicts('skipAllSteps').hideHelp());
  runs(promote, 'promote');

  runs(
    program.command('pause').description('hold an update where it is, by setting spec.paused').argument('<rollout...>'),
    'pause',
  );
  runs(
    program.command('resume').description('end what `serin pause` began, and skip nothing').argument('<rollout...>'),
    'resume',
  );
}

function addBackward(program: Command, runs: Runs): void {
  const named = (parent: Command, noun: string, aliases: string[], description: string): Command =>
    parent.command(noun).aliases(aliases).description(description).argument(`<${noun}...>`);

  const abort = program
    .command('abort')
    .summary('stop an update, and return to the stable revision')
    .description(
      'Stops an update, and returns to the stable revision. The pod template stays as it is. ' +
        'It is safe straight after `serin set image`, and while an invalid spec keeps the update from starting.',
    );
  runs(abort.argument('<rollout...>').addOption(placeOption()), 'abort');

  const retry = program
    .command('retry')
    .description('start an aborted update, or an Experiment, again')
    .usage(KIND_OPTIONAL);
  const rollout = named(retry, 'rollout', ROLLOUT_ALIASES, 'start an aborted update again from its first step');
  runs(rollout.addOption(placeOption()), 'retryRollout');
  runs(
    named(
      retry,
      'experiment',
      EXPERIMENT_ALIASES,
      "clear an Experiment's status, which starts it again unless spec.terminate is set",
    ),
    'retryExperiment',
  );

  const undo = program
    .command('undo')
    .summary("put back an earlier revision's pod template and configuration")
    .description(
      "Puts back an earlier revision's pod template and snapshotted configuration. That is an update like any other, " +
        "and it says so if that will run the steps. With a workloadRef, it changes the workload's template.",
    )
    .argument('<rollout>')
    .option('--to-revision <n>', 'one that `serin history` lists; default: the one before the current', parseWhole)
    .option(
      '--full',
      'go back without the steps, pauses and analyses; without --to-revision, it refuses a revision that was never promoted',
    );
  runs(undo, 'undo');

  const restart = program
    .command('restart')
    .description("replace a Rollout's pods, a few at a time, without an update")
    .argument('<rollout>')
    .option('-i, --in <duration>', 'start this long from now, such as 30s or 1h; default: at once', parseDuration);
  runs(restart, 'restart');

  const terminate = program.command('terminate').description('end an AnalysisRun or an Experiment early');
  runs(named(terminate, 'analysisrun', ['ar', 'analysisruns'], 'end an AnalysisRun early'), 'terminateRun');
  runs(named(terminate, 'experiment', EXPERIMENT_ALIASES, 'end an Experiment early'), 'terminateExperiment');
  terminate.showHelpAfterError('Use `serin terminate analysisrun NAME` or `serin terminate experiment NAME`.');
}

function addCreate(program: Command, terminal: Terminal): void {
  const create = program
    .command('create')
    .summary('create objects from files, or an AnalysisRun from a template')
    .description('Creates the Rollouts, Experiments, AnalysisRuns and analysis templates that files hold.')
    .option('-f, --filename <file>', 'a file or a folder; - reads standard input; may be repeated', collect)
    .option('-w, --watch', 'watch the Rollout or Experiment once it has been created')
    .addOption(colourOption());
  onCluster(create, terminal, async () => (await import('../verbs/create.ts')).create);

  const run = create
    .command('analysisrun')
    .alias('ar')
    .description('start an AnalysisRun from a template')
    .addOption(new Option('--from <template>', 'a template in the cluster').conflicts('fromFile'))
    .option('--from-file <file>', 'a template in a file')
    .option('--global', '--from names a ClusterAnalysisTemplate')
    .option(
      '-a, --argument <name=value>',
      "one of the template's arguments; may be repeated",
      collectPairs('NAME=VALUE'),
    )
    .option('--name <name>', "the run's name")
    .option('--generate-name <prefix>', "the start of its name; default: the template's name and a hyphen")
    .option('--instance-id <id>', 'the controller instance that is to run it');
  onCluster(run, terminal, async () => (await import('../verbs/create-run.ts')).createRun);
}
