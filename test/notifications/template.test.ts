import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { Budget } from '../../src/lang/expr/values/limits.ts';
import { FUNCTIONS } from '../../src/lang/template/functions/index.ts';
import { TIME_VARIABLE } from '../../src/lang/template/functions/times.ts';
import { type Format, parseTemplate, renderTemplate, TemplateError } from '../../src/lang/template/index.ts';
import { CASES, ROLLOUT } from './cases.ts';

const DATA = { rollout: ROLLOUT, time: TIME_VARIABLE };
const SEEDED = { seed: 12, numRuns: process.env.SERIN_FULL ? 15_000 : 1000 };

const render = (source: string, data: unknown = DATA, format?: Format) =>
  renderTemplate(parseTemplate(source), { data, now: 0, budget: new Budget() }, format);

test.each(CASES)('%s', (source, result) => expect(render(source)).toBe(result));

test.each([
  ['a\n {{.a', 'at line 2, column 6, the template ends where }} should be'],
  ['{{if .a}}b', 'the template ends where {{end}} should be'],
  ['a{{end}}', 'at line 1, column 4, there is end where'],
  ['{{}}', 'there is }} where a value should be'],
  ['{{.labels.app-name}}', 'read a key that has a dash with index'],
  ['{{tojson .a}}', 'tojson is not a function; write toJson'],
  ['{{env "HOME"}}', 'env is not a function'],
  ['{{/* a }}', 'a comment is never closed'],
  ['{{break}}', 'outside any {{range}}'],
  ['{{$a}}', '$a is not defined'],
  ['{{upper}}', 'upper takes 1 argument, not 0'],
  ['{{.rollout.kind.a}}', 'a string has no field a'],
  ['{{.rollout.kind 1}}', 'not a function'],
  ['{{index (list 1) 1}}', 'index goes outside a list of 1'],
  ['{{div 1 0}}', 'divides by zero'],
  ['{{lt 1 "a"}}', 'cannot compare a number with a string'],
  ['{{set .rollout "a" 1}}', 'changes only a map that dict'],
])('refuses %j', (source, message) => expect(() => render(source)).toThrow(message));

test('reaches nothing that is inherited, and changes no prototype', () => {
  const reads =
    '{{.rollout.constructor}}{{index .rollout "__proto__"}}{{get .rollout "toString"}}{{hasKey . "valueOf"}}';
  expect(render(reads)).toBe('<no value><no value>false');
  expect(render('{{set (dict) "__proto__" (dict "polluted" 1)}}')).toBe('map[__proto__:map[polluted:1]]');
  expect(({} as any).polluted).toBeUndefined();
  expect(() => render('{{now.constructor}}')).toThrow('has no method');
  expect(() => render('{{constructor}}')).toThrow('not a function');
});

test.each(
  [
    '{{range 9999}}{{range 9999}}{{end}}{{end}}',
    '{{repeat 1000000000 "a"}}',
    '{{until 1000000000}}',
    '{{$a := "aa"}}{{range 99}}{{$a = print $a $a}}{{end}}',
    '{{$a := list}}{{range 99}}{{$a = list $a $a}}{{end}}',
    '{{$d := dict}}{{set $d "a" $d}}',
    '{{$a := repeat 99999 "a"}}{{replace "a" $a $a}}',
    '{{$a := repeat 99999 "a"}}{{range 99}}{{$a}}{{end}}',
    '{{regexFindAll "a*b|a" (repeat 20000 "a") -1}}',
    '{{define "a"}}{{template "a"}}{{end}}{{template "a"}}',
    `{{${'('.repeat(5000)}}}`,
    '{{if 1}}'.repeat(5000),
    `{{if 0}}${'{{else if 0}}'.repeat(4000)}`,
    'a'.repeat(70_000),
  ].map((source) => ({ source })),
)('bounds the work of $source', ({ source }) => {
  expect(() => render(source)).toThrow(/more than|too deeply|longer than/);
});

