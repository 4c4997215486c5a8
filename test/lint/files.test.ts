import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { lint } from '../../src/lint/lint.ts';
import { readInput } from '../../src/manifests/read.ts';
import { hpa, lintTexts, object, rollout, routed, said, service, template, yaml } from './fixtures.ts';

const root = mkdtempSync(join(tmpdir(), 'serin-'));
afterAll(() => rmSync(root, { recursive: true }));

/** Lints a new folder of these files. */
async function lintFolder(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(root, 'a'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const { findings } = await lint(await readInput([folder]));
  return findings.map((finding) => ({ ...finding, file: relative(folder, finding.file) }));
}

const where = (findings) => findings.map(({ file, rule }) => `${file} ${rule}`);

const faulty = [routed({ maxSurge: 1, stepz: [] }), service('stable', 'other')];
const clean = yaml(...faulty);
const merged = clean
  .replace('spec:\n', 'x-cap: &cap\n  maxSurge: 1\nspec:\n')
  .replace('      maxSurge: 1\n', '      <<: *cap\n')
  .replace('matchLabels:', 'matchLabels: &labels')
  .replace(/ labels:\n +app: web/, ' labels: *labels');
const loose = "kind: CustomResourceDefinition\nspec:\n  - description: 'one\n    two'\n---\n";

test.for([
  ['CRLF and a BOM', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
  ['comments and empty documents', `# é 😀\n---\n\n---\n${clean.replaceAll('\n', ' # a\n# b\n')}---\n`],
  ['anchors and merge keys', merged],
  ['a List', stringify({ apiVersion: 'v1', kind: 'List', items: faulty })],
  ['JSON', JSON.stringify({ kind: 'List', items: faulty }, null, '\t')],
  ['JSON on one line', `\ufeff${JSON.stringify(faulty)}`],
  ['a loosely indented document', loose + clean],
])('%s: the same findings, each at its field', async ([, text]) => {
  const findings = await lintFolder({ 'a.yaml': text });
  expect(said(findings)).toEqual(said(await lintTexts({ 'a.yaml': clean })));
  const lines = text.replace('\ufeff', '').split('\n');
  const words = findings.map(({ line, column }) => /^"?(\w+)/.exec(lines[line - 1].slice(column - 1))?.[1]);
  expect(words).toEqual(['maxSurge', 'stepz', 'selector']);
});

const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');

test.for([
  ["UTF-16, as PowerShell's > writes it", utf16(clean)],
  ['big-endian UTF-16', utf16(clean).swap16()],
  ['a comment in Latin-1', Buffer.from(`${clean}# Grüße\n`, 'latin1')],
] as const)('%s: the same findings in the same places', async ([, bytes]) => {
  const findings = await lintFolder({ 'a.yaml': bytes });
  expect(findings).toEqual(await lintFolder({ 'a.yaml': clean }));
  expect(findings).toHaveLength(3);
});

test('a value in Latin-1 is pointed out', async () => {
  const text = yaml(rollout({}, {}, { annotations: { owner: 'Jürgen' } }));
  expect(await lintFolder({ 'a.yaml': Buffer.from(text, 'latin1') })).toMatchObject([
    { rule: 'lost-character', severity: 'warning', line: 6 },
  ]);
});

test('a kustomization in UTF-16 still tells which files are patches', async () => {
  const patch = yaml(object('argoproj.io/v1alpha1', 'Rollout', 'web', { replicas: 3 }));
  expect(await lintFolder({ 'a.yaml': patch, 'kustomization.yaml': utf16('patches: [{path: a.yaml}]') })).toEqual([]);
});

test.for([
  ['an empty file', { 'a.yaml': '' }, ['empty-input']],
  ['comments alone', { 'a.yaml': '---\n# Source: web/templates/a.yaml\n# kind: Rollout\n' }, ['empty-input']],
  ['an empty file beside a manifest', { 'a.yaml': '', 'b.yaml': yaml(service('web')) }, []],
  ["another tool's settings", { 'values.yaml': 'replicas: 3' }, []],
] as const)('named files: %s', async ([, files, expected]) => {
  const folder = mkdtempSync(join(root, 'a'));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const { findings } = await lint(await readInput(Object.keys(files).map((name) => join(folder, name))));
  expect(findings.map(({ rule }) => rule)).toEqual(expected);
});

test('a folder without manifests is an error', async () => {
  expect(await lintFolder({ 'notes.txt': 'a' })).toMatchObject([{ rule: 'empty-input', severity: 'error' }]);
});

test('a bad file or document hides nothing', async () => {
  const bad = yaml(rollout({ steps: [{ setWeight: 120 }] }));
  const findings = await lintFolder({
    'a.yaml': Buffer.from('kind: Rollout', 'utf16le'),
    'b.yaml': 'kind: Rollout\nspec:\n  replicas: {{ .Values.n }}',
    'c.yaml': `kind: "A\n---\n${bad}`,
    'd.yaml': '#'.repeat(8 * 2 ** 20 + 1),
    'e.yaml': bad,
  });
  expect(where(findings)).toEqual([
    'a.yaml unreadable-file',
    'b.yaml unrendered-template',
    'c.yaml invalid-yaml',
    'c.yaml invalid-spec',
    'd.yaml input-limit',
    'e.yaml invalid-spec',
  ]);
});

describe('objects of one name', () => {
  const web = yaml(rollout({ stableService: 'web', steps: [{ setWeight: 10 }] }));
  const wrong = yaml(service('web', 'other'));
  test.for([
    ['in a file beside it', { 'a/r.yaml': web, 'a/s.yaml': wrong }, ['a/s.yaml unusable-object']],
    ['in a shared folder', { 'a/r.yaml': web, 'shared/s.yaml': wrong }, ['shared/s.yaml unusable-object']],
    ['the nearest counts', { 'a/r.yaml': web, 'a/s.yaml': yaml(service('web')), 's.yaml': wrong }, []],
    ['a tie finds nothing', { 'r.yaml': web, 's.yaml': yaml(service('web')), 't.yaml': wrong }, []],
    ["another Rollout's", { 'a/r.yaml': web, 'b/r.yaml': yaml(rollout()), 'b/s.yaml': wrong }, []],
    [
      'one autoscaler for each environment',
      { 'dev/r.yaml': web, 'dev/h.yaml': yaml(hpa({ maxReplicas: 2 })), 'prod/r.yaml': web },
      ['dev/r.yaml share-far-from-weight'],
    ],
  ] as const)('%s', async ([, files, expected]) => expect(where(await lintFolder(files))).toEqual(expected));
});

describe('Kustomize patches', () => {
  const part = (spec) => yaml(object('argoproj.io/v1alpha1', 'Rollout', 'web', spec));
  const resize = part({ replicas: 3 });
  const refused = ['invalid-spec', 'invalid-spec', 'invalid-spec'];
  test.for([
    ['that cannot be told', { 'a.yaml': resize }, refused],
    ['that is listed as a resource', { 'a.yaml': resize, 'kustomization.yaml': 'resources: [a.yaml]' }, refused],
    ['that is listed', { 'p/a.yaml': resize, 'kustomization.yaml': 'patches: [{path: p/a.yaml}, {patch: x}]' }, []],
    ['that is listed the old way', { 'a.yaml': resize, 'kustomization.yml': 'patchesStrategicMerge: [./a.yaml]' }, []],
    ['that is named so', { 'replicas-patch.yaml': resize }, []],
    ['with a directive', { 'a.yaml': part({ strategy: { $patch: 'replace' } }) }, []],
    ['beside its base', { 'base/a.yaml': yaml(rollout()), 'prod/a.yaml': resize }, []],
    ['that completes its base', { 'a.yaml': yaml(rollout({}, { strategy: null })), 'patch.yaml': resize }, []],
    ['with a slip', { 'patch.yaml': part({ replica: 3, paused: 'a' }) }, ['unknown-field', 'invalid-spec']],
  ] as const)('%s', async ([, files, expected]) => {
    expect((await lintFolder(files)).map(({ rule }) => rule)).toEqual(expected);
  });
});

test('no value in any field makes lint fail', async () => {
  const steps = [
    { setCanaryScale: { replicas: 1 } },
    { setWeight: 50 },
    { analysis: { templates: [{ templateName: 'health' }] } },
  ];
  const ingress = object('networking.k8s.io/v1', 'Ingress', 'web', { rules: [{ http: { paths: [] } }] });
  const autoscaler = hpa({ maxReplicas: 5, metrics: [{ resource: { name: 'cpu' } }] });
  const objects = [
    routed({ steps }),
    service('stable'),
    ingress,
    autoscaler,
    template({ count: 1 }, { args: [{ name: 'a' }] }),
  ];
  const pathsIn = (value) =>
    typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])])
      : [];
  const change = fc.tuple(
    fc.constantFrom(...pathsIn(objects)),
    fc.constantFrom(null, [], [null], {}, '', 'a', -1, 0, 1e9, 0.5, true),
  );
  const texts = fc.sample(change, { seed: 1, numRuns: 120 }).map(([path, value]: any, i) => {
    const changed = structuredClone(objects);
    path.slice(0, -1).reduce((parent, key) => parent[key], changed)[path.at(-1)] = value;
    return [`${i}/a.json`, JSON.stringify(changed)];
  });
  const findings = await lintTexts(Object.fromEntries(texts));
  expect(findings.filter(({ rule }) => rule === 'lint-failure')).toEqual([]);
  expect(findings.length).toBeGreaterThan(120);
});

test('the examples have no errors', async () => {
  const { findings, objects } = await lint(await readInput(['examples']));
  expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(objects).toBeGreaterThan(3);
});

test.runIf(process.env.SERIN_MANIFESTS)('public manifests are read and linted to the end', async () => {
  const input = await readInput([process.env.SERIN_MANIFESTS]);
  const { findings, objects } = await lint(input);
  expect([input.faults, findings.filter(({ rule }) => rule === 'lint-failure')]).toEqual([[], []]);
  expect(objects).toBeGreaterThanOrEqual(input.files.length);
});
