import { Composer, type CST, type Document, Lexer, LineCounter, Parser, type ScalarTag } from 'yaml';
import { isRecord } from '../../api/merge-patch.ts';
import { InputError, LIMITS, type Place } from './source.ts';
import { TOO_DEEP, Values, YamlFault } from './values.ts';

/** One object from a file. Nothing is known of it but that it has a `kind`. */
export interface Manifest {
  object: Record<string, unknown>;
  /** Where a field is written or, for one that is absent, the nearest field above it. */
  locate(path: readonly (string | number)[]): Place;
}

// kubectl reads these as YAML 1.1 does.
const OLD_BOOLEAN: ScalarTag = {
  tag: 'tag:yaml.org,2002:bool',
  default: true,
  test: /^(?:[yYnN]|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$/,
  resolve: (text) => /^(y|on)/i.test(text),
};

// Values checks keys itself, in linear time.
const YAML_OPTIONS = { schema: 'core', customTags: [OLD_BOOLEAN], resolveKnownTags: false, uniqueKeys: false };

const TOO_LONG = `goes on past the limit of ${LIMITS.tokens} YAML tokens; pass only the Rollouts and their routes`;

// Analysis arguments and secret injectors also use {{ }}, but only inside text.
const HELM_ACTION =
  /^[ \t]*(?:- +)?(?:[\w./-]+: +)?\{\{(?!\s*args\.)|^[^#\n]*?\{\{[^{}\n]*\.(?:Values|Release|Chart)\./m;
const HELM_VALUE = /\{\{[^{}]*\.(?:Values|Release|Chart)\./;
const HELM = 'this is an unrendered Helm template; render it first: helm template CHART | serin plan -';

/** The objects in a text of YAML documents or JSON, with lists unpacked. Throws InputError. */
export function parseManifests(file: string, saved: string): Manifest[] {
  // A lone CR ends a line in YAML, but not in this parser.
  const text = saved.replaceAll(/\r(?!\n)/g, '\n');
  const lines = new LineCounter();
  const values = new Values();
  const placeOf = (offset: number): Place => {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col };
  };
  const manifests: Manifest[] = [];
  try {
    for (const document of new Composer(YAML_OPTIONS).compose(tokens(text, lines), true, text.length)) {
      for (const object of objectsOf(document, text, values)) {
        const start = values.offsetOf(object, ['kind']) ?? 0;
        manifests.push({ object, locate: (path) => placeOf(values.offsetOf(object, path) ?? start) });
      }
    }
  } catch (error) {
    throw error instanceof YamlFault ? new InputError(placeOf(error.offset), error.message) : error;
  }
  return manifests;
}

/** Gives up at a limit as soon as it is passed, rather than after building the document. */
function* tokens(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++count > LIMITS.tokens) throw new YamlFault(parser.offset, TOO_LONG);
    yield* parser.next(lexeme);
    // The stack also holds the document and a scalar.
    if (parser.stack.length > LIMITS.depth + 2) throw new YamlFault(parser.offset - lexeme.length, TOO_DEEP);
  }
  yield* parser.end();
}

function objectsOf(document: Document.Parsed, text: string, values: Values): Record<string, unknown>[] {
  const [start, , end] = document.range;
  const helmFault = (): YamlFault | undefined => {
    const action = HELM_ACTION.exec(text.slice(start, end));
    return action ? new YamlFault(start + action.index + action[0].lastIndexOf('{{'), HELM) : undefined;
  };
  let objects: Record<string, unknown>[];
  try {
    const [error] = document.errors;
    if (error) throw new YamlFault(error.pos[0], `this is not valid YAML or JSON: ${error.message}`);
    objects = unpack(values.ofDocument(document.contents));
  } catch (error) {
    throw helmFault() ?? error;
  }
  // A template whose actions are all within text is valid YAML.
  const templated = objects.some((object) => object.kind === 'Rollout' && HELM_VALUE.test(JSON.stringify(object)));
  if (templated) throw helmFault() ?? new YamlFault(start, HELM);
  return objects;
}

function unpack(value: unknown): Record<string, unknown>[] {
  if (Array.isArray(value)) return value.flatMap(unpack);
  if (!isRecord(value) || typeof value.kind !== 'string') return [];
  return value.kind.endsWith('List') && Array.isArray(value.items) ? unpack(value.items) : [value];
}
