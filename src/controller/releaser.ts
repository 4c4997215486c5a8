import { describeRef, type Ref, ROLLOUT } from '../api/kinds.ts';
import { MANAGED_BY } from '../api/labels.ts';
import type { KubeObject } from '../api/objects.ts';
import { release } from '../core/gate/release.ts';
import type { Outcome } from './queue.ts';
import type { Machinery } from './reconciler.ts';
import type { Share } from './share.ts';

/** A pass for one Service or DestinationRule that a Rollout has claimed. It has its own, since that Rollout may be gone. */
export async function releasePass(
  { runtime, options: { plugins }, cache, interests, executor }: Machinery,
  { share, isOurs }: { share: Share; isOurs(rollout: KubeObject): boolean },
  key: string,
  ref: Ref,
): Promise<Outcome> {
  interests.forget(key);
  const claimed = cache.get(ref);
  const name = claimed?.metadata.annotations?.[MANAGED_BY];
  if (!claimed || name === undefined || !share.runs(ref.kind, claimed)) return {};
  const manager: Ref = { kind: ROLLOUT, namespace: ref.namespace, name };
  interests.noteKind(key, ROLLOUT);
  interests.noteObject(key, manager);
  const rollout = cache.get(manager);
  if (
    !cache.isReady(ROLLOUT, ref.namespace) ||
    (rollout && (!isOurs(rollout) || !release(claimed, [rollout], plugins)))
  )
    return {};

  interests.noteList(key, ROLLOUT, ref.namespace);
  if (!release(claimed, cache.store(ROLLOUT, ref.namespace).inNamespace(ref.namespace), plugins)) return {};
  // A cache that lags could miss the Rollout that has just claimed it.
  const write = release(claimed, (await runtime.cluster.list(ROLLOUT, { namespace: ref.namespace })).items, plugins);
  if (!write) return {};
  await executor.write(write);
  runtime.log.info({ object: describeRef(ref), rollout: `${ref.namespace}/${name}` }, 'released');
  return {};
}
