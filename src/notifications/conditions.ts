// A trigger's `when` and `oncePer`. They see no secrets, since the value of `oncePer` is stored on the Rollout.
import { evaluate, evaluateCondition, parse } from '../lang/expr/index.ts';
import { type Budget, MAX_SOURCE_LENGTH } from '../lang/expr/values/limits.ts';
import { print } from '../lang/template/values/values.ts';
import type { Variables } from './variables.ts';

const NAMES: (keyof Variables)[] = ['rollout', 'standing', 'analysisRuns', 'event'];
/** For reading an expression, which is done each time. */
const STEPS_PER_CHARACTER = 10;
const STRING_OR_TIME = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|(?<![\w.])time\.(Now|Parse)(?=\()/g;

/** Argo's `time.Now` and `time.Parse` are the language's own `now` and `date`. Padding keeps errors in their places. */
function respelt(source: string): string {
  return source.replace(STRING_OR_TIME, (all, name) =>
    name ? (name === 'Now' ? 'now' : 'date').padStart(all.length) : all,
  );
}

export function checkExpression(source: string | undefined): void {
  if (source) parse(source.length > MAX_SOURCE_LENGTH ? source : respelt(source), NAMES);
}

export function holds(when: string, variables: Variables, now: number, budget: Budget): boolean {
  return evaluateCondition(paidFor(when, budget), { ...variables }, now, budget);
}

/** As Go prints it. */
export function oncePerValue(oncePer: string, variables: Variables, now: number, budget: Budget): string {
  const value = evaluate(paidFor(oncePer, budget), { ...variables }, now, budget);
  budget.spendOnWhole(value, { start: 0, end: oncePer.length });
  return print(value);
}

function paidFor(source: string, budget: Budget): string {
  budget.spend(source.length * STEPS_PER_CHARACTER, { start: 0, end: source.length });
  return respelt(source);
}
