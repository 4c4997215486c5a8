import { CUSTOM_RESOURCE_DEFINITION, crdNameOf, type Kind, versionsOf } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { hasStatus, type WatchEvent } from '../cluster/port.ts';
import { versionOf } from '../cluster/resource-version.ts';
import { messageOf } from './log.ts';
import { HEALTHY_WATCH_MS, type Runtime } from './runtime.ts';

interface Crd extends KubeObject {
  spec?: { versions?: { name: string; served?: boolean }[] };
  status?: { conditions?: { type: string; status: string }[] | null };
}

/** A right that is missing may be granted later, but each try is a refusal in the audit log. */
const RETRY_REFUSAL_MS = 600_000;

/** Waits for a kind that is not installed, by watching its CustomResourceDefinition. It keeps nothing of that. */
export class CrdWatch {
  readonly #runtime: Runtime;
  readonly #kind: Kind;
  #refusedUntil = 0;

  constructor(runtime: Runtime, kind: Kind) {
    this.#runtime = runtime;
    this.#kind = kind;
  }

  /**
   * Resolves as soon as the kind is no longer known to be missing. That includes any failure, since a RolloutPolicy that went
   * unseen would hold nothing. True only if it saw the CRD become established.
   */
  async whileMissing(signal: AbortSignal): Promise<boolean> {
    const { cluster, clock, log } = this.#runtime;
    const name = crdNameOf(this.#kind);
    if (!name || signal.aborted || clock.now() < this.#refusedUntil) return false;
    try {
      const position = await cluster
        .list(CUSTOM_RESOURCE_DEFINITION, { name, signal })
        .then(({ items, resourceVersion }) =>
          items.some((crd) => serves(crd, this.#kind)) ? undefined : resourceVersion,
        );
      return position !== undefined && (await this.#watch(name, position, signal));
    } catch (error) {
      if (signal.aborted) return false;
      const isRefused = hasStatus(error, 403);
      if (isRefused) this.#refusedUntil = clock.now() + RETRY_REFUSAL_MS;
      const fields = { kind: this.#kind.kind, error: messageOf(error) };
      log[isRefused ? 'info' : 'debug'](fields, 'cannot watch for the CRD of this kind; asking for the kind instead');
      return false;
    }
  }

  async #watch(name: string, from: string, stopping: AbortSignal): Promise<boolean> {
    const { cluster, clock } = this.#runtime;
    const established = new AbortController();
    const signal = AbortSignal.any([stopping, established.signal]);
    let resourceVersion = from;
    const onEvent = (event: WatchEvent<KubeObject>): void => {
      resourceVersion = event.type === 'BOOKMARK' ? event.resourceVersion : versionOf(event.object);
      if ((event.type === 'ADDED' || event.type === 'MODIFIED') && serves(event.object, this.#kind))
        established.abort();
    };
    // The API server ends every watch after some minutes.
    for (let wasHealthy = true; wasHealthy && !signal.aborted; ) {
      const startedAt = clock.now();
      await cluster.watch(CUSTOM_RESOURCE_DEFINITION, { name, resourceVersion, signal }, onEvent);
      wasHealthy = clock.now() - startedAt >= HEALTHY_WATCH_MS;
    }
    return established.signal.aborted;
  }
}

function serves(crd: KubeObject, kind: Kind): boolean {
  const { spec, status } = crd as Crd;
  const isEstablished = status?.conditions?.some(({ type, status }) => type === 'Established' && status === 'True');
  const hasVersion = spec?.versions?.some(({ name, served }) => served && versionsOf(kind).includes(name));
  return isEstablished === true && hasVersion === true;
}
