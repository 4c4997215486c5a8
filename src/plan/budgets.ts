// The PodDisruptionBudgets over a StatefulSet's or DaemonSet's pods, which `serin plan` and `serin lint` read alike.
import { z } from 'zod';
import { problem, under } from '../api/checks/problems.ts';
import { checkShape } from '../api/checks/shape.ts';
import { isDaemonSet } from '../api/in-place/objects.ts';
import { IN_PLACE_KINDS, POD_DISRUPTION_BUDGET, ROLLOUT } from '../api/kinds.ts';
import type { KubeObject, LabelSelector, Labels } from '../api/objects.ts';
import type { Problem } from '../api/problem.ts';
import { matches } from '../api/selector.ts';
import { counted, quoted } from '../api/words.ts';
import type { Catalog, Match } from '../manifests/catalog.ts';
import { asApplied, metadataOf, namespaceOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { fieldsOf } from './loose.ts';
import { isPodCount, NO_POD_COUNT, requirements } from './pod-owner-problems.ts';
import { templateOf } from './workload.ts';

interface Limits {
  minAvailable?: number | string;
  maxUnavailable?: number | string;
}

export interface Budget {
  object: KubeObject;
  /** Whether it also counts the pods of another workload. */
  isShared: boolean;
}

const LIMITS = ['minAvailable', 'maxUnavailable'] as const;

const selecting = z.object({
  selector: z.object({ matchLabels: z.record(z.string(), z.string()).optional(), matchExpressions: requirements }),
});

/** A budget without a selector covers no pod, and one with an empty selector every pod. */
export function covers({ spec }: KubeObject, labels: Labels | undefined): boolean {
  const selector = selecting.safeParse(spec).data?.selector;
  return selector !== undefined && matches(selector as LabelSelector, labels);
}

/** Those in the files that cover the pods of the workload which the Rollout at `source` releases. */
export function budgetsOver(workload: KubeObject, source: Manifest, catalog: Catalog): (Budget & Match)[] {
  const namespace = namespaceOf(source);
  const own = catalog.list(source, POD_DISRUPTION_BUDGET, namespace).flatMap((match) => {
    const object = asApplied(match.manifest, namespace);
    return covers(object, templateOf(workload)?.metadata?.labels) ? [{ ...match, object }] : [];
  });
  if (own.length === 0) return [];
  const others = [...IN_PLACE_KINDS, ROLLOUT]
    .flatMap((kind) => catalog.list(source, kind, namespace))
    .filter(
      ({ manifest }) => manifest.object.kind !== workload.kind || metadataOf(manifest).name !== workload.metadata.name,
    )
    .map(({ manifest }) => fieldsOf(fieldsOf(manifest.object.spec).template))
    .filter(({ metadata }) => metadata !== undefined);
  return own.map((each) => ({
    ...each,
    isShared: others.some(({ metadata }) => covers(each.object, fieldsOf(fieldsOf(metadata).labels) as Labels)),
  }));
}

/** What the API server would refuse. */
export function budgetProblems({ spec }: KubeObject): Problem[] {
  const stated = LIMITS.filter((field) => fieldsOf(spec)[field] !== undefined);
  if (stated.length > 1) return [problem(['spec'], 'has both minAvailable and maxUnavailable; keep one')];
  const malformed = stated.filter((field) => !isPodCount(fieldsOf(spec)[field]));
  return [
    ...under(['spec'], [...checkShape(selecting, spec), ...malformed.map((field) => problem([field], NO_POD_COUNT))]),
  ];
}

/** Kubernetes needs the workload's replicas for any limit but a whole `minAvailable`, and a DaemonSet has none. */
export function whyUnusable({ object }: Budget, workload: KubeObject): Problem | undefined {
  const { minAvailable, maxUnavailable } = object.spec as Limits;
  if (!isDaemonSet(workload) || (maxUnavailable === undefined && typeof minAvailable !== 'string')) return undefined;
  const cause = `cannot be worked out for DaemonSet ${quoted(workload.metadata.name)}, which has no replicas, so Kubernetes refuses every eviction and no update can go on`;
  return problem(
    ['spec', maxUnavailable === undefined ? 'minAvailable' : 'maxUnavailable'],
    `${cause}; use a whole number as minAvailable`,
  );
}

/** Whether the budget refuses an eviction even while all the pods are ready. `replicas` is undefined if it is not known. */
export function whyNoEviction(
  { object, isShared }: Budget,
  workload: KubeObject,
  replicas: number | undefined,
): Problem | undefined {
  const { minAvailable = 0, maxUnavailable } = object.spec as Limits;
  const said = (field: keyof Limits, value: number | string, size: string, fix: string): Problem =>
    problem(
      ['spec', field],
      `is ${value}, which allows no eviction${size}, so no update of ${workload.kind} ${quoted(workload.metadata.name)} can go on; ${fix}`,
    );
  if (replicas === 0) return undefined;
  if (maxUnavailable !== undefined)
    return Number.parseInt(String(maxUnavailable), 10) === 0
      ? said('maxUnavailable', maxUnavailable, '', 'use 1 or more')
      : undefined;
  const fix = isDaemonSet(workload) ? 'lower it' : 'lower it, or use maxUnavailable: 1';
  if (minAvailable === '100%') return said('minAvailable', minAvailable, '', fix);
  if (isShared || replicas === undefined) return undefined;
  const needed =
    typeof minAvailable === 'number' ? minAvailable : Math.ceil((replicas * Number.parseInt(minAvailable, 10)) / 100);
  return needed >= replicas ? said('minAvailable', minAvailable, ` among ${counted(replicas, 'pod')}`, fix) : undefined;
}

/** Whether it would take the other workloads' pods to tell how many of this one's must stay. */
export function restsOnOthers(budget: Budget, workload: KubeObject): boolean {
  const blocks = whyUnusable(budget, workload) ?? whyNoEviction(budget, workload, undefined);
  return budget.isShared && !blocks && (budget.object.spec as Limits).minAvailable !== undefined;
}
