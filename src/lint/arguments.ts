// Which arguments are declared. Templates that run together share theirs, so one template alone cannot tell.

import { ANALYSIS_TEMPLATE, CLUSTER_ANALYSIS_TEMPLATE } from '../api/kinds.ts';
import type { Problem } from '../api/problem.ts';
import { quoted } from '../api/words.ts';
import { argumentsUsed, namesIn } from '../core/analysis/arguments.ts';
import { checkTemplateShape, type TemplateSpec } from '../core/analysis/check.ts';
import type { Catalog } from '../manifests/catalog.ts';
import { namespaceOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { respelling } from './guesses.ts';
import { type Request, requestsOf } from './requests.ts';
import { type Remark, remark } from './rules.ts';
import { lookUp, type Source } from './subject.ts';

/**
 * The arguments that a template may use. Undefined if it runs beside a template that is not in the files, and if a Rollout or an
 * Experiment runs it, since `checkUsed` then judges each of those runs.
 */
export type Declarations = (template: Manifest) => string[] | undefined;

interface Run {
  templates: Set<Manifest>;
  /** Undefined if a template is not at hand. */
  declared: string[] | undefined;
}

export function declarationsIn(manifests: readonly Manifest[], catalog: Catalog): Declarations {
  const known = new Map<Manifest, (string[] | undefined)[]>();
  for (const manifest of manifests) {
    for (const request of requestsOf(manifest)) {
      const { templates, declared } = runOf({ manifest, catalog }, request);
      const list = request.own ? declared : undefined;
      for (const template of templates) if (!known.get(template)?.push(list)) known.set(template, [list]);
    }
  }
  return (template) => {
    const lists = [declaredBy(template), ...(known.get(template) ?? [])];
    return lists.includes(undefined) ? undefined : [...new Set((lists as string[][]).flat())];
  };
}

/** With all the templates of one of a Rollout's or an Experiment's runs at hand, it is certain that the run is refused. */
export function* checkUsed(source: Source): Generator<Remark> {
  for (const request of requestsOf(source.manifest).filter(({ own }) => !own)) {
    const { declared, templates } = runOf(source, request);
    if (!declared) continue;
    for (const manifest of templates) {
      const problems = undeclaredIn(manifest.object.spec as TemplateSpec, declared);
      for (const each of problems) yield { ...each, rule: 'invalid-spec', manifest };
    }
  }
}

export function* undeclaredIn({ metrics = [] }: TemplateSpec, declared: string[]): Generator<Problem> {
  for (const [index, metric] of metrics.entries()) {
    for (const name of argumentsUsed(metric).filter((used) => !declared.includes(used))) {
      const meant = respelling(name, declared);
      const fix = meant ? `did you mean ${quoted(meant)}?` : 'add it there';
      const cause = `uses the argument ${quoted(name)}, which spec.args does not declare, so no run can start`;
      yield { path: ['spec', 'metrics', index, ...pathToUse(metric, name)], message: `${cause}; ${fix}` };
    }
  }
}

/** The first field that holds the argument. */
function pathToUse(value: unknown, name: string): Remark['path'] {
  if (typeof value !== 'object' || value === null) return [];
  const uses = (field: unknown): boolean => namesIn(field).includes(name);
  const [key, field] = Object.entries(value).find(([, each]) => uses(each)) ?? [];
  return key === undefined ? [] : [Array.isArray(value) ? Number(key) : key, ...pathToUse(field, name)];
}

/** Arguments that a Rollout or an Experiment passes in vain. */
export function* checkPassed(source: Source): Generator<Remark> {
  for (const request of requestsOf(source.manifest)) {
    const { declared, templates } = runOf(source, request);
    if (!declared || templates.size === 0) continue;
    for (const [index, { name }] of (request.args ?? []).entries()) {
      if (declared.includes(name)) continue;
      const meant = respelling(name, declared);
      const fix = meant ? `did you mean ${quoted(meant)}?` : "remove it, or add it to a template's args";
      const cause = `is ${quoted(name)}, which no template of this analysis declares, so it is dropped`;
      yield remark('undeclared-argument', [...request.path, 'args', index, 'name'], `${cause}; ${fix}`);
    }
  }
}

export function runOf(source: Source, request: Request): Run {
  const templates = new Set<Manifest>(request.own && [request.own]);
  const queue = [...(request.templates ?? [])];
  let isWhole = true;
  for (const { templateName: name = '', clusterScope } of queue) {
    const template = clusterScope
      ? lookUp(source, { kind: CLUSTER_ANALYSIS_TEMPLATE, namespace: '', name })
      : lookUp(source, { kind: ANALYSIS_TEMPLATE, namespace: namespaceOf(source.manifest), name });
    if (!template || !declaredBy(template)) isWhole = false;
    else if (!templates.has(template)) {
      templates.add(template);
      for (const inner of (template.object.spec as TemplateSpec).templates ?? []) queue.push(inner);
    }
  }
  return { templates, declared: isWhole ? [...templates].flatMap((each) => declaredBy(each) ?? []) : undefined };
}

function declaredBy({ object: { spec } }: Manifest): string[] | undefined {
  return checkTemplateShape(spec).length > 0 ? undefined : ((spec as TemplateSpec).args ?? []).map(({ name }) => name);
}
