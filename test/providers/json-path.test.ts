import { execFile } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { compileJsonPath } from '../../src/providers/built-in/web/json-path.ts';
import { binary, whyMissing } from '../rig/binaries.ts';
import { FULL } from '../suite/full.ts';

const items = [
  { name: 'a.b', 'up-time': 1.5, ok: false, limit: 2.5, tags: [] },
  { name: 'c, d', 'up-time': 2.5, ok: true, limit: 2.5, tags: ['x'], extra: { deep: 7 }, status: 'bad' },
];
const document = {
  apiVersion: 'example.com/v1',
  kind: 'Reply',
  data: { ok: true, none: null },
  items,
  one: { only: 9 },
  a: { b: 'nested' },
  'a.b': 'dotted',
  'a b': 'spaced',
  'count(*)': 6,
  'example.com/rate': 3,
  '5xx': 4,
  größe: 5,
};

/** Undefined where there is no value, or an error. */
const AS_KUBERNETES: [string, unknown][] = [
  ['{$}', document],
  ['{}', document],
  ['{$.data.ok}', true],
  ['{.data.ok}', true],
  ['{ @.data .ok }\n', true],
  ['{$.data.none}', null],
  ["{$['data']['ok']}", true],
  ["{$['a.b']}", 'nested'],
  ["{$['a\\.b']}", 'dotted'],
  ["{$['example.com/rate']}", undefined],
  ['{$.example\\.com/rate}', 3],
  ['{$.a\\ b}', 'spaced'],
  ['{$.count(*)}', 6],
  ['{$.5xx}', 4],
  ['{$.größe}', 5],
  ['{$.items[1].up-time}', 2.5],
  ['{$.items[].name}', 'a.b'],
  ['{$.items[-1].ok}', true],
  ['{$.items[-1:].ok}', true],
  ['{$.items[::2].extra}', undefined],
  ['{$.items[1,0].ok}', true],
  ['{$.items[*].name}', 'a.b'],
  ['{$.items[*].status}', 'bad'],
  ["{$.items[*]['status','name']}", 'bad'],
  ['{$.one.*}', 9],
  ["{$.one['*']}", 9],
  ['{$..deep}', 7],
  ['{$..extra..deep}', 7],
  ['{$.items[?(@.name=="a.b")].up-time}', 1.5],
  ["{$.items[?(@.name == 'c, d')].up-time}", 2.5],
  ['{$.items[?(.name=="\\u0061.b")].ok}', false],
  ['{$.items[?(@.up-time>1.5)].name}', 'c, d'],
  ['{$.items[?(@.up-time<=1.5)].name}', 'a.b'],
  ['{$.items[?(@.up-time>=@.limit)].name}', 'c, d'],
  ['{$.items[?($.limit==$.up-time)].name}', 'c, d'],
  ['{$.items[?(@.ok!=false)].name}', 'c, d'],
  ['{$.items[?(@.tags[*]!="y")].name}', 'c, d'],
  ['{$.items[?(@.status!="ok")].name}', undefined],
  ['{$.items[?(@.extra)].name}', 'c, d'],
  ['{range .items[*]}{.name}{"\\n"}{end}', 'a.b'],
  ['{.a.b} of {.5xx}', 'nested'],
  ['{$.missing}', undefined],
  ['{$.items[2]}', undefined],
  ['{$.items.length}', undefined],
  ['{$.constructor}', undefined],
  ['{$.data.__proto__}', undefined],
];

/** Kubernetes' library fails on these, though only one thing can be meant. */
const BEYOND_KUBERNETES: [string, unknown][] = [
  ['{$.items.[1].ok}', true],
  ['{$["a b"]}', 'spaced'],
  ['{$.items[0:9].name}', 'a.b'],
  ['{$.items[*].tags[0]}', 'x'],
  ['{$.items[?(@.status=="bad")].name}', 'c, d'],
  ['{$.items[?(@.up-time>2)].name}', 'c, d'],
];

