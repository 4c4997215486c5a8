// Uses of a revision's label that pods lack where they are released in place.

import { hashLabelOf, replacesPods } from '../api/in-place/rollout.ts';
import type { Rollout } from '../api/rollout.ts';
import { quoted } from '../api/words.ts';
import type { TemplateSpec } from '../core/analysis/check.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { runOf } from './arguments.ts';
import { workloadOf } from './in-place.ts';
import { requestsOf } from './requests.ts';
import { type Remark, remark } from './rules.ts';
import type { Subject } from './subject.ts';

/** Prometheus and others write a label's dashes as underscores. */
const ANY_LABEL = /(?:rollouts[-_])?pod[-_]template[-_]hash|controller[-_]revision[-_]hash/g;

/** The Rollout must be in place. An experiment's pods are no Deployment's, so its analyses are right to use the label. */
export function* checkHashLabels(subject: Subject): Generator<Remark> {
  const check = (manifest: Manifest, value: unknown, path: Remark['path']): Remark[] =>
    usesIn(value, path, subject.written).map((each) => ({ ...each, manifest }));
  const workload = workloadOf(subject);
  if (workload) yield* check(workload, subject.rollout.spec.template?.spec, ['spec', 'template', 'spec']);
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

function usesIn(value: unknown, path: Remark['path'], rollout: Rollout): Remark[] {
  if (typeof value === 'object' && value !== null) {
    return Object.entries(value).flatMap(([key, each]) =>
      key === 'name' ? [] : usesIn(each, [...path, Array.isArray(value) ? Number(key) : key], rollout),
    );
  }
  // An argument may be named after the label.
  const uses = [
    ...String(value)
      .replaceAll(/\{\{[^{}]*\}\}/g, '')
      .matchAll(ANY_LABEL),
  ];
  const own = hashLabelOf(rollout);
  // A Deployment's analysis may well ask about the pods of a StatefulSet or DaemonSet, such as its database.
  const [wrong] = uses.find(([label]) => replacesPods(rollout) || !label.startsWith('controller')) ?? [];
  // A query that also has the right label is written for several kinds of pod.
  if (!wrong || uses.some(([label]) => label.replaceAll('_', '-') === own)) return [];
  const right = wrong.includes('_') ? own.replaceAll('-', '_') : own;
  const cause = `uses the label ${wrong}, which the pods of Rollout ${quoted(rollout.metadata.name)} lack, since they are a ${rollout.spec.workloadRef?.kind}'s`;
  return [remark('wrong-hash-label', path, `${cause}; use ${right}`)];
}
