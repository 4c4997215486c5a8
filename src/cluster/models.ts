// The fields of Kubernetes' own types, from the client library's models. Each is loaded when it is first needed, since
// the library as a whole takes half a second to load, and synchronously, so that no virtual time passes meanwhile.
import { createRequire } from 'node:module';

/** The type of each field, as the library writes it: `string`, `V1Probe`, `Array<V1Container>` and so on. */
export type Model = ReadonlyMap<string, string>;

const load = createRequire(import.meta.url);
const models = new Map<string, Model>();

export function modelOf(name: string): Model {
  const known = models.get(name);
  if (known) return known;
  const exported = load(`@kubernetes/client-node/dist/gen/models/${name}.js`);
  const attributes: { baseName: string; type: string }[] = exported[name].getAttributeTypeMap();
  const model = new Map(attributes.map(({ baseName, type }) => [baseName, type]));
  models.set(name, model);
  return model;
}

/** The name of the model that a field of this type has, or that its items have. */
export function modelIn(type: string): string | undefined {
  return /\w*V1\w+/.exec(type)?.[0];
}
