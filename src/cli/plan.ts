import { readManifests } from '../plan/input/read.ts';
import { planRollout, rolloutsAmong } from '../plan/plan.ts';
import type { Frame, RolloutPlan } from '../plan/report.ts';
import { addFrame, play, type Reel } from './plan/play.ts';
import { paintFor } from './plan/style.ts';
import { renderPlans } from './plan/summary.ts';
import { printable } from './text.ts';

export interface PlanCommandOptions {
  replicas?: number;
  output: 'text' | 'json';
  play?: boolean;
}

export async function runPlanCommand(files: string[], options: PlanCommandOptions): Promise<void> {
  const manifests = await readManifests(files);
  const plans: RolloutPlan[] = [];
  const reels: Reel[] = [];
  for (const manifest of rolloutsAmong(manifests, files)) {
    const frames: Frame[] = [];
    const onFrame = options.play ? (frame: Frame): void => addFrame(frames, frame) : undefined;
    const plan = await planRollout(manifest, manifests, { replicas: options.replicas, onFrame });
    plans.push(plan);
    if (options.play && plan.outcome !== 'invalid') reels.push({ plan, frames });
  }
  if (plans.some(({ outcome }) => outcome !== 'promoted')) process.exitCode = 1;
  await play(reels, process.stdout);
  const lines = options.output === 'json' ? renderJson(plans) : renderPlans(plans, paintFor(process.stdout));
  process.stdout.write(`${lines.join('\n')}\n`);
}

function renderJson(rollouts: RolloutPlan[]): string[] {
  // JSON.stringify lets through some characters that terminals act on.
  return JSON.stringify({ rollouts }, null, 2).split('\n').map(printable);
}
