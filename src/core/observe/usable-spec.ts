// No fault in a spec may stop an abort or the stable's scaling. So the fields at fault are set aside, for this pass only, and
// what the cluster shows of the last spec that ran stands in for them.

import { isInPlace, replacesPods } from '../../api/in-place/rollout.ts';
import type { Ref } from '../../api/kinds.ts';
import { POD_HASH } from '../../api/labels.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import { describeProblem, type Problem } from '../../api/problem.ts';
import type { Rollout, RolloutSpec } from '../../api/rollout.ts';
import { UnusableObject } from '../../routers/router.ts';
import { withoutOwnersFields } from '../../workloads/pod-owner/settings.ts';
import { type ReferencedWorkload, referencedBy, withWorkload } from '../../workloads/referenced.ts';
import type { Revision } from '../../workloads/workload.ts';
import type { Installed } from '../model/plugins.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { recordedStrategy } from '../model/strategy.ts';
import { handedOver } from './handover.ts';
import { revisionsNamedFor, stableOnRecord } from './revisions.ts';
import { checkRollout } from './validity.ts';

export interface UsableSpec {
  /** Valid, and with its workload's template. Undefined if too little is left to tell where its traffic goes. */
  rollout: Rollout | undefined;
  referenced: ReferencedWorkload | undefined;
  /** What is wrong with the spec as written, or with its workload. */
  problems: string[];
  /** Its template is a stand-in. */
  lacksTemplate: boolean;
  /** Kubernetes has yet to make a ControllerRevision of its template. */
  isUnrecorded?: boolean;
  /** Objects whose absence a problem may rest on. */
  toConfirm: Ref[];
}

/** The revision that stands in for the faulty fields. */
export type Model = Pick<Revision, 'size' | 'sizedFor' | 'selector' | 'submittedTemplate' | 'copies'>;

const POD_FIELDS = ['template', 'selector', 'workloadRef'];
/** To run a Rollout without one of these would take pods from under traffic that Serin could not see. */
const TRAFFIC_FIELDS = [
  'trafficRouting',
  'stableService',
  'canaryService',
  'pingPong',
  'activeService',
  'previewService',
];

export function usableSpec(snapshot: Snapshot): UsableSpec {
  const { plugins } = snapshot.options;
  const stored = handedOver(snapshot.rollout as Rollout);
  const checked = checkRollout(snapshot.rollout, plugins);
  const problems = 'problems' in checked ? checked.problems.map(describeProblem) : [];
  const model = problems.length > 0 ? modelOf(snapshot, stored) : undefined;
  const rollout = problems.length > 0 ? withoutFaults(stored, model, plugins) : stored;
  const lacksTemplate = rollout?.spec.template !== stored.spec?.template;
  try {
    const referenced = rollout && referencedBy(snapshot.get, rollout);
    const whole = rollout && referenced ? withWorkload(rollout, referenced) : rollout;
    return { rollout: whole, referenced, problems, lacksTemplate, toConfirm: [] };
  } catch (error) {
    if (!(error instanceof UnusableObject)) throw error;
    const pods = podsLike(modelOf(snapshot, stored));
    const standIn = rollout && pods && { ...rollout, spec: { ...rollout.spec, ...pods } };
    return {
      rollout: standIn,
      referenced: undefined,
      problems: [...problems, error.message],
      lacksTemplate: true,
      toConfirm: [error.ref],
    };
  }
}

/** The Rollout under another strategy, if that is valid for it. */
export function withStrategy(
  rollout: Rollout,
  strategy: unknown,
  installed: Installed | undefined,
): Rollout | undefined {
  const spec = { ...rollout.spec, strategy } as RolloutSpec;
  // A Rollout that has been given its workload's template would be refused for having both.
  const field = isInPlace(rollout) && spec.template?.spec ? 'workloadRef' : 'template';
  const written = { ...rollout, spec: spec.workloadRef ? { ...spec, [field]: undefined } : spec };
  const toCheck = replacesPods(rollout) ? withoutOwnersFields({ ...rollout, spec }) : written;
  return 'rollout' in checkRollout(toCheck, installed) ? { ...rollout, spec } : undefined;
}

/** The stable revision, or else another of the Rollout's. */
function modelOf(snapshot: Snapshot, { status }: Rollout): Revision | undefined {
  const candidates = revisionsNamedFor(snapshot);
  const hash = status?.stableRS ?? stableOnRecord(candidates);
  return candidates.find((revision) => revision.hash === hash) ?? candidates[0];
}

function podsLike(model: Model | undefined): Pick<RolloutSpec, 'template' | 'selector' | 'workloadRef'> | undefined {
  if (!model) return undefined;
  const selector = applyPatch(model.selector, { matchLabels: { [POD_HASH]: null } }) as RolloutSpec['selector'];
  return { template: model.submittedTemplate(), selector, workloadRef: undefined };
}

/** Each round sets one field aside, since a check of meaning runs only once the shape is right. */
export function withoutFaults(
  stored: Rollout,
  model: Model | undefined,
  installed: Installed | undefined,
): Rollout | undefined {
  if (!stored.spec) return undefined;
  let spec: RolloutSpec | undefined = { ...stored.spec, strategy: recordedStrategy(stored) ?? stored.spec.strategy };
  const tried = new Set<string>();
  while (spec) {
    const checked = checkRollout({ ...stored, spec }, installed);
    if ('rollout' in checked) return checked.rollout;
    const { path } = checked.problems[0] as Problem;
    const place = path.slice(0, path[1] === 'strategy' ? 4 : 2).map(String);
    if (place[0] !== 'spec' || tried.has(place.join('.'))) return undefined;
    tried.add(place.join('.'));
    spec = withoutField(spec, place.slice(1), model);
  }
  return undefined;
}

function withoutField(
  spec: RolloutSpec,
  [field = '', type = '', setting]: string[],
  model: Model | undefined,
): RolloutSpec | undefined {
  if (field === 'strategy') {
    if (setting === undefined || TRAFFIC_FIELDS.includes(setting)) return undefined;
    return applyPatch(spec, { strategy: { [type]: { [setting]: null } } }) as RolloutSpec;
  }
  if (POD_FIELDS.includes(field)) return model && { ...spec, ...podsLike(model) };
  if (field === 'replicas') return model && { ...spec, replicas: model.sizedFor ?? model.size };
  if (field === 'config') {
    const overrides = (model?.copies ?? []).map(({ kind, name }) => ({ kind, name, mode: 'Snapshot' as const }));
    return { ...spec, config: overrides.length > 0 ? { overrides } : undefined };
  }
  // Either of these two can put the other at fault.
  if (field === 'progressDeadlineSeconds')
    return { ...spec, progressDeadlineSeconds: undefined, minReadySeconds: undefined };
  return { ...spec, [field]: undefined };
}
