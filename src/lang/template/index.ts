// Go's text/template, with the commonly used part of Sprig. docs/reference/notifications.md describes it.
import { ExprError } from '../expr/index.ts';
import type { Budget } from '../expr/values/limits.ts';
import type { Template } from './ast.ts';
import { execute } from './execute.ts';
import { type Format, renderAs } from './formats.ts';
import { type Context, template } from './grammar.ts';
import { tokenize } from './tokens.ts';

export type { Format, Template };

export const LONGEST_TEMPLATE = 65_536;

/** Whatever is wrong with a template, when it is read or when it runs. It never quotes a value. */
export class TemplateError extends Error {
  override readonly name = 'TemplateError';
}

export function parseTemplate(source: string): Template {
  if (source.length > LONGEST_TEMPLATE) {
    throw new TemplateError(`it is longer than ${LONGEST_TEMPLATE} characters; shorten it`);
  }
  return locating(source, () => {
    const options: Context = { depth: 0, loops: 0, definitions: new Map() };
    const result = template({ tokens: tokenize(source), options }, 0);
    if (!result.matched) throw new Error('the grammar neither matched nor said why');
    return { source, nodes: result.value, definitions: options.definitions };
  });
}

export interface Surroundings {
  data: unknown;
  /** What the function of that name gives, in milliseconds. */
  now: number;
  /** The fields of one notification share one. */
  budget: Budget;
}

export function renderTemplate(parsed: Template, { data, ...run }: Surroundings, format: Format = 'text'): string {
  return locating(parsed.source, () => renderAs(format, (writer) => execute(parsed, data, { ...run, writer })));
}

function locating<T>(source: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof ExprError)) throw error;
    const lines = source.slice(0, error.span.start).split('\n');
    const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
    const problem = error.problem.replace(/^the expression/, 'the template');
    throw new TemplateError(`at ${place}, ${problem}${error.fix ? `; ${error.fix}` : ''}`);
  }
}
