// The Deployment of a run in place, and what people and faults do to it.

import { DEPLOYMENT } from '../../src/api/kinds.ts';
import { diff } from '../../src/api/merge-patch.ts';
import { controllerOf, type Deployment, type KubeObject, type ReplicaSet } from '../../src/api/objects.ts';
import type { Step } from '../checker/manifest.ts';
import type { InPlaceAction, Setup } from './case.ts';
import { asJson, BOUND_LABELS, imageOf, rolloutOf, templateOf } from './manifests.ts';
import { applyStrategyPolicy } from './policy-manifests.ts';
import { manifest, NAME, NAMESPACE } from './router-objects.ts';
import { ROLLOUT_REF, type World } from './world.ts';

export const DEPLOYMENT_REF = { kind: DEPLOYMENT, namespace: NAMESPACE, name: NAME };
const CANARY = 'serin.dev/canary';

export function deploymentOf(setup: Setup): Deployment {
  const { replicas, minReadySeconds, revisionHistoryLimit, progressDeadlineSeconds, tuning, inPlace } = setup;
  const { maxSurge, maxUnavailable } = tuning;
  const strategy = inPlace?.annotated && { rollingUpdate: { maxSurge, maxUnavailable } };
  const pods = { selector: { matchLabels: { app: NAME } }, template: templateOf('v1') };
  const spec = { replicas, minReadySeconds, revisionHistoryLimit, progressDeadlineSeconds, strategy, ...pods };
  const { object } = manifest(DEPLOYMENT, NAME, spec);
  const labels = setup.policies && BOUND_LABELS;
  return asJson({
    ...object,
    metadata: { ...object.metadata, labels, annotations: annotationsOf(setup) },
  }) as Deployment;
}

/** As Git has them. */
function annotationsOf(setup: Setup): Record<string, string | undefined> {
  const { helm, annotated, malformed, byPolicy } = setup.inPlace ?? {};
  const canary = { [CANARY]: malformed ? '10 percent' : said(setup.steps), ...rolloutOf(setup).metadata.annotations };
  return { 'meta.helm.sh/release-name': helm ? NAME : undefined, ...(annotated && !byPolicy && canary) };
}

function said(steps: Step[]): string {
  const waitAfter = (index: number) => steps[index + 1]?.pause?.duration ?? 'manual';
  return steps
    .flatMap(({ setWeight }, index) => (setWeight === undefined ? [] : `${setWeight}% ${waitAfter(index)}`))
    .join(', ');
}

/** With `replace`, those that are not in Git go, Serin's mark among them. */
export function applyAnnotations(world: World, replace = false): void {
  const { setup } = world;
  const { store } = world.cluster;
  if (setup.inPlace?.byPolicy) applyStrategyPolicy(world);
  const live = store.get(DEPLOYMENT_REF)?.metadata.annotations ?? {};
  const wanted = asJson(annotationsOf(setup));
  store.patch(DEPLOYMENT_REF, { metadata: { annotations: replace ? (diff(live, wanted) ?? {}) : wanted } });
}

/** `kubectl rollout undo` brings a ReplicaSet's annotations along with its template. */
export function deployImage(world: World, image: string): void {
  const { cluster, setup, replicaSets } = world;
  const copied = ({ metadata }: KubeObject) =>
    Object.fromEntries(
      Object.entries(metadata.annotations ?? {}).filter(([key]) => !key.startsWith('deployment.kubernetes.io/')),
    );
  const hasImage = (each: ReplicaSet) =>
    controllerOf(each)?.kind === DEPLOYMENT.kind && imageOf(each.spec.template) === image;
  const earlier = setup.inPlace?.undoes && replicaSets.find(hasImage);
  const annotations = earlier && diff(copied(cluster.store.get(DEPLOYMENT_REF) as KubeObject), copied(earlier));
  cluster.store.patch(DEPLOYMENT_REF, {
    metadata: { annotations: annotations || undefined },
    spec: { template: templateOf(image) },
  });
  // The ReplicaSet may have had older steps, and the next sync brings those in Git back.
  if (earlier) world.weather.endAfter(1000, () => applyAnnotations(world));
}

export function actInPlace(world: World, { type, forMs }: InPlaceAction): void {
  const { cluster, setup, weather } = world;
  const spoil = (malformed: boolean): void => {
    world.setup = { ...world.setup, inPlace: { ...world.setup.inPlace, malformed } };
    applyAnnotations(world);
  };
  if (type === 'malformed-annotation' && setup.inPlace?.annotated) {
    spoil(true);
    weather.mendAfter({ forMs }, () => spoil(false));
  }
  if (type !== 'delete-rollout' || world.away) return;
  world.returnsAfterMs = forMs;
  world.wasLeftToKubernetes = true;
  cluster.store.delete(ROLLOUT_REF);
}

export function liftPolicies(world: World, forMs: number): boolean {
  const { cluster, checker, weather } = world;
  world.wasLeftToKubernetes = true;
  cluster.deployments.policies = checker.isDeploymentHeld = false;
  weather.endAfter(forMs, () => {
    cluster.deployments.policies = true;
  });
  return true;
}
