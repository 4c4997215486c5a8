// Each case hands the gate two moves that differ in one thing. It must admit the safe one and refuse the other.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { DEPLOYMENT, SERVICE } from '../../../src/api/kinds.ts';
import { HAND_BACK, IN_TRAFFIC } from '../../../src/api/labels.ts';
import { controlledBy } from '../../../src/api/objects.ts';
import { Gate } from '../../../src/core/gate/gate.ts';
import { revisionOf } from '../../../src/workloads/deployment/index.ts';
import { replicaSets } from '../../../src/workloads/replica-sets/index.ts';
import { NOW, replicaSet, template, updating } from '../fixtures.ts';
import { giveTemplate, partition, placed, replace, update } from './placements.ts';
import { ABORTED, basic, routed, service } from './states.ts';

const resize = (state, side, size) => ({ kind: 'resize', state, revision: state[side], size });
const weigh = (state, weight, more = {}, level = 'normal') => ({
  kind: 'split',
  state,
  splitter: state.traffic.splitters[0],
  split: { weight, routes: [], ...more },
  level,
});
const select = (state, side) => ({
  kind: 'select',
  state,
  selector: state.traffic.selectors[1],
  backend: 'canary',
  revision: state[side],
  level: 'normal',
});
const pod = (status) => ({ metadata: { name: 'pod' }, status: { conditions: [{ type: 'Ready', status }] } });
const evict = (state, ready = 'True') => ({ kind: 'evict', state, revision: state.stable, pod: pod(ready) });
const deleteOldest = (state) => ({ kind: 'delete-revision', state, revision: state.revisions[0] });
function deleteCopy(copies, holds: object[] = []) {
  const state = basic([[10], [0], [0]]);
  const revisions = state.revisions.with(0, { ...state.revisions[0], copies });
  return {
    kind: 'delete-copy',
    state: { ...state, revisions, holds },
    copy: { kind: 'Secret', metadata: { name: 'web-db' } },
  };
}
const group = (size) => replicaSets.revisionOf(replicaSet('v1', size));

const experiment = (isInTraffic) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Experiment',
  metadata: { name: 'try', uid: 'try-uid', annotations: isInTraffic ? { [IN_TRAFFIC]: 'true' } : {} },
  status: { templateStatuses: [{ serviceName: 'try-a', podTemplateHash: 'xa' }] },
});
/** A step's experiment is to have weight 20, and has `weight` so far. */
function experimenting(available, weight = 0) {
  const state = routed([[10], [0]]);
  const splitters = state.traffic.splitters.map((each) => ({
    ...each,
    arms: weight ? { 'try-a': weight } : undefined,
  }));
  return {
    ...state,
    traffic: { ...state.traffic, splitters },
    checks: { ...state.checks, step: { object: experiment(true) } },
    intent: { ...state.intent, experiment: [{ service: 'try-a', hash: 'xa', weight: 20, available, settlesAt: 0 }] },
  };
}
const subset = (kind, state) => ({ kind, state, selector: state.traffic.selectors[0], service: 'try-a' });
const repointExperiment = (owner) => ({
  kind: 'select-experiment-pods',
  experiment: experiment(true),
  service: { metadata: { ownerReferences: [controlledBy(owner)] } },
});

const deployment = (size, availableReplicas = size) => ({
  ref: { kind: DEPLOYMENT, namespace: 'shop', name: 'legacy' },
  object: { metadata: {}, spec: { replicas: size, template: template('v1') }, status: { availableReplicas } },
});
function scaleReferenced(state, size, finalizers = [HAND_BACK]) {
  const rollout = { ...state.rollout, metadata: { ...state.rollout.metadata, finalizers } };
  return {
    kind: 'scale-referenced',
    state: { ...state, rollout },
    referenced: deployment(10),
    size,
    replaced: 10 - size,
  };
}
const deselect = (state) => ({
  kind: 'deselect',
  state: { ...state, referenced: deployment(10) },
  selector: state.traffic.selectors[0],
});
const releaseRoute = (state, list) => {
  const [splitter] = state.traffic.splitters;
  return { kind: 'release-route', state: { ...state, leaving: { busy: [], idle: [], [list]: [splitter] } }, splitter };
};
const alone = (size, otherPods = 0) => ({
  kind: 'scale-stable-alone',
  stable: group(4),
  otherPods,
  replicas: size > 4 ? 6 : 2,
  size,
});
const handBack = (stage, state = {}) => ({
  kind: 'hand-back',
  stage,
  state: {
    now: NOW,
    rollout: updating(),
    referenced: deployment(4),
    keepsPods: true,
    isApproved: true,
    claimed: [],
    settlesAt: NOW,
    ...state,
  },
});
const HASHED = [service('stable', 'v1')];
const release = (rollouts, pods) => ({
  kind: 'release-claim',
  part: 'all',
  claim: { object: HASHED[0], rollouts, left: { claimed: HASHED, pods: [group(pods)] } },
});
const unfinalize = (scaleDown) => ({
  kind: 'remove-finalizer',
  rollout: { spec: { workloadRef: { kind: 'Deployment', scaleDown } } },
});

