// Steps whose pods do not match their traffic, by the controller's own arithmetic.

import { limitsOf } from '../api/limits.ts';
import type { CanaryStep, CanaryStrategy } from '../api/rollout.ts';
import { counted, percent } from '../api/words.ts';
import { clamp, need, type Share } from '../core/model/limits.ts';
import { basicSplit, cappedSplit, type PodSplit, routedSplit, type Sizing } from '../core/model/pod-split.ts';
import { settingsAt } from '../core/model/steps.ts';
import { ANNOTATION } from '../manifests/in-place.ts';
import { CANARY } from '../routers/checks.ts';
import { type Remark, remark } from './rules.ts';

/** The values that `spec.replicas` may take. */
export interface Range {
  min: number;
  max: number;
}

/** A share is far from its weight at this many points off. One of double the weight or more needs fewer. */
const FAR_POINTS = 10;
const FAR_POINTS_WHEN_DOUBLE = 3;
/** How much more than a usual pod's load a pinned pod must get before that is worth a word. */
const OVERLOAD = 1.2;

/** How the steps are written, which is how a remark must speak of them. */
interface Notation {
  /** Where a remark on this field goes, and how it begins. */
  place(path: Remark['path']): { path: Remark['path']; subject: string };
  nameOf(path: Remark['path']): string;
  /** How to get a router. Undefined where there can be none, and a weight is a share of the pods. */
  routing: string | undefined;
}

export const IN_ROLLOUT: Notation = {
  place: (path) => ({ path, subject: '' }),
  nameOf: (path) => `steps[${path.at(-2)}]`,
  routing: 'add trafficRouting',
};

/** Each of an annotation's entries is two steps of its Rollout, a weight and a pause, so it must not be called a step too. */
export const IN_ANNOTATION: Notation = {
  place: (path) => ({ path: ANNOTATION, subject: `${IN_ANNOTATION.nameOf(path)} ` }),
  nameOf: (path) => `entry ${Number(path.at(-2)) / 2 + 1}`,
  routing: 'write a Rollout with trafficRouting',
};

interface Stage {
  canary: CanaryStrategy;
  sizing: Sizing;
  range: Range;
  path: Remark['path'];
}

/** One cause tends to hold for several steps, so each rule speaks once, at the first. */
export function checkCapacity(canary: CanaryStrategy, range: Range, notation: Notation): Remark[] {
  const remarks = (canary.steps ?? []).flatMap((step, index) => {
    const field = sizingField(step);
    if (!field || range.max < 1) return [];
    const stage = { canary, range, sizing: settingsAt(canary, index), path: [...CANARY, 'steps', index, field] };
    return (canary.trafficRouting ? (smallPin(stage) ?? singlePod(stage)) : farShare(stage, notation)) ?? [];
  });
  return [...new Set(remarks.map(({ rule }) => rule))].flatMap((rule) => {
    const [first, ...later] = remarks.filter((each) => each.rule === rule);
    const steps = later.slice(0, 10).map(({ path }) => notation.nameOf(path));
    const also = later.length > 0 ? ` (also at ${steps.join(', ')}${later.length > steps.length ? ', …' : ''})` : '';
    if (!first) return [];
    const { path, subject } = notation.place(first.path);
    return remark(rule, path, subject + first.message + also);
  });
}

function sizingField({ setWeight, setCanaryScale }: CanaryStep): string | undefined {
  return setWeight !== undefined ? 'setWeight' : setCanaryScale && 'setCanaryScale';
}

function farShare({ canary, sizing, range, path }: Stage, { routing }: Notation): Remark | undefined {
  const asked = sizing.pin ?? sizing.traffic;
  if ('replicas' in asked) return undefined;
  const { weight } = asked;
  const least = Math.max(range.min, 1);
  // Rounding is off by less than one pod, so past this size only a floor can matter, and most at the least size.
  const most = clamp(Math.ceil(100 / clamp(weight, FAR_POINTS_WHEN_DOUBLE, FAR_POINTS)), least, range.max);
  for (let replicas = least; replicas <= most; replicas++) {
    const pods = basicSplit(limitsOf(canary, replicas), sizing);
    const total = pods.canary + pods.stable;
    const share = (pods.canary * 100) / total;
    if (Math.abs(share - weight) < (share >= 2 * weight ? FAR_POINTS_WHEN_DOUBLE : FAR_POINTS)) continue;
    const real = `${percentOf({ weight: pods.canary, total })} of the ${routing ? 'traffic' : 'pods'} (${pods.canary} of ${counted(total, 'pod')})`;
    const cause = `asks for ${weight}%, but ${at(replicas, range)} the canary gets ${real}`;
    const fix = routing ? `${routing}, run more pods, or ask for that share` : 'ask for that share';
    return remark('share-far-from-weight', path, `${cause}; ${fix}`);
  }
  return undefined;
}

function smallPin({ canary, sizing, range, path }: Stage): Remark | undefined {
  const { pin, traffic } = sizing;
  if (!pin || traffic.weight === 0) return undefined;
  const replicas = range.max;
  const pods = splitOf(canary, replicas, sizing).canary;
  const load = (replicas * traffic.weight) / traffic.total / pods;
  if (load < OVERLOAD) return undefined;
  const needed = need(limitsOf(canary, replicas), traffic);
  const effect =
    pods === 0 ? 'so it gets no traffic' : `so each carries ${Number(load.toFixed(1))} times the usual load`;
  const cause =
    `the canary is pinned at ${counted(pods, 'pod')}, but ${percentOf(traffic)} of the traffic needs ${needed} ` +
    `${at(replicas, range)}, ${effect}`;
  const fix = canary.steps?.[Number(path.at(-2)) + 1]?.setCanaryScale
    ? 'put the next setCanaryScale before this step'
    : 'raise the pin, or end it first with matchTrafficWeight: true';
  return remark('pin-too-small', path, `${cause}; ${fix}`);
}

/** A router keeps to its weights, so requests fail while that pod is down. A Rollout of one pod has accepted as much. */
function singlePod({ canary, sizing, range, path }: Stage): Remark | undefined {
  const replicas = Math.max(range.min, 2);
  if (replicas > range.max || canary.minPodsPerReplicaSet === 1) return undefined;
  const { weight, total } = sizing.traffic;
  const pods = splitOf(canary, replicas, sizing);
  const shares = { canary: weight, stable: total - weight };
  const side = (['canary', 'stable'] as const).find((each) => pods[each] === 1 && shares[each] > 0);
  if (!side) return undefined;
  const cause =
    `${at(replicas, range)} the ${side} has one pod for ${percentOf({ weight: shares[side], total })} of the traffic, ` +
    'which fails whenever that pod is down';
  const pinned = side === 'canary' && sizing.pin && 'replicas' in sizing.pin;
  const fix = pinned ? 'pin it at 2 or more' : sizing.floor > 1 ? 'raise maxSurge' : 'set minPodsPerReplicaSet: 2';
  return remark('single-pod', path, `${cause}; ${fix}`);
}

function splitOf(canary: CanaryStrategy, replicas: number, sizing: Sizing): PodSplit {
  const limits = limitsOf(canary, replicas);
  const dynamic = canary.dynamicStableScale === true;
  return dynamic && canary.maxSurge !== undefined ? cappedSplit(limits, sizing) : routedSplit(limits, sizing, dynamic);
}

function at(replicas: number, { min, max }: Range): string {
  return `at ${counted(replicas, 'replica')}${min < max ? ` (the autoscaler allows ${min} to ${max})` : ''}`;
}

function percentOf({ weight, total }: Share): string {
  return percent((weight * 100) / total);
}
