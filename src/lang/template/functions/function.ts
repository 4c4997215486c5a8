// What the functions of templates are written in.
import { ExprError, type Span } from '../../expr/index.ts';
import type { Budget } from '../../expr/values/limits.ts';
import { describe, isMap, isNil, type ValueMap } from '../../expr/values/values.ts';
import { print, toNumber } from '../values/values.ts';

/** What each kind of parameter is given as. `rest` comes last, and takes the remaining arguments. */
interface Kinds {
  text: string;
  whole: number;
  number: number;
  list: readonly unknown[];
  map: ValueMap;
  any: unknown;
  rest: unknown[];
}

type Arguments<P extends readonly (keyof Kinds)[]> = { -readonly [I in keyof P]: Kinds[P[I]] };

export interface TemplateFunction {
  parameters: readonly (keyof Kinds)[];
  run: (...args: never[]) => unknown;
  /** It builds nothing and looks at no more than the top of its arguments, so their size costs nothing. */
  isShallow?: boolean;
}

export type Functions = Record<string, TemplateFunction>;

/** A function whose result can be much larger than its arguments must first `pay` for it. */
export function fn<const P extends readonly (keyof Kinds)[]>(
  parameters: P,
  run: (...args: [...Arguments<P>, Call]) => unknown,
): TemplateFunction {
  return { parameters, run: run as unknown as TemplateFunction['run'] };
}

export function shallow(definition: TemplateFunction): TemplateFunction {
  return { ...definition, isShallow: true };
}

export class Call {
  readonly now: number;
  readonly #name: string;
  readonly #budget: Budget;
  readonly #at: Span;

  constructor(name: string, { now, budget }: { now: number; budget: Budget }, at: Span) {
    this.now = now;
    this.#name = name;
    this.#budget = budget;
    this.#at = at;
  }

  apply({ parameters, run, isShallow }: TemplateFunction, args: unknown[]): unknown {
    const hasRest = parameters.at(-1) === 'rest';
    const fixed = parameters.length - Number(hasRest);
    if (args.length < fixed || (!hasRest && args.length > fixed)) {
      this.refuse(`takes ${hasRest ? 'at least ' : ''}${fixed} argument${fixed === 1 ? '' : 's'}, not ${args.length}`);
    }
    if (!isShallow) this.#budget.spendOnWhole(args, this.#at);
    const given = parameters.map((kind, i) => (kind === 'rest' ? args.slice(i) : this.as(kind, args[i])));
    const result = run(...([...given, this] as never[]));
    if (!isShallow) this.#budget.spendOnWhole(result, this.#at);
    return result;
  }

  /** What is not there counts as empty, so that a missing label costs a word and not the notification. */
  as<K extends keyof Kinds>(kind: K, value: unknown): Kinds[K];
  as(kind: keyof Kinds, value: unknown): unknown {
    switch (kind) {
      case 'text':
        return isNil(value) ? '' : print(value);
      case 'whole':
        return Math.trunc(toNumber(value)) || 0;
      case 'number':
        return toNumber(value);
      case 'list':
        return Array.isArray(value) ? value : isNil(value) ? [] : this.refuse(`needs a list, not ${describe(value)}`);
      case 'map':
        return isMap(value) ? value : isNil(value) ? {} : this.refuse(`needs a map, not ${describe(value)}`);
      default:
        return value;
    }
  }

  /** For so many characters, built or looked at. */
  pay(characters: number): void {
    this.#budget.spendOnText(characters || 0, this.#at);
  }

  refuse(problem: string): never {
    throw new ExprError(this.#at, `${this.#name} ${problem}`);
  }
}
