// What a Rollout cannot have if it releases a workload in place.

import { inPlaceKindOf, replacesPods } from '../in-place/rollout.ts';
import { TEMPLATE_HASH } from '../labels.ts';
import type { RolloutSpec } from '../rollout.ts';
import { quoted } from '../words.ts';
import { type Problems, problem, under } from './problems.ts';

export function* checkInPlace(spec: RolloutSpec): Problems {
  const { workloadRef, strategy = {} } = spec;
  if (!workloadRef?.mode) return;
  const { kind = 'workload' } = inPlaceKindOf({ spec }) ?? {};
  if (!inPlaceKindOf({ spec }))
    yield problem(
      ['workloadRef', 'kind'],
      `is ${quoted(workloadRef.kind ?? '')}, but only a Deployment, StatefulSet or DaemonSet can be released in place; remove mode`,
    );
  if (workloadRef.scaleDown && workloadRef.scaleDown !== 'never')
    yield problem(['workloadRef', 'scaleDown'], `is set, but in place the ${kind}'s pods are the only ones; remove it`);
  for (const field of ['replicas', 'selector', 'minReadySeconds'] as const)
    if (spec[field] !== undefined)
      yield problem([field], `is set, but in place it is the ${kind}'s; remove it here, and set it there`);
  if (!replacesPods({ spec })) yield* under(['strategy'], checkStrategy(strategy));
}

function* checkStrategy({ canary, blueGreen }: NonNullable<RolloutSpec['strategy']>): Problems {
  for (const [type, settings] of Object.entries({ canary, blueGreen }))
    if (settings?.antiAffinity)
      yield problem(
        [type, 'antiAffinity'],
        "cannot work in place, where a ReplicaSet's template must equal the Deployment's; remove it",
      );
  if (canary?.scaleSelector === 'Stable')
    yield problem(
      ['canary', 'scaleSelector'],
      "cannot work in place, where an autoscaler uses the Deployment's selector; remove it, and set dynamicStableScale",
    );
  const roles = [
    ['canary', 'canaryMetadata', canary?.canaryMetadata],
    ['canary', 'stableMetadata', canary?.stableMetadata],
    ['blueGreen', 'activeMetadata', blueGreen?.activeMetadata],
    ['blueGreen', 'previewMetadata', blueGreen?.previewMetadata],
  ] as const;
  for (const [type, field, metadata] of roles)
    if (metadata?.labels?.[TEMPLATE_HASH] !== undefined)
      yield problem([type, field, 'labels'], `changes ${TEMPLATE_HASH}, which would cut the pods loose; remove it`);
}
