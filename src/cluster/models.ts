// The fields of Kubernetes' own types, from the client library's models. Each is loaded when it is first needed.
import { attributesOf } from './client-library/models.ts';

/** The type of each field, as the library writes it: `string`, `V1Probe`, `Array<V1Container>` and so on. */
export type Model = ReadonlyMap<string, string>;

const models = new Map<string, Model>();

export function modelOf(name: string): Model {
  const known = models.get(name);
  if (known) return known;
  const model = new Map(attributesOf(name).map(({ baseName, type }) => [baseName, type]));
  models.set(name, model);
  return model;
}

/** The name of the model that a field of this type has, or that its items have. */
export function modelIn(type: string): string | undefined {
  return /\w*V1\w+/.exec(type)?.[0];
}
