// A Rollout in place releases the revisions of a Deployment, StatefulSet or DaemonSet, and has none of its own.

import { isDeepStrictEqual } from 'node:util';
import { parseAnnotation } from '../annotation.ts';
import { IN_PLACE_DEPLOYMENT, IN_PLACE_KINDS, type Kind, type Ref, ROLLOUT } from '../kinds.ts';
import { CANARY, LAST_APPLIED, POD_HASH, POLICY, POLICY_STRATEGY, REVISION_HASH, TEMPLATE_HASH } from '../labels.ts';
import { controlledBy, controllerOf, type KubeObject, type Labels } from '../objects.ts';
import { policyName, type RolloutPolicy } from '../policy.ts';
import type { Rollout, RolloutSpec } from '../rollout.ts';
import { opaque } from '../schema/fields.ts';
import { parseCanary } from './annotation.ts';

/** The Rollout need not be valid, here or below. */
export function isInPlace(rollout: KubeObject): boolean {
  return inPlaceKindOf(rollout) !== undefined;
}

export function inPlaceKindOf({ spec }: Pick<KubeObject, 'spec'>): Kind | undefined {
  const { mode, kind } = (spec as RolloutSpec | undefined)?.workloadRef ?? {};
  return mode === 'InPlace' ? IN_PLACE_KINDS.find((each) => each.kind === kind) : undefined;
}

/** The workload that the Rollout releases in place, if it releases one. */
export function inPlaceRefOf(rollout: KubeObject): Ref | undefined {
  const kind = inPlaceKindOf(rollout);
  const namespace = rollout.metadata.namespace ?? '';
  return kind && { kind, namespace, name: (rollout as Rollout).spec.workloadRef?.name ?? '' };
}

/** Whether the Rollout releases this workload of its namespace in place. */
export function releases(rollout: KubeObject, { kind, metadata }: KubeObject): boolean {
  const ref = inPlaceRefOf(rollout);
  return ref?.kind.kind === kind && ref.name === metadata.name;
}

/** Whether it releases a StatefulSet or DaemonSet, whose pods are replaced one by one and not added beside the others. */
export function replacesPods(rollout: Pick<KubeObject, 'spec'>): boolean {
  return (inPlaceKindOf(rollout) ?? IN_PLACE_DEPLOYMENT) !== IN_PLACE_DEPLOYMENT;
}

/** The name of the Deployment that the Rollout releases in place, if it releases one. */
export function deploymentNameOf(rollout: KubeObject): string | undefined {
  return inPlaceKindOf(rollout) === IN_PLACE_DEPLOYMENT ? (rollout as Rollout).spec.workloadRef?.name : undefined;
}

/** The name of the Deployment that `workloadRef` names, in place or not. */
export function referencedDeployment({ spec }: KubeObject): string | undefined {
  const { kind, name } = (spec as RolloutSpec | undefined)?.workloadRef ?? {};
  return kind === IN_PLACE_DEPLOYMENT.kind ? name : undefined;
}

/** The label that tells the pods of one of the Rollout's revisions from the others. */
export function hashLabelOf(rollout: KubeObject): string {
  if (replacesPods(rollout)) return REVISION_HASH;
  return isInPlace(rollout) ? TEMPLATE_HASH : POD_HASH;
}

/** N, for those who have not read the workload. In place it is the workload's, as the controller last saw that. */
export function desiredReplicas(rollout: Rollout): number {
  return isInPlace(rollout) ? (rollout.status?.serin?.replicas ?? 0) : (rollout.spec?.replicas ?? 1);
}

/** Stands in for an annotation that has been malformed from the start. It gives a new template no pod. */
const HOLD = '0% manual';
/** `helm rollback` is for emergencies, so a return to a revision that was promoted lately skips the steps. */
const ROLLBACK_WINDOW = 3;

/** The Rollout that `serin.dev/canary` stands for. A malformed annotation leaves it the steps of its `last` version. */
export function rolloutFor(workload: KubeObject, last?: KubeObject): Rollout {
  const [own, former] = [workload.metadata.annotations?.[CANARY], last?.metadata.annotations ?? {}];
  const isSound = (text: string | undefined): boolean => text !== undefined && 'steps' in parseCanary(text);
  const text = [own, former[CANARY]].find(isSound);
  return generatedFrom(workload, own === undefined && POLICY in former ? sourceIn(former) : { [CANARY]: text ?? HOLD });
}

/** The Rollout that a policy's strategy stands for. */
export function rolloutUnder(policy: RolloutPolicy, workload: KubeObject): Rollout {
  return generatedFrom(workload, {
    [POLICY]: policyName(policy),
    [POLICY_STRATEGY]: JSON.stringify(policy.spec.strategy),
  });
}

/** The annotations that say what a generated Rollout was made from. */
export function sourceIn(annotations: Labels = {}): Labels {
  return Object.fromEntries(
    Object.entries(annotations).filter(([key]) => [CANARY, POLICY, POLICY_STRATEGY].includes(key)),
  );
}

function generatedFrom(workload: KubeObject, source: Labels): Rollout {
  const { name, namespace, labels, annotations } = workload.metadata;
  return {
    apiVersion: ROLLOUT.apiVersion,
    kind: ROLLOUT.kind,
    metadata: {
      name,
      namespace,
      labels,
      annotations: { ...subscriptionsIn(annotations), ...source },
      // A Rollout that waits for its finalizer must not keep its workload from going.
      ownerReferences: [{ ...controlledBy(workload), blockOwnerDeletion: false }],
    },
    spec: {
      workloadRef: { apiVersion: workload.apiVersion, kind: workload.kind, name, mode: 'InPlace' },
      strategy: strategyOf(source),
      rollbackWindow: { revisions: ROLLBACK_WINDOW },
    },
  };
}

export function subscriptionsIn(annotations: Labels = {}): Labels {
  return Object.fromEntries(
    Object.entries(annotations).filter(([key]) => key.startsWith('notifications.argoproj.io/')),
  );
}

/**
 * Whether Serin made the Rollout from an annotation or a policy, and may change or delete it. One that somebody has applied over, or given
 * another strategy, is theirs: putting it back would take away a router or an analysis that they rely on.
 */
export function isGenerated(rollout: KubeObject): boolean {
  const { annotations = {} } = rollout.metadata;
  const kind = inPlaceKindOf(rollout)?.kind;
  // It has no owner after a restore, or after its workload was deleted with `--cascade=orphan`.
  const owner = controllerOf(rollout)?.kind ?? kind;
  if (!(CANARY in annotations || POLICY in annotations) || LAST_APPLIED in annotations || !kind || owner !== kind)
    return false;
  return isDeepStrictEqual((rollout as Rollout).spec.strategy, strategyOf(annotations));
}

function strategyOf({ [CANARY]: text, [POLICY_STRATEGY]: json }: Labels): RolloutSpec['strategy'] {
  if (text === undefined) return parseAnnotation(opaque, json);
  const parsed = parseCanary(text);
  return 'steps' in parsed ? { canary: parsed } : undefined;
}

/** The revision that a pod has, or a selector asks for, whichever workload it is of. */
export function hashIn(labels: Labels | undefined): string | undefined {
  return labels?.[POD_HASH] ?? labels?.[TEMPLATE_HASH];
}

/** The merge patch that takes that off. */
export const NO_HASH = { [POD_HASH]: null, [TEMPLATE_HASH]: null } as const;
