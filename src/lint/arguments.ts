// Which arguments are declared. Templates that run together share theirs, so one template alone cannot tell.

import { ANALYSIS_TEMPLATE, CLUSTER_ANALYSIS_TEMPLATE } from '../api/kinds.ts';
import { quoted } from '../api/words.ts';
import { checkTemplateShape, type TemplateSpec } from '../core/analysis/check.ts';
import type { Catalog } from '../manifests/catalog.ts';
import { namespaceOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { respelling } from './guesses.ts';
import { type Request, requestsOf } from './requests.ts';
import { type Remark, remark } from './rules.ts';
import { lookUp, type Source } from './subject.ts';

/** The arguments that a template may use. Undefined if it runs beside a template that is not in the files. */
export type Declarations = (template: Manifest) => string[] | undefined;

interface Run {
  templates: Set<Manifest>;
  /** Undefined if a template is not at hand. */
  declared: string[] | undefined;
}

export function declarationsIn(manifests: readonly Manifest[], catalog: Catalog): Declarations {
  const runsByTemplate = new Map<Manifest, Run[]>();
  for (const manifest of manifests) {
    for (const request of requestsOf(manifest)) {
      const run = runOf({ manifest, catalog }, request);
      for (const template of run.templates) {
        if (!runsByTemplate.get(template)?.push(run)) runsByTemplate.set(template, [run]);
      }
    }
  }
  return (template) => {
    const lists = [declaredBy(template), ...(runsByTemplate.get(template) ?? []).map((run) => run.declared)];
    return lists.includes(undefined) ? undefined : [...new Set((lists as string[][]).flat())];
  };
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
