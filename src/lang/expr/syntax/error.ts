/** Offsets into the source. */
export interface Span {
  start: number;
  end: number;
}

/** Whatever is wrong with an expression, when it is read or when it runs. */
export class ExprError extends Error {
  override readonly name = 'ExprError';
  readonly span: Span;
  readonly problem: string;
  readonly fix: string | undefined;

  constructor(span: Span, problem: string, fix?: string) {
    super(`at character ${span.start + 1}, ${problem}${fix ? `; ${fix}` : ''}`);
    this.span = { start: span.start, end: span.end };
    this.problem = problem;
    this.fix = fix;
  }
}

/** Enough of a text to recognise it by, on one line. */
export function excerpt(text: string): string {
  return text.length > 80 ? `${excerpt(text.slice(0, 77))}...` : text.trim().replace(/\s*[\r\n]\s*/g, ' ');
}
