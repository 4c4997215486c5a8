// Every field of a Rollout's spec has a scenario on both clusters, and a row in the reference.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { rolloutSpecSchema } from '../../src/api/rollout.ts';
import { SCENARIOS, SCENARIOS_IN_PLACE } from './index.ts';
import { REPLACEMENT_SCENARIOS } from './replacement/index.ts';
import { setupOf } from './replacement/runner/manifests.ts';
import { manifestsOf } from './runner/manifests.ts';
import { show } from './runner/patterns.ts';
import { editOf } from './runner/user.ts';
import type { Scenario } from './vocabulary.ts';

/** Kubernetes' own types, and what Serin does not run. */
const EXCEPTED = new Set([
  'template',
  'selector',
  ...['plugins', 'appMesh'].map((router) => `strategy.canary.trafficRouting.${router}`),
]);

/** The path of each field, in which `*` stands for any item of a list or a map. */
function* fieldsOf(schema: z.core.$ZodType, path: string[] = []): Generator<string[]> {
  if (schema instanceof z.ZodOptional) yield* fieldsOf(schema.unwrap(), path);
  if (schema instanceof z.ZodArray) yield* fieldsOf(schema.element, [...path, '*']);
  if (schema instanceof z.ZodRecord) yield* fieldsOf(schema.valueType, [...path, '*']);
  if (!(schema instanceof z.ZodObject)) return;
  for (const [name, child] of Object.entries(schema.shape)) {
    const field = [...path, name];
    if (!EXCEPTED.has(field.join('.'))) yield* [field, ...fieldsOf(child, field)];
  }
}

function isSet(value: any, [key, ...rest]: string[]): boolean {
  if (value === undefined || value === null) return false;
  if (key === undefined) return true;
  return (key === '*' ? Object.values(value) : [value[key]]).some((child) => isSet(child, rest));
}

function specsOf(scenario: Scenario): unknown[] {
  const { rollout } = manifestsOf(scenario, { namespace: '', pace: 1 });
  return [rollout.spec, ...scenario.script.map((line) => editOf(line, 0, 1))];
}

const FIELDS = [...fieldsOf(rolloutSpecSchema)];
const lacking = (has: (field: string[]) => boolean) =>
  FIELDS.filter((field) => !has(field)).map((field) => field.join('.'));

test('the walk reaches fields in objects, lists and maps', () => {
  expect(FIELDS.map((field) => field.join('.'))).toContain(
    'strategy.canary.steps.*.setMirrorRoute.match.*.headers.*.regex',
  );
});

test('every field is set by a scenario that runs on both clusters', () => {
  // A field that is set only to be refused has not been run.
  const isRun = ({ only, script }: { only?: object; script: unknown[] }) =>
    !only && !show(script).includes('InvalidSpec');
  const running = Object.values({ ...SCENARIOS, ...SCENARIOS_IN_PLACE })
    .flat()
    .filter(isRun);
  const replacing = Object.values(REPLACEMENT_SCENARIOS).flat().filter(isRun).map(setupOf);
  const specs = [...running, ...replacing].flatMap(specsOf);
  expect(lacking((field) => specs.some((spec) => isSet(spec, field)))).toEqual([]);
});

test("every field has a row in the reference, but for those of Kubernetes' label selectors", () => {
  const page = readFileSync(new URL('../../docs/reference/generated/rollout.md', import.meta.url), 'utf8');
  const rows = new Set<string>();
  /** From a field whose own fields stand under a heading, to that heading. */
  const links = new Map<string, string>();
  const dotted = (path: string) => path.replaceAll(/\[\]|\.\*/g, '');
  for (const section of page.split('\n## `').slice(1)) {
    const heading = section.slice(0, section.indexOf('`'));
    for (const [row, name] of section.matchAll(/^\| `(.+?)`.*/gm)) {
      rows.add(dotted(`${heading}.${name}`));
      const target = /See \[`(.+?)`\]/.exec(row)?.[1];
      if (target) links.set(dotted(`${heading}.${name}`), dotted(target));
    }
  }
  const rowOf = (field: string[]) =>
    field.filter((step) => step !== '*').reduce((path, step) => `${links.get(path) ?? path}.${step}`, 'spec');
  expect(lacking((field) => field.slice(0, -1).includes('selector') || rows.has(rowOf(field)))).toEqual([]);
});