/** A Deployment in place whose Rollout has gone, with v1 as its stable. */
function inPlace(kind, image, canaryPods = 0) {
  const revision = (image, replicas, labels) =>
    revisionOf({
      metadata: { name: image, labels: { 'pod-template-hash': image, ...labels } },
      spec: { replicas, template: template(image) },
    } as any);
  const revisions = [
    revision('v1', 10, { 'serin.dev/revision': '1', 'serin.dev/stable': 'held' }),
    revision('v2', canaryPods, { 'serin.dev/revision': '2' }),
  ];
  const metadata = { name: 'web' };
  return { kind, rollout: { metadata }, workload: { metadata, spec: { template: template(image) } }, revisions };
}

const ordinals = (pods, settings?) => placed('StatefulSet', pods, settings);
const nodes = (pods, settings?) => placed('DaemonSet', pods, settings);
const TWO = { canary: { maxUnavailable: 2 } };
const PARALLEL = { ...TWO, spec: { podManagementPolicy: 'Parallel' } };

const CAPPED = { canary: { maxSurge: 0, maxUnavailable: 1 } };
const HEADER = { name: 'beta', match: [{ headerName: 'x-beta', headerValue: { exact: 'yes' } }] };
function withHeaderRoute(pods) {
  const trafficRouting = { istio: { virtualService: { name: 'web' } }, managedRoutes: [{ name: 'beta' }] };
  const state = routed(pods, { canary: { trafficRouting, steps: [{ setHeaderRoute: HEADER }, { pause: {} }] } });
  return weigh(state, 0, { routes: state.intent.split.routes });
}
/** The intent is still that of an update that nothing holds. */
const frozen = (state) => ({ ...state, holds: [{ reason: 'freeze', blocks: [] }] });
const after = (state, ...moves) => moves.map((move) => move(state));

