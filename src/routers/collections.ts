// Which objects are in the collections that a router has named in `lists`.

import { type Kind, kindKey } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { matches } from '../api/selector.ts';
import type { Collection } from './router.ts';

/** Tests an object of this kind and namespace. */
export function isInAny(
  collections: readonly Collection[],
  kind: Kind,
  namespace: string,
): (object: KubeObject) => boolean {
  const named = collections.filter((each) => kindKey(each.kind) === kindKey(kind) && each.namespace === namespace);
  return (object) =>
    named.some(({ selector = {}, isOwn }) => matches(selector, object.metadata.labels) && (isOwn?.(object) ?? true));
}
