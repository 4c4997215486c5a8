import { type Command, InvalidArgumentError, Option } from 'commander';
import type { WhatIf } from '../../plan/report.ts';
import { parseDuration, withConnection } from '../flags/connection.ts';
import { FORMATS } from '../plan/formats.ts';
import type { Terminal } from '../terminal/terminal.ts';

const MOST_REPLICAS = 2 ** 31 - 1;

export function addPlan(program: Command, terminal: Terminal): void {
  const command = program
    .command('plan')
    .description('show the pods and traffic at each step of an update, before it is applied')
    .argument('[file...]', 'YAML or JSON manifests, or folders of them; - reads standard input')
    .option(
      '--replicas <n|min..max>',
      "plan for this many pods, or add up to five sizes from a range; default: spec.replicas, and the range of the Rollout's HorizontalPodAutoscaler or KEDA ScaledObject",
      parseReplicas,
    )
    .option(
      '--nodes <n>',
      'assume this many nodes for a DaemonSet; default: those in the files or the cluster, or else 30',
      parseNodes,
    )
    .option('--pod-startup <duration>', 'how long a pod takes to become ready; default: 10s', parseDuration)
    .addOption(
      new Option(
        '--from <file>',
        'the manifests before the change, to show how snapshotted configuration differs; a file, a folder or -, and may be repeated',
      )
        .argParser((file, files: string[] = []) => [...files, file])
        .conflicts('live'),
    )
    .addOption(
      new Option(
        '-o, --output <format>',
        'how to print the plan; markdown is for a pull request, and html is one page with a chart',
      )
        .choices(FORMATS)
        .default('text'),
    )
    .addOption(new Option('--play', 'watch each update unfold, in 20 seconds at most').conflicts('output'));

  const whatIfs = whatIfOptions();
  const names = whatIfs.map((option) => option.attributeName());
  for (const option of whatIfs) {
    const others = names.filter((name) => name !== option.attributeName());
    command.addOption(option.conflicts(others).helpGroup('What if (one at a time):'));
  }
  command.addOption(
    new Option(
      '--live <name>',
      'plan from where this Rollout, or a workload such as statefulset/NAME, stands in the cluster; only reads',
    ).helpGroup('Cluster:'),
  );
  withConnection(command).action(async (files, options) => {
    const whatIf = options.neverStarts ? { type: 'neverStarts' } : names.map((name) => options[name]).find(Boolean);
    await (await import('../plan/run.ts')).runPlanCommand(files, { ...options, whatIf }, terminal);
  });
}

function whatIfOptions(): Option[] {
  const at =
    (type: 'abort' | 'failedAnalysis' | 'secondUpdate') =>
    (text: string): WhatIf => ({ type, step: parseStep(text) });
  return [
    new Option(
      '--abort-at <step-N>',
      'someone aborts at the end of this step; in all these flags the first step is step-1, and a bare number is an index from 0, as in JSON',
    ).argParser(at('abort')),
    new Option(
      '--fail-at <step-N>',
      'every measurement fails from the start of this step; shows how far a bad version gets',
    ).argParser(at('failedAnalysis')),
    new Option('--never-starts', 'the new pods never become ready; shows what the progress deadline does'),
    new Option(
      '--crashes-after <duration>',
      'each new pod crashes this long after it becomes ready; shows what the crash guard does',
    ).argParser(parseCrash),
    new Option('--scale-at <step-N:replicas>', 'it is scaled as this step starts, as in step-3:20').argParser(
      parseScale,
    ),
    new Option(
      '--update-at <step-N>',
      'a second update comes at the end of this step, and the steps start again',
    ).argParser(at('secondUpdate')),
  ];
}

function isCount(text: string | undefined): boolean {
  return /^\d+$/.test(text ?? '') && Number(text) <= MOST_REPLICAS;
}

function parseReplicas(text: string): number | { min: number; max: number } {
  if (isCount(text)) return Number(text);
  const [, min, max] = /^(\d+)(?:\.\.|-)(\d+)$/.exec(text) ?? [];
  if (isCount(min) && isCount(max) && Number(min) <= Number(max)) return { min: Number(min), max: Number(max) };
  throw new InvalidArgumentError(`Use a whole number from 0 to ${MOST_REPLICAS}, or a range such as 3..20.`);
}

function parseNodes(text: string): number {
  if (isCount(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Use a whole number from 1.');
}

/** `step-1` is the first step. A bare number is an index, as in JSON, so there the first step is 0. */
function indexIn(text: string): number | undefined {
  const [, prefix, digits] = /^(step-)?(\d+)$/i.exec(text) ?? [];
  const index = Number(digits) - (prefix ? 1 : 0);
  return isCount(digits) && index >= 0 ? index : undefined;
}

function parseStep(text: string): number {
  const index = indexIn(text);
  if (index !== undefined) return index;
  throw new InvalidArgumentError("Use step-N, with a number from the plan's # column. The first step is step-1.");
}

function parseCrash(text: string): WhatIf {
  const afterSeconds = parseDuration(text) / 1000;
  if (afterSeconds >= 1) return { type: 'crashes', afterSeconds };
  throw new InvalidArgumentError('Use 1s or more. For pods that never become ready, use --never-starts.');
}

function parseScale(text: string): WhatIf {
  const [, name = '', replicas] = /^(.*):(\d+)$/.exec(text) ?? [];
  const step = indexIn(name);
  if (step !== undefined && isCount(replicas)) return { type: 'scale', step, replicas: Number(replicas) };
  throw new InvalidArgumentError('Use a step and a number of replicas, such as step-3:20. The first step is step-1.');
}
