import type { RolloutSpec } from '../rollout.ts';
import { quoted } from '../words.ts';
import { type Problems, problem } from './problems.ts';

/** YAML 1.1, which kubectl and Helm read, takes a bare `Off` for false. */
const ACTIONS: readonly unknown[] = ['Abort', 'Pause', 'Off', false];

export function* checkGuard({ action = 'Abort', restarts = 1, upSeconds = 0 }: RolloutSpec['guard'] = {}): Problems {
  if (!ACTIONS.includes(action)) {
    const found = typeof action === 'string' ? quoted(action) : 'not a name';
    yield problem(['action'], `is ${found}; use Abort, Pause or Off`);
  }
  if (restarts < 1) yield problem(['restarts'], `is ${restarts}; use 1 or more, or set action to Off`);
  if (upSeconds < 0) yield problem(['upSeconds'], `is ${upSeconds}, below zero; use 0 or more`);
}
