import type { Problem } from '../problem.ts';

/** What a check finds, with paths that start at the value it was given. */
export type Problems = Iterable<Problem>;

export function problem(path: Problem['path'], message: string): Problem {
  return { path, message };
}

/** The same problems, as seen from further up. */
export function* under(prefix: Problem['path'], problems: Problems): Problems {
  for (const { path, message } of problems) yield problem([...prefix, ...path], message);
}

const LONGEST_QUOTE = 80;

/** A user's value as it may appear in a message: escaped and short. */
export function quoted(value: string | number): string {
  const tooLong = typeof value === 'string' && value.length > LONGEST_QUOTE;
  return JSON.stringify(tooLong ? `${value.slice(0, LONGEST_QUOTE)}…` : value);
}
