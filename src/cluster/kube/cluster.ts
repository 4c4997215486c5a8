import { describeRef, isClusterScoped, type Kind, type Ref, refTo } from '../../api/kinds.ts';
import { COMMAND_MANAGER } from '../../api/managed-fields.ts';
import type { MergePatch } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import { formatSelector } from '../../api/selector.ts';
import {
  ApiError,
  type Cluster,
  hasStatus,
  kept,
  type Listing,
  type ListOptions,
  type Scope,
  type WatchEvent,
  type WatchOptions,
} from '../port.ts';
import { versionOf } from '../resource-version.ts';
import { collectionPath, objectPath } from './paths.ts';
import { type OpenWatch, RevisionCheck } from './revision-check.ts';
import type { Request, Transport } from './transport.ts';
import { ServedVersions } from './versions.ts';

/** The largest page sets the peak of memory. */
const PAGE_SIZE = 100;
const SHORTEST_WATCH_SECONDS = 300;
/** These hold what a person wrote. The API server would otherwise drop a misspelt probe or step, and store the rest. */
const STRICT_KINDS = new Set([
  'ReplicaSet',
  'Job',
  'Rollout',
  'RolloutPolicy',
  'Experiment',
  'AnalysisRun',
  'AnalysisTemplate',
  'ClusterAnalysisTemplate',
]);

interface Page<T> {
  items: T[] | null;
  metadata: { resourceVersion: string; continue?: string };
}

type WireEvent<T> =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED'; object: T }
  | { type: 'BOOKMARK'; object: { metadata: { resourceVersion: string } } }
  | { type: 'ERROR'; object: { code?: number; message?: string; details?: { retryAfterSeconds?: number } } };

/** The Cluster port on a Kubernetes API server. */
export class KubeCluster implements Cluster {
  readonly #transport: Transport;
  readonly #versions: ServedVersions;
  readonly #revisionCheck: RevisionCheck;
  readonly #fieldManager: string;

  constructor(transport: Transport, fieldManager = COMMAND_MANAGER) {
    this.#transport = transport;
    this.#fieldManager = fieldManager;
    this.#versions = new ServedVersions(transport);
    this.#revisionCheck = new RevisionCheck(transport.limits.revisionCheckMs);
  }

  async list<T extends KubeObject>(wanted: Kind, options: ListOptions = {}): Promise<Listing<T>> {
    // A watch of a version that is no longer served ends in a list.
    const kind = await this.#versions.afresh(wanted, options.signal);
    let items: T[] = [];
    let query: { limit?: number; continue?: string } = { limit: PAGE_SIZE };
    for (;;) {
      const isResumed = query.continue !== undefined;
      const request = { ...collectionRequest('list', kind, options, query), signal: options.signal, isResumed };
      let page: Page<T>;
      try {
        page = await this.#transport.json<Page<T>>(request);
      } catch (error) {
        if (!isResumed || !hasStatus(error, 410)) throw error;
        // etcd has compacted the list's version away. More pages could meet the same end, and one answer cannot.
        [items, query] = [[], {}];
        continue;
      }
      // The items of a built-in kind come without their type.
      const typed = (page.items ?? []).map((item) =>
        Object.assign(item, { apiVersion: kind.apiVersion, kind: kind.kind }),
      );
      for (const item of kept(typed, options)) items.push(item);
      if (!page.metadata.continue) return { items, resourceVersion: page.metadata.resourceVersion };
      query = { limit: PAGE_SIZE, continue: page.metadata.continue };
    }
  }

  async watch<T extends KubeObject>(
    wanted: Kind,
    options: WatchOptions,
    onEvent: (event: WatchEvent<T>) => void,
  ): Promise<void> {
    const kind = await this.#versions.of(wanted);
    if (options.signal.aborted) return;
    const request = collectionRequest('watch', kind, options, {
      watch: true,
      allowWatchBookmarks: true,
      resourceVersion: options.resourceVersion,
      // Spread out, so that watches which start together do not all end together.
      timeoutSeconds: Math.round(SHORTEST_WATCH_SECONDS * (1 + Math.random())),
    });
    const ending = new AbortController();
    options.signal.addEventListener('abort', () => ending.abort(), { signal: ending.signal });
    let failure: Error | undefined;
    const open: OpenWatch = {
      position: options.resourceVersion,
      revision: (signal) => this.#revision(kind, options, signal),
      fail(error) {
        failure = error;
        ending.abort();
      },
    };
    const forget = this.#revisionCheck.add(open);
    try {
      const onItem = (wire: WireEvent<T>): void => {
        const event = fromWire(wire, request);
        open.position = event.type === 'BOOKMARK' ? event.resourceVersion : versionOf(event.object);
        onEvent(event);
      };
      await this.#transport.stream(request, ending.signal, onItem, options.onOpen);
    } finally {
      forget();
      ending.abort();
    }
    if (failure) throw failure;
  }

