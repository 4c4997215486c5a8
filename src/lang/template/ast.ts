import type { Span } from '../expr/index.ts';

/** The dot is the variable `.`. */
export type Term =
  | { type: 'literal'; value: unknown }
  | { type: 'variable'; name: string }
  | { type: 'function'; name: string }
  | { type: 'group'; pipeline: Pipeline };

export type Operand = Term & Span & { fields: string[] };

/** A function or method and its arguments, or a lone value. */
export type Command = [Operand, ...Operand[]];

export interface Pipeline extends Span {
  /** Those before `:=` or `=`. */
  variables: string[];
  declares: boolean;
  commands: Command[];
}

export type Node =
  | { type: 'text'; text: string }
  | { type: 'action'; pipeline: Pipeline }
  | { type: 'if' | 'with' | 'range'; pipeline: Pipeline; body: Node[]; otherwise: Node[] }
  | ({ type: 'template'; name: string; pipeline: Pipeline | null } & Span)
  | { type: 'break' | 'continue' };

export interface Template {
  source: string;
  nodes: Node[];
  /** From `define` and `block`. */
  definitions: ReadonlyMap<string, Node[]>;
}
