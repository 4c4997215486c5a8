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