/** By promise: what is wrong, the safe move, the unsafe one, and the reason. In a list, the last move is the one that counts. */
const CASES: Record<string, [string, any, any, string][]> = {
  '1. Surge': [
    ['growth past maxSurge', resize(basic([[9], [0]]), 'current', 2), resize(basic([[9], [0]]), 'current', 3), 'surge'],
    [
      'growth into the room of pods that have not been told to stop',
      resize(basic([[9], [0]], CAPPED), 'current', 1),
      after(
        basic([[10], [0]], CAPPED),
        (state) => resize(state, 'stable', 9),
        (state) => resize(state, 'current', 1),
      ),
      'terminating',
    ],
    ['a lone stable grows past N', alone(6), alone(7), 'surge'],
  ],
  '2. Availability': [
    [
      'a second pod is replaced at once',
      update(ordinals('v1 v1 v1 v1 v1', TWO), 4, 3),
      update(ordinals('v1 v1 v1 v1 v1'), 4, 3),
      'unavailable',
    ],
    [
      'a pod is replaced while a new one is not ready',
      update(ordinals('v1 v1 v1 v1 v2'), 3),
      update(ordinals('v1 v1 v1 v1 v2?'), 3),
      'unavailable',
    ],
    [
      'a candidate that is down spreads to pods that are down',
      update(nodes('v1? v1? v1? v2 v1'), 0),
      update(nodes('v1? v1? v1? v2? v1'), 0),
      'unavailable',
    ],
    [
      'a pod could not come back before a lower one',
      update(ordinals('v1? v1 v1 v1 v1', PARALLEL), 4),
      update(ordinals('v1? v1 v1 v1 v1', TWO), 4),
      'ordinal',
    ],
    [
      'a second zone is disrupted',
      update(nodes('v1 v1 v1 v1', { canary: { maxUnavailable: 2, topologyKey: '' } }), 0, 1),
      update(nodes('v1 v1 v1 v1', TWO), 0, 1),
      'zone',
    ],
    [
      'a budget is spent',
      update(ordinals('v1 v1 v1 v1 v1', { ...TWO, budget: 2 }), 4, 3),
      update(ordinals('v1 v1 v1 v1 v1', { ...TWO, budget: 1 }), 4, 3),
      'budget',
    ],
    [
      'the partition lets Kubernetes delete a pod',
      partition(ordinals('v1 v1 v1 v1* v1'), 4),
      partition(ordinals('v1 v1 v1 v1 v1*'), 4),
      'unkept',
    ],
    [
      'a scale-down below N − maxUnavailable',
      resize(basic([[10], [1, 0]]), 'stable', 9),
      resize(basic([[10], [1, 0]]), 'stable', 8),
      'availability',
    ],
    ['an eviction below it', evict(basic([[9], [1, 0]]), 'False'), evict(basic([[9], [1, 0]])), 'availability'],
    [
      'a second eviction from one budget',
      evict(basic([[10], [1, 0]])),
      after(basic([[10], [1, 0]]), evict, evict),
      'availability',
    ],
  ],
  '3. Pods before traffic': [
    [
      'a weight beyond the available pods',
      weigh(routed([[10], [6, 5]]), 50),
      weigh(routed([[10], [6, 5]]), 51),
      'pods',
    ],
    [
      'a weight for a Service that leads elsewhere',
      weigh(routed([[10], [6]]), 60),
      weigh(routed([[10], [6]], { selected: 'v1' }), 60),
      'unselected',
    ],
    [
      'a weight for a Service that has just moved',
      weigh(routed([[10], [6]]), 60),
      weigh(routed([[10], [6]], { isFresh: true }), 60),
      'settling',
    ],
    [
      'an abort returns more than a shrunk stable has pods for',
      weigh(routed([[10, 7], [6]], { weight: 60, status: ABORTED }), 30),
      weigh(routed([[10, 7], [6]], { weight: 60, status: ABORTED }), 29),
      'pods',
    ],
    [
      'the least pods, though maxSurge is not in the way',
      weigh(routed([[7], [3]], { weight: 30, ...CAPPED }), 40, {}, 'least'),
      weigh(routed([[7], [3]], { weight: 30, canary: { maxSurge: 1, maxUnavailable: 1 } }), 40, {}, 'least'),
      'pods',
    ],
    ['a header route to no pod', withHeaderRoute([[10], [1]]), withHeaderRoute([[10], [1, 0]]), 'pods'],
    [
      "an experiment's weight beyond its pods",
      weigh(experimenting(2), 0, { arms: { 'try-a': 20 } }),
      weigh(experimenting(1), 0, { arms: { 'try-a': 20 } }),
      'pods',
    ],
    [
      'a Service for a revision with no pod',
      select(routed([[10], [6, 1]], { selected: 'v1' }), 'current'),
      select(routed([[10], [6, 0]], { selected: 'v1' }), 'current'),
      'pods',
    ],
    ['a subset for no pod', subset('add-subset', experimenting(1)), subset('add-subset', experimenting(0)), 'pods'],
    [
      "another owner's Service for an experiment",
      repointExperiment(experiment(true)),
      repointExperiment(updating()),
      'in-use',
    ],
    [
      'a Service loses its hash while the Rollout is to serve',
      deselect(routed([[1], [0]], { replicas: 0 })),
      deselect(routed([[10], [0]])),
      'unselected',
    ],
    [
      'a hand-back to pods that are not there',
      handBack('selectors'),
      handBack('selectors', { referenced: deployment(4, 3) }),
      'pods',
    ],
  ],
  '4. Traffic before pods': [
    [
      'a scale-down below the live share',
      resize(routed([[10], [6]], { weight: 60 }), 'stable', 4),
      resize(routed([[10], [6]], { weight: 60 }), 'stable', 3),
      'needed',
    ],
    [
      'a scale-down before the weight has settled',
      resize(routed([[10], [6]], { weight: 60 }), 'stable', 9),
      resize(routed([[10], [6]], { weight: 60, isFresh: true }), 'stable', 9),
      'needed',
    ],
    [
      'a scale-down in the pass that moves the weight',
      resize(routed([[10], [6]], { weight: 50 }), 'stable', 9),
      after(
        routed([[10], [6]], { weight: 50 }),
        (state) => weigh(state, 60),
        (state) => resize(state, 'stable', 9),
      ),
      'needed',
    ],
    [
      'an aborted canary gives up pods that still have requests',
      resize(routed([[10, 7], [6]], { weight: 30, status: ABORTED }), 'current', 3),
      resize(routed([[10, 7], [6]], { weight: 30, status: ABORTED }), 'current', 2),
      'needed',
    ],
    [
      'an eviction from a revision with no pod to spare',
      evict(routed([[4, 3], [6]], { weight: 60 })),
      evict(routed([[4, 2], [6]], { weight: 60 })),
      'needed',
    ],
    [
      'a Service moves before the weights have settled',
      select(routed([[10], [6]], { selected: 'v1' }), 'current'),
      select(routed([[10], [6]], { selected: 'v1', isFresh: true }), 'current'),
      'settling',
    ],
    [
      'a revision that a Service selects is deleted',
      deleteOldest(routed([[10], [0], [0]])),
      deleteOldest(routed([[10], [0], [0]], { selected: 'v0' })),
      'in-use',
    ],
    [
      'a subset with a weight goes',
      subset('remove-subset', experimenting(2)),
      subset('remove-subset', experimenting(2, 20)),
      'in-use',
    ],
    [
      'a route that is in use is let go',
      releaseRoute(routed([[10], [0]]), 'idle'),
      releaseRoute(routed([[4], [6]], { weight: 60 }), 'busy'),
      'in-use',
    ],
    [
      'a workload gives up pods that nothing replaces',
      scaleReferenced(basic([[3], [0]]), 7),
      scaleReferenced(basic([[3], [0]]), 6),
      'in-use',
    ],
    ['a stable shrinks beside pods whose traffic is unknown', alone(2), alone(2, 1), 'in-use'],
    [
      'an Experiment with a weight is released',
      { kind: 'release-experiment', state: experimenting(2), experiment: experiment(true) },
      { kind: 'release-experiment', state: experimenting(2, 20), experiment: experiment(true) },
      'in-use',
    ],
    ...['resize-experiment-pods', 'delete-experiment', 'delete-experiment-service'].map((kind): any => [
      `${kind} while a router may lead there`,
      ...[false, true].map((isInTraffic) => ({
        kind,
        experiment: experiment(isInTraffic),
        pods: group(2),
        scale: { size: 0 },
      })),
      'in-use',
    ]),
    [
      'a Rollout goes while a Service selects only its pods',
      handBack('finalizer'),
      handBack('finalizer', { claimed: HASHED }),
      'in-use',
    ],
    [
      'routes are reset before the Services have settled',
      handBack('routes'),
      handBack('routes', { settlesAt: NOW + 1 }),
      'settling',
    ],
    [
      'a Rollout goes while its workload cannot be read',
      handBack('finalizer', { referenced: undefined }),
      handBack('finalizer', { referenced: undefined, trouble: 'forbidden' }),
      'in-use',
    ],
    ['the Service of orphaned pods is released', release([], 0), release([], 1), 'in-use'],
    [
      'a Service that a Rollout names is released',
      release([updating()], 1),
      release([updating({ canary: { stableService: 'stable' } })], 1),
      'in-use',
    ],
  ],
  '5. Stable is safe': [
    [
      'a pod is updated after an abort',
      replace(ordinals('v1 v1 v2', { status: ABORTED }), 2, 'stable'),
      replace(ordinals('v1 v1 v2', { status: ABORTED }), 1),
      'aborted',
    ],
    [
      'an aborted revision grows',
      resize(basic([[5], [3]]), 'current', 4),
      resize(basic([[5], [3]], { status: ABORTED }), 'current', 4),
      'aborted',
    ],
    [
      'an aborted revision gets a Service',
      select(routed([[10], [6]], { selected: 'v1' }), 'current'),
      select(routed([[10], [6]], { selected: 'v1', status: ABORTED }), 'current'),
      'aborted',
    ],
  ],
  '6. Gates hold': [
    [
      'the partition exposes more pods than the step has',
      partition(ordinals('v1 v1 v1 v1 v1'), 2),
      partition(ordinals('v1 v1 v1 v1 v1'), 1),
      'unearned',
    ],
    [
      'a pod beyond the step is updated',
      update(nodes('v2 v1 v2 v1 v1'), 4),
      update(nodes('v2 v1 v2 v1 v2'), 1),
      'unearned',
    ],
    [
      'a pod goes back under Hold',
      replace(ordinals('v1 v2', { status: ABORTED }), 1, 'stable'),
      replace(ordinals('v1 v2', { status: ABORTED, onAbort: 'Hold' }), 1, 'stable'),
      'unearned',
    ],
    [
      'the partition rises above an updated pod under Hold',
      partition(ordinals('v1 v1 v2', { onAbort: 'Hold' }), 2),
      partition(ordinals('v1 v1 v2', { onAbort: 'Hold' }), 3),
      'downgrade',
    ],
    [
      "a DaemonSet gets the stable's template with no abort",
      giveTemplate(nodes('v1 v2', { status: ABORTED }), 'stable'),
      giveTemplate(nodes('v1 v2'), 'stable'),
      'unearned',
    ],
    [
      "more pods than the step's",
      resize(basic([[5], [4]]), 'current', 5),
      resize(basic([[5], [4]]), 'current', 6),
      'unearned',
    ],
    ["more weight than the step's", weigh(routed([[10], [10]]), 60), weigh(routed([[10], [10]]), 61), 'unearned'],
    [
      "more weight than the experiment's",
      weigh(experimenting(9), 0, { arms: { 'try-a': 20 } }),
      weigh(experimenting(9), 0, { arms: { 'try-a': 21 } }),
      'unearned',
    ],
    [
      'growth under spec.paused',
      resize(basic([[5], [4]]), 'current', 5),
      resize(basic([[5], [4]], { spec: { paused: true } }), 'current', 5),
      'unearned',
    ],
    [
      "a new revision inherits an earlier one's weight",
      select(routed([[10], [6], [6]], { selected: 'v0' }), 'current'),
      select(routed([[10], [6], [6]], { selected: 'v0', weight: 30 }), 'current'),
      'unearned',
    ],
  ],
  '9. Crash anywhere': [
    [
      'a pod that is about to be available is deleted',
      replace(ordinals('v1 v2?', { status: ABORTED }), 1, 'stable'),
      replace(ordinals('v1 v2~', { status: ABORTED }), 1, 'stable'),
      'uncounted',
    ],
    [
      'a weight that was not there when the sizes were judged',
      weigh(routed([[10], [5]], { weight: 40 }), 50),
      after(
        routed([[10], [5]], { weight: 40 }),
        (state) => resize(state, 'stable', 6),
        (state) => weigh(state, 50),
      ),
      'settling',
    ],
    [
      'growth while removed pods still count',
      resize(basic([[5], [2, 2]]), 'current', 4),
      resize(basic([[5], [2, 4]]), 'current', 4),
      'uncounted',
    ],
    [
      'an eviction in a pass that resizes',
      evict(basic([[10], [0]])),
      after(basic([[10], [0]]), (state) => resize(state, 'current', 1), evict),
      'uncounted',
    ],
  ],
  '10. No promotion without evidence': [
    ['a pod would come back old', update(ordinals('v1 v1 v1'), 2), replace(ordinals('v1 v1 v1'), 2), 'other-revision'],
    [
      'a pod would come back on the aborted revision',
      replace(ordinals('v1 v2', { status: ABORTED }), 1, 'stable'),
      replace(nodes('v1 v2', { status: ABORTED }), 1, 'stable'),
      'other-revision',
    ],
    [
      'Kubernetes gets back a template that was not promoted',
      inPlace('release-workload', 'v1'),
      inPlace('release-workload', 'v2'),
      'unapproved',
    ],
    [
      "an annotation's Rollout goes before its canary's pods",
      inPlace('delete-generated', 'v1'),
      inPlace('delete-generated', 'v1', 1),
      'retreat',
    ],
    [
      "a workload with the candidate's template grows",
      scaleReferenced(basic([[3], [0]]), 10),
      scaleReferenced(basic([[3], [0]]), 11),
      'unapproved',
    ],
    [
      'a hand-back starts a template that was never promoted',
      handBack('scale-up', { referenced: deployment(0) }),
      handBack('scale-up', { referenced: deployment(0), isApproved: false }),
      'unapproved',
    ],
    [
      "a Service would select an aborted revision's pods",
      handBack('selectors', { claimed: HASHED }),
      handBack('selectors', { claimed: HASHED, hasOtherRevisions: true }),
      'unapproved',
    ],
  ],
  '11. Retreat is always possible': [
    [
      "an annotation's Rollout goes in mid-update",
      inPlace('delete-generated', 'v1'),
      inPlace('delete-generated', 'v2'),
      'retreat',
    ],
    [
      'the stable is deleted',
      deleteOldest(basic([[0], [0], [0]], { replicas: 0, spec: { paused: true } })),
      deleteOldest(basic([[0], [0]], { replicas: 0, spec: { paused: true } })),
      'retreat',
    ],
    [
      'a workload shrinks before the Rollout has its finalizer',
      scaleReferenced(basic([[3], [0]]), 7),
      scaleReferenced(basic([[3], [0]]), 7, []),
      'retreat',
    ],
    [
      'a copy that a revision has is deleted',
      deleteCopy([]),
      deleteCopy([{ kind: 'Secret', name: 'db', copy: 'web-db' }]),
      'retreat',
    ],
    [
      'a copy is deleted while a fault hides what is needed',
      deleteCopy([]),
      deleteCopy([], [{ blocks: ['discard'] }]),
      'retreat',
    ],
    ['the finalizer goes while pods are owed', unfinalize('never'), unfinalize('onsuccess'), 'retreat'],
  ],
  '13. Policies hold': [
    [
      'the candidate grows',
      resize(frozen(basic([[4], [1]])), 'stable', 5),
      resize(frozen(basic([[8], [1]])), 'current', 2),
      'policy',
    ],
    [
      'the candidate grows past what its traffic needs',
      resize(frozen(routed([[10], [1]], { weight: 20 })), 'current', 2),
      resize(frozen(routed([[10], [1]], { weight: 20 })), 'current', 3),
      'policy',
    ],
    [
      'the weight rises',
      weigh(frozen(routed([[10], [6]], { weight: 20 })), 10),
      weigh(frozen(routed([[10], [6]], { weight: 20 })), 30),
      'policy',
    ],
    [
      'a Service moves to the candidate',
      select(routed([[10], [6]], { selected: 'v1' }), 'current'),
      select(frozen(routed([[10], [6]], { selected: 'v1' })), 'current'),
      'policy',
    ],
    [
      'a pod is replaced',
      update(ordinals('v1 v1 v1 v1 v1'), 4),
      update(frozen(ordinals('v1 v1 v1 v1 v1')), 4),
      'policy',
    ],
  ],
};

