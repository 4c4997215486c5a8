// An embedded cluster with a controller of its own.
import { onTestFinished } from 'vitest';
import { type Kind, type Ref, refTo, SECRET } from '../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import { ApiError, type Cluster, type Scope } from '../../src/cluster/port.ts';
import { runController } from '../../src/controllers/controller.ts';
import type { Log } from '../../src/runtime/log.ts';
import { Metrics } from '../../src/runtime/metrics/metrics.ts';
import type { Refusal, Request, Venue } from './venue.ts';

const PATIENCE_MS = 600_000;
const POLL_MS = 500;

type Refusals = Map<string, Refusal>;

export function embeddedVenue(): Venue {
  const cluster = new EmbeddedCluster();
  cluster.pods.expose();
  const { clock } = cluster;
  const stopping = new AbortController();
  const { signal } = stopping;
  onTestFinished(() => stopping.abort());

  const lines: string[] = [];
  const at = (level: string) => (fields, msg) => void lines.push(JSON.stringify({ level, ...fields, msg }));
  const log: Log = { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
  const metrics = new Metrics(clock, 'test');
  const requests: Request[] = [];
  const refusals: Refusals = new Map();
  const connection = metrics.counting(connectionTo(cluster, requests, refusals));
  void runController({ cluster: connection, clock, log, signal, observer: metrics });

  return {
    cluster,
    clock,
    namespace: 'shop',
    signal,
    async eventually(assertions) {
      for (const end = clock.now() + PATIENCE_MS; ; ) {
        await clock.advance(POLL_MS);
        try {
          return await assertions();
        } catch (error) {
          if (clock.now() >= end) throw error;
        }
      }
    },
    requests: () => requests,
    logs: () => lines.join('\n'),
    metrics: () => metrics.registry.metrics(),
    async refuse(verb, refusal) {
      refusals.set(verb, refusal);
      return () => refusals.delete(verb);
    },
  };
}

/** Stands in for the API server's audit log and for an admission webhook. */
function connectionTo(cluster: Cluster, requests: Request[], refusals: Refusals): Cluster {
  const note = (verb: string, kind: Kind, { namespace = '', name, hasLabel }: Scope = {}): Request => {
    const request = { verb, resource: kind.plural, namespace, name, labelSelector: hasLabel, isOpen: verb === 'watch' };
    requests.push(request);
    return request;
  };
  const admit = (verb: string, { kind }: Ref, object: any) => {
    const refusal = kind.kind === SECRET.kind && object && refusals.get(verb);
    if (refusal)
      throw new ApiError(403, `admission webhook "secrets.test" denied the request: ${refusal(object.data)}`);
  };
  const byRef =
    (verb: 'get' | 'patch' | 'dryRun' | 'evict') =>
    (ref: Ref, ...rest: unknown[]) => {
      note(verb, ref.kind, ref);
      return (cluster[verb] as any)(ref, ...rest);
    };
  return {
    get: byRef('get'),
    patch: byRef('patch'),
    dryRun: byRef('dryRun'),
    evict: byRef('evict'),
    list(kind, options) {
      note('list', kind, options);
      return cluster.list(kind, options);
    },
    watch(kind, options, onEvent) {
      const request = note('watch', kind, options);
      return cluster.watch(kind, options, onEvent).finally(() => {
        request.isOpen = false;
      });
    },
    async create(kind, object) {
      note('create', kind, refTo(kind, object));
      admit('create', refTo(kind, object), object);
      return cluster.create(kind, object);
    },
    async delete(ref, preconditions) {
      note('delete', ref.kind, ref);
      admit('delete', ref, await cluster.get(ref));
      return cluster.delete(ref, preconditions);
    },
  };
}
