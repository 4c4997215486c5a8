// What a Rollout in place takes from its Deployment.

import { isGenerated, rolloutFor } from '../../api/in-place/rollout.ts';
import { limitsOf } from '../../api/limits.ts';
import type { Deployment } from '../../api/objects.ts';
import type { CanaryStrategy, Rollout, RolloutSpec } from '../../api/rollout.ts';
import { problemsOfAnnotation } from '../marks.ts';

/**
 * The Rollout as if it had its own template, and the Deployment's other settings where it has none. A generated Rollout takes
 * its steps straight from the annotation, which may have come in the same apply as the template that it is meant for.
 */
export function withDeployment(rollout: Rollout, deployment: Deployment, shrinksStable = false): Rollout {
  const { replicas = 1, selector, template, minReadySeconds, paused, ...defaults } = deployment.spec;
  const { strategy } = isGenerated(rollout) ? rolloutFor(deployment, rollout).spec : rollout.spec;
  const canary = strategy?.canary && withDefaults(strategy.canary, deployment, shrinksStable);
  const spec: RolloutSpec = {
    ...rollout.spec,
    workloadRef: undefined,
    replicas,
    selector,
    template,
    minReadySeconds,
    paused: rollout.spec.paused || paused,
    revisionHistoryLimit: rollout.spec.revisionHistoryLimit ?? defaults.revisionHistoryLimit,
    progressDeadlineSeconds: rollout.spec.progressDeadlineSeconds ?? defaults.progressDeadlineSeconds,
    // A failure cannot be shown beside pods that could yet satisfy Helm 3, so a release that has timed out gives them up.
    progressDeadlineAbort: rollout.spec.progressDeadlineAbort ?? (isHelmRelease(deployment) || undefined),
    strategy: canary ? { ...strategy, canary } : strategy,
  };
  return { ...rollout, spec };
}

function withDefaults(canary: CanaryStrategy, deployment: Deployment, shrinksStable: boolean): CanaryStrategy {
  const { replicas = 1, strategy } = deployment.spec;
  const { maxSurge = '25%', maxUnavailable = '25%' } = strategy?.rollingUpdate ?? {};
  if (!shrinksStable || !canary.trafficRouting || canary.scaleDownDelaySeconds !== undefined)
    return { maxSurge, maxUnavailable, ...canary };
  // An HPA that multiplies by a tenth more pods stays within its tolerance.
  const surge = Math.min(rollingLimits(deployment, replicas).maxSurge, Math.max(1, Math.floor(replicas / 10)));
  return { maxSurge: surge, maxUnavailable, dynamicStableScale: true, ...canary };
}

/** Why the Deployment cannot be released as it is. */
export function problemsOfDeployment(rollout: Rollout, deployment: Deployment): string[] {
  const { metadata, spec } = deployment;
  const recreates = `Deployment ${JSON.stringify(metadata.name)} has the strategy Recreate, which never runs two revisions at once, as an update in steps must; use RollingUpdate, or hand it back with \`serin eject\``;
  return [...problemsOfAnnotation(rollout, deployment), ...(spec.strategy?.type === 'Recreate' ? [recreates] : [])];
}

/** The Deployment's own limits in pods, as Kubernetes and Helm work them out. */
export function rollingLimits({ spec }: Deployment, replicas: number): { maxSurge: number; maxUnavailable: number } {
  if (spec.strategy?.type === 'Recreate') return { maxSurge: 0, maxUnavailable: 0 };
  const { maxSurge, maxUnavailable } = limitsOf(spec.strategy?.rollingUpdate ?? {}, replicas);
  return { maxSurge, maxUnavailable: Math.min(replicas, maxUnavailable) };
}

export function isHelmRelease({ metadata }: Deployment): boolean {
  return metadata.annotations?.['meta.helm.sh/release-name'] !== undefined;
}
