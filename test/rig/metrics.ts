// Stands in for metrics-server and an external metrics adapter, so that the real HPA controller has something to read.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Rig } from './rig.ts';
import { waitFor } from './wait.ts';

/** A namespace's metrics, as Kubernetes quantities. They are asked for at each pass of an HPA. */
export interface MetricSource {
  /** Resolves to the function that gives a running pod's usage. */
  usage?(): Promise<(pod: any) => { cpu?: string; memory?: string }>;
  /** The value of every external metric. */
  external?(): string;
}

const PODS = 'metrics.k8s.io';
const EXTERNAL = 'external.metrics.k8s.io';
const VERSION = 'v1beta1';

export class Metrics {
  readonly #rig: Rig;
  readonly #sources = new Map<string, MetricSource>();
  readonly #reads = new Map<string, number>();

  static async start(rig: Rig): Promise<Metrics> {
    const metrics = new Metrics(rig);
    const { cert, key } = rig.controlPlane.serving;
    const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, async (request, response) => {
      const body = await metrics.#answer(new URL(request.url ?? '', 'https://localhost')).catch(() => undefined);
      response.writeHead(body ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    rig.onStop(() => server.close().closeAllConnections());
    await metrics.#register((server.address() as AddressInfo).port);
    return metrics;
  }

  private constructor(rig: Rig) {
    this.#rig = rig;
  }

  set(namespace: string, source: MetricSource): void {
    this.#sources.set(namespace, source);
  }

  /** How often the namespace's metrics have been read. For one HPA with one metric, that is its number of passes. */
  reads(namespace: string): number {
    return this.#reads.get(namespace) ?? 0;
  }

  async #register(port: number): Promise<void> {
    const { cluster } = this.#rig;
    const spec = { type: 'ExternalName', externalName: 'localhost' };
    await cluster.apply('default', { apiVersion: 'v1', kind: 'Service', metadata: { name: 'metrics' }, spec });
    for (const group of [PODS, EXTERNAL]) {
      await cluster.apply('', {
        apiVersion: 'apiregistration.k8s.io/v1',
        kind: 'APIService',
        metadata: { name: `${VERSION}.${group}` },
        spec: {
          group,
          version: VERSION,
          service: { namespace: 'default', name: 'metrics', port },
          insecureSkipTLSVerify: true,
          groupPriorityMinimum: 100,
          versionPriority: 100,
        },
      });
      await waitFor(`${group} to be served`, () => cluster.request('GET', `/apis/${group}/${VERSION}`));
    }
  }

  async #answer({ pathname, searchParams }: URL): Promise<object | undefined> {
    const [, , group, version, , namespace, metricName] = pathname.split('/');
    if (version !== VERSION) return undefined;
    const apiVersion = `${group}/${VERSION}`;
    if (!namespace) return discovery(apiVersion);
    const source = this.#sources.get(namespace);
    const timestamp = new Date().toISOString();
    const list =
      group === PODS
        ? { kind: 'PodMetricsList', items: await this.#podMetrics(namespace, searchParams, timestamp) }
        : { kind: 'ExternalMetricValueList', items: [{ metricName, timestamp, value: source?.external?.() }] };
    this.#reads.set(namespace, this.reads(namespace) + 1);
    return { apiVersion, metadata: {}, ...list };
  }

  async #podMetrics(namespace: string, query: URLSearchParams, timestamp: string): Promise<object[]> {
    const usageOf = await this.#sources.get(namespace)?.usage?.();
    if (!usageOf) return [];
    const { items } = await this.#rig.cluster.request('GET', `/api/v1/namespaces/${namespace}/pods?${query}`);
    return items
      .filter((pod: any) => pod.status.phase === 'Running')
      .map((pod: any) => ({
        metadata: { name: pod.metadata.name, namespace, labels: pod.metadata.labels },
        timestamp,
        // The HPA ignores the CPU of a pod that has not been ready for a whole window.
        window: '0s',
        containers: [{ name: pod.spec.containers[0].name, usage: usageOf(pod) }],
      }));
  }
}

function discovery(groupVersion: string): object {
  const [name, kind] = groupVersion.startsWith(PODS) ? ['pods', 'PodMetrics'] : ['load', 'ExternalMetricValueList'];
  const resources = [{ name, kind, singularName: '', namespaced: true, verbs: ['get'] }];
  return { apiVersion: 'v1', kind: 'APIResourceList', groupVersion, resources };
}
