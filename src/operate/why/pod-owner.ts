// The answers of `why` for a StatefulSet or DaemonSet, whose pods are replaced one by one.

import { inPlaceRefOf } from '../../api/in-place/rollout.ts';
import { counted } from '../../api/words.ts';
import { lacksPolicies } from '../../core/model/in-place.ts';
import { sum } from '../../core/model/limits.ts';
import { hasRestoreMark } from '../../status/pod-owner.ts';
import { workloadIn } from '../state/objects.ts';
import { argumentFor } from '../target.ts';
import type { PodView } from '../view/pods.ts';
import { ABORT, type Addition, type Advice, type Case, type Finding } from './finding.ts';

const MOST_NAMED = 5;

/** The controller's words for what `aborted` says at more length. */
const TOLD = /(^|; )(\w+ "[^"]*" has the stable's template again|onAbort is Hold, which leaves)[^;]*/;

/** Takes the answer that any aborted Rollout would get. */
export function abortedInPlace({ objects, rollout, view }: Case, finding: Addition): Addition {
  const stable = view.revisions.find(({ roles }) => roles.includes('stable'));
  const { sentence, detail } = view.standing;
  const others = view.revisions.filter((each) => each !== stable);
  const left = sum(others, ({ replicaSet }) => replicaSet.replicas);
  const workload = workloadIn(objects);
  const isRestored = workload !== undefined && hasRestoreMark(workload.object);
  const isHeld = view.onAbort === 'Hold' && left > 0;
  const pods =
    left > 0
      ? `${counted(left, 'pod')} ${isHeld ? `will not return to revision ${stable?.number}, since onAbort is Hold` : `must still return to revision ${stable?.number}`}.`
      : `No pod runs another revision than ${stable?.number}.`;
  const restored = `Serin gave DaemonSet ${view.workload?.name} the stable's template, so that a new node gets no aborted pod. A sync of the aborted template replaces no pod.`;
  const undo = isRestored
    ? 'End the abort, and keep the stable template'
    : `Put the stable template back${isHeld ? ', which downgrades every updated pod' : ''}`;
  // Hold was chosen because a downgrade can do harm.
  const undoLast = finding.advice.toSorted((a, b) => Number(a.action === 'undo') - Number(b.action === 'undo'));
  const advice: (Advice | false)[] = [
    isRestored && { text: 'Revert your manifest, or run helm rollback, before you apply another' },
    lacksPolicies(rollout) && { text: "Serin's admission policies are not in force, and a retry waits until they are" },
    ...(isHeld ? undoLast : finding.advice).map((each) => (each.action === 'undo' ? { ...each, text: undo } : each)),
  ];
  return {
    ...finding,
    summary: stable ? `${sentence} ${pods}` : sentence,
    detail: (stable ? detail?.replace(TOLD, '').replace(/^; /, '') : detail) || undefined,
    notes: isRestored ? [restored] : undefined,
    advice: advice.filter((each) => each !== false),
  };
}

/** Adds the pods that are down to any answer, and the way to look at what else the controller waits for. */
export function withReplacementRemarks({ rollout, view }: Case, finding: Finding): Finding {
  const ref = inPlaceRefOf(rollout);
  if (!ref || !view.onAbort) return finding;
  const down = view.revisions.flatMap(({ number, replicaSet }) =>
    replicaSet.pods
      .filter(({ ready }) => !ready)
      .map((pod) => `${describePod(pod)} (revision ${number}, ${pod.status})`),
  );
  const more = down.length > MOST_NAMED ? `, and ${down.length - MOST_NAMED} more` : '';
  // The status counts no pods before the adoption, and may be behind in any other state.
  const isCounted = rollout.status?.stableRS && ['progressing', 'timed-out', 'aborted'].includes(finding.state);
  const stopping = view.revisions
    .flatMap(({ replicaSet }) => replicaSet.pods)
    .filter(({ status }) => status === 'Terminating');
  const missing = isCounted ? view.replicas.desired - view.replicas.current - stopping.length : 0;
  const notes = [
    ...(finding.notes ?? []),
    down.length > 0 && `Not ready: ${down.slice(0, MOST_NAMED).join(', ')}${more}.`,
    missing > 0 && `Kubernetes has yet to create ${counted(missing, 'pod')}.`,
  ];
  const budget = /PodDisruptionBudget "([^"]+)" allows no disruption/.exec(view.message ?? '')?.[1];
  const labels = /on a node with the labels (\S+), since there is none/.exec(view.message ?? '')?.[1];
  const hold: Advice = { ...ABORT, text: 'Stop the update, and leave the updated pods as they are' };
  const advice: (Advice | false)[] = [
    budget !== undefined && { text: 'See why the budget is spent', command: ['kubectl', 'describe', 'pdb', budget] },
    labels !== undefined && {
      text: 'Choose a node',
      command: ['kubectl', 'label', 'node', 'NODE', ...labels.split(',')],
    },
    missing > 0 &&
      down.length === 0 && {
        text: 'If that lasts, read its events',
        command: ['kubectl', 'describe', argumentFor(ref)],
      },
    ...finding.advice.map((each) => (each === ABORT && view.onAbort === 'Hold' ? hold : each)),
  ];
  return { ...finding, notes: notes.filter((each) => each !== false), advice: advice.filter((each) => each !== false) };
}

function describePod({ name, node, zone }: PodView): string {
  return `pod ${name}${node ? ` on node ${node}` : ''}${zone ? ` in zone ${zone}` : ''}`;
}
