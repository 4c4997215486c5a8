// What the autoscalers on a Rollout, or on the Deployment that it releases in place, go by.

import { deploymentNameOf } from '../../api/in-place/rollout.ts';
import { DEPLOYMENT, HORIZONTAL_POD_AUTOSCALER, ROLLOUT, VERTICAL_POD_AUTOSCALER } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Snapshot } from '../model/snapshot.ts';

interface Metric {
  type: string;
  resource?: { name: string };
  containerResource?: { name: string };
  object?: { target?: { type?: string } };
  external?: { target?: { type?: string } };
}

interface Autoscaler extends KubeObject {
  spec?: {
    scaleTargetRef?: { kind: string; name: string };
    targetRef?: { kind: string; name: string };
    metrics?: Metric[];
  };
}

/**
 * - `load` is shared out among the pods that serve, so it must be summed over all of them.
 * - `memory` is there in idle pods too, and `value` is multiplied by the number of pods selected, so both want one set of N.
 * - `average` depends on `status.HPAReplicas` alone.
 */
export type Signal = 'load' | 'memory' | 'value' | 'average';

export function signalsOf({ list, canRead, rollout }: Pick<Snapshot, 'list' | 'canRead' | 'rollout'>): Set<Signal> {
  const { namespace = '' } = rollout.metadata;
  const deployment = deploymentNameOf(rollout);
  const [kind, name] = deployment === undefined ? [ROLLOUT.kind, rollout.metadata.name] : [DEPLOYMENT.kind, deployment];
  const targetsRollout = (object: KubeObject): boolean => {
    const { spec } = object as Autoscaler;
    const target = spec?.scaleTargetRef ?? spec?.targetRef;
    return target?.kind === kind && target.name === name;
  };
  const horizontal = list(HORIZONTAL_POD_AUTOSCALER, namespace, targetsRollout) as Autoscaler[];
  // Most clusters have none, and so no role that grants them.
  const vertical = canRead(VERTICAL_POD_AUTOSCALER) ? list(VERTICAL_POD_AUTOSCALER, namespace, targetsRollout) : [];
  // An autoscaler that names no metric scales on CPU.
  const signals = horizontal.flatMap(({ spec }): Signal[] =>
    spec?.metrics?.length ? spec.metrics.map(signalOf) : ['load'],
  );
  return new Set(vertical.length > 0 ? [...signals, 'load'] : signals);
}

function signalOf({ resource, containerResource, object, external }: Metric): Signal {
  const outside = object ?? external;
  if (outside) return outside.target?.type === 'Value' ? 'value' : 'average';
  return (resource ?? containerResource)?.name === 'memory' ? 'memory' : 'load';
}
