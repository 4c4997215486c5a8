// From the templates that a Rollout or an Experiment names to the spec of one AnalysisRun.

import type { RunSpec } from '../../api/analysis.ts';
import { problem } from '../../api/checks/problems.ts';
import { ANALYSIS_TEMPLATE, CLUSTER_ANALYSIS_TEMPLATE, describeRef, type Ref, refKey } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { describeProblem, type Problem } from '../../api/problem.ts';
import { quoted } from '../../api/words.ts';
import type { Argument } from './arguments.ts';
import { checkTemplateShape, checkWhole, type TemplateSpec } from './check.ts';
import { CheckBudget, TOO_MUCH_TO_CHECK } from './check-budget.ts';

export { argumentsUsed } from './arguments.ts';
export { checkMetrics } from './check.ts';

export interface RunRequest extends Pick<RunSpec, 'args' | 'dryRun' | 'measurementRetention'> {
  templates: NonNullable<TemplateSpec['templates']>;
}

/** The paths of the problems start at the request. `missing` is the template that does not exist, if that is the cause. */
export interface Unstartable {
  problems: Problem[];
  missing?: Ref;
}

type Get = (ref: Ref) => KubeObject | undefined;

interface Source {
  ref: Ref;
  spec: TemplateSpec;
  /** Which of the request's templates led to it. */
  index: number;
}

/** Levels of templates that refer to templates, the request's own included. */
export const DEEPEST_NESTING = 10;

/**
 * The templates' metrics in one valid spec. Each template counts once, however often it is referred to, so a cycle is
 * harmless. Of the request's arguments, only those that a template declares are kept.
 */
export function runSpecOf(
  request: RunRequest,
  namespace: string,
  get: Get,
  budget = new CheckBudget(),
): { spec: RunSpec } | Unstartable {
  const sources = gather(request, namespace, get, budget);
  if (!Array.isArray(sources)) return sources;
  const { args, problems } = mergeArguments(sources, request.args ?? []);
  const parts = [...sources.map(({ spec }) => spec), request];
  const dryRun = parts.flatMap((part) => part.dryRun ?? []);
  const measurementRetention = parts.flatMap((part) => part.measurementRetention ?? []);
  const spec: RunSpec = {
    metrics: sources.flatMap((source) => source.spec.metrics ?? []),
    ...(args.length > 0 && { args }),
    ...(dryRun.length > 0 && { dryRun }),
    ...(measurementRetention.length > 0 && { measurementRetention }),
  };
  problems.push(...checkWhole(spec, budget).map((found) => traced(found, sources)));
  return problems.length > 0 ? { problems } : { spec };
}

/** Level by level, so that a template's depth is that of the shortest way to it. */
function gather({ templates }: RunRequest, namespace: string, get: Get, budget: CheckBudget): Source[] | Unstartable {
  const sources = new Map<string, Source>();
  const queue = templates.map((reference, index) => ({ reference, index, depth: 1, from: '' }));
  for (const { reference, index, depth, from } of queue) {
    const refusal = (message: string): Unstartable => ({ problems: [problem(['templates', index], from + message)] });
    if (!budget.spend(1)) return refusal(TOO_MUCH_TO_CHECK);
    if (!reference.templateName) return refusal('names no template; set templateName');
    const ref: Ref = reference.clusterScope
      ? { kind: CLUSTER_ANALYSIS_TEMPLATE, namespace: '', name: reference.templateName }
      : { kind: ANALYSIS_TEMPLATE, namespace, name: reference.templateName };
    if (sources.has(refKey(ref))) continue;
    if (depth > DEEPEST_NESTING)
      return refusal(`nests templates past the limit of ${DEEPEST_NESTING}; use fewer levels`);
    const template = get(ref);
    if (!template)
      return { ...refusal(`${describeRef(ref)} does not exist; create it, or correct the name`), missing: ref };
    const misshapen = checkTemplateShape(template.spec);
    if (misshapen.length > 0) return { problems: misshapen.map((found) => within({ ref, index }, found)) };
    const spec = template.spec as TemplateSpec;
    sources.set(refKey(ref), { ref, spec, index });
    for (const [i, inner] of (spec.templates ?? []).entries()) {
      queue.push({ reference: inner, index, depth: depth + 1, from: `${describeRef(ref)}: spec.templates[${i}]: ` });
    }
  }
  return [...sources.values()];
}

function mergeArguments(sources: Source[], given: Argument[]): { args: Argument[]; problems: Problem[] } {
  const merged = new Map<string, Argument>();
  const problems: Problem[] = [];
  for (const source of sources) {
    for (const [i, argument] of (source.spec.args ?? []).entries()) {
      const earlier = merged.get(argument.name);
      if (!earlier || !hasValue(earlier)) merged.set(argument.name, argument);
      else if (hasValue(argument) && originOf(argument) !== originOf(earlier)) {
        const message = `gives ${quoted(argument.name)} another default than an earlier template; make them agree`;
        problems.push(within(source, problem(['spec', 'args', i], message)));
      }
    }
  }
  for (const argument of given)
    if (merged.has(argument.name) && hasValue(argument)) merged.set(argument.name, argument);
  return { args: [...merged.values()], problems };
}

function hasValue({ value, valueFrom }: Argument): boolean {
  return value !== undefined || valueFrom?.secretKeyRef !== undefined;
}

function originOf({ value, valueFrom }: Argument): string {
  return JSON.stringify([value, valueFrom?.secretKeyRef?.name, valueFrom?.secretKeyRef?.key]);
}

/** A problem of the merged spec, put where its author can mend it: in a template, or in the request. */
function traced({ path: [field, position, ...rest], message }: Problem, sources: Source[]): Problem {
  if (field === 'args') return problem(['args'], message);
  if (typeof position !== 'number') return problem(['templates'], `their combined ${field} list ${message}`);
  const list = field as 'metrics' | 'dryRun' | 'measurementRetention';
  let left = position;
  for (const source of sources) {
    const { length } = source.spec[list] ?? [];
    if (left < length) return within(source, problem(['spec', list, left, ...rest], message));
    left -= length;
  }
  return problem([list, left, ...rest], message);
}

function within({ ref, index }: Omit<Source, 'spec'>, found: Problem): Problem {
  return problem(['templates', index], `${describeRef(ref)}: ${describeProblem(found)}`);
}
