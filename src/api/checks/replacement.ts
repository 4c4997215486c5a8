// What only a Rollout of a StatefulSet or DaemonSet can have, and what it cannot, since it replaces pods and adds none.

import { inPlaceKindOf, replacesPods } from '../in-place/rollout.ts';
import { DAEMON_SET } from '../kinds.ts';
import type { CanaryStrategy, RolloutSpec } from '../rollout.ts';
import { quoted } from '../words.ts';
import { checkLabel } from './names.ts';
import { checkLabels } from './pods.ts';
import { type Problems, problem, under } from './problems.ts';

const NOT_BY_WEIGHT = 'whose pods are reached by their names or nodes, so that requests cannot be split by revision';
const NO_EXTRA_PODS = 'which has one pod for each ordinal or node, and no place for another';
const OWN_LABEL = "whose pods are told apart by Kubernetes' label controller-revision-hash";

const REFUSED: Partial<Record<keyof CanaryStrategy, string>> = {
  trafficRouting: NOT_BY_WEIGHT,
  canaryService: NOT_BY_WEIGHT,
  stableService: NOT_BY_WEIGHT,
  pingPong: NOT_BY_WEIGHT,
  dynamicStableScale: NO_EXTRA_PODS,
  scaleDownDelaySeconds: NO_EXTRA_PODS,
  canaryMetadata: OWN_LABEL,
  stableMetadata: OWN_LABEL,
  antiAffinity: 'whose pods Kubernetes creates from its template alone',
};

/** These come before any other check of the strategy, whose advice could be to add more of what is refused here. */
export function* checkReplacement(spec: RolloutSpec): Problems {
  const kind = inPlaceKindOf({ spec });
  const { canary = {}, blueGreen } = spec.strategy ?? {};
  yield* under(['strategy', 'canary'], checkNodes(canary, kind === DAEMON_SET));
  if (!kind || !replacesPods({ spec })) {
    if (spec.workloadRef?.onAbort)
      yield problem(['workloadRef', 'onAbort'], 'works only with a StatefulSet or DaemonSet in place; remove it');
    return;
  }
  if (spec.revisionHistoryLimit !== undefined)
    yield problem(['revisionHistoryLimit'], `is set, but it is the ${kind.kind}'s; remove it here, and set it there`);
  if (blueGreen)
    yield problem(['strategy', 'blueGreen'], `cannot work with a ${kind.kind}, ${NO_EXTRA_PODS}; use a canary`);
  yield* under(['strategy', 'canary'], checkCanary(canary, `cannot work with a ${kind.kind}`));
}

function* checkCanary(canary: CanaryStrategy, cannot: string): Problems {
  for (const [field, reason] of Object.entries(REFUSED))
    if (canary[field as keyof CanaryStrategy] || canary[field as keyof CanaryStrategy] === 0)
      yield problem([field], `${cannot}, ${reason}; remove it`);
  const isZero = (limit: number | string): boolean => Number.parseInt(String(limit), 10) === 0;
  if (!isZero(canary.maxSurge ?? 0)) yield problem(['maxSurge'], `${cannot}, ${NO_EXTRA_PODS}; remove it`);
  if (isZero(canary.maxUnavailable ?? 1))
    yield problem(['maxUnavailable'], 'is 0, but a pod must stop before its replacement starts; use 1 or more');
  for (const [index, step] of (canary.steps ?? []).entries()) {
    if (step.experiment) yield problem(['steps', index, 'experiment'], `${cannot}, ${NO_EXTRA_PODS}; use an analysis`);
    for (const route of ['setHeaderRoute', 'setMirrorRoute'] as const)
      if (step[route]) yield problem(['steps', index, route], `${cannot}, ${NOT_BY_WEIGHT}; remove the step`);
  }
}

function* checkNodes({ topologyKey, steps = [] }: CanaryStrategy, isDaemonSet: boolean): Problems {
  const onlyDaemonSet = 'works only with a DaemonSet in place; remove it';
  if (topologyKey !== undefined && !isDaemonSet) yield problem(['topologyKey'], onlyDaemonSet);
  else if (topologyKey && [...checkLabel(topologyKey, [])].length > 0)
    yield problem(['topologyKey'], `is ${quoted(topologyKey)}, which no label can be called; name a label of nodes`);
  for (const [index, { nodeSelector }] of steps.entries()) {
    if (!nodeSelector) continue;
    const path = ['steps', index, 'nodeSelector'];
    if (!isDaemonSet) yield problem(path, onlyDaemonSet);
    else if (Object.keys(nodeSelector).length === 0)
      yield problem(path, 'is empty, so it would choose every node; add a label, or use `setWeight: 100`');
    else yield* under(path, checkLabels(nodeSelector));
  }
}
