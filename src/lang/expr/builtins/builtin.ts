import type { Span } from '../syntax/error.ts';
import type { Operand, Run } from '../values/operand.ts';

export interface Call extends Pick<Run, 'budget' | 'now'> {
  at: Span;
  /** All but the predicate. */
  args: Operand[];
  /** The predicate's value for an item, or the item itself if the predicate was left out. */
  apply(item: unknown, index: number, accumulator?: unknown): Operand;
}

/** It pays for reading its arguments as it takes them, and must itself pay for a result that may be larger. */
type Implementation = (call: Call, first: Operand, second: Operand, third?: Operand) => unknown;

export interface Builtin {
  parameters: string;
  least: number;
  most: number;
  /** Whether its second argument is a predicate. */
  predicate: boolean;
  run: Implementation;
}

/** Reads a table keyed by signatures, in which `name?` may be left out and `...name` repeats. */
export function builtins(table: Record<string, Implementation>): Record<string, Builtin> {
  return Object.fromEntries(
    Object.entries(table).map(([signature, run]) => {
      const [name = '', parameters = ''] = signature.split(/[()]/);
      const each = parameters === '' ? [] : parameters.split(', ');
      const least = each.filter((parameter) => !parameter.endsWith('?')).length;
      const most = parameters.includes('...') ? Number.POSITIVE_INFINITY : each.length;
      return [name, { parameters, least, most, predicate: parameters.includes('predicate'), run }];
    }),
  );
}