  async get<T extends KubeObject>(ref: Ref): Promise<T | undefined> {
    try {
      const path = await this.#pathOf(ref);
      return await this.#transport.json<T>({ operation: `get ${describe(ref)}`, method: 'GET', path });
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  async create<T extends KubeObject>(kind: Kind, object: T): Promise<T> {
    const { name, generateName } = object.metadata;
    const served = await this.#versions.of(kind);
    return this.#transport.json<T>({
      operation: `create ${describe({ ...refTo(kind, object), name: name || `${generateName ?? ''}…` })}`,
      method: 'POST',
      path: collectionPath(served, refTo(kind, object).namespace),
      query: { fieldManager: this.#fieldManager, fieldValidation: STRICT_KINDS.has(kind.kind) ? 'Strict' : undefined },
      body: served === kind ? object : { ...object, apiVersion: served.apiVersion },
    });
  }

  patch<T extends KubeObject>(ref: Ref, patch: MergePatch, subresource?: 'status'): Promise<T> {
    return this.#patch<T>(ref, patch, subresource);
  }

  async dryRun(ref: Ref, patch: MergePatch, subresource?: 'status'): Promise<void> {
    await this.#patch(ref, patch, subresource, 'All');
  }

  async delete(ref: Ref, preconditions?: { uid?: string; resourceVersion?: string }): Promise<void> {
    await this.#transport.json({
      operation: `delete ${describe(ref)}`,
      method: 'DELETE',
      path: await this.#pathOf(ref),
      body: { apiVersion: 'v1', kind: 'DeleteOptions', propagationPolicy: 'Background', preconditions },
    });
  }

  async evict(ref: Ref, preconditions: { resourceVersion: string }): Promise<void> {
    const metadata = { name: ref.name, namespace: ref.namespace };
    await this.#transport.json({
      operation: `evict ${describe(ref)}`,
      method: 'POST',
      path: objectPath(ref, 'eviction'),
      body: { apiVersion: 'policy/v1', kind: 'Eviction', metadata, deleteOptions: { preconditions } },
    });
  }

  close(): Promise<void> {
    return this.#transport.close();
  }

  async #patch<T>(ref: Ref, patch: MergePatch, subresource: string | undefined, dryRun?: 'All'): Promise<T> {
    return this.#transport.json<T>({
      operation: `patch ${subresource ? `the ${subresource} of ` : ''}${describe(ref)}`,
      method: 'PATCH',
      path: await this.#pathOf(ref, subresource),
      query: { fieldManager: this.#fieldManager, dryRun },
      body: patch,
      contentType: 'application/merge-patch+json',
    });
  }

  /** A list of one name in one namespace costs etcd a single key, and has its revision whether or not that exists. */
  async #revision(
    kind: Kind,
    { namespace, name = 'serin-revision-check' }: Scope,
    signal: AbortSignal,
  ): Promise<string> {
    const scope = { namespace: isClusterScoped(kind) ? undefined : namespace || 'default', name };
    const request = { ...collectionRequest('list', kind, scope, { limit: 1 }), signal };
    return (await this.#transport.json<Page<unknown>>(request)).metadata.resourceVersion;
  }

  async #pathOf(ref: Ref, subresource?: string): Promise<string> {
    return objectPath({ ...ref, kind: await this.#versions.of(ref.kind) }, subresource);
  }
}

function collectionRequest(verb: string, kind: Kind, scope: Scope, query: Request['query']): Request {
  return {
    operation: `${verb} ${kind.plural} (${kind.apiVersion})${inNamespace(scope.namespace)}`,
    method: 'GET',
    path: collectionPath(kind, scope.namespace),
    query: { ...query, ...selectors(scope) },
  };
}

function selectors({ hasLabel, selector = {}, name }: Scope): Request['query'] {
  return {
    labelSelector: [hasLabel, formatSelector(selector)].filter(Boolean).join(',') || undefined,
    fieldSelector: name === undefined ? undefined : `metadata.name=${name.replaceAll(/[\\,=]/g, '\\$&')}`,
  };
}

function fromWire<T>(event: WireEvent<T>, { operation }: Request): WatchEvent<T> {
  if (event.type === 'BOOKMARK') return { type: 'BOOKMARK', resourceVersion: event.object.metadata.resourceVersion };
  if (event.type !== 'ERROR') return event;
  const { code = 500, message, details } = event.object;
  const retryAfterMs = details?.retryAfterSeconds ? details.retryAfterSeconds * 1000 : undefined;
  throw new ApiError(code, `Cannot ${operation}: ${message}`, retryAfterMs);
}

function describe(ref: Ref): string {
  return describeRef(ref) + inNamespace(ref.namespace);
}

function inNamespace(namespace: string | undefined): string {
  return namespace ? ` in namespace ${JSON.stringify(namespace)}` : '';
}
