// What the API server or the controller would refuse in a StatefulSet or DaemonSet that is written in a file.
import { z } from 'zod';
import { type Problems, problem, under } from '../api/checks/problems.ts';
import { checkShape } from '../api/checks/shape.ts';
import { isStatefulSet, type StatefulSet } from '../api/in-place/objects.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Problem } from '../api/problem.ts';
import { MOST_REPLICAS } from '../workloads/pod-owner/stateful-set.ts';
import { fieldsOf } from './loose.ts';
import { workloadProblems } from './workload.ts';

const ON_DELETE =
  'is OnDelete, which leaves the pods to a person or an operator, and allows no partition, as an update in steps needs; use RollingUpdate';

const text = z.string().optional();
export const requirements = z
  .array(z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() }))
  .optional();
const terms = z.array(z.object({ matchExpressions: requirements, matchFields: requirements }));
const required = z.object({ nodeSelectorTerms: terms.optional() });

/** The fields that choose a DaemonSet's nodes. */
const scheduling = z.object({
  nodeName: text,
  nodeSelector: z.record(z.string(), z.string()).optional(),
  affinity: z
    .object({
      nodeAffinity: z.object({ requiredDuringSchedulingIgnoredDuringExecution: required.optional() }).optional(),
    })
    .optional(),
  tolerations: z.array(z.object({ key: text, operator: text, value: text, effect: text })).optional(),
});

/** What must have the right type before the settings can be read at all. */
const readable = z.object({
  updateStrategy: z
    .object({
      type: choice('RollingUpdate', 'OnDelete'),
      rollingUpdate: z.object({ partition: z.int32().optional() }).optional(),
    })
    .optional(),
  podManagementPolicy: choice('OrderedReady', 'Parallel'),
  ordinals: z.object({ start: z.int32().optional() }).optional(),
  revisionHistoryLimit: z.int32().optional(),
  template: z.object({ spec: scheduling.optional() }).optional(),
});

/** Kubernetes gives an empty one its default, and charts rely on that. */
function choice(usual: string, other: string): z.ZodType {
  return z.enum(['', usual, other], `is not a known choice; use ${usual} or ${other}`).optional();
}

export function podOwnerProblems(object: KubeObject): Problem[] {
  const misshapen = [...under(['spec'], checkShape(readable, object.spec))];
  if (misshapen.length > 0) return misshapen;
  // Kubernetes asks the same of these kinds' templates as of a ReplicaSet's.
  const shared = workloadProblems(object).map(({ path, message }) =>
    problem(path, message.replace('a ReplicaSet', `a ${object.kind}`)),
  );
  return [...shared, ...under(['spec'], [...checkLimits(object), ...checkKind(object)])];
}

function* checkLimits({ spec }: KubeObject): Problems {
  const limits = fieldsOf(fieldsOf(fieldsOf(spec).updateStrategy).rollingUpdate);
  for (const field of ['maxUnavailable', 'maxSurge'])
    if (limits[field] !== undefined && !isPodCount(limits[field]))
      yield problem(['updateStrategy', 'rollingUpdate', field], NO_POD_COUNT);
}

function* checkKind(object: KubeObject): Problems {
  const { replicas, updateStrategy } = (object as StatefulSet).spec;
  if (!isStatefulSet(object)) {
    if (replicas !== undefined)
      yield problem(['replicas'], 'is set, but a DaemonSet runs one pod on each node; remove it');
    return;
  }
  if (updateStrategy?.type === 'OnDelete') yield problem(['updateStrategy', 'type'], ON_DELETE);
  if (typeof replicas === 'number' && replicas > MOST_REPLICAS)
    yield problem(
      ['replicas'],
      `is ${replicas}, above the limit of ${MOST_REPLICAS}; use fewer, or release it without Serin`,
    );
}

export const NO_POD_COUNT = 'is no number of pods; use a whole number without quotes, or a percentage such as 25%';

export function isPodCount(value: unknown): value is number | string {
  if (typeof value === 'string') return /^\d+%$/.test(value) && Number.parseInt(value, 10) <= 100;
  return Number.isInteger(value) && Number(value) >= 0;
}
