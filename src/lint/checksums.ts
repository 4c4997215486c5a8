// Which ConfigMaps or Secrets a checksum annotation is over. Its value is a digest of a chart's own text, so only its key can tell.

import type { ConfigName } from '../api/config.ts';
import type { ConfigKind } from '../api/schema/config.ts';

const CHECKSUM = /^checksums?$/;
/** These are said of images and commits too, so they count only beside a word for configuration. */
const DIGEST = /^(?:hash|digest|md5|sha\d*)(?:sum)?$/;
const SECRET = /^(?:secrets?|credentials?|passwords?)$/;
const CONFIG_MAP = /^(?:configmaps?|configs?|configuration|conf|cm|env)$/;

/**
 * Those of `named` that the annotation may be over, which are all of one kind. `checksum/web-env` names its object,
 * `checksum/nginx-config` hints at it, and `checksum/config` gives only the kind.
 */
export function checksummedBy<T extends ConfigName>(key: string, named: readonly T[]): T[] {
  const words = wordsOf(key);
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  const kind: ConfigKind | undefined = has(SECRET) ? 'Secret' : has(CONFIG_MAP) ? 'ConfigMap' : undefined;
  if (!has(CHECKSUM) && !(has(DIGEST) && kind)) return [];

  const last = key.slice(key.lastIndexOf('/') + 1);
  const ofKind = named.filter((each) => each.kind === (kind ?? 'ConfigMap'));
  const exact = ofKind.filter(({ name }) => name === last);
  if (exact.length > 0) return exact;
  const hints = wordsOf(last).filter((word) => ![CHECKSUM, DIGEST, SECRET, CONFIG_MAP].some((each) => each.test(word)));
  const hinted = ofKind.filter(({ name }) => hints.some((hint) => wordsOf(name).includes(hint)));
  if (hinted.length > 0) return hinted;
  // A key such as `checksum/services` may be over anything.
  return kind || hints.length === 0 ? ofKind : [];
}

function wordsOf(text: string): string[] {
  const spaced = text.replaceAll(/configMap/gi, 'configmap').replaceAll(/([a-z\d])([A-Z])/g, '$1 $2');
  return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
}
