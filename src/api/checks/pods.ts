// The selector and the pod template. Only common faults are caught here: the API server judges the rest of a template
// when its ReplicaSet is created.
import { z } from 'zod';
import { IN_PLACE_KINDS, WORKLOADS } from '../kinds.ts';
import { POD_HASH } from '../labels.ts';
import type { LabelSelector, Labels, PodTemplate } from '../objects.ts';
import type { RolloutSpec } from '../rollout.ts';
import { formatSelector, matches } from '../selector.ts';
import { quoted } from '../words.ts';
import { checkDnsLabel, checkLabel } from './names.ts';
import { type Problems, problem, under } from './problems.ts';
import { checkQuantities } from './quantities.ts';
import { checkShape } from './shape.ts';

export const NO_EPHEMERAL_CONTAINERS = 'is not allowed in a pod template; remove it, and use `kubectl debug`';

const containers = z.array(z.object({ name: z.string().nullish(), image: z.string().nullish() })).nullish();
const podSpec = z.object({
  containers,
  initContainers: containers,
  ephemeralContainers: z.array(z.unknown()).nullish(),
  restartPolicy: z.string().nullish(),
  activeDeadlineSeconds: z.number().nullish(),
});
type PodSpec = z.infer<typeof podSpec>;

export function* checkPods({ selector, template, workloadRef }: RolloutSpec): Problems {
  if (workloadRef) {
    // A Go client that saves the Rollout leaves an empty one. Scripts match the middle of the message.
    const { labels, annotations } = template?.metadata ?? {};
    if (template?.spec?.containers?.length || Object.keys({ ...labels, ...annotations }).length > 0)
      yield problem(['template'], 'is set, but the template must be empty for workload reference rollouts; keep one');
    if (selector) yield* under(['selector'], checkSelector(selector, undefined));
    yield* under(['workloadRef'], checkWorkloadRef(workloadRef));
    return;
  }
  if (selector) yield* under(['selector'], checkSelector(selector, template));
  else yield problem(['selector'], "is missing; add matchLabels with the template's labels");
  if (template) yield* under(['template'], checkTemplate(template));
  else yield problem(['template'], 'is missing; add the pod template to run');
}

function* checkWorkloadRef(workloadRef: NonNullable<RolloutSpec['workloadRef']>): Problems {
  const { apiVersion, kind, name, scaleDown, mode } = workloadRef;
  const known = [...WORKLOADS, ...IN_PLACE_KINDS].find((workload) => workload.kind === kind);
  if (!known)
    yield problem(
      ['kind'],
      `is ${quoted(kind ?? '')}, which has no pod template; use Deployment, ReplicaSet or PodTemplate`,
    );
  else if (known.inPlace && !mode)
    yield problem(['kind'], `is ${quoted(known.kind)}, which can only be released in place; add \`mode: InPlace\``);
  else if (apiVersion && apiVersion !== known.apiVersion)
    yield problem(['apiVersion'], `is ${quoted(apiVersion)}; a ${kind} is in ${known.apiVersion}`);
  if (!name) yield problem(['name'], 'is missing; name the workload');
  if (scaleDown && !['never', 'onsuccess', 'progressively'].includes(scaleDown)) {
    yield problem(['scaleDown'], `is ${quoted(scaleDown)}, not a known choice; use never, onsuccess or progressively`);
  }
}

function* checkSelector(selector: LabelSelector, template: PodTemplate | undefined): Problems {
  const { matchLabels = {}, matchExpressions = [] } = selector;
  const keys = [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)];
  const malformed = [...checkSelectorForm(selector)];
  if (malformed.length > 0) {
    yield* malformed;
  } else if (keys.length === 0) {
    yield problem([], "is empty, so it would select every pod; add matchLabels with the template's labels");
  } else if (keys.includes(POD_HASH)) {
    yield problem([], `uses the label ${POD_HASH}, which differs for each revision; remove it`);
  } else if (template && !matches(selector, template.metadata?.labels)) {
    const wanted = quoted(formatSelector(selector));
    yield problem([], `is ${wanted}, which the pods would not match; make spec.template.metadata.labels agree with it`);
  }
}

export function* checkSelectorForm({ matchLabels = {}, matchExpressions = [] }: LabelSelector): Problems {
  yield* under(['matchLabels'], checkLabels(matchLabels));
  for (const [index, { key, operator, values = [] }] of matchExpressions.entries()) {
    yield* under(['matchExpressions', index], [...checkLabel(key, values), ...checkOperator(operator, values)]);
  }
}

function* checkOperator(operator: string, values: readonly string[]): Problems {
  if (operator === 'In' || operator === 'NotIn') {
    if (values.length === 0) yield problem(['values'], `is empty, but ${operator} needs values; add at least one`);
  } else if (operator === 'Exists' || operator === 'DoesNotExist') {
    if (values.length > 0) yield problem(['values'], `is set, but ${operator} takes no values; remove it`);
  } else {
    yield problem(['operator'], `is ${quoted(operator)}, not an operator; use In, NotIn, Exists or DoesNotExist`);
  }
}

export function* checkLabels(labels: Labels): Problems {
  for (const [key, value] of Object.entries(labels)) yield* checkLabel(key, [value]);
}

function* checkTemplate({ metadata, spec = {} }: PodTemplate): Problems {
  yield* under(['metadata', 'labels'], checkLabels(metadata?.labels ?? {}));
  const misshapen = checkShape(podSpec, spec);
  yield* under(['spec'], misshapen.length > 0 ? misshapen : checkPodSpec(spec));
}

function* checkPodSpec(spec: PodSpec): Problems {
  if (!spec.containers?.length) yield problem(['containers'], 'lists no container; add one with a name and an image');
  yield* checkContainers(spec);
  yield* checkQuantities(spec);
  if (spec.ephemeralContainers?.length) yield problem(['ephemeralContainers'], NO_EPHEMERAL_CONTAINERS);
  if (spec.restartPolicy && spec.restartPolicy !== 'Always') {
    yield problem(
      ['restartPolicy'],
      `is ${quoted(spec.restartPolicy)}, but a ReplicaSet allows only Always; remove it`,
    );
  }
  if (spec.activeDeadlineSeconds != null) {
    yield problem(['activeDeadlineSeconds'], 'is set, but a ReplicaSet does not allow it; remove it');
  }
}

function* checkContainers(spec: PodSpec): Problems {
  const names = new Set<string>();
  for (const list of ['containers', 'initContainers'] as const) {
    for (const [index, { name, image }] of (spec[list] ?? []).entries()) {
      const path = [list, index, 'name'];
      if (!name) yield problem(path, 'is missing; name the container');
      else if (names.has(name)) yield problem(path, `is ${quoted(name)}, as another container's is; rename one`);
      else yield* under(path, checkDnsLabel(name));
      if (!image) yield problem([list, index, 'image'], 'is missing; name the image to run');
      if (name) names.add(name);
    }
  }
}
