// A Deployment in place keeps the same promises as a Rollout with its own ReplicaSets. So its history is put into the labels and
// annotations of such a Rollout, and judged by the same rules. `promises/deployment.ts` has those that are its own.

import { OUTCOME, POD_HASH, REVISION, SCALE_DOWN_DEADLINE } from '../../src/api/labels.ts';
import { memoise } from '../../src/api/memoise.ts';
import { applyPatch } from '../../src/api/merge-patch.ts';
import { controllerOf, type Deployment, type KubeObject, type Labels } from '../../src/api/objects.ts';
import type { Change } from './change.ts';
import type { Rollout, Step, Strategy } from './manifest.ts';

const HASH = 'pod-template-hash';

export const isInPlace = ({ spec }: Pick<Rollout, 'spec'>): boolean => spec.workloadRef?.mode === 'InPlace';

/** The key in `Delivered` for the watches of Deployments in place, their ReplicaSets and their pods, which are apart from others. */
export const watchInPlace = (kind: string): string => `${kind} in place`;

export function inUsualLabels(change: Change): Change {
  const { kind, metadata } = (change.after ?? change.before) as KubeObject;
  return {
    ...change,
    before: change.before && translated(change.before),
    after: change.after && translated(change.after),
    watch: kind === 'Deployment' || metadata.labels?.[HASH] !== undefined ? watchInPlace(kind) : undefined,
  };
}

const translated = memoise((object: KubeObject): KubeObject => {
  const { kind, metadata, spec } = object as KubeObject & { spec?: any };
  const hash = metadata.labels?.[HASH];
  const patched = (patch: object): KubeObject => applyPatch(object, patch) as KubeObject;
  if (kind === 'Service') return patched({ spec: { selector: renamed(spec.selector) } });
  if (kind === 'DestinationRule')
    return patched({
      spec: { subsets: spec.subsets.map((each: any) => applyPatch(each, { labels: renamed(each.labels) })) },
    });
  if (hash === undefined) return object;
  const labels = { [POD_HASH]: hash };
  return kind === 'ReplicaSet'
    ? patched({ metadata: { labels, annotations: recordsOf(object) }, spec: { template: { metadata: { labels } } } })
    : patched({ metadata: { labels } });
});

function renamed(labels: Labels | undefined): object | undefined {
  return labels?.[HASH] === undefined ? undefined : { [HASH]: null, [POD_HASH]: labels[HASH] };
}

function recordsOf({ metadata: { labels = {}, annotations = {} } }: KubeObject): object {
  const delayEnd = labels['serin.dev/scale-down-at'];
  return {
    [REVISION]: labels['serin.dev/revision'] ?? annotations['deployment.kubernetes.io/revision'] ?? '0',
    [OUTCOME]: labels[OUTCOME],
    [SCALE_DOWN_DEADLINE]: delayEnd && new Date(Number(delayEnd)).toISOString(),
  };
}

/** The Rollout with all that it takes from its Deployment. */
export function withDeployment(rollout: Rollout, deployment: Deployment, autoscalers: KubeObject[]): Rollout {
  const { replicas = 1, selector, template, minReadySeconds, paused, progressDeadlineSeconds } = deployment.spec;
  const progressDeadlineAbort = deployment.metadata.annotations?.['meta.helm.sh/release-name'] !== undefined;
  const spec = {
    progressDeadlineSeconds,
    progressDeadlineAbort,
    ...rollout.spec,
    replicas,
    selector,
    template,
    minReadySeconds,
  };
  return {
    ...rollout,
    spec: { ...spec, paused: spec.paused || paused, strategy: strategyWith(rollout, deployment, autoscalers) },
  };
}

export function strategyWith(
  rollout: Rollout,
  { metadata, spec }: Deployment,
  autoscalers: KubeObject[],
): Strategy | undefined {
  const { strategy } = rollout.spec;
  if (!strategy?.canary) return strategy;
  const steps = controllerOf(rollout) && stepsIn(metadata.annotations?.['serin.dev/canary']);
  const limits = { maxSurge: '25%', maxUnavailable: '25%', ...spec.strategy?.rollingUpdate };
  const countsPods = autoscalers.some((each) => /"(memory|Value)"/.test(JSON.stringify(each.spec)));
  const { replicas = 1 } = spec;
  const surge =
    typeof limits.maxSurge === 'number'
      ? limits.maxSurge
      : Math.ceil((Number.parseInt(limits.maxSurge, 10) * replicas) / 100);
  const shrinks = countsPods &&
    strategy.canary.trafficRouting && {
      dynamicStableScale: true,
      maxSurge: Math.min(surge, Math.floor(replicas / 10) || 1),
    };
  return { ...strategy, canary: { ...limits, ...shrinks, ...strategy.canary, ...(steps && { steps }) } };
}

/** Undefined unless it is written as the docs show. */
function stepsIn(annotation = ''): Step[] | undefined {
  const steps = annotation.split(', ').map((step) => /^(\d+)% (manual|\d+[sm])$/.exec(step));
  if (!steps.every((step) => step !== null)) return undefined;
  return steps.flatMap(([, weight, wait]) => [
    { setWeight: Number(weight) },
    { pause: wait === 'manual' ? {} : { duration: wait } },
  ]);
}
