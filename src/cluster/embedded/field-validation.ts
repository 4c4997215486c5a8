// Strict field validation, for the kinds in which Serin passes on a pod template that a person wrote.
import { describeRef, type Kind, refTo } from '../../api/kinds.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import { modelIn, modelOf } from '../models.ts';
import { ApiError } from '../port.ts';

const MODELS: Record<string, string> = { ReplicaSet: 'V1ReplicaSet', Job: 'V1Job' };

/** A field that one of the `stored` objects has is known, since the API server that they come from may be newer. */
export function refuseUnknownFields(kind: Kind, object: KubeObject, stored: readonly KubeObject[]): void {
  const strangers = unknownFields(kind.kind, object);
  if (strangers.length === 0) return;
  const known = new Set(stored.flatMap((each) => unknownFields(each.kind, each)).map(withoutIndexes));
  const causes = strangers.filter((path) => !known.has(withoutIndexes(path))).map((path) => `unknown field "${path}"`);
  if (causes.length === 0) return;
  throw new ApiError(400, `${describeRef(refTo(kind, object))} is refused: ${causes.join(', ')}`);
}

function unknownFields(kind: string, object: KubeObject): string[] {
  const model = MODELS[kind];
  return model ? unknownIn(object, model, '') : [];
}

function unknownIn(value: unknown, model: string, path: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => unknownIn(item, model, `${path}[${index}]`));
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, field]) => {
    if (field === undefined) return [];
    const place = path ? `${path}.${key}` : key;
    const type = modelOf(model).get(key);
    if (type === undefined) return [place];
    const inner = typeof field === 'object' ? modelIn(type) : undefined;
    return inner ? unknownIn(field, inner, place) : [];
  });
}

function withoutIndexes(path: string): string {
  return path.replace(/\[\d+\]/g, '');
}
