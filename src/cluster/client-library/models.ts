// This is apart from kubeconfig.ts so that commands which need no cluster load none of that.
import { createRequire } from 'node:module';

const load = createRequire(import.meta.url);

/** The fields of a model such as `V1Probe`. It is loaded synchronously, so that no virtual time passes meanwhile. */
export function attributesOf(model: string): { baseName: string; type: string }[] {
  return load(`@kubernetes/client-node/dist/gen/models/${model}.js`)[model].getAttributeTypeMap();
}
