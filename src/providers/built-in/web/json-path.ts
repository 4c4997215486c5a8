// Finds a JSONPath's first match. Values are drawn one at a time, so nothing that comes after that match can spoil it.
import { isRecord } from '../../../api/merge-patch.ts';
import { SafeError } from '../../../core/analysis/safe-error.ts';
import { type Comparison, type Operand, parseJsonPath, type Step } from './json-path-syntax.ts';

const LONGEST_PATH = 1000;
/** Enough to search the largest reply. A short path can lead to billions. */
const MOST_VISITS = 400_000;
/** Comparing this much text costs about as much as a visit. */
const CHARACTERS_PER_VISIT = 1000;

/** Returns what picks the path's first match out of a document, or undefined if nothing matches. */
export function compileJsonPath(template: string): (document: unknown) => unknown {
  if (template.length > LONGEST_PATH) throw new Error(`is over the limit of ${LONGEST_PATH} characters`);
  const path = parseJsonPath(template);
  return (document) => {
    const [first] = new Search().along(path, [document]);
    return first;
  };
}

class Search {
  #visits = 0;

  along(path: Step[], values: Iterable<unknown>): Iterable<unknown> {
    return path.reduce((reached, step) => this.#after(step, reached), values);
  }

  *#after(step: Step, values: Iterable<unknown>): Iterable<unknown> {
    if (step.type === 'union') {
      // Kubernetes gives all that the first branch finds, in any of the values, before it turns to the second.
      const all = [...values];
      for (const branch of step.branches) {
        this.#spend(all.length);
        yield* this.along(branch, all);
      }
    } else for (const value of values) yield* this.#within(value, step);
  }

  *#within(value: unknown, step: Step): Iterable<unknown> {
    this.#spend(1);
    switch (step.type) {
      case 'member':
        if (isRecord(value) && Object.hasOwn(value, step.name)) yield value[step.name];
        return;
      case 'index':
        if (Array.isArray(value) && value.at(step.index) !== undefined) yield value.at(step.index);
        return;
      case 'slice':
        if (!Array.isArray(value)) return;
        yield* this.#childrenOf(value.slice(step.start, step.end)).filter((_, index) => index % step.stride === 0);
        return;
      case 'children':
        yield* this.#childrenOf(value);
        return;
      case 'descendants':
        for (const ahead = [value]; ahead.length > 0; ) {
          const next = ahead.pop();
          if (typeof next === 'object' && next !== null) yield next;
          for (const child of this.#childrenOf(next).reverse()) ahead.push(child);
        }
        return;
      case 'exists':
        for (const item of this.#childrenOf(value)) if (this.#valuesOf(step.path, item).length > 0) yield item;
        return;
      case 'comparison':
        for (const item of this.#childrenOf(value)) if (this.#holds(step, item)) yield item;
    }
  }

  #holds({ operator, sides }: Comparison, item: unknown): boolean {
    const [left, right] = sides.map((side) => {
      const values = this.#valuesOf(side, item);
      if (values.length > 1)
        throw new SafeError("jsonPath's filter compares several values of one item; name just one");
      // Nobody can tell whether such an item was meant, and either guess could pass a bad release.
      if (
        values.length === 0 &&
        operator === '!=' &&
        Array.isArray(side) &&
        side.every(({ type }) => type === 'member')
      )
        throw new SafeError("jsonPath's filter has !=, and an item lacks the member that it compares; filter with ==");
      return values[0];
    });
    if (left === undefined || right === undefined) return false;
    if (typeof left === 'string') this.#spend(left.length / CHARACTERS_PER_VISIT);
    if (left === right) return operator.endsWith('=') && operator !== '!=';
    if (operator === '!=' || operator === '==') return operator === '!=';
    if (typeof left !== typeof right || (typeof left !== 'number' && typeof left !== 'string')) return false;
    return left < (right as typeof left) === operator.startsWith('<');
  }

  /** Two at most, which is all that a filter needs to know. */
  #valuesOf(operand: Operand, item: unknown): unknown[] {
    if (!Array.isArray(operand)) return [operand.literal];
    this.#spend(Math.max(0, operand.length - 1));
    const [first, second] = this.along(operand, [item]);
    return [first, second].filter((value) => value !== undefined);
  }

  #childrenOf(value: unknown): unknown[] {
    const children = typeof value === 'object' && value !== null ? Object.values(value) : [];
    this.#spend(children.length);
    return children;
  }

  #spend(visits: number): void {
    this.#visits += visits;
    if (this.#visits > MOST_VISITS)
      throw new SafeError(`jsonPath visits over the limit of ${MOST_VISITS} values; use fewer of ".." and "*"`);
  }
}
