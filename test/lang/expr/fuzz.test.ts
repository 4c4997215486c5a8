import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkCondition, judgeResult } from '../../../src/core/analysis/conditions.ts';
import { ExprError, evaluate, nodesOf, parse } from '../../../src/lang/expr/index.ts';
import { expressions, results, soup } from './arbitraries.ts';

const SEEDED = { seed: 1, numRuns: process.env.SERIN_FULL ? 20_000 : 500 };

/** Undefined for a refusal, which must point into the source. Any other error is a fault. */
function attempt<T>(source: string, act: () => T): { value: T } | undefined {
  try {
    return { value: act() };
  } catch (error) {
    if (!(error instanceof ExprError)) throw error;
    const { start, end } = error.span;
    expect(start >= 0 && start <= end && end <= source.length).toBe(true);
    return undefined;
  }
}

test('any text is parsed or refused, and what is parsed can be parsed again from its span', () => {
  let parsed = 0;
  const property = fc.property(fc.oneof(soup, expressions), (source) => {
    const tree = attempt(source, () => parse(source))?.value;
    if (!tree) return;
    parsed++;
    const types = (node) => nodesOf(node).map(({ type }) => type);
    expect(types(parse(source.slice(tree.start, tree.end)))).toEqual(types(tree));
  });
  fc.assert(property, SEEDED);
  expect(parsed).toBeGreaterThan(SEEDED.numRuns / 4);
});

test('any expression gives a value or is refused, and leaves its input alone', () => {
  let evaluated = 0;
  const property = fc.property(expressions, results, (source, result) => {
    const before = fc.stringify(result);
    const outcome = attempt(source, () => evaluate(source, { result }, 0));
    if (outcome) evaluated++;
    expect(['undefined', 'function', 'symbol']).not.toContain(outcome ? typeof outcome.value : '');
    expect(fc.stringify(result)).toBe(before);
  });
  fc.assert(property, SEEDED);
  expect(evaluated).toBeGreaterThan(SEEDED.numRuns / 5);
});

test('a condition that the check refuses is an error on any result', () => {
  const property = fc.property(soup, results, (successCondition, result) => {
    const { phase } = judgeResult(result, { successCondition }, 0);
    if (successCondition && checkCondition(successCondition)) expect(phase).toBe('Error');
  });
  fc.assert(property, SEEDED);
});
