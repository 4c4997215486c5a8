import { describe, expect, test } from 'vitest';
import { FULL } from '../suite/full.ts';
import { type Case, ROUTERS } from './case.ts';
import { ACTIONS, FAULTS, randomCase } from './random-case.ts';
import { POD_OWNER_ACTIONS } from './random-pod-owners.ts';
import { POLICY_HAPPENINGS } from './random-policies.ts';
import { SHARD_FAULTS } from './random-shards.ts';
import { reportSeed } from './report.ts';
import { runCase } from './run.ts';
import { shrink } from './shrink.ts';
import { runBatch } from './summary.ts';
import { describeTimeline } from './timeline.ts';

const SEEDS = 420;
const FIRST_SEEDS = 60;
const ONLY_IN_PLACE = ['action delete-rollout', 'action malformed-annotation', 'fault policy-gap'];
const FEATURE_PATHS = [
  'blue-green promotion',
  'blue-green abort',
  'fast rollback in a scale-down delay',
  'fast rollback with a window',
  'Service released',
  'pod evicted',
  'eviction refused by a budget',
  'workload scaled down',
  "running pod's metadata changed",
  'ReplicaSet adopted',
  'abort by an analysis',
  'inconclusive pause',
  'plugin step succeeds',
  'experiment has traffic',
  'candidate found again',
  'abort found again',
  'abort under a fault',
  'judged while a fault lasts',
  'former strategy in force',
  'late command refused',
  'abort of a namesake',
  'edit answered in time beside a crowd',
  ...['workers', 'replica_set_changes', 'requests'].map((resource) => `served while a crowd waits for ${resource}`),
  'etcd restored to the middle of an update',
  'version overtaken after a restore',
  'notifications left to the next controller',
  'changed write is named',
  'held by a crash',
  'update goes on after a crash',
  'abort by the guard',
  'paused by the guard',
  'both sides crash',
  'stable crashes',
  'crash loop judged in the calm',
  'update by configuration alone',
  'abort while a change waits',
  'undo of configuration',
  'copy is lost',
  ...['Step', 'Background', 'PrePromotion', 'PostPromotion'].map((gate) => `${gate} analysis succeeds`),
];

async function expectPromisesKept(count: number) {
  const { failures, reached } = await runBatch({ from: 1, count, without: [] });
  const [seed] = Object.values(failures).flat();
  expect(failures, seed === undefined ? '' : (await reportSeed({ seed, without: [] })).text).toEqual({});
  return reached;
}

test.skipIf(FULL)(`seeds 1 to ${FIRST_SEEDS} keep every promise`, { timeout: 300_000 }, async () => {
  await expectPromisesKept(FIRST_SEEDS);
});

test.runIf(FULL)(
  `seeds 1 to ${SEEDS} keep every promise, and reach every action, fault, router and feature`,
  {
    timeout: 300_000,
  },
  async () => {
    const reached = await expectPromisesKept(SEEDS);
    const wanted = [
      ...Object.keys(ACTIONS).map((type) => `action ${type}`),
      ...Object.keys(FAULTS).map((type) => `fault ${type}`),
      ...ROUTERS.map((name) => `router ${name}`),
      ...FEATURE_PATHS.map((name) => `path ${name}`),
    ];
    expect(wanted.filter((name) => !reached[name])).toEqual(ONLY_IN_PLACE);
  },
);

test('seeds in place keep every promise, and reach the faults that are their own', { timeout: 300_000 }, async () => {
  const { failures, reached } = await runBatch({
    from: 1,
    count: FULL ? SEEDS : FIRST_SEEDS,
    without: [],
    mode: 'in-place',
  });
  expect(failures).toEqual({});
  expect(ONLY_IN_PLACE.filter((name) => !reached[name])).toEqual([]);
});

