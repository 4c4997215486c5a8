// A ResourceQuota on Jobs that someone else changes each time the API server is about to raise its count.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { kindOf, type Rig, waitFor } from '../../rig/index.ts';

const QUOTA = { apiVersion: 'v1', kind: 'ResourceQuota' };
const WEBHOOKS = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration' };
const JOBS = 'count/jobs.batch';

/** The webhook refuses nothing. It only makes the race certain, so the conflict is the API server's own. */
export async function contendedQuota(rig: Rig, namespace: string): Promise<{ calm(): void }> {
  const { cluster, controlPlane } = rig;
  const ref = { kind: kindOf(QUOTA), namespace, name: 'jobs' };
  let [reviews, isContended] = [0, true];
  const [cert, key] = [readFileSync(controlPlane.serving.cert), readFileSync(controlPlane.serving.key)];
  const server = createServer({ cert, key }, async (incoming, response) => {
    const { request, ...review }: any = await json(incoming);
    const annotations = { reviews: String(++reviews) };
    if (isContended && request.object.status.used?.[JOBS] === '1')
      await cluster.patch(ref, { metadata: { annotations } });
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ ...review, response: { uid: request.uid, allowed: true } }));
  }).listen(0, '127.0.0.1');
  rig.onStop(() => server.close().closeAllConnections());
  await once(server, 'listening');

  const webhook = {
    name: 'quota.serin.test',
    clientConfig: { url: `https://127.0.0.1:${(server.address() as any).port}`, caBundle: cert.toString('base64') },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['resourcequotas/status'], operations: ['UPDATE'] }],
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    admissionReviewVersions: ['v1'],
    sideEffects: 'NoneOnDryRun',
  };
  await cluster.apply('', { ...WEBHOOKS, metadata: { name: namespace }, webhooks: [webhook] });
  await cluster.apply(namespace, { ...QUOTA, metadata: { name: ref.name }, spec: { hard: { [JOBS]: '5' } } });
  const isReady = async () => {
    const { status }: any = await cluster.patch(ref, { status: {} }, 'status');
    return reviews > 0 && status.used?.[JOBS] === '0';
  };
  await waitFor('the quota to be counted and its webhook called', isReady, { timeoutMs: 120_000, signal: rig.crashed });
  return {
    calm() {
      isContended = false;
    },
  };
}
