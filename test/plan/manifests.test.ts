import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parseInput, parseManifests } from '../../src/manifests/manifests.ts';
import { readInput, readManifests } from '../../src/manifests/read.ts';
import { parseSection } from '../../src/manifests/syntax.ts';
import { planText, rollout, yaml } from './fixtures.ts';

const folder = mkdtempSync(join(tmpdir(), 'serin-'));
afterAll(() => rmSync(folder, { recursive: true }));

async function read(content: string | Buffer) {
  writeFileSync(join(folder, 'a.yaml'), content);
  return (await readManifests([join(folder, 'a.yaml')])).map(({ object }) => object);
}

const object = { kind: 'Rollout', spec: { replicas: 3, paused: false } };
const clean = 'kind: Rollout\nspec:\n  replicas: 3\n  paused: false\n';

test.for([
  ['clean', clean],
  ['CRLF and a BOM', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
  ['CR', `# a\r${clean.replaceAll('\n', '\r')}`],
  ['comments and empty documents', `# {{ .Values.x }}\n---\n---\n# b\n${clean}---\n\n...\n`],
  ['documents that are no objects', `a: b\n---\ntext\n---\n${clean}`],
  ['JSON with tabs', JSON.stringify(object, null, '\t')],
  ['files that were joined, each with its byte order mark', `\ufeffa: b\n---\n\ufeff${clean}`],
  ['a JSON array', JSON.stringify([object])],
  ['a List', JSON.stringify({ kind: 'List', items: [{ kind: 'RolloutList', items: [object] }] })],
  ['merge keys', 'kind: Rollout\nspec:\n  <<: [{replicas: 1, paused: false}, {paused: true}]\n  replicas: 3'],
  ['a directive', `%YAML 1.2\n---\n${clean}`],
  ['a stream of JSON', `{"a": {}}\n${JSON.stringify(object, null, 2)}\n{}`],
  [
    'anchors',
    'kind: List\nx: &a {replicas: 3, paused: false}\ny: &b {spec: *a}\nz: &a 1\nitems: [{<<: *b, kind: Rollout}]',
  ],
  ["YAML 1.1's booleans", clean.replace('false', 'no')],
  ['tabs on empty lines, and a very long key', `${clean}status:\n\t\nother:\n\t# a\n${'k'.repeat(1100)}:\n`],
  ['null fields', `${clean}  template:\nstatus: null\n`],
])('%s', async ([, text]) => {
  expect(await read(text)).toEqual([object]);
});

const laughs = (wrap) =>
  ['a0: &a0 {x: 1}', ...Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} ${wrap(`[*a${i}, *a${i}]`)}`)].join(
    '\n',
  );

test.for([
  ['a Helm value', 'kind: Rollout\nspec:\n  replicas: {{ .Values.n }}', /:3:13: this is an unrendered Helm template/],
  ['a Helm block', '{{- if $on }}\nkind: Rollout\n{{- end }}', /:1:1: this is an unrendered Helm template/],
  ['Helm within text', 'kind: Rollout\nimage: "web:{{ .Values.tag }}"', /:2:13: this is an unrendered Helm/],
  ['runaway aliases', laughs((list) => list), /:\d+:\d+: aliases expand past the limit/],
  ['runaway merges', laughs((list) => `{<<: ${list}}`), /aliases expand past the limit/],
  ['an alias within its anchor', 'a: &a [*a]', /:1:8: aliases expand past the limit/],
  ['an anchor in another document', 'a: &a 1\n---\nb: *a', /:3:4: \*a has no anchor/],
  ['deep nesting', '['.repeat(1e6), /:1:\d+: is nested deeper than the limit of 100/],
  ['too many tokens', '\n'.repeat(1e6 + 1), /goes on past the limit of 1000000 YAML tokens/],
  ['a duplicate key', `${clean}  replicas: 4`, /:5:3: the key "replicas" appears twice/],
  ['a missing ---', clean + clean, /:5:1: .* put a line of --- between objects/],
  ['bad syntax', 'a:\n\tb: "{{args.x}}"', /:2:1: this is not valid YAML or JSON: Tabs/],
  ['an unclosed quote', 'a: "b\nc: d\ne: "f"', /:1:\d: this is not valid YAML or JSON: Missing closing "quote/],
  ['an unquoted argument', 'a: {{args.x}}', /:1:5: a value that starts with \{\{ is read as a mapping; put quotes/],
  ['an infinite number', 'a: -.inf', /:1:4: -.inf is a number that JSON cannot hold/],
  ['a missing kind', 'apiVersion: argoproj.io/v1alpha1\nmetadata: {}', /:1:1: this object has no kind/],
  ['Helm in an analysis', 'kind: AnalysisTemplate\na: "{{args.a}}"\nb: x-{{ include "b" . }}', /:3:6: .* Helm/],
  ['a merge of text', 'a: {<<: b}', /:1:5: << merges only mappings/],
  ['UTF-16 without a byte order mark', Buffer.from(clean, 'utf16le'), /a.yaml: is neither UTF-8 text nor/],
  ['too large a file', '#'.repeat(8 * 2 ** 20 + 1), /a.yaml: is larger than the limit of 8 MiB/],
] as const)('refuses %s', async ([, content, message]) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('refuses a missing file', async () => {
  await expect(readManifests([join(folder, 'absent')])).rejects.toThrow('absent: no such file');
});

test('reads a folder at every depth, in order, each file once, and only what may be a manifest', async () => {
  const root = join(folder, 'tree');
  const names = ['b.yml', 'a/z.json', 'a/b/c.YAML', 'c.yaml', 'notes.txt', '.git/a.yaml', 'node_modules/a.yaml'];
  for (const name of names) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), JSON.stringify(object));
  }
  writeFileSync(join(root, 'tsconfig.json'), '// not: [YAML');
  symlinkSync(root, join(root, 'loop.yaml'));
  symlinkSync(join(root, 'notes.txt'), join(root, 'link.yaml'));
  const { files, manifests, faults } = await readInput([`${root}/./c.yaml`, root]);
  expect(files.map((file) => relative(root, file))).toEqual(['c.yaml', 'a/b/c.YAML', 'a/z.json', 'b.yml', 'link.yaml']);
  expect([manifests.length, faults]).toEqual([5, []]);
});

test.for([
  ['a: "b', 'invalid-yaml'],
  ['a: 1\na: 2', 'duplicate-key'],
  ['['.repeat(200), 'input-limit'],
  [laughs((list) => list), 'input-limit'],
  ['{{- if .Values.a }}\n---\n{{- end }}', 'unrendered-template'],
])('a bad document leaves the others readable: %#', ([bad, rule]) => {
  const { manifests, faults } = parseInput('a.yaml', `${clean}---\n${bad}\n---\nb: &b Job\nkind: *b`);
  expect(manifests.map(({ object }) => object.kind)).toEqual(['Rollout', 'Job']);
  expect(manifests[1].locate([]).line).toBe(bad.split('\n').length + 8);
  expect(faults).toMatchObject([{ rule }]);
});

test('many documents of runaway aliases end the file', () => {
  const { faults } = parseInput('a.yaml', `${laughs((list) => list)}\n---\n`.repeat(1000));
  expect(faults.length).toBeLessThan(12);
  expect(faults.at(-1).message).toContain('YAML tokens');
});

test('a merge key replaces what is above it, as in kubectl, and that is pointed out', () => {
  const { manifests, faults } = parseInput('a.yaml', 'kind: A\na: 1\nb: 2\n<<: {a: 3, b: 2}');
  expect(manifests[0].object).toEqual({ kind: 'A', a: 3, b: 2 });
  expect(faults).toMatchObject([{ rule: 'merge-order', where: { line: 4 }, message: expect.stringContaining('"a"') }]);
});

test("other tools' templates are text", async () => {
  const text = 'kind: Rollout\na: "{{args.name}}"\nb: |\n  {{- with secret "db" }}{{ .Data.user }}{{ end }}';
  expect(await read(text)).toMatchObject([{ a: '{{args.name}}' }]);
});

test('a field is located where it was written', () => {
  const text = '---\nbase: &base\n  replicas: 3\nkind: Rollout\nspec:\n  <<: *base\n  steps:\n    - a: 1\n    - b: 2\n';
  const [{ locate }] = parseManifests('a.yaml', text);
  const paths = [['spec', 'replicas'], ['spec', 'steps', 1, 'b'], ['spec', 'absent', 0], ['absent']];
  expect(paths.map(locate).map(({ line, column }) => `${line}:${column}`)).toEqual(['3:3', '9:7', '5:1', '4:1']);
});

test('a document that only kubectl reads does not spoil a plan', async () => {
  const text = yaml(rollout({ steps: [{ setWeight: 20 }] }));
  const loose = "---\nkind: CustomResourceDefinition\nspec:\n  - description: 'one\n    two'\n";
  expect(await planText(text + loose)).toEqual(await planText(text));
});

test('nodes keep their anchors, tags and offsets', () => {
  const text = `a: &a\n  - "b"\n  - 'c': !!int "1"\n  - *a\n  - &d {e: [f, !!str 2], <<: *a}\n? g\n: h\n  i\n`;
  const nodes = parseSection({ text, offset: 7 }, { tokens: 1000 });
  expect(nodes).toMatchObject([{ offset: 7, items: { length: 4 } }]);
  const flow = [
    { text: 'e' },
    { items: [{ isText: false }, { text: '2', isText: true }] },
    { text: '<<' },
    { name: 'a' },
  ];
  const list = [
    { text: 'b', isText: true, offset: 17 },
    {
      type: 'mapping',
      items: [
        { text: 'c', isText: true },
        { text: '1', isText: false },
      ],
    },
    { type: 'alias', name: 'a', offset: 7 + text.indexOf('*a') },
    { type: 'mapping', anchor: 'd', items: flow },
  ];
  expect(nodes).toMatchObject([
    { items: [{ text: 'a' }, { anchor: 'a', items: list }, { text: 'g' }, { text: 'h i' }] },
  ]);
});

test('of a document that has been read, only the keys and values count toward the limit', () => {
  const budget = { tokens: 100 };
  parseSection({ text: '# a\n\nb: [1, 2]\n', offset: 0 }, budget);
  expect(budget.tokens).toBe(95);
});
