import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { crds } from '../../src/api/crds.ts';

const OPEN = 'x-kubernetes-preserve-unknown-fields';
/** Theirs leaves `volumes` and a container's amounts untyped, and takes no fraction for the other quantities. */
const QUANTITIES = /\.template\.spec\.(volumes|overhead\.\*|.*\.(divisor|(limits|requests)(\.\*)?)):/;
/** The rule on `spec` is only for `workloadRef.mode`, which theirs lacks, and `observedGeneration` takes more than theirs. */
const ON_PURPOSE = /^\.spec: x-kubernetes-validations$|^\.status\.observedGeneration:/;
const ours = crds().map((crd): [string, any] => [crd.metadata.name, crd]);
const schemaOf = (crd: any) => crd.spec.versions[0].schema.openAPIV3Schema;

/** The schemas directly below one, by the step that leads to each. */
function children({ properties = {}, items, additionalProperties }: any): Map<string, any> {
  const all = Object.entries({ ...properties, '[]': items, '*': additionalProperties });
  return new Map(all.filter(([, child]) => child));
}

function undescribed(schema: any, path: string): string[] {
  return [...children(schema)].flatMap(([step, child]) => [
    ...(schema.properties?.[step] && !child.description ? [`${path}.${step}`] : []),
    ...undescribed(child, `${path}.${step}`),
  ]);
}

function markedAsOwn(schema: any, path: string): string[] {
  return [...children(schema)].flatMap(([step, child]) =>
    child.description?.endsWith('Serin only.') ? [`${path}.${step}`] : markedAsOwn(child, `${path}.${step}`),
  );
}

/** Where `mine` would drop or refuse something that `theirs` stores. */
function stricter(mine: any, theirs: any, path: string): string[] {
  const rules = [
    'format',
    'enum',
    'pattern',
    'minimum',
    'maximum',
    'maxItems',
    'maxLength',
    'x-kubernetes-validations',
  ];
  const faults = [
    ...['type', 'x-kubernetes-int-or-string'].filter((key) => mine[key] !== theirs[key]),
    ...rules.filter((key) => key in mine && !isDeepStrictEqual(mine[key], theirs[key])),
    ...(mine.required ?? [])
      .filter((key: string) => !theirs.required?.includes(key))
      .map((key: string) => `needs ${key}`),
    ...(theirs[OPEN] && !mine[OPEN] ? ['closed'] : []),
  ].map((fault) => `${path}: ${fault}`);
  for (const [step, child] of children(theirs)) {
    const counterpart = children(mine).get(step);
    if (counterpart) faults.push(...stricter(counterpart, child, `${path}.${step}`));
    else if (!mine[OPEN]) faults.push(`${path}.${step}: missing`);
  }
  return faults;
}

describe.each(ours)('%s', (_, crd) => {
  test('fits in half of the 256 KiB annotation that kubectl apply writes', () => {
    expect(Buffer.byteLength(JSON.stringify(crd))).toBeLessThan(128 * 1024);
  });

  test("describes every field but Kubernetes' own", () => {
    expect(undescribed(schemaOf(crd), '')).toEqual(['.apiVersion', '.kind', '.metadata']);
  });
});

// Set SERIN_PEER_CRDS to the manifests/crds folder of an Argo Rollouts checkout.
const folder = process.env.SERIN_PEER_CRDS ?? '';

describe.skipIf(!folder)("against Argo Rollouts' CRDs", () => {
  const theirs = (folder ? readdirSync(folder) : [])
    .filter((file) => file.endsWith('-crd.yaml'))
    .map((file) => parse(readFileSync(join(folder, file), 'utf8')));
  const peerOf = (name: string) => theirs.find((crd) => crd.metadata.name === name);

  const shared = ours.filter(([name]) => name.endsWith('.argoproj.io'));

  const outline = ({ spec }: any) => ({
    ...spec,
    versions: spec.versions.map(({ schema: _, additionalPrinterColumns, ...version }: any) => ({
      ...version,
      columns: additionalPrinterColumns.map(({ description: _, ...column }: any) => column),
    })),
  });

  test('the kinds are the same', () => {
    expect(shared.map(([name]) => name).sort()).toEqual(theirs.map((crd) => crd.metadata.name).sort());
  });

  test.each(shared)('%s has the same names, scope, subresources and columns', (name, crd) => {
    expect(outline(crd)).toEqual(outline(peerOf(name)));
  });

  test.each(shared)("%s stores all that theirs does, but for a pod's malformed quantities", (name, crd) => {
    const faults = stricter(schemaOf(crd), schemaOf(peerOf(name)), '');
    expect(faults.filter((fault) => !QUANTITIES.test(fault) && !ON_PURPOSE.test(fault))).toEqual([]);
  });

  test.each(shared)('%s marks as "Serin only" exactly the fields that theirs lacks', (name, crd) => {
    const missing = stricter(schemaOf(peerOf(name)), schemaOf(crd), '').filter((fault) => fault.endsWith('missing'));
    expect(markedAsOwn(schemaOf(crd), '').map((path) => `${path}: missing`)).toEqual(missing);
  });
});
