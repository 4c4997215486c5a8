// What an API server does to a pod template when it stores a ReplicaSet, undone.

import { isDeepStrictEqual } from 'node:util';
import { parseQuantity } from '../api/schema/quantity.ts';

/** Values that it fills in, and zero values that it leaves out. */
const DEFAULTS = new Map<string, unknown>(
  Object.entries({
    dnsPolicy: 'ClusterFirst',
    schedulerName: 'default-scheduler',
    securityContext: {},
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    protocol: 'TCP',
    scheme: 'HTTP',
    service: '',
    initialDelaySeconds: 0,
    timeoutSeconds: 1,
    periodSeconds: 10,
    successThreshold: 1,
    failureThreshold: 3,
    defaultMode: 0o644,
    expirationSeconds: 3600,
    divisor: '0',
    type: '',
    name: '',
    value: '',
    subPath: '',
    readOnly: false,
    hostNetwork: false,
    hostPID: false,
    hostIPC: false,
    stdin: false,
    tty: false,
    nodeSelector: {},
    limits: {},
    requests: {},
  }),
);

/** Defaults of fields whose name means something else elsewhere. */
const DEFAULTS_WITHIN = new Map<string, unknown>([
  ['spec.restartPolicy', 'Always'],
  ['spec.terminationGracePeriodSeconds', 30],
  ['fieldRef.apiVersion', 'v1'],
  ['httpGet.path', '/'],
  ['fileKeyRef.optional', false],
]);

/** Maps whose keys are the user's own. */
const FREE_FORM = new Set(['labels', 'annotations', 'matchLabels', 'nodeSelector', 'volumeAttributes', 'options']);

export function withoutDefault(
  key: string,
  value: unknown,
  parent: Record<string, unknown>,
  parentKey: string,
): unknown {
  if (FREE_FORM.has(parentKey)) return value;
  const quantity = quantityIn(key, value, parentKey);
  if (quantity !== undefined) return quantity;
  // The server fills in each of these two from the other.
  if (key === 'serviceAccount' || key === 'serviceAccountName') return undefined;
  if (key === 'containers') return { value, serviceAccount: parent.serviceAccountName || parent.serviceAccount || '' };
  const usual = key === 'imagePullPolicy' ? pullPolicy(parent.image) : DEFAULTS_WITHIN.get(`${parentKey}.${key}`);
  return isDeepStrictEqual(value, usual ?? DEFAULTS.get(key)) ? undefined : value;
}

/** One spelling for all those of the same amount. Undefined for any other field. */
export function quantityIn(key: string, value: unknown, parentKey: string): unknown {
  const isQuantity = parentKey === 'limits' || parentKey === 'requests' || key === 'sizeLimit';
  return isQuantity ? (parseQuantity(value) ?? value) : undefined;
}

function pullPolicy(image: unknown): string {
  const [name = '', digest] = String(image).split('@');
  const tag = /:([^/]*)$/.exec(name)?.[1];
  return tag === 'latest' || (tag === undefined && digest === undefined) ? 'Always' : 'IfNotPresent';
}
