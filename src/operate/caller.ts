// Who is giving a command, as the API server knows them.

import { SELF_SUBJECT_REVIEW } from '../api/kinds.ts';
import type { KubeObject, UserInfo } from '../api/objects.ts';
import { systemClock, withinTimeLimit } from '../cluster/clock.ts';
import type { Cluster } from '../cluster/port.ts';

const PATIENCE_MS = 2000;

/** Undefined if the API server does not say, as before Kubernetes 1.28. */
export async function callerOf(cluster: Cluster): Promise<UserInfo | undefined> {
  const { apiVersion, kind } = SELF_SUBJECT_REVIEW;
  const review: KubeObject = { apiVersion, kind, metadata: { name: '' } };
  const answer = await cluster.create(SELF_SUBJECT_REVIEW, review).catch(() => undefined);
  const caller = (answer?.status as { userInfo?: UserInfo } | undefined)?.userInfo;
  return caller?.username ? caller : undefined;
}

/** For a command that works without a name. An abort must not wait out a request that hangs. */
export function callerIfPrompt(cluster: Cluster): Promise<UserInfo | undefined> {
  const limit = { clock: systemClock, signal: new AbortController().signal };
  return withinTimeLimit(limit, PATIENCE_MS, 'no answer', () => callerOf(cluster)).catch(() => undefined);
}
