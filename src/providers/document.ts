import { SafeError } from '../core/analysis/safe-error.ts';
import { jsonOf, type Reply } from '../http/message.ts';

const DEEPEST_NESTING = 100;
const MOST_VALUES = 100_000;

/**
 * A reply's JSON where the user decides its shape, or undefined for other text. Four megabytes of `0,0,0` would cost a
 * path a gigabyte to walk, so the number of values has its own limit.
 */
export function documentIn(reply: Reply): unknown {
  const document = jsonOf(reply);
  const tooMuch = (limit: string): Error =>
    new SafeError(`${reply.from} sent JSON over the limit of ${limit}; ask for less`);
  let values = 0;
  const visit = (value: unknown, depth: number): void => {
    if (++values > MOST_VALUES) throw tooMuch(`${MOST_VALUES} values`);
    if (typeof value !== 'object' || value === null) return;
    if (depth > DEEPEST_NESTING) throw tooMuch(`${DEEPEST_NESTING} levels`);
    for (const inner of Object.values(value)) visit(inner, depth + 1);
  };
  visit(document, 1);
  return document;
}