test('seeds with a StatefulSet or DaemonSet keep every promise, and reach what is their own', {
  timeout: 300_000,
}, async () => {
  const { failures, reached } = await runBatch({
    from: 1,
    count: FULL ? SEEDS : FIRST_SEEDS,
    without: [],
    mode: 'pod-owners',
  });
  expect(failures).toEqual({});
  const paths = [
    'template restored',
    'abort under Hold',
    'handed back',
    ...(FULL
      ? [
          'waits for a budget',
          'waits for a zone',
          'waits for a lower ordinal',
          'policies missing',
          'abort of pods that never start',
          'abort by an analysis',
        ]
      : []),
  ];
  const wanted = [
    ...paths.map((name) => `path ${name}`),
    ...(FULL ? Object.keys(POD_OWNER_ACTIONS).map((type) => `happening ${type}`) : []),
  ];
  expect(wanted.filter((name) => !reached[name])).toEqual([]);
});

test('seeds with policies keep every promise, and reach every hold', { timeout: 300_000 }, async () => {
  const count = FULL ? SEEDS : FIRST_SEEDS;
  const { failures, reached } = await runBatch({ from: 1, count, without: [], mode: 'policies' });
  expect(failures).toEqual({});
  const paths = [
    ...['frozen', 'unapproved', 'unusable'].map((goal) => `first rest: ${goal}`),
    'full promotion held',
    'abort of a held update',
    'strategy withdrawn at rest',
    ...(FULL
      ? ['first deploy held', 'held while policies cannot be read', 'names unverified', 'overridden', 'record is full']
      : []),
  ];
  const wanted = [
    ...paths.map((name) => `path ${name}`),
    ...(FULL ? Object.keys(POLICY_HAPPENINGS).map((type) => `happening ${type}`) : []),
  ];
  expect(wanted.filter((name) => !reached[name])).toEqual([]);
});

test('seeds with shards keep every promise through every kind of handover', { timeout: 120_000 }, async () => {
  const { failures, reached } = await runBatch({ from: SEEDS + 1, count: 600, without: [], sharded: true });
  expect(failures).toEqual({});
  const wanted = [
    ...Object.keys(SHARD_FAULTS).map((type) => `fault ${type}`),
    ...[
      'a term lapses',
      'another process takes over',
      'a shard is given to a process that asks',
      'a shard keeps too little of an object',
    ].map((name) => `path ${name}`),
  ];
  expect(wanted.filter((name) => !reached[name])).toEqual([]);
});

test('a seed replays exactly, also after a trip through JSON', async () => {
  for (const seed of [1, 2, 3, 4, 5, 6, 7, 8, 9, 50]) {
    const first = await runCase(randomCase(seed));
    const second = await runCase(JSON.parse(JSON.stringify(randomCase(seed))));
    expect(describeTimeline(second.timeline)).toEqual(describeTimeline(first.timeline));
  }
});

test('leaving out a fault changes nothing else', () => {
  const { setup, history } = randomCase(3);
  const type = history.at(-1)?.type ?? '';
  expect(randomCase(3, [type])).toEqual({ setup, history: history.filter((each) => each.type !== type) });
});

describe('a Rollout that can never reach its goal', () => {
  const doomed: Case = {
    setup: { replicas: 7, routers: ['nginx'], steps: [{ setWeight: 10 }], tuning: { minPodsPerReplicaSet: 2 } },
    history: [
      { type: 'crash', forMs: 1000, afterMs: 10 },
      { type: 'edit-steps', steps: [{ pause: {} }, { setWeight: 120 }], afterMs: 10 },
      { type: 'scale', replicas: 3, afterMs: 10 },
    ],
  };

  test('fails, and shrinks to its cause', async () => {
    const { failure } = await runCase(doomed);
    expect(failure?.detail).toContain('the spec is refused');
    expect(await shrink(doomed, failure?.kind ?? '')).toEqual({
      setup: { replicas: 2, routers: ['nginx'], steps: [], tuning: {} },
      history: [{ type: 'edit-steps', steps: [{ setWeight: 120 }], afterMs: 10 }],
    });
  });
});