describe('values stay text', () => {
  const hostile = fc.string({
    unit: fc.constantFrom(...'"\\\n\t\0{}[],:#&*- \'an1u<é😀'.split(/(?:)/u)),
    maxLength: 12,
  });
  const holds = (source: string, format: Format, expected: (m: string) => unknown) =>
    fc.assert(
      fc.property(
        hostile,
        (m) =>
          void expect((format === 'yaml' ? parseYaml : JSON.parse)(render(source, { m }, format))).toEqual(expected(m)),
      ),
      { seed: 12, numRuns: 200 },
    );

  test.each([
    '{"a": "<{{.m}}>"}',
    '{"a": {{print "<" .m ">" | toJson}}}',
    '{"a": {{print "<" .m ">" | quote}}}',
    '{"a": {{print "<" .m ">"}}}',
    '{"a": "{{print "<" .m ">" | toJson | trimAll "\\""}}"}',
    '{{$a := print "<" .m ">" | toJson}}{{with $a}}{"a": {{.}}}{{end}}',
    '{{printf "{\\"a\\": \\"<%s>\\"}" .m}}',
    '{{dict "a" (print "<" .m ">") | toJson}}',
    '{"a": "<{{.no | default .m}}>"}',
    '{"a": "<{{regexReplaceAll "\\\\|" (print "|" .m) ""}}>"}',
  ])('in %s', (source) => holds(source, 'body', (m) => ({ a: `<${m}>` })));

  test('in YAML', () =>
    holds('- a: x{{print "<" .m}}\n  b: "{{print "<" .m}}"', 'yaml', (m) => [{ a: `x<${m}`, b: `<${m}` }]));

  test('in YAML that a template quotes, or escapes in part', () => {
    const source = '- a: {{quote .m}}\n  b: "{{.m | replace "\\n" "\\\\n"}}"';
    const m = 'a\n", c: "d';
    expect(parseYaml(render(source, { m }, 'yaml'))).toEqual([{ a: m, b: m }]);
  });

  test('that a template escapes by hand are not escaped twice, and get what it forgot', () => {
    const source = '{"a": "{{.m | replace "\\n" "\\\\n"}}", "b": "{{list 1 2 | join "\\\\n"}}"}';
    expect(JSON.parse(render(source, { m: 'a\n"' }, 'json'))).toEqual({ a: 'a\n"', b: '1\n2' });
  });

  test('but numbers, JSON and literal commas are written as they are', () => {
    const source = '[{{.n}}, {{.json}}{{ternary "," "" true}} {{.no}}]';
    expect(render(source, { n: 1, json: '{"a": 1}' }, 'json')).toBe('[1, {"a": 1}, null]');
  });

  test('and a body that is not JSON is left alone', () => {
    expect(render('[{{.m}}] said "{{.m}}"', { m: 'a"b' }, 'body')).toBe('[a"b] said "a"b"');
  });

  test('in HTML', () => {
    expect(render('<b>{{.m}}{{html .m}}{{"<br>"}}</b>', { m: '<' }, 'html')).toBe('<b>&lt;&lt;<br></b>');
    expect(render('{{printf "<b>%s%q</b>" .m .m}}', { m: '<' }, 'html')).toBe('<b>&lt;&#34;&lt;&#34;</b>');
  });
});

describe('fuzzing', () => {
  const atom = fc.constantFrom(
    ...'. $ $a .rollout .rollout.spec.replicas .rollout.status.message .rollout.spec.template.spec.containers .no .time.Now now nil true 0 1 -1 2.5 1e9 1e300 "" "a" "%d%s%9.2f" "(" "\\\\" "1h" "__proto__" "2006-01-02"'.split(
      ' ',
    ),
  );
  const name = fc.constantFrom(...Object.keys(FUNCTIONS));
  const { list } = fc.letrec<any>((tie) => ({
    operand: fc.oneof(
      { maxDepth: 3 },
      atom,
      atom,
      fc.tuple(tie('call'), fc.constantFrom('', '', '.a', '.Unix')).map(([call, field]) => `(${call})${field}`),
    ),
    call: fc.tuple(name, fc.array(tie('operand'), { minLength: 4, maxLength: 4 })).map(([name, args]) => {
      return [name, ...args.slice(0, FUNCTIONS[name].parameters.length)].join(' ');
    }),
    node: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom('a', '"', '{"a": ', '\\', '\n'),
      fc.tuple(fc.constantFrom('', '', '$a = ', '1 | '), tie('call')).map(([start, call]) => `{{${start}${call}}}`),
      fc
        .tuple(fc.constantFrom('if', 'with', 'range'), tie('operand'), tie('list'))
        .map(([word, on, body]) => `{{${word} ${on}}}${body}{{end}}`),
    ),
    list: fc.array(tie('node'), { maxLength: 3 }).map((nodes) => nodes.join('')),
  }));
  const pieces =
    '{{|{{|}}|}}|{{- | -}}|/*|*/|(|)| | |"|`|\'|\\|.|$|:=|=|,|if|else|end|range|with|define|block|template|break|a|1|"a"|len|\ud800|\n';
  const soup = fc.array(fc.constantFrom('|', ...pieces.split('|')), { maxLength: 20 }).map((parts) => parts.join(''));
  const cut = fc
    .tuple(fc.constantFrom(...CASES), fc.nat(80), fc.nat(3), soup)
    .map(([[source], at, length, more]) => source.slice(0, at) + more.slice(0, 3) + source.slice(at + length));
  const formats = fc.constantFrom<Format>('text', 'json', 'body', 'yaml', 'html');

  test.each([
    ['well-formed templates', list.map((body) => `{{$a := 1}}${body}`)],
    ['scraps of syntax', soup],
    ['damaged templates', cut],
  ])('%s render or are refused with a place, and leave their data alone', { timeout: 300_000 }, (_, sources) => {
    const [data, outcomes] = [structuredClone(DATA), { rendered: 0, refused: 0 }];
    const property = fc.property(sources as fc.Arbitrary<string>, formats, (source, format) => {
      try {
        render(source, data, format);
        outcomes.rendered++;
      } catch (error) {
        if (!(error instanceof TemplateError && error.message.startsWith('at line'))) throw error;
        outcomes.refused++;
      }
    });
    fc.assert(property, SEEDED);
    expect(data).toEqual(DATA);
    expect(Math.min(outcomes.rendered, outcomes.refused)).toBeGreaterThan(SEEDED.numRuns / 20);
  });
});
