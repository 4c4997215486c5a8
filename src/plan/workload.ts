// The workload that a Rollout's `workloadRef` names.

import { parseRollout } from '../api/checks/validation.ts';
import { NO_HASH } from '../api/in-place/rollout.ts';
import { POD_TEMPLATE, type Ref } from '../api/kinds.ts';
import { applyPatch, isRecord, type MergePatch } from '../api/merge-patch.ts';
import type { KubeObject, LabelSelector, Labels, PodTemplate, Service } from '../api/objects.ts';
import type { Problem } from '../api/problem.ts';
import type { Rollout } from '../api/rollout.ts';
import type { ReferencedWorkload } from '../workloads/referenced.ts';

/** The pod template of a Rollout or of a workload. */
export function templateOf(object: KubeObject): PodTemplate | undefined {
  const { spec, template } = object as ReferencedWorkload['object'];
  return object.kind === POD_TEMPLATE.kind ? template : spec?.template;
}

/** The fields that hold a template in this kind of object. */
export function holding({ kind }: Ref, template: MergePatch): MergePatch {
  return kind.kind === POD_TEMPLATE.kind ? { template } : { spec: { template } };
}

/** What an API server would refuse. A workload's size, selector and template answer to the same rules as a Rollout's. */
export function workloadProblems(workload: KubeObject): Problem[] {
  if (workload.kind === POD_TEMPLATE.kind) return [];
  const { replicas, minReadySeconds, selector, template } = isRecord(workload.spec) ? workload.spec : {};
  const lenient = { strategy: { canary: {} }, progressDeadlineSeconds: 2 ** 31 - 1 };
  const parsed = parseRollout({ ...workload, spec: { replicas, minReadySeconds, selector, template, ...lenient } });
  return 'problems' in parsed ? parsed.problems : [];
}

/** A workload whose template suits the Rollout's selector and these Services. Only in place does it have pods. */
export function standIn(ref: Ref, rollout: Rollout, services: Service[]): KubeObject {
  const { kind, namespace, name } = ref;
  const wanted = Object.assign({}, ...services.map(({ spec }) => spec?.selector), satisfying(rollout.spec.selector));
  const given = applyPatch(wanted, NO_HASH) as Labels;
  const labels = Object.keys(given).length > 0 ? given : { app: 'stand-in' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'stand-in', image: 'stand-in' }] } };
  const spec = { replicas: kind.inPlace ? undefined : 0, selector: { matchLabels: labels }, template };
  const head = { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name, namespace } };
  return { ...head, ...(kind.kind === POD_TEMPLATE.kind ? { template } : { spec }) };
}

function satisfying({ matchLabels, matchExpressions = [] }: LabelSelector = {}): Labels {
  const valuesFor = (operator: string): string[][] =>
    matchExpressions.filter((test) => test.operator === operator).map(({ key, values }) => [key, values?.[0] ?? '']);
  return { ...Object.fromEntries([...valuesFor('Exists'), ...valuesFor('In')]), ...matchLabels };
}
