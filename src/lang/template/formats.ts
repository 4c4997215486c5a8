// Keeps values from becoming syntax. Go's templates paste them in as they are, so a quote in a message breaks a body.
import { randomUUID } from 'node:crypto';
import { parse } from 'yaml';
import { ExprError } from '../expr/index.ts';
import { escapeHtml, isJson } from './values/values.ts';

/** A `body` is JSON if it looks like it, and otherwise text. */
export type Format = 'text' | 'json' | 'body' | 'yaml' | 'html';

/** `encoded` is data that the template has made fit the output's format by itself. */
export type Origin = 'literal' | 'encoded' | 'data';

/** What a template writes to. This one is for plain text. */
export class Writer {
  output = '';
  /** The functions, and the literals, by which a template shows that it has encoded a value for this format itself. */
  readonly encoders: readonly string[] = ['toJson', 'toRawJson', 'toPrettyJson', 'quote', 'js'];
  readonly encodingLiteral: RegExp = /\\|%q/;

  /** Whether the format of a `printf` that is written here is syntax, as the template's own text is. */
  isSyntax(_format: string): boolean {
    return false;
  }

  /** The template's own. */
  text(text: string): void {
    this.output += text;
  }

  /** `text` is undefined for a value that is not there. */
  value(text: string | undefined, _origin: Origin): void {
    this.text(text ?? NO_VALUE);
  }
}

const NO_VALUE = '<no value>';
const ESCAPE_OR_UNSAFE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})|["\\]|[^ -\uffff]/g;

class JsonWriter extends Writer {
  #place: 'start' | 'between' | 'string' | 'escape' = 'start';

  override isSyntax(format: string): boolean {
    return this.#place !== 'string' && format.includes('"');
  }

  override text(text: string): void {
    super.text(text);
    for (const character of text) {
      if (this.#place === 'escape') this.#place = 'string';
      else if (character === '"') this.#place = this.#place === 'string' ? 'between' : 'string';
      else if (character === '\\' && this.#place === 'string') this.#place = 'escape';
      else if (this.#place === 'start' && character.trim()) this.#place = 'between';
    }
  }

  override value(text: string | undefined, origin: Origin): void {
    const isEncoded = origin !== 'data';
    // A backslash just before the value would undo the value's first escape.
    if (this.#place === 'escape') this.text('\\');
    if (this.#place === 'string') this.text(inString(text ?? NO_VALUE, isEncoded));
    else if (this.#place === 'start') this.text(text ?? NO_VALUE);
    else if (text === undefined) this.text('null');
    else this.text(isEncoded || text.trim() === '' || isJson(text) ? text : JSON.stringify(text));
  }
}

/** An encoded value keeps its escapes, and gets those that it lacks. */
function inString(text: string, isEncoded: boolean): string {
  const escaped = (part: string): string => JSON.stringify(part).slice(1, -1);
  return isEncoded
    ? text.replace(ESCAPE_OR_UNSAFE, (found) => (found.length > 1 ? found : escaped(found)))
    : escaped(text);
}

class HtmlWriter extends Writer {
  override readonly encoders = ['html'];
  override readonly encodingLiteral = /(?!)/;

  override isSyntax(format: string): boolean {
    return format.includes('<');
  }

  override value(text: string | undefined, origin: Origin): void {
    this.text(origin === 'data' ? escapeHtml(text ?? NO_VALUE) : (text ?? ''));
  }
}

const HARMLESS = /^(\w([\w./@+=-]|[ :](?=[\w/]))*)?$/;

/** What is syntax in YAML depends on too much to be escaped, so a value waits outside until the document is parsed. */
class YamlWriter extends Writer {
  readonly #mark = `v${randomUUID()}-`;
  readonly #held: string[] = [];

  override value(text: string | undefined, origin: Origin): void {
    const isEncoded = origin === 'encoded';
    if (text === undefined || origin === 'literal' || HARMLESS.test(text) || (isEncoded && isJson(text)))
      super.value(text, origin);
    else this.text(`${this.#mark}${this.#held.push(inString(text, isEncoded)) - 1}-`);
  }

  finish(): string {
    if (this.#held.length === 0) return this.output;
    const marks = new RegExp(`${this.#mark}(\\d+)-`, 'g');
    return this.#asJson().replace(marks, (_, index) => this.#held[index] ?? '');
  }

  #asJson(): string {
    try {
      return JSON.stringify(parse(this.output, { logLevel: 'error' }));
    } catch {
      throw new ExprError({ start: 0, end: 0 }, 'the template does not give YAML', 'check its indentation and quotes');
    }
  }
}

/** `run` writes the template, and may be called twice. */
export function renderAs(format: Format, run: (writer: Writer) => void): string {
  const filled = <W extends Writer>(writer: W): W => {
    run(writer);
    return writer;
  };
  if (format === 'text') return filled(new Writer()).output;
  if (format === 'html') return filled(new HtmlWriter()).output;
  const { output } = filled(new JsonWriter());
  if (format === 'json' || isJson(output)) return output;
  if (format === 'yaml') return filled(new YamlWriter()).finish();
  // A body that is nearly JSON may go to a server that forgives that.
  return /^[\s[]*\{/.test(output) ? output : filled(new Writer()).output;
}
