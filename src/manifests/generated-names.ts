import type { ConfigName } from '../api/config.ts';
import { HASH_SUFFIX } from '../workloads/config/pairs.ts';

/** Guesses at a Secret's content could be tested against its suffix, and plans and findings are posted to pull requests. */
export function shownName({ kind, name }: ConfigName): string {
  return kind === 'Secret' ? name.replace(HASH_SUFFIX, '-…') : name;
}

/** The same for each Secret that a message names, as `Secret "db"`. */
export function withShownNames(message: string): string {
  return message.replaceAll(/(?<=\bSecret ")[^"]+/g, (name) => shownName({ kind: 'Secret', name }));
}
