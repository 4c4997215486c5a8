import type { ConfigName } from '../api/config.ts';

/** Kustomize ends a generated name with ten characters of a digest of the content, from an alphabet that spells no word. */
const SUFFIX = /-[24-9bcdfghkmt]{10}$/;

/** The name that a ConfigMap or Secret has in its kustomization. Any other name is returned as it is. */
export function withoutHashSuffix(name: string): string {
  return name.replace(SUFFIX, '');
}

/** Guesses at a Secret's content could be tested against its suffix, and plans and findings are posted to pull requests. */
export function shownName({ kind, name }: ConfigName): string {
  return kind === 'Secret' ? name.replace(SUFFIX, '-…') : name;
}

/** The same for each Secret that a message names, as `Secret "db"`. */
export function withShownNames(message: string): string {
  return message.replaceAll(/(?<=\bSecret ")[^"]+/g, (name) => shownName({ kind: 'Secret', name }));
}
