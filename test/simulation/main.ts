import { availableParallelism } from 'node:os';
import { Command, InvalidArgumentError, Option } from 'commander';
import { batchesOf, runInPool, WORKER } from './pool.ts';
import { type Code, codeOf, describeCode, type Progress, ProgressFile } from './progress.ts';
import { ACTIONS, FAULTS, type Mode } from './random-case.ts';
import { POD_OWNER_ACTIONS, POD_OWNER_FAULTS } from './random-pod-owners.ts';
import { POLICY_HAPPENINGS } from './random-policies.ts';
import { SHARD_FAULTS } from './random-shards.ts';
import { reportSeed } from './report.ts';
import { addTo, describeFailures, describeReached } from './summary.ts';

interface Options {
  seeds: number;
  from: number;
  jobs: number;
  minutes?: number;
  seed?: number;
  whole?: boolean;
  sharded?: boolean;
  mode?: Mode;
  without: string[];
}

const PROGRESS_FOLDER = 'node_modules/.cache/simulation/progress';
/** So that a script cannot take a part for a pass. */
const UNFINISHED = 2;

const TYPES = Object.keys({
  ...FAULTS,
  ...SHARD_FAULTS,
  ...ACTIONS,
  ...POD_OWNER_ACTIONS,
  ...POD_OWNER_FAULTS,
  ...POLICY_HAPPENINGS,
});

function wholeFrom(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Use a whole number from ${least} to 999999999.`);
  };
}

function addTypes(text: string, earlier: string[]): string[] {
  const types = text.split(',');
  const unknown = types.find((type) => !TYPES.includes(type));
  if (unknown !== undefined) throw new InvalidArgumentError(`"${unknown}" is none of ${TYPES.join(', ')}.`);
  return [...earlier, ...types];
}

function modeOption(mode: Mode, description: string): Option {
  return new Option(`--${mode}`, description).implies({ mode });
}

async function replay(seed: number, { without, whole, mode }: Options): Promise<void> {
  const { failed, text } = await reportSeed({ seed, without, mode }, whole);
  console.log(text);
  if (failed) process.exitCode = 1;
}

async function sweep(options: Options): Promise<void> {
  const { seeds, from, jobs, without, sharded, mode, minutes = Number.POSITIVE_INFINITY } = options;
  const all = { from, count: seeds, without, sharded, mode };
  const code = codeOf(WORKER);
  const file = new ProgressFile(PROGRESS_FOLDER, all, code);
  const progress = file.load();
  const { summary, done, seconds: earlierSeconds } = progress;
  if (code.dirty) console.error('The tree has uncommitted changes, so the result will hold for no commit.');
  if (progress.parts > 0) console.error(`Carrying on after ${summary.seeds} seeds at ${describeCode(code)}.`);
  else if (file.hasStrangers) console.error('Starting afresh: the saved progress for these flags is of other code.');

  progress.parts++;
  const started = performance.now();
  const batches = batchesOf(all);
  await runInPool(
    batches.filter((batch) => !done.includes(batch.from)),
    jobs,
    (batch, part) => {
      const elapsed = (performance.now() - started) / 1000;
      addTo(summary, part);
      done.push(batch.from);
      progress.seconds = earlierSeconds + elapsed;
      file.save(progress);
      // A long sweep tells of each failure as it comes, so that it can be replayed meanwhile.
      for (const [kind, failing] of Object.entries(part.failures)) {
        for (const seed of failing) console.error(`Seed ${seed} failed: ${kind}`);
      }
      if (process.stderr.isTTY) process.stderr.write(`${summary.seeds} of ${seeds}\r`);
      return elapsed < minutes * 60;
    },
  );

  const isFinished = done.length === batches.length;
  await report(progress, code, options, isFinished);
  if (isFinished) return file.remove();
  console.log(
    `Stopped with ${batches.length - done.length} of ${batches.length} batches left. The same command carries on.`,
  );
  process.exitCode ??= UNFINISHED;
}

async function report(
  { summary, seconds, parts }: Progress,
  code: Code,
  options: Options,
  isFinished: boolean,
): Promise<void> {
  const failed = Object.values(summary.failures)
    .flat()
    .sort((a, b) => a - b);
  if (failed[0] !== undefined) await replay(failed[0], options);
  if (isFinished) console.log(describeReached(summary).join('\n'));
  const took = `${seconds.toFixed(0)} s${parts > 1 ? ` and ${parts} parts` : ''}`;
  console.log(
    `${summary.seeds} seeds and ${summary.writes} writes in ${took}, at ${describeCode(code)}: ${failed.length} failed`,
  );
  for (const line of describeFailures(summary, options)) console.log(line);
}

await new Command('npm run simulate --')
  .description('Runs the controller under seeded faults, and judges every write against the promises.')
  .option('--seeds <count>', 'how many seeds to run', wholeFrom(1), 1000)
  .option('--from <seed>', 'the first of them', wholeFrom(0), 1)
  .option('--jobs <count>', 'how many processes to run them in', wholeFrom(1), availableParallelism())
  .option('--minutes <count>', 'stop after this long; the same command then carries on', wholeFrom(0))
  .option('--sharded', 'of those, run only the ones with shards')
  .addOption(modeOption('in-place', "run each with a Deployment in place of the Rollout's own ReplicaSets"))
  .addOption(modeOption('pod-owners', 'run odd seeds with a StatefulSet, and even ones with a DaemonSet'))
  .addOption(modeOption('policies', 'run each under RolloutPolicies, with any kind of workload'))
  .option('--seed <seed>', 'replay one seed and print its timeline', wholeFrom(0))
  .option('--whole', 'print a failure without shrinking it')
  .option('--without <types>', 'leave out these faults or actions, separated by commas', addTypes, [])
  .action((options: Options) => (options.seed === undefined ? sweep(options) : replay(options.seed, options)))
  .parseAsync();
