import type { Node } from '../syntax/ast.ts';
import { ExprError, excerpt, type Span } from '../syntax/error.ts';
import type { Budget } from './limits.ts';
import { Duration, MAX_TIME_MS, Time, Zone } from './time.ts';
import { describe, isMap, isNil, type ValueMap } from './values.ts';

/** What lasts for one evaluation. */
export interface Run {
  source: string;
  now: number;
  budget: Budget;
}

/** A value with the place that it came from. To take it as a kind is to check it, and to pay for reading it. */
export class Operand {
  readonly value: unknown;
  readonly node: Node;
  readonly #run: Run;
  readonly #isPart: boolean;

  constructor(value: unknown, node: Node, run: Run, isPart = false) {
    this.value = value;
    this.node = node;
    this.#run = run;
    this.#isPart = isPart;
  }

  /** As it was written. */
  get text(): string {
    return excerpt(this.#run.source.slice(this.node.start, this.node.end)) || '#';
  }

  boolean(): boolean {
    return typeof this.value === 'boolean' ? this.value : this.refuse('true or false');
  }

  number(): number {
    return typeof this.value === 'number' ? this.value : this.refuse('a number', this.#wayToNumber());
  }

  integer(): number {
    if (Number.isSafeInteger(this.number())) return this.number();
    throw new ExprError(this.node, `${this.text} is not a whole number`, `write int(${this.text})`);
  }

  string(): string {
    if (typeof this.value !== 'string') return this.refuse('a string');
    this.#run.budget.spendOnText(this.value.length, this.node);
    return this.value;
  }

  list(): readonly unknown[] {
    if (!Array.isArray(this.value)) return this.refuse('a list');
    this.#run.budget.spend(this.value.length, this.node);
    return this.value;
  }

  items(): Operand[] {
    return this.list().map((item) => this.part(item));
  }

  /** The items of a list and of the lists within it. */
  leaves(): Operand[] {
    this.whole();
    return this.list()
      .flat(Number.POSITIVE_INFINITY)
      .map((item) => this.part(item));
  }

  map(): ValueMap {
    if (!isMap(this.value)) return this.refuse('a map');
    // To list the keys of a large object is many times slower than to read a list.
    this.#run.budget.spend(Object.keys(this.value).length * 10, this.node);
    return this.value;
  }

  /** Maps are keyed by strings, so 1 and "1" are one key. */
  key(): string {
    return ['number', 'boolean'].includes(typeof this.value) ? String(this.value) : this.string();
  }

  time(): Time {
    return this.value instanceof Time ? this.value : this.refuse('a time');
  }

  duration(): Duration {
    return this.value instanceof Duration ? this.value : this.refuse('a duration', 'write one as duration("5m")');
  }

  zone(): Zone {
    return this.value instanceof Zone ? this.value : this.refuse('a time zone', 'write one as timezone("UTC")');
  }

  /** For work that visits every part of it. */
  whole(): unknown {
    this.#run.budget.spendOnWhole(this.value, this.node);
    return this.value;
  }

  part(value: unknown): Operand {
    return new Operand(value, this.node, this.#run, true);
  }

  refuse(wanted: string, fix?: string): never {
    const problem = `${this.text} ${this.#isPart ? 'holds' : 'is'} ${describe(this.value)}, where ${wanted} is needed`;
    throw new ExprError(this.node, problem, fix);
  }

  #wayToNumber(): string | undefined {
    const { text, value } = this;
    if (this.#isPart) return undefined;
    if (isNil(value)) return `to allow for no data, write default(${text}, 0)`;
    if (typeof value === 'string') return this.node.type === 'literal' ? 'remove the quotes' : `write asFloat(${text})`;
    return Array.isArray(value) ? `write ${text}[0] for its first value` : undefined;
  }
}

export function later(time: Time, ms: number, at: Span): Time {
  if (Math.abs(time.ms + ms) <= MAX_TIME_MS) return new Time(time.ms + ms, time.zone);
  throw new ExprError(at, 'the time is out of range');
}
