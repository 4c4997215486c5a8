import { type Kind, refTo } from '../api/kinds.ts';
import type { Cluster } from './port.ts';

export interface Call {
  verb: keyof Cluster;
  kind: Kind;
  /** Empty for every namespace, and for a kind that has none. */
  namespace: string;
}

/** Decides whether and when to `send` a call, and may address it to another version of its kind. */
export type Interceptor = <T>(call: Call, send: (kind?: Kind) => Promise<T>) => Promise<T>;

/** The same cluster, with every call passing through the interceptor. */
export function intercept(cluster: Cluster, around: Interceptor): Cluster {
  const via = <T>(
    verb: Call['verb'],
    { kind, namespace = '' }: { kind: Kind; namespace?: string | undefined },
    send: (kind: Kind) => Promise<T>,
  ): Promise<T> => around({ verb, kind, namespace }, (served = kind) => send(served));
  return {
    list: (kind, scope) => via('list', { ...scope, kind }, (served) => cluster.list(served, scope)),
    watch: (kind, options, onEvent) =>
      via('watch', { ...options, kind }, (served) => cluster.watch(served, options, onEvent)),
    get: (ref) => via('get', ref, (kind) => cluster.get({ ...ref, kind })),
    create: (kind, object) => via('create', refTo(kind, object), (served) => cluster.create(served, object)),
    patch: (ref, patch, part) => via('patch', ref, (kind) => cluster.patch({ ...ref, kind }, patch, part)),
    dryRun: (ref, patch, part) => via('dryRun', ref, (kind) => cluster.dryRun({ ...ref, kind }, patch, part)),
    delete: (ref, given) => via('delete', ref, (kind) => cluster.delete({ ...ref, kind }, given)),
    evict: (ref, given) => via('evict', ref, (kind) => cluster.evict({ ...ref, kind }, given)),
  };
}

export function isWrite({ verb }: Call): boolean {
  return verb !== 'get' && verb !== 'list' && verb !== 'watch' && verb !== 'dryRun';
}

/** Asks for each API version among the keys by the name that the cluster serves it under. */
export function withVersions(cluster: Cluster, served: Readonly<Record<string, string>>): Cluster {
  return intercept(cluster, ({ kind }, send) => send(servedAs(kind, served)));
}

export function servedAs(kind: Kind, served: Readonly<Record<string, string>>): Kind {
  return { ...kind, apiVersion: served[kind.apiVersion] ?? kind.apiVersion };
}
