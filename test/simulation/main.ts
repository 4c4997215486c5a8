import { availableParallelism } from 'node:os';
import { Command, InvalidArgumentError } from 'commander';
import { runInPool } from './pool.ts';
import { ACTIONS, FAULTS } from './random-case.ts';
import { SHARD_FAULTS } from './random-shards.ts';
import { reportSeed } from './report.ts';
import { describeFailures, describeReached } from './summary.ts';

interface Options {
  seeds: number;
  from: number;
  jobs: number;
  seed?: number;
  whole?: boolean;
  sharded?: boolean;
  without: string[];
}

const TYPES = Object.keys({ ...FAULTS, ...SHARD_FAULTS, ...ACTIONS });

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

async function replay(seed: number, { without, whole }: Options): Promise<void> {
  const { failed, text } = await reportSeed({ seed, without }, whole);
  console.log(text);
  if (failed) process.exitCode = 1;
}

async function sweep(options: Options): Promise<void> {
  const { seeds, from, jobs, without, sharded } = options;
  const started = performance.now();
  const told = new Set<number>();
  const summary = await runInPool({ from, count: seeds, without, sharded }, jobs, (sofar) => {
    // A long sweep tells of each failure as it comes, so that it can be replayed meanwhile.
    for (const [kind, failing] of Object.entries(sofar.failures)) {
      for (const seed of failing.filter((each) => !told.has(each))) {
        told.add(seed);
        process.stderr.write(`Seed ${seed} failed: ${kind}\n`);
      }
    }
    if (process.stderr.isTTY) process.stderr.write(`${sofar.seeds} of ${seeds}\r`);
  });
  const seconds = ((performance.now() - started) / 1000).toFixed(0);
  const failed = Object.values(summary.failures)
    .flat()
    .sort((a, b) => a - b);
  if (failed[0] !== undefined) await replay(failed[0], options);
  console.log(describeReached(summary).join('\n'));
  console.log(`${summary.seeds} seeds and ${summary.writes} writes in ${seconds} s: ${failed.length} failed`);
  for (const line of describeFailures(summary, without)) console.log(line);
}

await new Command('npm run simulate --')
  .description('Runs the controller under seeded faults, and judges every write against the promises.')
  .option('--seeds <count>', 'how many seeds to run', wholeFrom(1), 1000)
  .option('--from <seed>', 'the first of them', wholeFrom(0), 1)
  .option('--jobs <count>', 'how many processes to run them in', wholeFrom(1), availableParallelism())
  .option('--sharded', 'of those, run only the ones with shards')
  .option('--seed <seed>', 'replay one seed and print its timeline', wholeFrom(0))
  .option('--whole', 'print a failure without shrinking it')
  .option('--without <types>', 'leave out these faults or actions, separated by commas', addTypes, [])
  .action((options: Options) => (options.seed === undefined ? sweep(options) : replay(options.seed, options)))
  .parseAsync();
