// Observed states of a StatefulSet or DaemonSet for the gate's tests, read from objects as a pass would read them.
import { controlledBy } from '../../../src/api/objects.ts';
import { stepHash } from '../../../src/api/step-hash.ts';
import { observePlacement } from '../../../src/core/observe/placement.ts';
import { podOwnerSpec } from '../../../src/core/observe/pod-owner-spec.ts';
import { workloadOf } from '../../../src/core/observe/workload.ts';
import { NOW, snapshot, template } from '../fixtures.ts';
import { evaluated } from './states.ts';

const HASH = 'controller-revision-hash';

/**
 * `pods` has a word for each ordinal or node: its revision, then `?` if it is not ready, `~` if it has only just got ready, or `*`
 * if it lacks Serin's label. `-` is no pod. Nodes alternate between two zones. The update is on its way to 60%.
 */
export function placed(kind, pods, { canary = {}, onAbort, status, spec, applied = 'v2', budget }: any = {}): any {
  const words = pods.split(' ');
  const metadata = { name: 'web', namespace: 'shop', uid: 'web-uid', generation: 1, resourceVersion: '1' };
  const updateStrategy = kind === 'StatefulSet' ? { rollingUpdate: { partition: 100 } } : { type: 'OnDelete' };
  const owner: any = {
    apiVersion: 'apps/v1',
    kind,
    metadata,
    spec: {
      replicas: words.length,
      minReadySeconds: 5,
      selector: { matchLabels: { app: 'web' } },
      template: template(applied),
      updateStrategy,
      ...spec,
    },
    status: { observedGeneration: 1, currentRevision: 'v1', desiredNumberScheduled: words.length },
  };
  const owned = (kind, name, labels) => ({
    kind,
    metadata: { name, namespace: 'shop', labels, ownerReferences: [controlledBy(owner)] },
  });
  const revisions = ['v1', 'v2'].map((image, index) => ({
    ...owned('ControllerRevision', image, { [HASH]: image, 'serin.dev/revision': String(index + 1) }),
    revision: index + 1,
    data: { spec: { template: template(image) } },
  }));
  const objects = words.flatMap((word, index) => {
    const labels = { app: 'web', [HASH]: word.slice(0, 2), ...(!word.includes('*') && { 'serin.dev/keep': 'true' }) };
    const lastTransitionTime = new Date(NOW - (word.includes('~') ? 0 : 60_000)).toISOString();
    const conditions = [{ type: 'Ready', status: word.includes('?') ? 'False' : 'True', lastTransitionTime }];
    return word === '-'
      ? []
      : { ...owned('Pod', `web-${index}`, labels), spec: { nodeName: `n${index}` }, status: { conditions } };
  });
  const nodes = words.map((_, index) => ({
    metadata: { name: `n${index}`, labels: { 'topology.kubernetes.io/zone': `z${index % 2}` } },
  }));
  const budgets =
    budget === undefined ? [] : [{ metadata, spec: { selector: {} }, status: { disruptionsAllowed: budget } }];
  const steps = [{ setWeight: 60 }, { pause: {} }];
  const rollout = {
    kind: 'Rollout',
    metadata,
    spec: { workloadRef: { kind, name: 'web', mode: 'InPlace', onAbort }, strategy: { canary: { steps, ...canary } } },
    status: { stableRS: 'v1', currentPodHash: 'v2', currentStepHash: stepHash(steps), ...status },
  };
  const view = {
    ...snapshot(rollout, revisions, [owner, ...objects] as any),
    workload: workloadOf(rollout as any, () => owner),
    list: ({ kind }) => (kind === 'Node' ? nodes : budgets),
    obstacle: () => undefined,
  };
  const usable = podOwnerSpec(view, observePlacement(view) as any);
  if (usable.problems.length > 0) throw new Error(usable.problems.join('\n'));
  return evaluated(view, usable);
}

export const partition = (state, partition) => ({ kind: 'set-partition', state, partition });

export const giveTemplate = (state, side) => ({ kind: 'set-template', state, revision: state[side] });

export function replace(state, index, side = 'current') {
  const slot = state.placement.slots[index];
  return { kind: 'replace', state, slot, pod: slot.pod, revision: state[side] };
}

/** The moves that give these ordinals or nodes the candidate, one after the other. */
export function update(state, ...indices) {
  const isStatefulSet = state.placement.owner.kind === 'StatefulSet';
  return indices.flatMap((index) => [...(isStatefulSet ? [partition(state, index)] : []), replace(state, index)]);
}
