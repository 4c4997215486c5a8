// What has really happened to each pod, from every version of its status. The controller sees only the latest.
import { POD_HASH } from '../../src/api/labels.ts';
import { controllerOf, type Pod } from '../../src/api/objects.ts';
import { backFrom, type Version, type View } from './history.ts';
import type { Revision } from './observed-state.ts';
import { isRunning } from './pods.ts';

/** The key in `Delivered` for the crash guard's own watch, which is apart from the cache of pods that a restart uses. */
export const GUARDED_PODS = 'guarded pods';

export interface Exit {
  /** By the node's clock. */
  at: number;
  ranMs: number;
  cause: 'crash' | 'reboot' | 'before readiness';
}

export interface PodLife {
  hash: string | undefined;
  ownerUid: string | undefined;
  isGone: boolean;
  hasBeenReady: boolean;
  /** By the node's clock. Undefined while it is not ready. */
  readySince: number | undefined;
  /** When it last became ready or stopped being so. */
  readyChangedAt: number;
  exits: Exit[];
}

/** Every pod that there has been, up to this resourceVersion. */
export function livesIn(view: View, horizon = Number.POSITIVE_INFINITY): PodLife[] {
  return [...view.values()].flatMap((latest) => {
    if (latest.kind !== 'Pod') return [];
    const versions = [...backFrom(latest as Version<Pod>)].filter(({ resourceVersion }) => resourceVersion <= horizon);
    return versions.reduceRight<PodLife | undefined>(lifeAfter, undefined) ?? [];
  });
}

function lifeAfter(life: PodLife | undefined, { object: pod }: Version<Pod>): PodLife | undefined {
  const { conditions = [], containerStatuses = [], phase } = pod?.status ?? {};
  const holds = (wanted: string) => conditions.find(({ type, status }) => type === wanted && status === 'True');
  if (!pod || !isRunning(pod) || phase === 'Failed' || holds('DisruptionTarget'))
    return life && { ...life, isGone: true };
  const ready = holds('Ready');
  const readyChangedAt = Date.parse(conditions.find(({ type }) => type === 'Ready')?.lastTransitionTime ?? '');
  // A pod that crashes as it gets ready shows that only by the time of the change.
  const wasReady = life?.hasBeenReady === true || (!ready && readyChangedAt > Date.parse(pod.status?.startTime ?? ''));
  const exits = [...(life?.exits ?? [])];
  const ended = containerStatuses.flatMap(({ restartCount = 0, state, lastState }) => {
    const isDown = state?.terminated !== undefined || state?.waiting?.reason === 'CrashLoopBackOff';
    const last = state?.terminated ?? lastState?.terminated;
    return last ? [{ ...last, count: restartCount + Number(isDown), at: Date.parse(last.finishedAt ?? '') }] : [];
  });
  const last = ended.toSorted((a, b) => a.at - b.at).at(-1);
  while (last && exits.length < ended.reduce((sum, { count }) => sum + count, 0)) {
    const isReboot = last.reason === 'Unknown' || last.reason === 'ContainerStatusUnknown';
    const cause = isReboot ? 'reboot' : wasReady ? 'crash' : 'before readiness';
    exits.push({ at: last.at, ranMs: last.at - Date.parse(last.startedAt ?? ''), cause });
  }
  return {
    hash: pod.metadata.labels?.[POD_HASH],
    ownerUid: controllerOf(pod)?.uid,
    isGone: false,
    hasBeenReady: wasReady || ready !== undefined,
    readySince: ready && Date.parse(ready.lastTransitionTime ?? ''),
    readyChangedAt,
    exits,
  };
}

/** The pods that the revision's present ReplicaSet has, and that have been ready. */
export function servingIn({ hash, version }: Revision, lives: readonly PodLife[]): PodLife[] {
  const uid = version?.object?.metadata.uid;
  return lives.filter((pod) => pod.hash === hash && pod.ownerUid === uid && !pod.isGone && pod.hasBeenReady);
}

/** Oldest first, with those of pods that have gone. */
export function crashesOf(hash: string | undefined, lives: readonly PodLife[], since: number): Exit[] {
  return lives
    .flatMap((pod) => (pod.hash === hash ? pod.exits : []))
    .filter(({ at, cause }) => cause === 'crash' && at >= since)
    .sort((a, b) => a.at - b.at);
}

/** A pod shows a count of restarts and its last exit alone, so a reboot between an earlier exit and a crash can pass for a crash. */
export function seemingCrashesOf(hash: string | undefined, lives: readonly PodLife[], since: number): Exit[] {
  const asSeen = (exit: Exit, index: number, exits: Exit[]): Exit =>
    exit.cause === 'reboot' && index > 0 && exits.slice(index).some(({ cause }) => cause === 'crash')
      ? { ...exit, cause: 'crash' }
      : exit;
  return crashesOf(
    hash,
    lives.map((pod) => ({ ...pod, exits: pod.exits.map(asSeen) })),
    since,
  );
}

/** For how long the pod has been ready since its last exit. */
export function upFor({ readySince, exits }: PodLife, now: number): number {
  return readySince === undefined ? Number.NEGATIVE_INFINITY : now - Math.max(readySince, exits.at(-1)?.at ?? 0);
}
