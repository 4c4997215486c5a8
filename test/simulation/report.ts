import type { Case } from './case.ts';
import { describePodOwnerTimeline } from './pod-owner-timeline.ts';
import { type Mode, randomCase } from './random-case.ts';
import { runCase } from './run.ts';
import { shrink } from './shrink.ts';
import { describeTimeline, withImageNames } from './timeline.ts';

export interface Replay {
  seed: number;
  without: readonly string[];
  mode?: Mode | undefined;
}

export function replayCommand({ seed, without, mode }: Replay): string {
  return `npm run simulate -- --seed ${seed}${mode ? ` --${mode}` : ''}${without.length > 0 ? ` --without ${without.join(',')}` : ''}`;
}

/** Runs a seed and tells its story. A failure is shrunk first, unless `whole` is set. */
export async function reportSeed(replay: Replay, whole = false): Promise<{ failed: boolean; text: string }> {
  const original = randomCase(replay.seed, replay.without, replay.mode);
  const first = await runCase(original);
  const shown = first.failure && !whole ? await shrink(original, first.failure.kind) : original;
  const { failure, timeline } = shown === original ? first : await runCase(shown);
  const lines = [
    `Seed ${replay.seed}${shown === original ? '' : `, shrunk from ${original.history.length} happenings`}`,
    ...describeCase(shown),
    'Timeline:',
    ...(shown.setup.podOwner ? describePodOwnerTimeline : describeTimeline)(timeline),
    failure ? `FAILED: ${failure.detail}` : 'Every promise was kept.',
    `Replay: ${replayCommand(replay)}${whole ? ' --whole' : ''}`,
  ];
  return { failed: failure !== undefined, text: withImageNames(lines.join('\n'), timeline) };
}

function describeCase({ setup, history }: Case): string[] {
  return [
    `Setup: ${JSON.stringify(setup)}`,
    'History:',
    ...history.map((happening) => `  ${JSON.stringify(happening)}`),
  ];
}
