// A copy gets its content here, on its way to the API server, so no cache, decision or log ever holds a Secret's.

import { describeRef, SECRET } from '../api/kinds.ts';
import type { ConfigObject, KubeObject } from '../api/objects.ts';
import { ApiError, type Cluster } from '../cluster/port.ts';
import { redactor } from '../core/analysis/redaction.ts';
import type { Write } from '../core/gate/gate.ts';
import { contentDigest } from '../workloads/config/copies.ts';

/** Rejects with a conflict if a copy's original has changed since it was decided on. */
export async function create(
  cluster: Cluster,
  { ref, object, contentOf }: Write & { verb: 'create' },
): Promise<KubeObject> {
  if (!contentOf) return cluster.create(ref.kind, object);
  const original = await cluster.get<ConfigObject>(contentOf.ref);
  if (!original || contentDigest(original) !== contentOf.digest)
    throw new ApiError(409, `${describeRef(contentOf.ref)} has changed`);
  const { data, binaryData } = original;
  try {
    return await cluster.create(ref.kind, { ...object, data, binaryData });
  } catch (error) {
    if (!(error instanceof ApiError) || ref.kind.kind !== SECRET.kind) throw error;
    // An admission webhook may quote what it refuses.
    const redact = redactor(
      Object.values(data ?? {}).flatMap((value) => [value, Buffer.from(value, 'base64').toString()]),
    );
    throw new ApiError(error.status, redact(error.message), error.retryAfterMs);
  }
}
