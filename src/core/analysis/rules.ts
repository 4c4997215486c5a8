// `dryRun` and `measurementRetention`, which pick metrics by name or by a regular expression.
import { RE2JS } from 're2js';
import { memoise } from '../../api/memoise.ts';

export interface Rule {
  metricName: string;
}

const LONGEST_PATTERN = 256;
/** Repetition counts can make a short pattern a long program. */
const LONGEST_PROGRAM = 1000;

/** RE2, so that no pattern can hold the controller up. Undefined for a name that is not a pattern. */
const patternOf = memoise(({ metricName }: Rule): RE2JS | undefined => {
  try {
    const pattern = metricName.length <= LONGEST_PATTERN ? RE2JS.compile(metricName) : undefined;
    return pattern && pattern.programSize() <= LONGEST_PROGRAM ? pattern : undefined;
  } catch {
    return undefined;
  }
});

/** The names that a rule picks: the one that it spells out, or else all in which its pattern is found. */
export function pickedBy(rule: Rule, names: readonly string[]): string[] {
  if (names.includes(rule.metricName)) return [rule.metricName];
  return names.filter((name) => patternOf(rule)?.matcher(name).find());
}

export function programSizeOf(rule: Rule): number {
  return patternOf(rule)?.programSize() ?? 0;
}
