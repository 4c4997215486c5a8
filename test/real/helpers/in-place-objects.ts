// The manifests of a Deployment and of a Rollout that releases it in place.
import { DEPLOYMENT, ROLLOUT } from '../../../src/api/kinds.ts';
import { CANARY } from '../../../src/api/labels.ts';

/** With 4 replicas, its pause has 2 pods of each revision. */
export const HALF = '50% manual';

export function deploymentOf(image: string, canary?: string, spec: object = {}, name = 'web') {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image }] } };
  return {
    apiVersion: DEPLOYMENT.apiVersion,
    kind: DEPLOYMENT.kind,
    metadata: { name, annotations: canary === undefined ? {} : { [CANARY]: canary } },
    spec: { replicas: 4, selector: { matchLabels: labels }, template, ...spec },
  };
}

export const HALF_STEPS = [{ setWeight: 50 }, { pause: {} }];
export const WORKLOAD = { apiVersion: DEPLOYMENT.apiVersion, kind: DEPLOYMENT.kind, name: 'web' };

export function rolloutOf(
  strategy: object = { canary: { steps: HALF_STEPS } },
  workloadRef: object = { ...WORKLOAD, mode: 'InPlace' },
) {
  const { apiVersion, kind } = ROLLOUT;
  return { apiVersion, kind, metadata: { name: 'web' }, spec: { workloadRef, strategy } };
}

/** Of a pod or a template. */
export function imageOf({ spec }: any): string {
  return spec.containers[0].image;
}
