// A file's text as YAML nodes, one document at a time, so that a fault in one leaves the others readable.
import { Composer, type CST, type Document, Lexer, Parser, type YAMLError } from 'yaml';
import { fromParsed, type Node, sizeOf } from './nodes.ts';
import { pasteFault } from './pasted.ts';
import { LIMITS, type Section, TOO_DEEP, YamlFault } from './source.ts';

/** How many more tokens a file may have. */
export interface Budget {
  tokens: number;
}

// Values types the scalars, and checks keys in linear time.
const OPTIONS = { schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false };

const TOO_LONG = `goes on past the limit of ${LIMITS.tokens} YAML tokens; pass only the Rollouts and their routes`;

/** Cuts where kubectl does: at each line of `---` or, in JSON, between one object and the next. */
export function* sectionsOf(text: string): Generator<Section> {
  const boundary = /^\s*\{\s*"/.test(text) ? /\n(?=---\s)|\}\s*\n(?=\{)/g : /\n(?=---\s)/g;
  let offset = 0;
  for (const match of text.matchAll(boundary)) {
    const end = match.index + match[0].length;
    yield { text: text.slice(offset, end), offset };
    offset = end;
  }
  yield { text: text.slice(offset), offset };
}

/** The top node of each document in a section. Throws YamlFault. */
export function parseSection(section: Section, budget: Budget): Node[] {
  const allowed = budget.tokens;
  const strict = compose(section, new Lexer(), budget);
  const error = firstError(strict, section);
  const documents = error ? compose(section, new LenientLexer(), { tokens: LIMITS.tokens }) : strict;
  // An unclosed quote or bracket derails the lenient reading far from the cause, so the strict one's error is reported.
  if (error && firstError(documents, section)) {
    throw (
      pasteFault(section, error.pos) ??
      new YamlFault('invalid-yaml', error.pos[0], `this is not valid YAML or JSON: ${explain(error)}`)
    );
  }
  const nodes = documents.map(({ contents }) => fromParsed(contents, section.offset));
  // The limit protects memory, and of a document that has been read only the keys and values are kept.
  budget.tokens = nodes.reduce((left, node) => left - sizeOf(node), allowed);
  return nodes;
}

function compose(section: Section, lexer: Pick<Lexer, 'lex'>, budget: Budget): Document.Parsed[] {
  return [...new Composer(OPTIONS).compose(tokens(section, lexer, budget))];
}

/** Gives up at a limit as soon as it is passed, rather than after building the document. */
function* tokens({ text, offset }: Section, lexer: Pick<Lexer, 'lex'>, budget: Budget): Generator<CST.Token> {
  const parser = new Parser();
  parser.offset = offset;
  for (const lexeme of lexer.lex(text)) {
    if (--budget.tokens < 0) throw new YamlFault('input-limit', parser.offset, TOO_LONG);
    yield* parser.next(lexeme);
    // The stack also holds the document and a scalar.
    if (parser.stack.length > LIMITS.depth + 2) {
      throw new YamlFault('input-limit', parser.offset - lexeme.length, TOO_DEEP);
    }
  }
  yield* parser.end();
}

function firstError(documents: Document.Parsed[], section: Section): YAMLError | undefined {
  return documents.flatMap(({ errors }) => errors).find((error) => !isHarmless(error, section));
}

/** The library reports these, but still reads what was meant. */
function isHarmless({ code, message, pos }: YAMLError, { text, offset }: Section): boolean {
  // YAML allows a tab on a line that holds nothing, or only a comment.
  if (code === 'TAB_AS_INDENT') return /^[ \t]*(?:[#\r\n]|$)/.test(text.slice(pos[0] - offset));
  // kubectl needs no space before a comment that follows a quote or a bracket.
  return code === 'KEY_OVER_1024_CHARS' || message.startsWith('Comments must be');
}

function explain({ code, message }: YAMLError): string {
  if (code === 'TAB_AS_INDENT') return `${message}; indent with spaces`;
  if (code === 'BLOCK_AS_IMPLICIT_KEY') return `${message}; line up the keys, and quote a value that holds ": "`;
  if (code === 'MULTILINE_IMPLICIT_KEY')
    return 'this line is not of the form "name: value"; add the colon and a space, or make it a comment with #';
  return `${message}; check the indentation, quotes and brackets here and on the line above`;
}

type Step = Generator<string, unknown>;

/** What the library keeps private. A release may rename these, so package.json pins its version. */
const OpenLexer = Lexer as unknown as new () => Pick<Lexer, 'lex'> & {
  indentNext: number;
  parseQuotedScalar(): Step;
  parseFlowCollection(): Step;
};

/**
 * YAML wants every further line of a quoted text, `[…]` or `{…}` indented deeper than its key. kubectl ignores
 * indentation there, and published manifests, such as Istio's CRDs, rely on that.
 */
class LenientLexer extends OpenLexer {
  override parseQuotedScalar(): Step {
    return this.#atAnyIndent(super.parseQuotedScalar());
  }

  override parseFlowCollection(): Step {
    return this.#atAnyIndent(super.parseFlowCollection());
  }

  *#atAnyIndent(step: Step): Step {
    const { indentNext } = this;
    this.indentNext = 0;
    const next = yield* step;
    this.indentNext = indentNext;
    return next;
  }
}
