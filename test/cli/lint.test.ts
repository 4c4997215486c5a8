import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { describe, expect, test } from 'vitest';
import { sarifOf } from '../../src/cli/lint/sarif.ts';
import { renderFindings } from '../../src/cli/lint/text.ts';
import { jsonSchema } from '../../src/lint/schema.ts';
import { readManifests } from '../../src/manifests/read.ts';
import { rollout, routed, service, template, yaml } from '../lint/fixtures.ts';
import { SERIN } from '../suite/program.ts';

function serin(args: string[], input = ''): Promise<{ stdout: string; stderr: string; code: number }> {
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [...SERIN, ...args], (_, stdout, stderr) =>
      resolve({ stdout, stderr, code: child.exitCode }),
    );
    child.stdin.end(input);
  });
}

const finding = {
  file: 'a b/#1.yaml',
  line: 3,
  column: 5,
  severity: 'error',
  rule: 'invalid-spec',
  message: 'a',
} as const;

describe('the command', { timeout: 60_000 }, () => {
  test('exits 1 on an error, and prints JSON', async () => {
    const { stdout, code } = await serin(
      ['lint', '-f', 'absent.yaml', '-', '-o', 'json'],
      yaml(routed({ maxSurge: 1 })),
    );
    const message = expect.any(String);
    expect(JSON.parse(stdout)).toEqual({
      findings: [
        { file: 'absent.yaml', line: 1, column: 1, severity: 'error', rule: 'unreadable-file', message },
        { file: '<stdin>', line: 25, column: 7, severity: 'warning', rule: 'ignored-cap', message },
      ],
    });
    expect(code).toBe(1);
  });

  test('exits 0 on a warning, and on an error that is ignored', async () => {
    const input = yaml(routed({ maxSurge: 1 }, {}, { appMesh: {} }));
    const { stdout, code } = await serin(['lint', '-', '--ignore', 'unsupported-feature,single-pod'], input);
    expect(stdout).toMatch(
      /^<stdin>:\d+:7: warning: .* \[ignored-cap\]\n\nChecked 1 object in 1 file: 0 errors, 1 warning.\n$/,
    );
    expect(code).toBe(0);
  });

  test('exits 1 on empty input, as from a helm template that failed', async () => {
    const { stdout, code } = await serin(['lint', 'examples/deployment.yaml', '-']);
    expect([code, stdout]).toEqual([1, expect.stringMatching(/<stdin>:1:1: error: holds no .* \[empty-input\]/)]);
    expect((await serin(['lint', '-'], 'Error: no chart\n')).code).toBe(1);
    expect((await serin(['lint', '-'], 'apiVersion: v1\nkind: List\nitems: []\n')).code).toBe(0);
  });

  test('refuses an unknown rule', async () => {
    expect(await serin(['lint', '-', '--ignore', 'a'])).toMatchObject({
      stderr: expect.stringContaining('no-effect'),
      code: 1,
    });
  });
});

test("a user's text cannot act on the terminal", () => {
  const findings = [{ ...finding, file: 'a\nb', message: '\u001b[2J' }];
  const [line] = renderFindings({ findings, objects: 1 }, 1, (_, text) => text);
  expect(line).toBe('a\\u000ab:3:5: error: \\u001b[2J [invalid-spec]');
});

describe('SARIF', () => {
  const log: any = sarifOf(
    [
      { ...finding, message: '{0} [a](b)' },
      { ...finding, file: '/else where/a.yaml' },
    ],
    '1.0.0',
  );

  test('has rules, URIs and plain messages', () => {
    const [{ tool, results }] = log.runs;
    expect(tool.driver.rules[results[0].ruleIndex].id).toBe('invalid-spec');
    expect(results[0].message.text).toBe('{{0}} [a] (b)');
    const region = { startLine: 3, startColumn: 5 };
    expect(results.map(({ locations }) => locations[0].physicalLocation)).toEqual([
      { artifactLocation: { uri: 'a%20b/%231.yaml' }, region },
      { artifactLocation: { uri: 'file:///else%20where/a.yaml' }, region },
    ]);
  });

  test.runIf(process.env.SERIN_SARIF_SCHEMA)("is valid by OASIS's schema", () => {
    // It is written in draft 4, which says nothing here that draft 7 reads differently.
    const { $schema: _, id: _id, ...schema } = JSON.parse(readFileSync(process.env.SERIN_SARIF_SCHEMA, 'utf8'));
    const validate = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: false }).compile(schema);
    expect([log, sarifOf([], '1.0.0'), { ...log, version: '2' }].map((each) => validate(each))).toEqual([
      true,
      true,
      false,
    ]);
  });
});

test('the JSON Schema takes the examples and other kinds, and refuses slips', { timeout: 60_000 }, async () => {
  const validate = new Ajv({ validateFormats: false, code: { optimize: false } }).compile(jsonSchema());
  const examples = (await readManifests(['examples'])).map(({ object }) => object);
  expect([...examples, service('web'), template()].filter((object) => !validate(object))).toEqual([]);
  const slips = [
    rollout({ steps: [{ setWieght: 1 }] }),
    rollout({}, { template: { spec: { containers: [{ env: [{ name: 'A', value: 1 }] }] } } }),
    ...['AnalysisTemplate', 'ClusterAnalysisTemplate', 'AnalysisRun', 'Experiment'].map((kind) => ({
      ...template({ a: 1 }),
      kind,
    })),
  ];
  expect(slips.filter((object) => validate(object))).toEqual([]);
});
