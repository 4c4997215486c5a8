import type { Breach } from './change.ts';
import type { PodLife } from './crashes.ts';
import type { Version } from './history.ts';
import type { ObservedState } from './observed-state.ts';
import { ROUTER_KINDS } from './routes.ts';
import { BACKENDS, type ProxyView } from './traffic.ts';

/** One of Serin's writes, in one view of the cluster. */
export interface Write {
  /** The kind of the object that was written. */
  kind: string;
  version: Version;
  before: ObservedState;
  after: ObservedState;
  /** Whether the stable revision gave up pods to this update and has yet to get them back. */
  stableShrunk: boolean;
  /** The pods' true history, and as much of it as the crash guard's watch had delivered in this view. */
  pods: Record<'all' | 'delivered', () => PodLife[]>;
}

/** Yields each way in which a write breaks a promise. */
export type Judge = (write: Write) => Iterable<Breach>;

export interface Resize {
  hash: string;
  from: number;
  to: number;
}

/** Creating and deleting a ReplicaSet count as resizing it from and to zero. */
export function resizeIn({ kind, before, after }: Write): Resize | undefined {
  if (kind !== 'ReplicaSet') return undefined;
  return [...after.revisions, ...before.revisions]
    .map(({ hash }) => ({ hash, from: before.revision(hash).size, to: after.revision(hash).size }))
    .find(({ from, to }) => from !== to);
}

export function touchesTraffic(write: Write): boolean {
  return touchesSelector(write) || ROUTER_KINDS.has(write.kind);
}

export function touchesSelector({ kind }: Write): boolean {
  return kind === 'Service' || kind === 'DestinationRule' || kind === 'ServiceResolver';
}

/** Shares are fractions, so two that differ by less than this are equal. */
export const EPSILON = 1e-9;

export interface Gain {
  hash: string;
  from: number;
  to: number;
}

function selectedHashes({ traffic }: ObservedState): string[] {
  return [...new Set(BACKENDS.flatMap((backend) => traffic.backends[backend].hash ?? []))];
}

/** The revisions whose share a write raises, under each object that divides traffic. */
export function gainsIn(write: Write, proxyView: ProxyView): Gain[] {
  const { before, after } = write;
  if (!touchesTraffic(write) || !after.limits.routed) return [];
  const shares = (hash: string): Gain[] =>
    after.traffic.splitters.map((splitter) => ({
      hash,
      from: before.traffic.share(hash, proxyView, splitter),
      to: after.traffic.share(hash, proxyView, splitter),
    }));
  return selectedHashes(after)
    .flatMap(shares)
    .filter(({ from, to }) => to > from + EPSILON);
}

/** The revisions to which a write leads one more header route or mirror. */
export function tappedIn(write: Write, proxyView: ProxyView): string[] {
  const { before, after } = write;
  if (!touchesTraffic(write)) return [];
  return selectedHashes(after).filter(
    (hash) => after.traffic.taps(hash, proxyView) > before.traffic.taps(hash, proxyView),
  );
}

export function percent(share: number): string {
  return `${Number((share * 100).toFixed(2))}%`;
}
