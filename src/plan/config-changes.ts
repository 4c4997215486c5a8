// How the snapshotted configuration of one revision differs from that of another.

import { type ConfigName, configKey, isSnapshotted } from '../api/config.ts';
import type { ConfigObject, PodTemplate } from '../api/objects.ts';
import type { ConfigSettings } from '../api/schema/config.ts';
import { keyChanges } from '../workloads/config/difference.ts';
import { pairsOf } from '../workloads/config/pairs.ts';
import { isAssumed } from './config-content.ts';
import type { ConfigChange } from './report.ts';

/** A revision's template, as it was submitted, and what its pods get of each object. */
export interface Side {
  template: PodTemplate;
  /** Undefined if that is not known. */
  contentOf(object: ConfigName): ConfigObject | undefined;
}

/** In the order of their names, without those that are the same. */
export function configChanges(before: Side, after: Side, settings: ConfigSettings | undefined): ConfigChange[] {
  return pairsOf(before.template, after.template)
    .flatMap(([former, next]): ConfigChange[] => {
      const object = next ?? former;
      if (!object || !isSnapshotted(settings, object)) return [];
      const { kind, name } = object;
      const [was, is] = [former && before.contentOf(former), next && after.contentOf(next)];
      const isKnown = (!former || was !== undefined) && (!next || is !== undefined);
      const differences = keyChanges(was, is);
      const keys = isKnown && ![was, is].some((each) => each && isAssumed(each)) ? differences : null;
      if (!former || !next) return [{ kind, name, change: next ? 'added' : 'removed', keys }];
      if (former.name !== name) return [{ kind, name, formerName: former.name, change: 'changed', keys }];
      if (!isKnown) return [{ kind, name, change: 'unknown', keys }];
      return differences.length > 0 ? [{ kind, name, change: 'changed', keys }] : [];
    })
    .sort((a, b) => (configKey(a) < configKey(b) ? -1 : 1));
}
