// Uses of the label that a Rollout's own pods have, where the pods are a Deployment's and lack it.

import { POD_HASH, TEMPLATE_HASH } from '../api/labels.ts';
import { quoted } from '../api/words.ts';
import type { TemplateSpec } from '../core/analysis/check.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { runOf } from './arguments.ts';
import { deploymentOf } from './in-place.ts';
import { requestsOf } from './requests.ts';
import { type Remark, remark } from './rules.ts';
import type { Subject } from './subject.ts';

/** Prometheus and others write a label's dashes as underscores. */
const EITHER_LABEL = /(rollouts[-_])?pod([-_])template[-_]hash/g;

/** The Rollout must be in place. An experiment's pods are no Deployment's, so its analyses are right to use the label. */
export function* checkHashLabels(subject: Subject): Generator<Remark> {
  const check = (manifest: Manifest, value: unknown, path: Remark['path']): Remark[] =>
    usesIn(value, path, subject.rollout.metadata.name).map((each) => ({ ...each, manifest }));
  const deployment = deploymentOf(subject);
  if (deployment) yield* check(deployment, subject.rollout.spec.template?.spec, ['spec', 'template', 'spec']);
  for (const request of requestsOf(subject.manifest).filter(({ isOfExperiment }) => !isOfExperiment)) {
    const { args: passed = [], path } = request;
    for (const [index, { value }] of passed.entries())
      yield* check(subject.manifest, value, [...path, 'args', index, 'value']);
    for (const template of runOf(subject, request).templates) {
      const { metrics = [], args = [] } = template.object.spec as TemplateSpec;
      yield* check(template, metrics, ['spec', 'metrics']);
      for (const [index, { name, value }] of args.entries())
        if (!passed.some((each) => each.name === name)) yield* check(template, value, ['spec', 'args', index, 'value']);
    }
  }
}

function usesIn(value: unknown, path: Remark['path'], rollout: string): Remark[] {
  if (typeof value === 'object' && value !== null) {
    return Object.entries(value).flatMap(([key, each]) =>
      key === 'name' ? [] : usesIn(each, [...path, Array.isArray(value) ? Number(key) : key], rollout),
    );
  }
  // An argument may be named after the label.
  const uses = [
    ...String(value)
      .replaceAll(/\{\{[^{}]*\}\}/g, '')
      .matchAll(EITHER_LABEL),
  ];
  const [first] = uses;
  // A query that has both labels is written for both kinds of pod.
  if (!first || uses.some(([, prefix]) => !prefix)) return [];
  const [wrong, right] = [POD_HASH, TEMPLATE_HASH].map((label) => label.replaceAll('-', first[2] ?? '-'));
  const cause = `uses the label ${wrong}, which the pods of Rollout ${quoted(rollout)} lack, since they are a Deployment's`;
  return [remark('wrong-hash-label', path, `${cause}; use ${right}`)];
}
