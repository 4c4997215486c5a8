import type { ConfigObject, Pod } from '../../../src/api/objects.ts';
import { isCopy, namedIn } from '../../checker/config.ts';
import { lastKnown } from '../../checker/history.ts';
import type { ObservedState } from '../../checker/observed-state.ts';

export interface ConfigFacts {
  /** The content of each copy, in order. */
  copies: string[];
  /** How many pods would read each content if they started now, or `nothing`. It needs `watchPods`. */
  reading: Record<string, number>;
}

export function configFactsOf(state: ObservedState): ConfigFacts {
  const reading: ConfigFacts['reading'] = { v1: 0, v2: 0, v3: 0, v4: 0, nothing: 0 };
  for (const { object } of state.all<Pod>('Pod')) {
    if (!object || object.metadata.deletionTimestamp) continue;
    for (const { kind, name } of namedIn(object)) {
      const content = state.find<ConfigObject>(kind, name)?.object?.data?.version ?? 'nothing';
      reading[content] = (reading[content] ?? 0) + 1;
    }
  }
  const copies = state
    .all<ConfigObject>('ConfigMap')
    .flatMap(({ object }) => (isCopy(object) ? `${object?.data?.version}` : []));
  return { copies: copies.sort(), reading };
}

/** The content of the copy that a template names. */
export function copiedVersion(state: ObservedState, template: { spec?: unknown } | undefined): string | undefined {
  const [named] = namedIn(template);
  const object = named && lastKnown(state.find<ConfigObject>(named.kind, named.name));
  return isCopy(object) ? object?.data?.version : undefined;
}