function answerTo(moves) {
  const gate = new Gate();
  const [last, ...earlier] = [moves].flat().reverse();
  for (const move of earlier.reverse()) expect(gate.admit(move)).toBe(true);
  const refusal = gate.refusalOf(last);
  expect(gate.admit(last)).toBe(refusal === undefined);
  expect(gate.moves.includes(last)).toBe(refusal === undefined);
  return refusal;
}

describe.for(Object.entries(CASES))('%s', ([, cases]) => {
  test.for(cases)('%s', ([, safe, unsafe, reason]) => {
    expect(answerTo(safe)).toBeUndefined();
    expect(answerTo(unsafe)?.reason).toBe(reason);
  });
});

test('every kind of move has a case', () => {
  const source = readFileSync('src/core/gate/moves.ts', 'utf8');
  const declared = [...source.matchAll(/ kind: ('.*?');/g)].flatMap(([, names]) => names.match(/[\w-]+/g));
  const tried = Object.values(CASES).flatMap((cases) => cases.map(([, , unsafe]) => [unsafe].flat().at(-1).kind));
  expect(new Set(tried)).toEqual(new Set(declared));
});

test('a move that is refused has no write', () => {
  const state = routed([[10], [6]], { weight: 60 });
  const gate = new Gate();
  gate.admit(resize(state, 'stable', 3) as any);
  const sizes = gate
    .rolloutWrites(state, state.rollout)
    .flatMap((chain) => chain.map(({ patch }: any) => patch.spec?.replicas));
  expect(sizes.filter((size) => size !== undefined)).toEqual([]);
  const move: any = { kind: 'delete-experiment-service', service: { ...service('try-a', 'xa'), kind: SERVICE.kind } };
  expect(gate.writesFor({ ...move, experiment: experiment(true) })).toEqual([]);
  expect(gate.writesFor({ ...move, experiment: experiment(false) })).toMatchObject([{ verb: 'delete' }]);
});
