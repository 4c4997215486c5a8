import { isRecord } from '../merge-patch.ts';
import type { KubeObject } from '../objects.ts';
import type { Problem } from '../problem.ts';
import { type Rollout, type RolloutSpec, rolloutSpecSchema } from '../rollout.ts';
import { checkAdditions } from './additions.ts';
import { checkBlueGreen } from './blue-green.ts';
import { checkCanary } from './canary.ts';
import { checkConfig } from './config.ts';
import { checkGuard } from './guard.ts';
import { checkInPlace } from './in-place.ts';
import { checkPods } from './pods.ts';
import { type Problems, problem, under } from './problems.ts';
import { checkReplacement } from './replacement.ts';
import { checkShape, nestsDeeperThan } from './shape.ts';

export const LIMITS = {
  /** A ReplicaSet's name has at most 253 characters, and adds a dash and a hash of up to 10. */
  nameLength: 242,
  steps: 1000,
  /** Levels of objects and lists in the spec. */
  depth: 64,
  /** Only so many are reported, since they end up in the status. */
  problems: 20,
} as const;

// Objects are never mutated, so a spec's verdict holds for as long as the spec is around.
const verdicts = new WeakMap<object, Problem[]>();

/** Judges the name and the spec, never the status. A valid Rollout comes back as the very same object. */
export function parseRollout(object: KubeObject): { rollout: Rollout } | { problems: Problem[] } {
  const problems = [...checkName(object.metadata.name), ...specProblems(object.spec)];
  return problems.length > 0 ? { problems: problems.slice(0, LIMITS.problems) } : { rollout: object as Rollout };
}

function specProblems(spec: unknown): Problem[] {
  if (!isRecord(spec)) return [...under(['spec'], checkShape(rolloutSpecSchema, spec))];
  const problems = verdicts.get(spec) ?? [...under(['spec'], checkSpec(spec))];
  verdicts.set(spec, problems);
  return problems;
}

/** Each stage relies on the ones before it. */
function checkSpec(spec: RolloutSpec): Problems {
  const excess = [...checkLimits(spec)];
  if (excess.length > 0) return excess;
  const misshapen = checkShape(rolloutSpecSchema, spec).filter((found) => !isBlankAnnotations(spec, found));
  if (misshapen.length > 0) return misshapen;
  const refused = [...checkReplacement(spec)];
  return [
    ...checkNumbers(spec),
    ...checkPods(spec),
    ...checkInPlace(spec),
    ...under(['config'], checkConfig(spec)),
    ...under(['guard'], checkGuard(spec.guard)),
    ...(refused.length > 0 ? refused : under(['strategy'], [...checkStrategy(spec), ...checkAdditions(spec)])),
  ];
}

/** Charts often leave a bare `annotations:` in a pod template, and Kubernetes reads that as none. */
function isBlankAnnotations(spec: RolloutSpec, { path }: Problem): boolean {
  return path.join('.') === 'template.metadata.annotations' && spec.template?.metadata?.annotations === null;
}

function* checkName(name: string): Problems {
  if (name.length <= LIMITS.nameLength) return;
  yield problem(
    ['metadata', 'name'],
    `has ${name.length} characters, too many to name a ReplicaSet after; use at most ${LIMITS.nameLength}`,
  );
}

function* checkLimits(spec: RolloutSpec): Problems {
  const steps = spec.strategy?.canary?.steps;
  if (Array.isArray(steps) && steps.length > LIMITS.steps) {
    yield problem(
      ['strategy', 'canary', 'steps'],
      `has ${steps.length} steps, above the limit of ${LIMITS.steps}; use fewer, larger steps`,
    );
  }
  for (const [field, value] of Object.entries(spec)) {
    if (!nestsDeeperThan(LIMITS.depth, value)) continue;
    yield problem([field], `is nested deeper than the limit of ${LIMITS.depth} levels; remove the extra levels`);
  }
}

function* checkNumbers(spec: RolloutSpec): Problems {
  for (const field of ['replicas', 'minReadySeconds', 'revisionHistoryLimit'] as const) {
    if ((spec[field] ?? 0) < 0) yield problem([field], `is ${spec[field]}, below zero; use 0 or more`);
  }
  const { progressDeadlineSeconds = 600, minReadySeconds = 0 } = spec;
  if (progressDeadlineSeconds <= Math.max(minReadySeconds, 0)) {
    const value = spec.progressDeadlineSeconds ?? `${progressDeadlineSeconds} by default`;
    yield problem(
      ['progressDeadlineSeconds'],
      `is ${value}, so it would pass before any pod is available; set it above minReadySeconds (${minReadySeconds})`,
    );
  }
}

function* checkStrategy({ strategy: { canary, blueGreen } = {} }: RolloutSpec): Problems {
  if (canary && blueGreen) yield problem([], 'has both canary and blueGreen; keep one');
  if (!canary && !blueGreen) yield problem([], 'has neither canary nor blueGreen; add one, such as `canary: {}`');
  if (canary) yield* under(['canary'], checkCanary(canary));
  if (blueGreen) yield* under(['blueGreen'], checkBlueGreen(blueGreen));
}
