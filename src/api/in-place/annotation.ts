// `serin.dev/canary: 10% 2m, 50% manual`, which is the short way to write a basic canary's steps.

import { durationMs } from '../duration.ts';
import { CANARY } from '../labels.ts';
import type { CanaryStep } from '../rollout.ts';
import { quoted } from '../words.ts';

const EXAMPLE = '10% 2m, 50% manual';
const MOST_STEPS = 100;

/** The problem is a whole sentence, which ends with the right form. */
export function parseCanary(text: string): { steps: CanaryStep[] } | { problem: string } {
  const parts = text
    .split(/[,\n]/)
    .map((part) => part.trim())
    .filter(Boolean);
  if (parts.length === 0) return malformed('has no steps');
  if (parts.length > MOST_STEPS) return malformed(`has ${parts.length} entries, above the limit of ${MOST_STEPS}`);
  const steps: CanaryStep[] = [];
  for (const [index, part] of parts.entries()) {
    const parsed = parseStep(part);
    if (typeof parsed === 'string') return malformed(`has ${quoted(part)} as entry ${index + 1}, ${parsed}`);
    steps.push(...parsed);
  }
  return { steps };
}

/** Its steps in a Rollout, or what is wrong with it. */
function parseStep(part: string): CanaryStep[] | string {
  const [, weight, wait = ''] = /^(\d+)\s*%\s*(.*)$/s.exec(part) ?? [];
  if (weight === undefined) return 'which does not begin with a whole percentage';
  const setWeight = Number(weight);
  if (setWeight > 100) return 'whose weight is above 100%';
  if (wait === '') return 'which does not say how long to wait';
  if (wait.toLowerCase() === 'manual') return [{ setWeight }, { pause: {} }];
  if (wait.includes('%')) return 'which lacks a comma before its second weight';
  // A bare number could as well be meant as minutes.
  const isDuration = /^[\d.].*[a-z]$/.test(wait) && durationMs(wait) !== undefined;
  return isDuration ? [{ setWeight }, { pause: { duration: wait } }] : 'whose wait is not a duration such as 90s or 2m';
}

function malformed(cause: string): { problem: string } {
  return {
    problem: `The annotation ${CANARY} ${cause}; write each entry as a weight and then a duration or "manual", as in "${EXAMPLE}"`,
  };
}
