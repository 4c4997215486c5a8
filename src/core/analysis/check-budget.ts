// Analyses are checked on the controller's main thread, and a Rollout may have a thousand of a hundred metrics each. So all of
// one object's analyses share a budget. It counts characters of conditions, which are the dearest to read, and prices the rest in those.

import type { Metric } from '../../api/analysis.ts';
import { MAX_SOURCE_LENGTH } from '../../lang/expr/values/limits.ts';
import { excessOf, sizeOf, type Values, withSettingsFilled } from './arguments.ts';
import { programSizeOf, type Rule } from './rules.ts';

const CHARACTERS = 50_000;
const PER_METRIC = 10;
/** The rest of a metric is only walked and copied. */
const OTHER_TEXT_PER_CHARACTER = 50;
/** Matching a name takes at worst one step for each of its characters and each of the pattern's instructions. */
const MATCHING_STEPS_PER_CHARACTER = 500;

export const TOO_MUCH_TO_CHECK =
  'is too much to check, together with the other analyses of the same object; use fewer metrics, or shorter conditions and patterns';

export class CheckBudget {
  #left = CHARACTERS;

  get isSpent(): boolean {
    return this.#left < 0;
  }

  /** This and the other ways to spend give false once the budget is spent. */
  spend(characters: number): boolean {
    this.#left -= characters;
    return !this.isSpent;
  }

  /** It pays for the size before it puts the values in. A condition that is too long is refused unread. */
  spendOnMetric(metric: Metric, values: Values): boolean {
    if (!this.spend(PER_METRIC + sizeOf(metric, values) / OTHER_TEXT_PER_CHARACTER)) return false;
    if (excessOf(metric, values)) return true;
    const { successCondition = '', failureCondition = '' } = withSettingsFilled(metric, values);
    const read = [successCondition, failureCondition].filter(({ length }) => length <= MAX_SOURCE_LENGTH);
    return this.spend(read.reduce((sum, { length }) => sum + length, 0));
  }

  spendOnRules(rules: readonly Rule[], names: readonly string[]): boolean {
    const searched = names.reduce((sum, { length }) => sum + length, 0);
    return rules.every((rule) => {
      if (names.includes(rule.metricName)) return this.spend(1);
      return (
        this.spend(rule.metricName.length) &&
        this.spend((programSizeOf(rule) * searched) / MATCHING_STEPS_PER_CHARACTER)
      );
    });
  }
}
