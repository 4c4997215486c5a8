import type { ReactNode } from 'react';
import type { Standing, State } from '../../../status/standing.ts';
import { Icon, type IconName } from './icon.tsx';

export type Tone = 'good' | 'busy' | 'waiting' | 'bad' | 'idle';

/** Those of Rollouts, runs and measurements. Each has a shape as well as a colour. */
const LOOKS = new Map<string, [Tone, IconName]>([
  ['Healthy', ['good', 'check']],
  ['Successful', ['good', 'check']],
  ['Progressing', ['busy', 'running']],
  ['Running', ['busy', 'running']],
  ['Paused', ['waiting', 'pause']],
  ['Inconclusive', ['waiting', 'question']],
  ['Stopped', ['idle', 'stop']],
  ['Degraded', ['bad', 'cross']],
  ['Failed', ['bad', 'cross']],
  ['Error', ['bad', 'warning']],
]);

export function toneOf(phase: string): Tone {
  return LOOKS.get(phase)?.[0] ?? 'idle';
}

/** In these a Rollout only waits for somebody. In any other that needs a person, something has gone wrong. */
const WAITS: State[] = ['paused', 'held', 'approval-required', 'frozen', 'inconclusive', 'experiment'];

/** The phase will not do for this: a stable that keeps crashing is Healthy between its crashes, and a timed pause needs nobody. */
export function toneOfStanding({ state, needsPerson, urgent }: Omit<Standing, 'sentence'>): Tone {
  if (urgent || state === 'crashing' || (needsPerson && !WAITS.includes(state))) return 'bad';
  if (needsPerson) return 'waiting';
  return state === 'healthy' ? 'good' : 'busy';
}

export function Phase({ phase }: { phase: string }): ReactNode {
  return (
    <span className={`phase ${toneOf(phase)}`}>
      <Icon name={LOOKS.get(phase)?.[1] ?? 'pending'} />
      {phase}
    </span>
  );
}
