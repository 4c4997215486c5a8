// The words for what a Rollout waits for. The status has them, and `serin why` and the dashboard show the status.

import { describeRef } from '../../api/kinds.ts';
import { KEEP } from '../../api/labels.ts';
import { formatSelector } from '../../api/selector.ts';
import { counted } from '../../api/words.ts';
import { describeProgress } from '../checks/progress.ts';
import { describeEntry } from '../checks/step-plugin-entries.ts';
import type { Blocker, Need, PlainRefusal, Refusal } from '../model/blockers.ts';
import type { ObservedState } from '../model/state.ts';
import { describeHold } from './holds.ts';
import { describeSlot } from './replacements.ts';

export function describeBlocker(blocker: Blocker, state: ObservedState): string {
  const also = (cause: Blocker | undefined): string => (cause ? `; ${describeBlocker(cause, state)}` : '');
  const because = (refusal: Refusal | undefined): string =>
    refusal ? `, since ${describeRefusal(refusal, state)}` : '';
  switch (blocker.kind) {
    case 'pods':
      return `waiting for pods of revision ${blocker.revision.number}: ${blocker.revision.available} of ${blocker.needed} are available`;
    case 'size':
      return `waiting to scale revision ${blocker.revision.number} from ${blocker.revision.size} to ${blocker.size}${because(blocker.refusal)}`;
    case 'stopping': {
      const { number, size, reported } = blocker.revision;
      return `waiting for pods of revision ${number} to stop: ${Math.max(size, reported.pods)} are left`;
    }
    case 'replacement': {
      const wait = `waiting to replace ${describeSlot(state, blocker.slot)}${because(blocker.refusal)}`;
      return blocker.cause ? `${describeBlocker(blocker.cause, state)}; ${wait}` : wait;
    }
    case 'terminating':
      return `${describeBlocker(blocker.cause, state)}; ${describeSlot(state, blocker.slot)} is still terminating, past its grace period`;
    case 'node':
      return `${describeBlocker(blocker.cause, state)}; ${describeSlot(state, blocker.slot)} cannot come back, since that node is not ready or has a taint; mend the node, or delete it`;
    case 'no-nodes':
      if (!blocker.selector)
        return 'waiting for a node that is ready and fits the new template, since there is none; `serin promote --full` accepts that';
      return `waiting for a pod on a node with the labels ${formatSelector({ matchLabels: blocker.selector })}, since there is none; label a node, or correct the step`;
    case 'template':
      return `waiting for Kubernetes to take up the template of revision ${blocker.revision.number}`;
    case 'weight':
      return `waiting to move the canary weight of ${describeRef(blocker.ref)} from ${blocker.from} to ${blocker.to}${because(blocker.refusal)}`;
    case 'selector':
      return `waiting to point ${describeRef(blocker.ref)} at revision ${blocker.revision.number}${because(blocker.refusal)}`;
    case 'return': {
      const wait = blocker.cause
        ? describeBlocker(blocker.cause, state)
        : 'waiting for traffic to return to the stable revision';
      return `${wait}; the canary weight is ${blocker.from} and should be ${blocker.to}`;
    }
    case 'experiment-weights':
      return `waiting to take an experiment's weights out of ${describeRef(blocker.ref)}`;
    case 'hash':
      return `waiting to take the pod hash off ${describeRef(blocker.ref)}`;
    case 'unwritten':
      return 'waiting for the traffic change to be written';
    case 'unconfirmed':
      return `waiting for the router to confirm ${describeRef(blocker.ref)}${after(blocker.detail)}`;
    case 'settling':
      return `waiting ${state.traffic.settleMs / 1000}s for the change to ${describeRef(blocker.ref)} to reach every proxy`;
    case 'route-leaving':
      return `waiting to return all traffic to the stable in ${blocker.refs.map(describeRef).join(', ')}, before trafficRouting changes${also(blocker.cause)}`;
    case 'route-deleted':
      return `waiting for every proxy to stop using ${describeRef(blocker.ref)}, before trafficRouting changes`;
    case 'route-unknown':
      return `waiting to be sure of the former routes, before trafficRouting changes: ${blocker.detail}`;
    case 'uncreated-check':
      return `waiting to create ${describeRef(blocker.ref)}${after(blocker.detail)}`;
    case 'check':
      return `waiting for ${describeRef(blocker.check.ref)}: ${describeProgress(blocker.check)}`;
    case 'plugin':
      return `waiting at step ${state.update.step + 1}, where ${describeEntry(blocker.entry)}`;
    case 'labels':
      return 'waiting to move activeMetadata to the active pods';
    case 'hold':
      return describeHold(blocker.hold, state).summary;
  }
}

function after(detail: string | undefined): string {
  return detail ? `: ${detail}` : '';
}

const PURPOSES: Record<Need['why'], string> = {
  share: 'for its share of the traffic',
  manifest: 'as the manifest says',
  stable: 'to take its traffic back',
  unsettled: 'until the last change of traffic has settled',
  endpoint: 'while a Service selects it',
};

const CAUSES: Record<PlainRefusal, string> = {
  terminating: 'maxSurge is 0, and old pods have yet to be told to stop',
  uncounted: 'Kubernetes has yet to count the last change of pods',
  unheld: 'Kubernetes may still scale the stable',
  unannounced: "the Deployment's status has yet to tell pipelines to wait",
  unhashed: 'a Service or subset has lost its hash, and would lead to the new pods',
  unselected: 'a Service or subset would not lead to its pods',
  settling: 'the last change of traffic has yet to settle',
  'in-use': 'it may still have requests',
  aborted: 'the update is aborted',
  irreplaceable: 'its revision has lost a copy of its configuration',
  unearned: 'it would have more than the steps so far allow',
  unapproved: 'its template has not been promoted',
  retreat: 'a return to the stable may need it',
  policy: 'a policy holds the update',
  unkept: `it has yet to get the label ${KEEP}`,
  'other-revision': 'Kubernetes would create its next pod from another revision',
  downgrade: 'onAbort is Hold',
};

function describeRefusal(refusal: Refusal, state: ObservedState): string {
  switch (refusal.reason) {
    case 'surge':
      return `maxSurge allows ${counted(refusal.most, 'pod')} in all`;
    case 'availability':
      return `maxUnavailable needs ${counted(refusal.fewest, 'pod')} to stay available`;
    case 'pods':
      return `the side that gains has ${refusal.available} available pods and needs ${refusal.needed} ${PURPOSES[refusal.why]}`;
    case 'needed':
      return `it needs ${counted(refusal.pods, 'pod')} ${PURPOSES[refusal.why]}`;
    case 'unavailable':
      return `${describeSlot(state, refusal.slot)} is not available, and maxUnavailable is ${state.limits.maxUnavailable}`;
    case 'ordinal':
      return `Kubernetes would create no pod above ${describeSlot(state, refusal.slot)}, which is not available`;
    case 'zone':
      return `${describeSlot(state, refusal.slot)} is not available, and only one zone may be disrupted`;
    case 'budget':
      return `PodDisruptionBudget ${JSON.stringify(refusal.name)} allows no disruption`;
    default:
      return CAUSES[refusal.reason];
  }
}
