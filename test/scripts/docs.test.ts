import { readdirSync, readFileSync } from 'node:fs';
import { Command } from 'commander';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { chartValuesPage } from '../../scripts/docs/chart-values.ts';
import { commandsPage } from '../../scripts/docs/commands.ts';
import { fieldsPage } from '../../scripts/docs/fields.ts';
import { FOLDER, pages } from '../../scripts/docs/pages.ts';
import { text } from '../../src/api/schema/fields.ts';
import { structuralSchema } from '../../src/api/schema/structural.ts';

const committed = (name: string) => readFileSync(new URL(name, FOLDER), 'utf8');

const pageOfFields = (spec: object) =>
  fieldsPage(
    'Fields',
    { Thing: structuralSchema(z.object({ spec: z.object(spec).describe('Spec.') }).describe('A thing.')) },
    '',
  );

function pageOfFlag(help: string) {
  const program = new Command('serin');
  program.command('go').description('go').option('--far <a|b>', help);
  return commandsPage(program);
}

const GROUP = { properties: { group: { properties: { first: { type: 'integer' }, second: { type: 'integer' } } } } };

test('every command, flag, field, value, rule and metric has a description', async () => {
  await expect(pages()).resolves.toBeDefined();
});

test('the generated pages are up to date: if not, run `npm run docs`', async () => {
  const made = await pages();
  expect(readdirSync(FOLDER).sort()).toEqual(Object.keys(made).sort());
  for (const [name, page] of Object.entries(made)) expect(committed(name), name).toBe(page);
});

describe('no page is made while a description is missing', () => {
  test.for([
    ['spec.size', () => pageOfFields({ size: z.int() })],
    ['spec.items[].name', () => pageOfFields({ items: z.array(z.object({ name: z.string() })).describe('Items.') })],
    ['--far <a|b> of serin go', () => pageOfFlag('')],
    ['--far <a|b> of serin go', () => pageOfFlag('default: near')],
    ['group.second', () => chartValuesPage('group:\n  # One.\n  first: 1\n  second: 2\n', GROUP)],
    ['group.first', () => chartValuesPage('# Both.\ngroup:\n  first: 1\n  # Two.\n  second: 2\n', GROUP)],
  ] as const)('%s', ([name, make]) => {
    expect(make).toThrow(`${name} has no description`);
  });
});

test("a description's default and mark get places of their own, and its text stays text", () => {
  expect(pageOfFields({ size: text('Either <a> | *, or `*`. Default: 0.5. Serin only.') })).toContain(
    '| `size` | string | 0.5 | **Serin only.** Either \\<a> \\| \\*, or `*`. |',
  );
  expect(pageOfFlag('how far; default: near')).toContain('| `--far <a\\|b>` | near | How far. |');
});

test('what Serin does not run is marked, and pod templates are left to Kubernetes', () => {
  expect(committed('rollout.md')).toMatch(/^\| `appMesh` .*\*\*Not supported\.\*\*/m);
  expect(committed('rollout.md')).not.toContain('initContainers');
});

test('every value that the chart accepts is listed', () => {
  const leaves = ({ properties }, path: string[]): string[] =>
    properties
      ? Object.entries<any>(properties).flatMap(([key, each]) => leaves(each, [...path, key]))
      : [path.join('.')];
  const schema = JSON.parse(readFileSync(new URL('../../deploy/chart/values.schema.json', import.meta.url), 'utf8'));
  // Helm itself passes `global` to a chart that another includes.
  expect(leaves(schema, []).filter((path) => !committed('chart-values.md').includes(`| \`${path}\` |`))).toEqual([
    'global',
  ]);
});

test("every metric is listed with its labels, but for the process's own one", () => {
  expect(committed('metrics.md').match(/(?<=^\| `)\w+(?=` \| \w+ \| +\|)/gm)).toEqual(['serin_leader']);
  expect(committed('metrics.md')).toContain('`namespace`, `name`, `metric`, `type`, `dry_run`, `phase`');
});
