// A ConfigMap or Secret in a file, as an API server would store it. No message here quotes a value.

import { problem } from '../api/checks/problems.ts';
import { describeConfig } from '../api/config.ts';
import { isRecord } from '../api/merge-patch.ts';
import { describeProblem } from '../api/problem.ts';
import type { ConfigKind } from '../api/schema/config.ts';
import { metadataOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import type { Content } from './config-content.ts';
import { fieldsOf } from './loose.ts';
import type { PlacedProblem } from './report.ts';

type Encoding = 'text' | 'base64';

const FIELDS: Record<ConfigKind, Record<string, Encoding>> = {
  ConfigMap: { data: 'text', binaryData: 'base64' },
  Secret: { data: 'base64', stringData: 'text' },
};

const KEY = /^[\w.-]{1,253}$/;
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;
/** SOPS, a vault's plugin or envsubst puts the real value there before the object is applied. */
const PLACEHOLDER = /^(?:ENC\[|<.+>$|\$\{)/;

/** The manifest must have no problems. `stringData` wins over `data`. */
export function contentIn({ object }: Manifest): Content {
  const read = (field: string, convert: (value: string) => string): Record<string, string> =>
    Object.fromEntries(Object.entries(fieldsOf(object[field])).map(([key, value]) => [key, convert(String(value))]));
  return object.kind === 'ConfigMap'
    ? { data: read('data', String), binaryData: read('binaryData', unwrapped) }
    : { data: { ...read('data', unwrapped), ...read('stringData', (text) => Buffer.from(text).toString('base64')) } };
}

/** What an API server would refuse. */
export function contentProblems(manifest: Manifest, kind: ConfigKind): PlacedProblem[] {
  const subject = describeConfig({ kind, name: metadataOf(manifest).name });
  const at = (place: string[], named: string[], message: string): PlacedProblem => ({
    ...manifest.locate(place),
    message: `${subject}: ${describeProblem(problem(named, message))}`,
  });
  return Object.entries(FIELDS[kind]).flatMap(([field, encoding]) => {
    const entries = manifest.object[field] ?? {};
    if (!isRecord(entries)) return at([field], [field], 'is not a mapping; give each value a key');
    return Object.entries(entries).flatMap(([key, value]) => {
      const path = [field, key];
      // What is no key may be a piece of a value that has lost its indentation.
      if (!KEY.test(key))
        return at(path, [field], 'has a key that is not allowed; use letters, digits, "-", "_" and "."');
      if (typeof value !== 'string') return at(path, path, 'is not text; put quotes around it');
      if (encoding === 'text' || isBase64(value) || PLACEHOLDER.test(value)) return [];
      return at(path, path, `is not base64; encode it, or move it to ${kind === 'Secret' ? 'stringData' : 'data'}`);
    });
  });
}

function isBase64(value: string): boolean {
  const text = unwrapped(value);
  return text.length % 4 === 0 && BASE64.test(text);
}

function unwrapped(base64: string): string {
  return base64.replaceAll(/[\r\n]/g, '');
}
