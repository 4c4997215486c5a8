// What the RolloutPolicies in the files do to the Rollouts and Deployments in the files.

import { parseRollout } from '../api/checks/validation.ts';
import { isInPlace } from '../api/in-place/rollout.ts';
import { ROLLOUT } from '../api/kinds.ts';
import { OPT_OUT } from '../api/labels.ts';
import { describeApproval, describeFreeze, describePolicy } from '../api/policy-words.ts';
import { counted, percent, quoted } from '../api/words.ts';
import { asApplied, metadataOf, namespaceOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { policiesOver, strategyOver, type WrittenPolicy } from '../manifests/policies.ts';
import { describePlace } from '../manifests/source.ts';
import { describeUnusable, policyPlanOf } from '../plan/policies.ts';
import { rangeOf } from './autoscalers.ts';
import { firstApproval } from './first-approval.ts';
import { withWorkloadInPlace } from './in-place.ts';
import { withItsWorkload } from './neighbours.ts';
import { type Remark, remark } from './rules.ts';
import type { Source, Subject } from './subject.ts';

const NAME = ['metadata', 'name'];

/** For a Rollout, which may be one that an annotation or a policy stands for. */
export function* checkBindings(source: Source, now: number): Generator<Remark> {
  for (const policy of policiesOver(source.manifest, source.catalog)) {
    if (policy.isDoubtful) continue;
    const clauses = [...effectsOf(policy, source, now)];
    const doubt = policy.isAssumed ? ' (assumed, since the files do not show whether it binds this namespace)' : '';
    const place = describePlace(policy.manifest.locate([]));
    if (clauses.length > 0)
      yield remark('bound-by-policy', NAME, `is bound by the policy at ${place}${doubt}: ${clauses.join('; ')}`);
  }
}

function* effectsOf(policy: WrittenPolicy, source: Source, now: number): Generator<string> {
  const { name, problem } = policy;
  if (problem) return yield describeUnusable(name, problem);
  const { freeze, nextFreeze, approval } = policyPlanOf(policy, now);
  if (policy.manifest === source.manifest.policy) yield `it gets the strategy of ${describePolicy(name)}`;
  if (freeze) yield `an update is held now by ${describeFreeze(name, freeze)}`;
  if (nextFreeze)
    yield `${describePolicy(name)} has no freeze now, and its next, ${quoted(nextFreeze.reason)}, begins at ${nextFreeze.from}`;
  if (!approval) return;
  const subject = subjectOf(source);
  const { place, cause } = subject ? waitOf(subject, approval.aboveWeight) : { place: '', cause: '' };
  yield `an update waits ${place}for ${describeApproval(name, approval)}${cause}`;
}

/** Undefined for a Rollout whose steps cannot be relied on. */
function subjectOf(source: Source): Subject | undefined {
  const { manifest } = source;
  const parsed = parseRollout({ ...asApplied(manifest, namespaceOf(manifest)), apiVersion: ROLLOUT.apiVersion });
  if ('problems' in parsed) return undefined;
  const alone = { ...source, rollout: parsed.rollout, written: parsed.rollout };
  return {
    ...alone,
    rollout: (isInPlace(parsed.rollout) ? withWorkloadInPlace(alone) : withItsWorkload(alone)).rollout,
  };
}

function waitOf(subject: Subject, aboveWeight: number): { place: string; cause: string } {
  const { rollout } = subject;
  const { canary, blueGreen } = rollout.spec.strategy ?? {};
  if (blueGreen) return { place: 'before the switch ', cause: '' };
  const range = rangeOf(subject);
  const first = firstApproval(rollout, aboveWeight, range);
  const step = first ? `step ${first.index + 1}` : 'its promotion';
  const mayBeEarlier = !range && !canary?.trafficRouting && canary?.steps?.length && first?.index !== 0;
  const place = `before ${step}${mayBeEarlier ? ", or earlier if its pods' share is larger," : ''} `;
  if (!first?.rounded) return { place, cause: '' };
  const { replicas, share } = first.rounded;
  const pods = `${share.weight} of ${counted(share.total, 'pod')}, which is ${percent((100 * share.weight) / share.total)}`;
  return { place, cause: `, since at ${counted(replicas, 'replica')} that step gives the canary ${pods}` };
}

/** For a Deployment that has neither an annotation nor a Rollout of its own. */
export function* checkStrategy({ manifest, catalog }: Source, implied: Manifest | undefined): Generator<Remark> {
  const { policy, rollout, warning } = strategyOver(manifest, catalog) ?? {};
  if (!policy || policy.isDoubtful) return;
  const name = describePolicy(policy.name);
  if (warning) {
    const cause = `is Recreate, which never runs two revisions at once, so ${name} gives this Deployment no canary`;
    yield remark('skipped-by-policy', ['spec', 'strategy', 'type'], `${cause}; use RollingUpdate`);
  } else if (rollout && !implied) {
    const cause = `is the name of another Rollout, so ${name} gives this Deployment no canary`;
    yield remark('skipped-by-policy', NAME, `${cause}; write a Rollout in place with another name`);
  }
  const label = metadataOf(manifest).labels?.[OPT_OUT];
  if (!implied || label === undefined || label === 'false') return;
  const message = policy.spec.allowOptOut
    ? `is ${quoted(label)}, so the Deployment still gets the strategy of ${name}; write "true"`
    : `has no effect, since ${name} does not have allowOptOut: true; remove it, or give the Deployment steps of its own`;
  yield remark('ignored-opt-out', ['metadata', 'labels', OPT_OUT], message);
}
