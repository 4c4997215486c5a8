// Compares what Serin reads from a text with what kubectl does, offline.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseManifests } from '../../src/manifests/manifests.ts';
import { binary, whyMissing } from '../rig/binaries.ts';

const SCALARS =
  `0755 0o17 0O7 08 0x1F -0X1f 0b11 1_000 1_ _1 0_7 1e3 12e03 1e 1e999 1.0 1. +1 -0 .5 -.5 +.5e1 ._5 .5_5 1_0.5
  1.2.3 1:30 2024-01-01 2024-01-01T00:00:00Z 123456789012345678901 ~ Null nULL TRUE tRue y N Yes oFF Off = + -x .infinite
  "1" 'no' 25% 10m`.split(/\s+/);

const SPECS = [
  `[${SCALARS.join(', ')}]`,
  '[!!str 1, !!int "1", !!bool "yes", !mine 1]',
  '{on: a, 010: b, 1.50: c, "<<": {d: 1}}',
  '{a: 3, <<: [{a: 1, b: 1}, {b: 2}]}',
  '{<<: {a: 1, b: 1}, <<: {a: 2}, b: 2}',
  "\n  - a: 'one\n    two\n\n  three'\n    b: 1\n  - c",
  '\n  a: [\n1,\n  two\nwords\n]\n  b: {\n  c: "x\ny"\n  }\n  d: |\n    e\n  f: 1',
  '\n  a: "x"# comment\n  b: [1]# comment',
  '\r\n  a: |\r\n    one\r\n    two\r\n  b: >-\r\n    one\r\n    two\r\n  c: "one\r\n  two"\r',
];

async function expectSameReading(input: string) {
  const args = ['annotate', '--local', `--kubeconfig=${devNull}`, '-f', '-', 'a=b', '-o', 'jsonpath={.spec}{"\\n"}'];
  const lines = execFileSync(await binary('kubectl'), args, { input, encoding: 'utf8', maxBuffer: 2 ** 28 });
  const withoutNulls = function (_key, value) {
    return value === null && !Array.isArray(this) ? undefined : value;
  };
  const specs = lines.split('\n').flatMap((line) => (line ? [JSON.parse(line, withoutNulls)] : []));
  expect(parseManifests('a.yaml', input).flatMap(({ object }) => (object.spec ? [object.spec] : []))).toEqual(specs);
}

describe.skipIf(whyMissing(['kubectl']))('as kubectl reads it', { timeout: 600_000 }, () => {
  test('scalars, merges and loose indentation', () =>
    expectSameReading(
      SPECS.map((spec) => `apiVersion: a/v1\nkind: A\nmetadata: {name: a}\nspec: ${spec}\n`).join('---\n'),
    ));

  const files = [process.env.SERIN_ROUTER_CRDS, process.env.SERIN_MANIFESTS]
    .flatMap((folder) => (folder ? readdirSync(folder).map((name) => join(folder, name)) : []))
    .filter((file) => /\.ya?ml$/.test(file));
  test.for(files)('%s', (file) => expectSameReading(readFileSync(file, 'utf8')));
});
