/** Kustomize ends a generated name with ten characters of a digest of the content, from an alphabet that spells no word. */
const SUFFIX = /-[24-9bcdfghkmt]{10}$/;

/** The name that a ConfigMap or Secret has in its kustomization. Any other name is returned as it is. */
export function withoutHashSuffix(name: string): string {
  return name.replace(SUFFIX, '');
}
