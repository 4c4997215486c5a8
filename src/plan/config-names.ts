// A name that Kustomize has generated for a Secret ends in a digest of the content, which no plan repeats.

import { shownName, withShownNames } from '../manifests/generated-names.ts';
import type { ConfigChange, RolloutPlan } from './report.ts';

export function withoutSecretDigests(plan: RolloutPlan): RolloutPlan {
  if (plan.outcome === 'invalid')
    return { ...plan, problems: plan.problems.map((each) => ({ ...each, message: withShownNames(each.message) })) };
  const { config, message, notes } = plan;
  if (!config) return plan;
  const snapshots = config.snapshots.map((each) => ({ ...each, name: shownName(each) }));
  return {
    ...plan,
    message: message && withShownNames(message),
    notes: notes.map(withShownNames),
    config: { ...config, snapshots, changes: config.changes?.map(shownChange) ?? null },
  };
}

function shownChange({ formerName, ...change }: ConfigChange): ConfigChange {
  const name = shownName(change);
  const former = shownName({ kind: change.kind, name: formerName ?? change.name });
  return { ...change, name, ...(former !== name && { formerName: former }) };
}
