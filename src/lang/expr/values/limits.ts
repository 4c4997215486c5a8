import { ExprError, type Span } from '../syntax/error.ts';
import { isMap } from './values.ts';

export const MAX_SOURCE_LENGTH = 4096;

/** Of an expression, and of a value that is compared, flattened or printed. */
export const MAX_NESTING = 100;

export const MAX_STEPS = 1_000_000;

export const MAX_PATTERN_LENGTH = 1024;

const CHARACTERS_PER_STEP = 8;

/** What one evaluation may still spend. Whatever is built is paid for by its size, so this bounds memory too. */
export class Budget {
  #left = MAX_STEPS;

  get isSpent(): boolean {
    return this.#left < 0;
  }

  spend(steps: number, at: Span): void {
    this.#left -= Math.max(steps, 0);
    if (this.#left >= 0) return;
    throw new ExprError(at, `the expression takes more than ${MAX_STEPS} steps`, 'simplify it, or give it less data');
  }

  spendOnText(length: number, at: Span): void {
    this.spend(length / CHARACTERS_PER_STEP, at);
  }

  /** At worst a search compares most of the part at each place in the text. */
  spendOnSearch(text: string, part: string, at: Span): void {
    this.spendOnText((text.length * part.length) / 32, at);
  }

  /** Pays for a visit to every part of a value, after which it is safe to recurse into. */
  spendOnWhole(value: unknown, at: Span, depth = 0): void {
    if (depth > MAX_NESTING) throw new ExprError(at, `a value is nested more than ${MAX_NESTING} deep`);
    // With the indentation that it would be printed with.
    this.spend(1 + (2 * depth) / CHARACTERS_PER_STEP, at);
    if (typeof value === 'string') this.spendOnText(value.length, at);
    const parts = Array.isArray(value) ? value : isMap(value) ? Object.entries(value).flat() : [];
    for (const part of parts) this.spendOnWhole(part, at, depth + 1);
  }
}
