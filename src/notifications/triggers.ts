// Which notifications a Rollout calls for, in its present state or at one of its events.
import { Budget, MAX_STEPS } from '../lang/expr/values/limits.ts';
import { holds, oncePerValue } from './conditions.ts';
import type { Condition, Config } from './config.ts';
import { keyOf } from './notified.ts';
import type { Destination, Subscription } from './subscriptions.ts';
import type { Variables } from './variables.ts';

/** A config, and where it and its Secret are. */
export interface Source {
  config: Config;
  namespace: string;
  /** It is the Rollout's own namespace's, and not the controller's. */
  isSelfService: boolean;
}

/** One notification for one recipient. It is stored with the Rollout, so it holds only names. */
export interface Notice extends Destination {
  trigger: string;
  templates: string[];
  selfService?: boolean | undefined;
  /** Its entry in the annotation. One that depends on nothing but its event needs none. */
  key?: string | undefined;
}

export interface Due extends Notice {
  /** False if its event calls for it even though the annotation has its entry. */
  isOnce: boolean;
}

export interface Findings {
  due: Due[];
  /** The entries of conditions that are false, and so may be sent again when they next come true. */
  lapsed: string[];
  problems: string[];
  /** Says where the conditions' one budget ran out. From there on they are neither due nor lapsed. */
  overrun?: string;
}

/** `on-rollout-step-completed` for `RolloutStepCompleted`. */
export function triggerOf(reason: string): string {
  return `on${reason.replace(/[A-Z]+(?![a-z])|[A-Z]/g, (capitals) => `-${capitals.toLowerCase()}`)}`;
}

/** With an event, the conditions of its trigger. Without one, every condition that has a `when`. */
export function examine(source: Source, subscriptions: Subscription[], variables: Variables, now: number): Findings {
  const findings: Findings = { due: [], lapsed: [], problems: [] };
  const { event } = variables;
  const budget = new Budget();
  const namespace = source.isSelfService ? source.namespace : undefined;
  const selfService = source.isSelfService || undefined;
  for (const trigger of event ? [triggerOf(event.reason)] : new Set(subscriptions.map((each) => each.trigger))) {
    const subscribers = subscriptions.filter((each) => each.trigger === trigger);
    if (subscribers.length === 0) continue;
    for (const [index, condition] of (source.config.triggers.get(trigger) ?? []).entries()) {
      const { when = '', send: templates } = condition;
      if (!when && !event) continue;
      const { isTrue, oncePer, problem } = outcomeOf(condition, variables, now, budget);
      if (budget.isSpent) return { ...findings, overrun: overrunAt(trigger) };
      if (problem) findings.problems.push(`trigger.${trigger}: ${index}: ${problem}`);
      for (const subscription of subscribers) {
        const key = when || oncePer ? keyOf({ ...subscription, namespace, index, when, oncePer }) : undefined;
        if (isTrue) findings.due.push({ ...subscription, templates, selfService, key, isOnce: !event || !!oncePer });
        else if (key) findings.lapsed.push(key);
      }
    }
  }
  return findings;
}

function overrunAt(trigger: string): string {
  return `trigger.${trigger} and those after it are passed over: the conditions take more than ${MAX_STEPS} steps together; simplify them`;
}

export interface Outcome {
  isTrue: boolean;
  oncePer: string;
  problem?: string;
}

/** A `when` that cannot be evaluated is false, and such a `oncePer` is as if there were none. */
export function outcomeOf(
  { when, oncePer }: Condition,
  variables: Variables,
  now: number,
  budget = new Budget(),
): Outcome {
  let isTrue = false;
  try {
    isTrue = !when || holds(when, variables, now, budget);
    return { isTrue, oncePer: isTrue && oncePer ? oncePerValue(oncePer, variables, now, budget) : '' };
  } catch (error) {
    return { isTrue, oncePer: '', problem: `${isTrue ? 'oncePer' : 'when'}: ${(error as Error).message}` };
  }
}
