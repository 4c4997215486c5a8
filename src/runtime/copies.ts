// A copy gets its content here, on its way to the API server, so no cache, decision or log ever holds a Secret's.

import { describeRef, type Ref, SECRET } from '../api/kinds.ts';
import type { ConfigObject } from '../api/objects.ts';
import { intercept, isWrite } from '../cluster/intercept.ts';
import { ApiError, type Cluster } from '../cluster/port.ts';
import { contentDigest } from '../workloads/config/copies.ts';

/** Kubernetes' own words for who has refused a write. Whatever follows them is somebody else's. */
const REFUSER =
  /admission webhook "[\w.-]+" denied the request|failed calling webhook "[\w.-]+"|ValidatingAdmissionPolicy '[\w.-]+'|exceeded quota: [\w.-]+|cannot \w+ resource "secrets"/;

/** Rejects with a conflict if the original has changed since the copy was decided on. */
export async function readContent(
  cluster: Cluster,
  { ref, digest }: { ref: Ref; digest: string },
): Promise<Pick<ConfigObject, 'data' | 'binaryData'>> {
  const original = await cluster.get<ConfigObject>(ref);
  if (!original || contentDigest(original) !== digest) throw new ApiError(409, `${describeRef(ref)} has changed`);
  return { data: original.data, binaryData: original.binaryData };
}

/** A webhook that refuses a write to a Secret may quote any part of it, or a digest, so none of its words are passed on. */
export function withholdingSecrets(cluster: Cluster): Cluster {
  return intercept(cluster, (call, send) => {
    if (call.kind.kind !== SECRET.kind || !isWrite(call)) return send();
    return send().catch((error) => {
      if (!(error instanceof ApiError)) throw error;
      const cause = REFUSER.exec(error.message)?.[0] ?? `status ${error.status}`;
      const message = `Cannot ${call.verb} it: ${cause}; the rest of the answer is withheld, since it may quote the Secret`;
      throw new ApiError(error.status, message, error.retryAfterMs);
    });
  });
}
