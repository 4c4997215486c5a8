// Each case shows the checker one write of Serin's in two states that differ in one thing. It must pass the first and name the second.
import { expect, test } from 'vitest';
import { applyPatch } from '../../../src/api/merge-patch.ts';
import { ReplacementChecker } from './checker.ts';

const templateOf = (image) => ({ metadata: { labels: { app: 'web' } }, spec: { containers: [{ image }] } });
const STEPS = [{ setWeight: 50 }, { pause: {} }, { analysis: {} }];
const PAUSED = { currentStepIndex: 1, controllerPause: true, pauseConditions: [{ reason: 'CanaryPauseStep' }] };

/** A word for each pod: its revision, then `?` if it is not ready or `*` if it lacks the label. Nodes alternate between two zones. */
function objectsOf(kind, pods, { partition = 9, status, spec, canary, onAbort, budget, applied = 'v2' }: any = {}) {
  const object = (kind, name, rest, labels = {}) => ({
    kind,
    metadata: {
      name,
      uid: name,
      labels: { app: 'web', ...labels },
      annotations: { 'serin.dev/rollout': 'web' },
      creationTimestamp: '',
    },
    ...rest,
  });
  const words = pods.split(' ');
  const updateStrategy = { rollingUpdate: { partition } };
  return [
    object(kind, 'web', {
      spec: {
        replicas: words.length,
        selector: { matchLabels: { app: 'web' } },
        template: templateOf(applied),
        updateStrategy,
      },
      status: { currentRevision: 'v1' },
    }),
    object('Rollout', 'web', {
      spec: { workloadRef: { onAbort }, strategy: { canary: { steps: STEPS, ...canary } }, ...spec },
      status: { stableRS: 'v1', currentPodHash: 'v2', currentStepIndex: 0, ...status },
    }),
    ...(budget ? [object('PodDisruptionBudget', 'web', { spec: { selector: {}, minAvailable: budget } })] : []),
    ...['v1', 'v2'].map((hash, index) =>
      object(
        'ControllerRevision',
        hash,
        { revision: index + 1, data: { spec: { template: { ...templateOf(hash), $patch: 'replace' } } } },
        {
          'controller-revision-hash': hash,
          'serin.dev/revision': '1',
          ...(index === 0 && { 'serin.dev/stable': 'held' }),
        },
      ),
    ),
    ...words.flatMap((word, index) => [
      object('Node', `n${index}`, {}, { 'topology.kubernetes.io/zone': `z${index % 2}` }),
      object(
        'Pod',
        `web-${index}`,
        {
          spec: { nodeName: `n${index}` },
          status: { conditions: [{ type: 'Ready', status: word.includes('?') ? 'False' : 'True' }] },
        },
        { 'controller-revision-hash': word.slice(0, 2), ...(!word.includes('*') && { 'serin.dev/keep': 'true' }) },
      ),
    ]),
  ];
}

const ordinals = (pods, settings?) => objectsOf('StatefulSet', pods, settings);
const nodes = (pods, settings?) => objectsOf('DaemonSet', pods, settings);
const remove = (index) => ['Pod', `web-${index}`, { metadata: { deletionTimestamp: 'now' } }];
const partition = (partition) => ['StatefulSet', 'web', { spec: { updateStrategy: { rollingUpdate: { partition } } } }];
const status = (status) => ['Rollout', 'web', { status }];
const TWO = { canary: { maxUnavailable: 2 } };
const under = (spec, objects) => [
  ...objects,
  { kind: 'RolloutPolicy', metadata: { name: 'rules' }, spec: { namespaceSelector: {}, ...spec } },
];
const FREEZE = { freezes: [{ reason: 'Incident' }] };
const above = (aboveWeight) => ({ approval: { groups: ['release'], aboveWeight } });

function rulesBroken(objects, [kind, name, patch]: any): string[] {
  const checker = new ReplacementChecker({ name: 'web' });
  for (const after of objects) checker.observe({ at: 0, after, bySerin: false });
  const before = objects.find((each) => each.kind === kind && each.metadata.name === name);
  return checker
    .observe({ at: 0, before, after: applyPatch(before, patch) as any, bySerin: true })
    .map(({ rule }) => rule);
}

