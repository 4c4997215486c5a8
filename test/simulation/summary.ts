import { type Mode, randomCase } from './random-case.ts';
import { isSharded } from './random-shards.ts';
import { type Replay, replayCommand } from './report.ts';
import { runCase } from './run.ts';

export interface Batch {
  from: number;
  count: number;
  without: readonly string[];
  /** Skips the seeds that have no shards. */
  sharded?: boolean | undefined;
  mode?: Mode | undefined;
}

/** Plain data, so that it can pass between processes. */
export interface Summary {
  seeds: number;
  writes: number;
  /** In how many runs each strategy, router, action, fault and path was reached. */
  reached: Record<string, number>;
  /** The failing seeds, by the kind of failure. */
  failures: Record<string, number[]>;
}

export function emptySummary(): Summary {
  return { seeds: 0, writes: 0, reached: {}, failures: {} };
}

export async function runBatch({ from, count, without, sharded, mode }: Batch): Promise<Summary> {
  const summary = emptySummary();
  for (let seed = from; seed < from + count; seed++) {
    if (sharded && !isSharded(seed)) continue;
    const { failure, reached, writes } = await runCase(randomCase(seed, without, mode));
    addTo(summary, {
      seeds: 1,
      writes,
      reached: Object.fromEntries([...reached].map((name) => [name, 1])),
      failures: failure ? { [failure.kind]: [seed] } : {},
    });
  }
  return summary;
}

export function addTo(total: Summary, { seeds, writes, reached, failures }: Summary): void {
  total.seeds += seeds;
  total.writes += writes;
  for (const [name, runs] of Object.entries(reached)) total.reached[name] = (total.reached[name] ?? 0) + runs;
  for (const [kind, failed] of Object.entries(failures)) {
    total.failures[kind] = [...(total.failures[kind] ?? []), ...failed].sort((a, b) => a - b);
  }
}

export function describeReached({ reached }: Summary): string[] {
  const names = Object.keys(reached).sort();
  return ['Runs that reached each:', ...names.map((name) => `${String(reached[name]).padStart(8)}  ${name}`)];
}

export function describeFailures({ failures }: Summary, flags: Omit<Replay, 'seed'>): string[] {
  return Object.entries(failures)
    .sort(([, a], [, b]) => b.length - a.length)
    .flatMap(([kind, seeds]) => [
      `${String(seeds.length).padStart(8)}  ${kind}, in seeds ${seeds.slice(0, 8).join(' ')}`,
      `          ${replayCommand({ ...flags, seed: seeds[0] ?? 0 })}`,
    ]);
}
