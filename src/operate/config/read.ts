// Reads ConfigMaps and Secrets, each by its name. None joins a Rollout's other objects, so no view can show its content.

import { isObjectName } from '../../api/checks/names.ts';
import type { ConfigName } from '../../api/config.ts';
import { ORIGINALS } from '../../api/kinds.ts';
import type { ConfigObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { intercept } from '../../cluster/intercept.ts';
import type { Cluster } from '../../cluster/port.ts';
import { ApiError, hasStatus } from '../../cluster/port.ts';
import { MOST_SNAPSHOTS } from '../../core/observe/config.ts';
import { observedOriginals } from '../../status/config.ts';
import { snapshottedIn } from '../../workloads/config/references.ts';
import { type RolloutObjects, resolved } from '../state/objects.ts';

/** A role can allow some names and not others, so a refusal says nothing of the next object. */
export async function readConfig(
  reader: Pick<Cluster, 'get'>,
  { metadata: { namespace = '' } }: Rollout,
  { kind, name }: ConfigName,
): Promise<ConfigObject | 'gone' | 'denied'> {
  if (!isObjectName(name)) return 'gone';
  try {
    return (await reader.get<ConfigObject>({ kind: ORIGINALS[kind], namespace, name })) ?? 'gone';
  } catch (error) {
    if (hasStatus(error, 403)) return 'denied';
    throw error;
  }
}

/** Adds the versions of the originals. They are read after the Rollout, so they are no older than its status. */
export async function withOriginals(reader: Pick<Cluster, 'get'>, objects: RolloutObjects): Promise<RolloutObjects> {
  const rollout = objects.subject;
  if (!rollout.spec.config) return objects;
  const { template } = resolved(objects).spec;
  const named = template ? snapshottedIn(template, rollout.spec.config) : observedOriginals(rollout);
  const originals = await Promise.all(
    named.slice(0, MOST_SNAPSHOTS).map(async ({ kind, name }) => {
      const found = await readConfig(reader, rollout, { kind, name });
      if (found === 'denied') return { kind, name, version: undefined };
      return { kind, name, version: found === 'gone' ? '' : found.metadata.resourceVersion };
    }),
  );
  return { ...objects, originals };
}

/** For an abort, which must not depend on an original. One that fails to be read counts as one that may not be. */
export function despiteOriginals(cluster: Cluster): Cluster {
  return intercept(cluster, ({ kind }, send) =>
    kind.kind in ORIGINALS ? send().catch(({ message }) => Promise.reject(new ApiError(403, message))) : send(),
  );
}
