// The Lease as client-go writes and reads it, so that Serin and Argo Rollouts' controller exclude each other.
import type { Kind, Ref } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { timestamp } from '../../api/time.ts';
import type { Cluster } from '../../cluster/port.ts';

export const LEASE: Kind = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases' };

/** On a shard's Lease: the process that asks its holder for it. The next to take the Lease removes it. */
export const WANTED_BY = 'serin.dev/wanted-by';

export interface Lease extends KubeObject {
  spec?: LeaseSpec;
}

export interface LeaseSpec {
  /** Empty once released. */
  holderIdentity?: string;
  leaseDurationSeconds?: number;
  acquireTime?: string;
  renewTime?: string;
  leaseTransitions?: number;
}

export function leaseRef(namespace: string, instanceId?: string): Ref {
  return { kind: LEASE, namespace, name: `argo-rollouts-controller-lock${instanceId ? `-${instanceId}` : ''}` };
}

/** Taken or renewed. */
export function heldBy(identity: string, durationMs: number, now: number, last: Lease | undefined): LeaseSpec {
  const { holderIdentity, acquireTime, leaseTransitions = 0 } = last?.spec ?? {};
  const renews = holderIdentity === identity;
  return {
    holderIdentity: identity,
    leaseDurationSeconds: Math.ceil(durationMs / 1000),
    acquireTime: (renews && acquireTime) || microTime(now),
    renewTime: microTime(now),
    leaseTransitions: leaseTransitions + (renews || !last ? 0 : 1),
  };
}

export function released(now: number): LeaseSpec {
  return { holderIdentity: '', leaseDurationSeconds: 1, renewTime: microTime(now) };
}

export function wantedBy(lease: Lease | undefined): string | undefined {
  return lease?.metadata.annotations?.[WANTED_BY];
}

/** Rejects with 409 unless the Lease is still `last`. */
export function save(
  cluster: Cluster,
  ref: Ref,
  last: Lease | undefined,
  spec: LeaseSpec,
  annotations?: Record<string, string | null>,
): Promise<Lease> {
  const { kind, namespace, name } = ref;
  const metadata = { resourceVersion: last?.metadata.resourceVersion, ...(annotations && { annotations }) };
  if (last) return cluster.patch(ref, { metadata, spec: { ...spec } });
  return cluster.create<Lease>(kind, {
    apiVersion: kind.apiVersion,
    kind: kind.kind,
    metadata: { namespace, name },
    spec,
  });
}

/** The API server takes exactly six decimals. */
function microTime(ms: number): string {
  return timestamp(ms).replace('Z', '000Z');
}
