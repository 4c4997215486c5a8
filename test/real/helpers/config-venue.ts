// A namespace of the real control plane, for the stories in test/config.
import { readFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { parse } from 'yaml';
import { SECRET } from '../../../src/api/kinds.ts';
import { COPY } from '../../../src/api/labels.ts';
import { systemClock } from '../../../src/cluster/clock.ts';
import type { Place } from '../../config/configured.ts';
import type { Refusal, Request, Venue } from '../../config/venue.ts';
import { render } from '../../deploy/manifests.ts';
import { type Child, type Rig, serveTls, waitFor } from '../../rig/index.ts';
import { ACCOUNT } from '../../rig/installation.ts';
import { freePort } from '../../rig/sandbox.ts';

export interface Verbose extends Child {
  metricsPort: number;
}

/** Gives the controller the role that the chart makes with these values. */
export async function grantByChart(rig: Rig, ...values: string[]): Promise<void> {
  const objects = (await render('crds=false', ...values)).map((text) => parse(text));
  await rig.cluster.apply('', ...objects.filter(({ kind }) => kind === 'ClusterRole'));
}

export async function startVerbose(rig: Rig): Promise<Verbose> {
  const metricsPort = await freePort();
  const args = ['--loglevel=debug', '--listen-address=127.0.0.1', `--metricsPort=${metricsPort}`];
  return { ...rig.startController({ args }), metricsPort };
}

export async function placeOn(rig: Rig): Promise<Place> {
  return {
    cluster: rig.cluster,
    namespace: await rig.namespace(),
    async eventually(assertions) {
      const passed = waitFor('', async () => ({ result: await assertions() }), {
        signal: rig.crashed,
        timeoutMs: 90_000,
      });
      // The failed assertion has the difference, which the timeout lacks.
      return (await passed.catch((error) => Promise.reject(error.cause ?? error))).result;
    },
  };
}

/** The rig needs `auditReads`. */
export async function venueOn(rig: Rig, controller: Verbose, signal: AbortSignal): Promise<Venue> {
  const place = await placeOn(rig);
  return {
    ...place,
    clock: systemClock,
    signal,
    requests: () => audited(rig).filter(({ namespace }) => namespace === '' || namespace === place.namespace),
    logs: controller.logs,
    metrics: async () => (await fetch(`http://127.0.0.1:${controller.metricsPort}/metrics`)).text(),
    refuse: (verb, refusal) => refuse(rig, place.namespace, verb, refusal),
  };
}

/** A watch has one line as it opens and one as it ends, and the later replaces the earlier. */
export function audited(rig: Rig): Request[] {
  const requests = new Map<string, Request>();
  for (const line of readFileSync(rig.controlPlane.auditLog, 'utf8').split('\n').slice(0, -1)) {
    const { auditID, stage, verb, objectRef, requestURI } = JSON.parse(line);
    if (!objectRef) continue;
    const { resource, namespace = '', name } = objectRef;
    const labelSelector = new URLSearchParams(requestURI.split('?')[1]).get('labelSelector') ?? undefined;
    requests.set(auditID, { verb, resource, namespace, name, labelSelector, isOpen: stage === 'ResponseStarted' });
  }
  return [...requests.values()];
}

async function refuse(rig: Rig, namespace: string, verb: string, refusal: Refusal): Promise<() => void> {
  let [isRefusing, wasAsked] = [true, false];
  const url = await serveTls(rig, async (incoming, response) => {
    const { request, ...review }: any = await json(incoming);
    const { uid, operation, userInfo, object, oldObject } = request;
    wasAsked = true;
    const message = refusal((object ?? oldObject).data);
    const allowed = !(isRefusing && userInfo.username === ACCOUNT && operation === verb.toUpperCase());
    // The API server passes warnings on in a header, which cannot hold a line break.
    const answer = { uid, allowed, status: { code: 403, message }, warnings: [message.replaceAll('\n', ' ')] };
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ ...review, response: answer }));
  });
  const webhook = {
    name: 'secrets.serin.test',
    clientConfig: { url, caBundle: readFileSync(rig.controlPlane.serving.cert, 'base64') },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['secrets'], operations: ['CREATE', 'DELETE'] }],
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    objectSelector: { matchExpressions: [{ key: COPY, operator: 'Exists' }] },
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
  };
  const type = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration' };
  await rig.cluster.apply('', { ...type, metadata: { name: namespace }, webhooks: [webhook] });
  const probe = { metadata: { name: 'probe', labels: { [COPY]: 'true' } }, data: { value: '' } };
  await waitFor('the webhook to be in force', async () => {
    await rig.cluster.request('POST', `/api/v1/namespaces/${namespace}/${SECRET.plural}?dryRun=All`, probe);
    return wasAsked;
  });
  return () => {
    isRefusing = false;
  };
}
