// A StatefulSet or DaemonSet, its nodes and its Rollout, as the user has them.
import { DAEMON_SET, POD_DISRUPTION_BUDGET, type Ref, ROLLOUT, STATEFUL_SET } from '../../src/api/kinds.ts';
import type { KubeObject } from '../../src/api/objects.ts';
import type { Rollout } from '../checker/manifest.ts';
import type { Setup } from './case.ts';
import { asJson, BOUND_LABELS, templateOf } from './manifests.ts';
import { analysisBy } from './random-checks.ts';
import { manifest, NAME, NAMESPACE } from './router-objects.ts';

const selector = { matchLabels: { app: NAME } };

export function workloadRefOf({ podOwner }: Setup): Ref {
  return { kind: podOwner?.kind === 'StatefulSet' ? STATEFUL_SET : DAEMON_SET, namespace: NAMESPACE, name: NAME };
}

/** An image whose name ends in `-narrow` keeps off the third zone. */
export function podTemplateOf(image: string): object {
  const template = templateOf(image);
  return {
    ...template,
    spec: { ...template.spec, nodeSelector: image.endsWith('-narrow') ? { wide: 'no' } : undefined },
  };
}

export function workloadOf(setup: Setup, image: string): KubeObject {
  const { podOwner, replicas, minReadySeconds, revisionHistoryLimit } = setup;
  const ordinals = podOwner?.firstOrdinal && { start: podOwner.firstOrdinal };
  const own = podOwner?.kind === 'StatefulSet' && {
    replicas,
    ordinals,
    podManagementPolicy: podOwner.parallel ? 'Parallel' : undefined,
  };
  const spec = { ...own, selector, template: podTemplateOf(image), minReadySeconds, revisionHistoryLimit };
  const { object } = manifest(workloadRefOf(setup).kind, NAME, asJson(spec));
  return asJson({
    ...object,
    metadata: {
      ...object.metadata,
      labels: setup.policies && BOUND_LABELS,
      annotations: { 'serin.dev/canary': annotationOf(setup) },
    },
  });
}

export function annotationOf({ podOwner, steps, badStep }: Setup): string | undefined {
  if (!podOwner?.annotated) return undefined;
  const parts = steps.flatMap(({ setWeight }, index) =>
    setWeight === undefined ? [] : `${setWeight}% ${steps[index + 1]?.pause?.duration ?? 'manual'}`,
  );
  return badStep ? 'soon' : parts.join(', ') || '50% manual';
}

export function podOwnerRolloutOf(setup: Setup): Rollout {
  const { podOwner, steps, badStep, tuning, checks, progressDeadlineAbort } = setup;
  const canary = {
    ...tuning,
    steps: badStep ? [{ setWeight: -1 }, ...steps] : steps,
    topologyKey: podOwner?.ignoresZones ? '' : undefined,
    analysis: analysisBy(checks?.background),
  };
  const workloadRef = {
    apiVersion: 'apps/v1',
    kind: podOwner?.kind,
    name: NAME,
    mode: 'InPlace',
    onAbort: podOwner?.holds ? 'Hold' : undefined,
  };
  const { object } = manifest(ROLLOUT, NAME, asJson({ workloadRef, strategy: { canary }, progressDeadlineAbort }));
  if (setup.policies) object.metadata.labels = BOUND_LABELS;
  return object as Rollout;
}

/** Every fourth is one of those that a step can choose. */
export function nodeOf(nth: number): KubeObject {
  const labels = {
    'topology.kubernetes.io/zone': `zone-${nth % 3}`,
    wide: nth % 3 === 2 ? 'yes' : 'no',
    pool: nth % 4 === 0 ? 'canary' : 'main',
  };
  return { apiVersion: 'v1', kind: 'Node', metadata: { name: `node-${nth}`, labels } };
}

/** Kubernetes can work out only a whole `minAvailable` for a DaemonSet's pods. */
export function budgetFor({ podOwner, replicas }: Setup, isSpent = false): KubeObject {
  const limit = podOwner?.kind === 'StatefulSet' ? { maxUnavailable: 1 } : { minAvailable: Math.max(0, replicas - 1) };
  return manifest(POD_DISRUPTION_BUDGET, NAME, { selector, ...(isSpent ? { minAvailable: 100 } : limit) }).object;
}