function serinsValue(path: string): unknown {
  const pick = compileJsonPath(path);
  try {
    return pick(document);
  } catch {
    return undefined;
  }
}

test.each([...AS_KUBERNETES, ...BEYOND_KUBERNETES, ['$.data.ok', true], [' {.data.ok}', true]])('%j', (path, value) => {
  expect(serinsValue(path)).toEqual(value);
});

// kubectl has the library that Argo Rollouts uses, and with this flag is as strict. It reads a file, and asks no server.
describe.runIf(FULL && !whyMissing(['kubectl']))('kubectl', () => {
  test.each([...AS_KUBERNETES, ...BEYOND_KUBERNETES.map(([path]) => [path, undefined])])('%j', async (path, value) => {
    const flags = ['--local', '--filename=-', '--type=merge', '--patch={}', '--allow-missing-template-keys=false'];
    const [program, env] = [await binary('kubectl'), { KUBECONFIG: '/dev/null' }];
    // A top-level `items` would make the object a list.
    const renamed = (text: string) => text.replaceAll('items', 'rows');
    const printed = await new Promise<string>((resolve) =>
      execFile(
        program,
        ['patch', ...flags, `--output=jsonpath-as-json=${renamed(path as string)}`],
        { env },
        (error, out) => resolve(error ? '[]' : out),
      ).stdin?.end(renamed(JSON.stringify(document))),
    );
    const [first] = JSON.parse(/^\[\]|^\[.*?^\]/ms.exec(printed)?.[0] ?? '');
    expect(first).toEqual(value === undefined ? value : JSON.parse(renamed(JSON.stringify(value))));
  });
});

test('an item that lacks the member of a != is an error, unless an earlier one matches', () => {
  const pick = compileJsonPath('{$[?(@.status!="ok")].name}');
  expect(() => pick(items)).toThrow('an item lacks the member that it compares');
  expect(pick(items.toReversed())).toBe('c, d');
});

test('searches the largest reply, but refuses to visit its values again and again', () => {
  const rows = [...Array.from({ length: 33_000 }, () => ({ name: 'a', ok: false })), { name: 'b', ok: true }];
  expect(compileJsonPath('{$..[?(@.name=="b")]}')({ rows })).toBe(rows.at(-1));
  const nested = Array.from({ length: 20 }).reduce((inner) => [inner], Array(99_000).fill(1));
  const unions = `{$${'[0,0,0,0]'.repeat(19)}.x}`;
  for (const path of ['{$..[*,*][*,*][*,*][?(@.x)]}', `{$..${'[*]'.repeat(15)}.x}`, '{$..*..*..x}', unions])
    expect(() => compileJsonPath(path)(nested)).toThrow('over the limit of 400000 values');
  const texts = [[[{ a: 'x'.repeat(2e6), b: 'x'.repeat(2e6) }]]];
  const twenty = `[${Array(20).fill(0)}]`;
  expect(() => compileJsonPath(`{$${twenty}${twenty}[?(@.a<@.b)]}`)(texts)).toThrow('over the limit');
});

test.each([
  ['data.ok', 'is not a path at character 1'],
  ['rate: {.a}', 'is not a path at character 1'],
  ['{"text"}', 'is not a path at character 2'],
  ['{.a}{.b', 'is not a path at its end'],
  ['{$.items[::0]}', 'is not a path at character 12'],
  ['{$.items[?(match(@.name, "a+"))]}', 'is not a path'],
  ['{$.items[?(@.ok && @.name)]}', 'is not a path'],
  ['{$.items[?(@.name=)]}', 'is not a path'],
  ['{$.items[?(@.tags[?(@=="x")])]}', 'is not a path'],
  ['{$.items[(@.length-1)]}', 'is not a path'],
  ['.a'.repeat(501), 'over the limit'],
])('refuses bad path %#', (path, error) => expect(() => compileJsonPath(path)).toThrow(error));
