import { adoption } from './adoption.ts';
import { checks } from './checks.ts';
import { commands } from './commands.ts';
import { daemonSetAborts } from './daemon-set-aborts.ts';
import { daemonSetUpdates } from './daemon-set-updates.ts';
import { faults } from './faults.ts';
import { missingPolicies } from './missing-policies.ts';
import { orphans } from './orphans.ts';
import { policies } from './policies.ts';
import { refusals } from './refusals.ts';
import { statefulSetAborts } from './stateful-set-aborts.ts';
import { statefulSetUpdates } from './stateful-set-updates.ts';
import { syncs } from './syncs.ts';
import type { Scenario } from './vocabulary.ts';

/** The real cluster starts them in this order: the most pods first, and those with deadlines once it is calmer. */
export const REPLACEMENT_SCENARIOS: Record<string, Scenario[]> = {
  'DaemonSet updates': daemonSetUpdates,
  'DaemonSet aborts': daemonSetAborts,
  'StatefulSet updates': statefulSetUpdates,
  'StatefulSet aborts': statefulSetAborts,
  commands,
  syncs,
  faults,
  orphans,
  adoption,
  refusals,
  checks,
  RolloutPolicies: policies,
  'missing policies': missingPolicies,
};