test.for([
  ['availability', remove(2), nodes('v1 v1 v1 v1'), nodes('v1? v1 v1 v1')],
  ['two-zones', remove(2), nodes('v1? v1 v1 v1', TWO), nodes('v1 v1? v1 v1', TWO)],
  [
    'out-of-order',
    remove(2),
    ordinals('v1 v1 v1 v1?', { ...TWO, partition: 2 }),
    ordinals('v1? v1 v1 v1', { ...TWO, partition: 2 }),
  ],
  ['budget-overdrawn', remove(0), nodes('v1 v1', { budget: 1 }), nodes('v1 v1', { budget: 2 })],
  ['spreads-unready', remove(0), nodes('v1? v2 v1 v1'), nodes('v1? v2? v1 v1')],
  ['eviction-without-cause', remove(1), ordinals('v1 v1', { partition: 1 }), ordinals('v1 v1')],
  ['ahead-of-step', remove(0), nodes('v1 v2 v1 v1'), nodes('v1 v2 v2 v1')],
  ['ahead-of-step', partition(1), ordinals('v1 v1'), ordinals('v1 v1 v1 v1')],
  ['aborted-gain', remove(0), nodes('v1 v1'), nodes('v1 v1', { status: { abort: true } })],
  ['aborted-gain', partition(1), ordinals('v1 v1'), ordinals('v1 v1', { status: { abort: true } })],
  ['gain-in-freeze', remove(0), under({}, nodes('v1 v1')), under(FREEZE, nodes('v1 v1'))],
  ['gain-in-freeze', partition(1), under({}, ordinals('v1 v1')), under(FREEZE, ordinals('v1 v1'))],
  ['gain-unapproved', remove(0), under(above(50), nodes('v1 v1')), under(above(49), nodes('v1 v1'))],
  ['gain-unapproved', partition(1), under(above(50), ordinals('v1 v1')), under(above(49), ordinals('v1 v1'))],
  ['moved-while-paused', remove(0), nodes('v1 v1'), nodes('v1 v1', { spec: { paused: true } })],
  ['downgraded', remove(1), ordinals('v1 v2'), ordinals('v1 v2', { onAbort: 'Hold' })],
  [
    'downgraded',
    partition(9),
    ordinals('v1 v2', { partition: 1 }),
    ordinals('v1 v2', { partition: 1, onAbort: 'Hold' }),
  ],
  ['left-to-kubernetes', partition(1), ordinals('v1* v1'), ordinals('v1 v1*')],
  [
    'wrong-template',
    ['DaemonSet', 'web', { spec: { template: templateOf('v1') } }],
    nodes('v1 v2', { status: { abort: true } }),
    nodes('v1 v2'),
  ],
  [
    'wrong-stable',
    ['StatefulSet', 'web', { status: { currentRevision: 'v2' } }],
    ordinals('v2', { status: { stableRS: 'v2' } }),
    ordinals('v2'),
  ],
  ['workload-touched', ['StatefulSet', 'web', { spec: { replicas: 2 } }], ordinals('v1 v1'), ordinals('v1')],
  ['step-unreached', status({ currentStepIndex: 1 }), ordinals('v1 v2'), ordinals('v1 v2?')],
  [
    'pause-skipped',
    status({ currentStepIndex: 2 }),
    ordinals('v1 v2', { status: { ...PAUSED, pauseConditions: [] } }),
    ordinals('v1 v2', { status: PAUSED }),
  ],
  [
    'check-skipped',
    status({ currentStepIndex: 3 }),
    ...['Successful', 'Running'].map((phase) =>
      ordinals('v1 v2', {
        status: { currentStepIndex: 2, canary: { currentStepAnalysisRunStatus: { status: phase } } },
      }),
    ),
  ],
  [
    'abort-dropped',
    status({ abort: null }),
    ordinals('v1', { status: { abort: true, promoteFull: true } }),
    ordinals('v1', { status: { abort: true } }),
  ],
  ['unearned-stable', status({ stableRS: 'v3' }), ordinals('v2', { status: { stableRS: 'v3' } }), ordinals('v2')],
  [
    'handed-back-early',
    ['ControllerRevision', 'v1', { metadata: { labels: { 'serin.dev/stable': null, 'serin.dev/revision': null } } }],
    nodes('v1', { applied: 'v1' }),
    nodes('v1'),
  ],
] as any[])('%s', ([rule, write, safe, unsafe]) => {
  expect(rulesBroken(safe, write)).toEqual([]);
  expect(rulesBroken(unsafe, write)).toEqual([rule]);
});

test('a write to a claim is refused', () => {
  const claim = { kind: 'PersistentVolumeClaim', metadata: { name: 'data' } };
  expect(rulesBroken([claim], [claim.kind, 'data', {}])).toEqual(['foreign-write']);
});

test("a write is excused by a pod's death that its writer had not been told of, and by no other", () => {
  const rulesFor = (horizon) => {
    const checker = new ReplacementChecker({ name: 'web' });
    const at = (version, object): any => applyPatch(object, { metadata: { resourceVersion: String(version) } });
    const objects = nodes('v1 v1 v1 v1').map((each) => at(1, each));
    const [first, , third] = objects.filter(({ kind }) => kind === 'Pod');
    for (const after of objects) checker.observe({ at: 0, after, bySerin: false });
    checker.observe({ at: 0, before: first, after: at(2, { ...first, status: {} }), bySerin: false });
    const delivered = [Object.fromEntries(objects.map(({ kind }) => [kind, horizon]))];
    return checker.observe({ at: 0, before: third, bySerin: true, delivered }).map(({ rule }) => rule);
  };
  expect([rulesFor(1), rulesFor(2)]).toEqual([[], ['availability']]);
});
