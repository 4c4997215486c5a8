// An experiment's arms under the promises: pods, then a Service or subset, then weight, and the same way back.

import { isOutcome } from '../../api/analysis.ts';
import type { Experiment } from '../../api/experiment.ts';
import { EXPERIMENT, refTo } from '../../api/kinds.ts';
import { IN_TRAFFIC } from '../../api/labels.ts';
import { diff } from '../../api/merge-patch.ts';
import type { ExperimentStep, Rollout } from '../../api/rollout.ts';
import type { ExperimentBackend } from '../../routers/router.ts';
import { need, sum } from '../capacity/limits.ts';
import { patchWrite, type Write } from '../decision.ts';
import type { Intent } from '../intent/intent.ts';
import type { Scene } from '../rollout/scene.ts';
import { totalWeight } from '../rollout/steps.ts';
import { armsOf, mayBeRouted, mayHaveWeight, type RunningArm } from '../traffic/arms.ts';
import type { LiveSelector, LiveSplitter } from '../traffic/observe.ts';
import { isSelected } from '../traffic/selection.ts';
import { selects } from '../traffic/shares.ts';

type Weights = Record<string, number>;

/** An arm with a weight runs at least the pods that its share needs. */
export function armSize(
  { spec }: Rollout,
  { replicas, weight }: ExperimentStep['templates'][number],
): number | undefined {
  if (!weight) return replicas;
  const share = { weight, total: totalWeight(spec.strategy?.canary ?? {}) };
  return Math.max(replicas ?? 1, need({ replicas: spec.replicas ?? 1 }, share));
}

/** The arms' weights beside this canary weight. They give back to the stable only what it covers. */
export function safeArmWeights(
  scene: Scene,
  intent: Intent,
  splitter: LiveSplitter,
  canary: number,
  stableCovers: number,
): Weights {
  const { total } = scene.traffic;
  const live = Object.entries(splitter.arms ?? {});
  const wanted = (intent.arms ?? []).flatMap((arm): [string, number][] => {
    const has = arm.available > 0 ? Math.floor(splitter.arms?.[arm.service] ?? 0) : 0;
    return [[arm.service, isCovered(scene, arm) && hasSubset(scene, arm) ? arm.weight : Math.min(has, arm.weight)]];
  });
  const hasBothLanes =
    selects(scene.traffic, 'canary', intent.lanes.stable.hash) && isSelected(scene, 'canary', intent.lanes.stable);
  const stableWith = (weight: number, arms: [string, number][]): number =>
    total - (hasBothLanes ? 0 : weight) - sum(arms, ([, share]) => share);
  const isSafe = stableWith(canary, wanted) <= Math.max(stableCovers, stableWith(Math.max(...splitter.weights), live));

  const weights: Weights = {};
  let left = total - canary;
  for (const [service, share] of isSafe ? wanted : live) {
    const weight = Math.min(left, Math.floor(share));
    if (weight > 0) weights[service] = weight;
    left -= weight;
  }
  return weights;
}

function isCovered({ limits, traffic, now, trials }: Scene, { weight, available, settlesAt }: RunningArm): boolean {
  const keepsPods = trials.step?.object?.metadata.annotations?.[IN_TRAFFIC] !== undefined;
  return keepsPods && settlesAt <= now && available >= Math.max(1, need(limits, { weight, total: traffic.total }));
}

function hasSubset({ traffic }: Scene, { service }: ExperimentBackend): boolean {
  return traffic.selectors.every(({ arms, settled }) => !arms || (settled && arms.includes(service)));
}

/**
 * The selectors whose arms' subsets change. A subset comes once its pods have, and goes once its weight has. Serin's Istio
 * routes reach an arm by its Service, but Argo Rollouts adds the subset too, and a router plugin may route by it.
 */
export function safeSubsets({ traffic }: Scene, intent: Intent): Map<LiveSelector, ExperimentBackend[]> {
  const changes = traffic.selectors.flatMap((selector): [LiveSelector, ExperimentBackend[]][] => {
    const { arms: present } = selector;
    if (!present) return [];
    const arms = traffic.arms.filter(({ service }) => {
      const wanted = intent.arms?.find((arm) => arm.service === service);
      return present.includes(service)
        ? wanted !== undefined || mayHaveWeight(traffic, service)
        : (wanted?.available ?? 0) > 0;
    });
    const same = arms.length === present.length && arms.every(({ service }) => present.includes(service));
    return same ? [] : [[selector, arms]];
  });
  return new Map(changes);
}

/** Keeps the running Experiment's arms large enough as N rises, and lets each ended one go once no router leads to it. */
export function experimentWrites(scene: Scene): Write[] {
  const isNeeded = ({ service }: ExperimentBackend): boolean => mayBeRouted(scene.traffic, service);
  const ended = (scene.owned as Experiment[]).filter(
    (object) =>
      object.kind === EXPERIMENT.kind &&
      object.metadata.annotations?.[IN_TRAFFIC] !== undefined &&
      isOutcome(object.status?.phase) &&
      !armsOf(object).some(isNeeded),
  );
  const release = { metadata: { annotations: { [IN_TRAFFIC]: null } } };
  return [
    ...upkeep(scene),
    ...ended.map((experiment) => patchWrite(refTo(EXPERIMENT, experiment), experiment, release)),
  ];
}

/** One that Argo Rollouts began has yet to be told to keep its pods. */
function upkeep({ rollout, trials: { step }, arms }: Scene): Write[] {
  if (step?.request.role !== 'Experiment' || !step.object || arms.length === 0) return [];
  const { metadata, spec } = step.object as Experiment;
  const asked = step.request.experiment.templates;
  const templates = spec.templates.map((template) => {
    const arm = asked.find(({ name, weight }) => name === template.name && weight);
    const size = (arm && armSize(rollout, arm)) ?? 0;
    return size > (template.replicas ?? 1) ? { ...template, replicas: size } : template;
  });
  const patch = diff(
    { metadata: { annotations: metadata.annotations ?? {} }, spec: { templates: spec.templates } },
    { metadata: { annotations: { ...metadata.annotations, [IN_TRAFFIC]: 'true' } }, spec: { templates } },
  );
  return patch ? [patchWrite(step.ref, step.object, patch)] : [];
}
