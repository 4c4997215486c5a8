// The words for what a policy asks, which the status, events, commands and the dashboard share. A web page can import this.

import type { Binding } from './schema/policy-record.ts';
import { counted } from './words.ts';

export function describePolicy(name: string): string {
  return `RolloutPolicy ${JSON.stringify(name)}`;
}

/** `the freeze "Weekend" of RolloutPolicy "platform/prod", until 2031-01-06T07:00:00Z` */
export function describeFreeze(policy: string, { reason, until }: NonNullable<Binding['freeze']>): string {
  return `the freeze ${JSON.stringify(reason)} of ${describePolicy(policy)}, until ${until ?? 'it is lifted'}`;
}

/** `1 more approval from "release-managers" to go above 10%, under RolloutPolicy "platform/prod"` */
export function describeApproval(policy: string, approval: NonNullable<Binding['approval']>): string {
  const { groups, count, aboveWeight, approvers = [] } = approval;
  const lacking = counted(count - approvers.length, approvers.length > 0 ? 'more approval' : 'approval');
  const purpose = aboveWeight > 0 ? ` to go above ${aboveWeight}%` : '';
  return `${lacking} from ${describeGroups(groups)}${purpose}, under ${describePolicy(policy)}`;
}

export function describeGroups(groups: readonly string[]): string {
  return groups.map((group) => JSON.stringify(group)).join(' or ');
}
