// Random expressions and results, for fuzzing.
import fc from 'fast-check';
import { BUILTINS } from '../../../src/lang/expr/builtins/index.ts';

const OPERATORS = '+ - * / % ** ^ .. == != < <= > >= && || and or ?? in matches contains startsWith endsWith'.split(
  ' ',
);
const LITERALS = [
  '0',
  '1',
  '2',
  '-1',
  '0.5',
  '1e3',
  '"a"',
  '""',
  '"1"',
  '"a,b"',
  'true',
  'false',
  'nil',
  '[]',
  '[3, 1, 2]',
];
const EXTREMES = ['1e300', '9007199254740991', '(0/0)', 'now()', 'duration("1h")', '"__proto__"', '"("'];
const NAMES = ['a', 'b', 'constructor', '__proto__', 'length'];

const pick = (choices: readonly string[]) => fc.constantFrom(...choices);
const spelt = (parts: TemplateStringsArray, ...holes: fc.Arbitrary<string>[]) =>
  fc.tuple(...holes).map((texts) => String.raw(parts, ...texts));

/** Mostly well formed, and often ill typed. */
export const expressions = fc.letrec<{ any: string }>((tie) => {
  const any = tie('any');
  const call = fc.constantFrom(...Object.entries(BUILTINS)).chain(([name, { least, most, predicate }]) => {
    const argument = (i: number) => (predicate && i === 1 ? spelt`# ${pick(OPERATORS)} ${any}` : any);
    const count = fc.integer({ min: least, max: Math.min(most, 3) });
    const args = count.chain((length) => fc.tuple(...Array.from({ length }, (_, i) => argument(i))));
    return args.map((texts) => `${name}(${texts.join(', ')})`);
  });
  return {
    any: fc.oneof(
      { maxDepth: 4, depthSize: 'medium' },
      { weight: 6, arbitrary: pick([...LITERALS, ...EXTREMES, 'result', 'result', 'result']) },
      { weight: 3, arbitrary: spelt`${any} ${pick(OPERATORS)} ${any}` },
      { weight: 4, arbitrary: call },
      spelt`(${any})`,
      spelt`${pick(['!', 'not ', '-'])}${any}`,
      spelt`(${any} ? ${any} : ${any})`,
      spelt`(${any})${pick(['.', '?.'])}${pick([...NAMES, 'Year()', 'Seconds()', 'Add(duration("1h") * 1e300)'])}`,
      spelt`(${any})[${any}${pick(['', ':', ':2'])}]`,
      spelt`[${any}, ${any}]`,
      spelt`{${pick(NAMES)}: ${any}}`,
      spelt`(let x = ${any}; [x, x])`,
    ),
  };
}).any;

const PIECES = [
  ...OPERATORS,
  ...LITERALS,
  ...'()[]{}.,:;?#|"\'`\\=',
  '?.',
  'let',
  'if',
  'else',
  'not',
  'all',
  '/*',
  '//',
  'result',
];

/** Mostly ill formed. */
export const soup = fc.oneof(
  fc.array(pick(PIECES), { maxLength: 12 }).map((pieces) => pieces.join(' ')),
  fc.array(pick(PIECES), { maxLength: 12 }).map((pieces) => pieces.join('')),
  fc.string({ unit: 'binary' }),
  fc
    .tuple(expressions, fc.nat(40), pick(['', ...PIECES]))
    .map(([text, at, piece]) => text.slice(0, at) + piece + text.slice(at + 1)),
);

export const results = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.double(), fc.array(fc.double(), { maxLength: 3 }));
