// Who is giving a command, as the API server knows them.

import { SELF_SUBJECT_REVIEW } from '../api/kinds.ts';
import type { KubeObject, UserInfo } from '../api/objects.ts';
import type { Cluster } from '../cluster/port.ts';

/** Undefined if the API server does not say, as before Kubernetes 1.28. That must not stop an abort. */
export async function callerOf(cluster: Cluster): Promise<UserInfo | undefined> {
  const { apiVersion, kind } = SELF_SUBJECT_REVIEW;
  const review: KubeObject = { apiVersion, kind, metadata: { name: '' } };
  const answer = await cluster.create(SELF_SUBJECT_REVIEW, review).catch(() => undefined);
  const caller = (answer?.status as { userInfo?: UserInfo } | undefined)?.userInfo;
  return caller?.username ? caller : undefined;
}
