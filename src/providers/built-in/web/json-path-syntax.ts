// Reads Kubernetes' JSONPath. It is not RFC 9535's: a dot between quotes still separates members, and `[]` is the first item.

export type Step =
  | { type: 'member'; name: string }
  | { type: 'children' | 'descendants' }
  | { type: 'index'; index: number }
  | { type: 'slice'; start: number; end: number; stride: number }
  | { type: 'union'; branches: Step[][] }
  | { type: 'exists'; path: Step[] }
  | Comparison;

export interface Comparison {
  type: 'comparison';
  operator: string;
  sides: [Operand, Operand];
}

export type Operand = Step[] | { literal: unknown };

const NAME = /(?:\\.|[^\s.,[\]$@{}\\])*/y;
const NAME_IN_FILTER = /(?:\\.|[^\s.,[\]$@{}\\()<>=!&|])*/y;
const QUOTED = /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

class Cursor {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** Moves past the pattern, which must be sticky, if it is next. */
  take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const [found] = pattern.exec(this.#text) ?? [];
    this.#at += found?.length ?? 0;
    return found;
  }

  expect(pattern: RegExp): string {
    return this.take(pattern) ?? this.fail();
  }

  fail(): never {
    const place = this.#at < this.#text.length ? `at character ${this.#at + 1}` : 'at its end';
    throw new Error(`is not a path ${place}; write it like {$.data.ok} or {$.items[?(@.name=="a")].value}`);
  }
}

/** The path to a template's first value, which is all that a metric uses. A `range` leads into what follows it. */
export function parseJsonPath(template: string): Step[] {
  const cursor = new Cursor(template);
  if (cursor.take(/\s*\{/y) === undefined) {
    const bare = pathAt(cursor, NAME);
    cursor.expect(/$/y);
    return bare;
  }
  const steps: Step[] = [];
  while (cursor.take(/\s*range\b/y)) {
    steps.push(...pathAt(cursor, NAME));
    cursor.expect(/\}\s*\{/y);
  }
  steps.push(...pathAt(cursor, NAME));
  cursor.expect(/\}/y);
  while (cursor.take(/[^{]*\{\s*(?:range\b|end\b)?/y)) {
    operandAt(cursor, NAME);
    cursor.expect(/\s*\}/y);
  }
  return steps;
}

function pathAt(cursor: Cursor, name: RegExp): Step[] {
  const steps: Step[] = [];
  for (;;) {
    // Both signs stand for the value at hand, even in a filter.
    cursor.take(/[\s$@]*/y);
    const dots = cursor.take(/\.\.?/y);
    if (dots) steps.push(...memberAfter(dots, cursor.expect(name)));
    else if (name === NAME && cursor.take(/\[\s*\?\s*/y)) steps.push(filterAt(cursor));
    else if (cursor.take(/\[/y)) steps.push(...selectorsAt(cursor));
    else return steps;
  }
}

function memberAfter(dots: string, written: string): Step[] {
  const descent: Step[] = dots === '..' ? [{ type: 'descendants' }] : [];
  if (written === '*') return [...descent, { type: 'children' }];
  return written ? [...descent, { type: 'member', name: written.replace(/\\(.)/g, '$1') }] : descent;
}

function selectorsAt(cursor: Cursor): Step[] {
  const branches = [selectorAt(cursor)];
  while (cursor.take(/\s*,/y)) branches.push(selectorAt(cursor));
  cursor.expect(/\s*\]/y);
  return branches.length > 1 ? [{ type: 'union', branches }] : branches.flat();
}

function selectorAt(cursor: Cursor): Step[] {
  cursor.take(/\s*/y);
  if (cursor.take(/\*/y)) return [{ type: 'children' }];
  const quoted = cursor.take(QUOTED);
  if (quoted) {
    const members = `.${quoted.slice(1, -1)}`.matchAll(/(\.\.?)((?:\\.|[^.\\])*)/g);
    return [...members].flatMap(([, dots = '', written = '']) => memberAfter(dots, written));
  }
  const [start, end, stride] = cursor.expect(/(?:-?\d+)?(?::(?:-?\d+)?(?::(?:0*[1-9]\d*)?)?)?/y).split(':');
  if (end === undefined) return [{ type: 'index', index: Number(start) }];
  return [{ type: 'slice', start: Number(start), end: end ? Number(end) : Infinity, stride: Number(stride || 1) }];
}

function filterAt(cursor: Cursor): Step {
  const opened = cursor.take(/\(/y);
  const left = operandAt(cursor, NAME_IN_FILTER);
  const operator = cursor.take(/\s*(?:[=!]=|[<>]=?)/y)?.trim();
  const filter: Step = operator
    ? { type: 'comparison', operator, sides: [left, operandAt(cursor, NAME_IN_FILTER)] }
    : { type: 'exists', path: Array.isArray(left) ? left : cursor.fail() };
  cursor.expect(opened ? /\s*\)\s*\]/y : /\s*\]/y);
  return filter;
}

function operandAt(cursor: Cursor, name: RegExp): Operand {
  cursor.take(/\s*/y);
  const quoted = cursor.take(QUOTED);
  if (quoted) return { literal: unescaped(quoted.slice(1, -1)) };
  const word = cursor.take(/true|false|null/y);
  if (word) return { literal: JSON.parse(word) };
  const number = cursor.take(/[+-]?\d+\.?\d*/y);
  if (number) return { literal: Number(number) };
  cursor.expect(/(?=[$@.[}])/y);
  return pathAt(cursor, name);
}

function unescaped(text: string): string {
  return text.replace(/\\(u[\da-fA-F]{4}|x[0-7][\da-fA-F]|.)/g, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
  );
}
