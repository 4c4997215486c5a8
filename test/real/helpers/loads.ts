// What one namespace can do to a controller within the stated limits. The tests and the benchmark of tenants share these.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo, Server } from 'node:net';
import { ANALYSIS_RUN, ROLLOUT } from '../../../src/api/kinds.ts';
import type { Rig } from '../../rig/rig.ts';
import { waitFor } from '../../rig/wait.ts';

export interface Load {
  /** How many requests its server has had. */
  requests(): number;
  /** How many of those are still unanswered. */
  open(): number;
  stop(): Promise<void>;
}

const METRICS_PER_RUN = 8;
const REPLY_BYTES = 3.9e6;
/** It measures for as long as it exists, whatever the results are. */
const ENDLESS = { interval: '1s', failureLimit: 1e6, consecutiveErrorLimit: 1e6 };

/** Each resolves once the controller is under the load. */
export const LOADS = {
  '256 metrics whose server hangs': (rig, namespace) =>
    measuring(rig, namespace, { metrics: 256, requests: 256 }, (url) => ({
      provider: { web: { url, timeoutSeconds: 300 } },
    })),

  '100 metrics with 3.9 MB of samples': (rig, namespace) => {
    const sample = '{"metric":{"pod":"web-7d4b9c8f6d-x2x9q"},"value":[1700000000,"0.99"]}';
    const reply = `{"status":"success","data":{"resultType":"vector","result":[${filledWith(sample)}]}}`;
    return measuring(rig, namespace, { metrics: 100, reply }, (address) => ({
      successCondition: 'all(result, # > 0.9)',
      provider: { prometheus: { address, query: 'up' } },
    }));
  },

  // Each object has a key of its own, which takes the most memory to parse of any reply within the limits.
  '100 metrics with 3.9 MB of small objects': (rig, namespace) => {
    const objects = Array.from({ length: 249_000 }, (_, index) => `{"k${index}x":0.5}`);
    return measuring(rig, namespace, { metrics: 100, reply: `[${objects.join()}]` }, (url) => ({
      provider: { web: { url } },
    }));
  },

  '256 conditions that reach the step limit': (rig, namespace) =>
    measuring(rig, namespace, { metrics: 256, reply: '1' }, (url) => ({
      successCondition: 'all(1..1000, all(1..1000, # + result > 0))',
      provider: { web: { url } },
    })),

  '40 updates behind a webhook that times out': (rig, namespace) => behindWebhook(rig, namespace, 10),
} satisfies Record<string, (rig: Rig, namespace: string) => Promise<Load>>;

function filledWith(item: string): string {
  return Array.from({ length: REPLY_BYTES / (item.length + 1) }, () => item).join();
}

/** Without a reply, the server never answers. */
async function measuring(
  rig: Rig,
  namespace: string,
  { metrics, requests = METRICS_PER_RUN, reply }: { metrics: number; requests?: number; reply?: string },
  metricAt: (url: string) => object,
): Promise<Load> {
  const body = reply && Buffer.from(reply);
  const server = await counting((listener) => createServer(listener), body);
  const metric = { ...ENDLESS, ...metricAt(`http://127.0.0.1:${server.port}`) };
  const all = Array.from({ length: metrics }, (_, index) => ({ name: `metric-${index}`, ...metric }));
  const { apiVersion, kind } = ANALYSIS_RUN;
  for (let first = 0; first < metrics; first += METRICS_PER_RUN) {
    const spec = { metrics: all.slice(first, first + METRICS_PER_RUN) };
    await rig.cluster.apply(namespace, { apiVersion, kind, metadata: { name: `run-${first}` }, spec });
  }
  await waitFor('the measurements to begin', () => server.requests() >= requests, { signal: rig.crashed });
  return {
    ...server,
    async stop() {
      await rig.cluster.request('DELETE', `/apis/${apiVersion}/namespaces/${namespace}/analysisruns`);
      await server.stop();
    },
  };
}

/** The webhook takes every write of a ReplicaSet in the namespace, and never answers. */
export async function behindWebhook(rig: Rig, namespace: string, timeoutSeconds: number): Promise<Load> {
  const { cluster, controlPlane } = rig;
  const names = Array.from({ length: 40 }, (_, index) => `app-${index}`);
  const apply = (image: string) => Promise.all(names.map((name) => cluster.apply(namespace, rolloutOf(name, image))));
  await apply('v1');
  const healthy = async () =>
    (await cluster.list<any>(ROLLOUT, { namespace })).items.filter(({ status }) => status?.phase === 'Healthy');
  const patiently = { timeoutMs: 180_000, intervalMs: 500, signal: rig.crashed };
  await waitFor('the Rollouts to be healthy', async () => (await healthy()).length === names.length, patiently);

  const [cert, key] = [readFileSync(controlPlane.serving.cert), readFileSync(controlPlane.serving.key)];
  const server = await counting((listener) => createSecureServer({ cert, key }, listener));
  const webhook = {
    name: 'slow.serin.test',
    clientConfig: { url: `https://127.0.0.1:${server.port}`, caBundle: cert.toString('base64') },
    rules: [{ apiGroups: ['apps'], apiVersions: ['v1'], resources: ['replicasets'], operations: ['CREATE', 'UPDATE'] }],
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds,
  };
  const type = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration' };
  await cluster.apply('', { ...type, metadata: { name: namespace }, webhooks: [webhook] });
  await apply('v2');
  await waitFor('the writes to hang', () => server.open() >= 16, patiently);
  return {
    ...server,
    async stop() {
      await cluster.request('DELETE', `/apis/${ROLLOUT.apiVersion}/namespaces/${namespace}/rollouts`);
      await cluster.request('DELETE', `/apis/${type.apiVersion}/validatingwebhookconfigurations/${namespace}`);
      await server.stop();
    },
  };
}

export function rolloutOf(name: string, image: string, replicas = 1, steps?: object[]) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image }] } };
  const spec = { replicas, selector: { matchLabels: labels }, template, strategy: { canary: { steps } } };
  return { apiVersion: ROLLOUT.apiVersion, kind: ROLLOUT.kind, metadata: { name }, spec };
}

/** A server on loopback that answers every request with `body`, or else never. */
export async function counting(
  create: (listener: RequestListener) => Server & { closeAllConnections(): void },
  body?: Buffer | string,
): Promise<Load & { port: number }> {
  let [requests, open] = [0, 0];
  const server = create((request, response) => {
    requests++;
    open++;
    request.resume();
    response.on('close', () => open--);
    if (body) response.setHeader('content-type', 'application/json').end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    requests: () => requests,
    open: () => open,
    async stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
