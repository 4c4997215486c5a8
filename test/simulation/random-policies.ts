// Adds RolloutPolicies to a case, and the people who answer them or try to get past them. It draws from a stream of its own.
//
// No such run has other namespaces, snapshots of configuration or crashing containers in a ReplicaSet. A
// `namespaceSelector` goes by the namespace's name, a schedule is daily in a zone without daylight saving, and no
// Deployment opts out. Nobody forges a name, or a field that the admission policy protects.
import type { Action, Case, Fault, Happening, PolicyHappening, PolicyPlan, Setup } from './case.ts';
import { Random } from './random.ts';
import { randomSpan, timed } from './random-times.ts';

/** How often each is picked, beside the policy that every case has. */
export const POLICY_HAPPENINGS: Record<PolicyHappening['type'], number> = {
  'apply-policy': 5,
  'delete-policy': 2,
  approve: 6,
  override: 3,
  'signed-command': 3,
  'many-commands': 1,
  relabel: 2,
  'recreate-rollout': 2,
  'withdraw-strategy': 8,
  'unlisted-policies': 2,
  'unverified-names': 2,
};

/** Longer than the default progress deadline. */
const LONG_FREEZE_MS = 11 * 60_000;
const MOST_OTHER_HAPPENINGS = 5;

type What = Action | Fault | PolicyHappening;

export function withPolicies(seed: number, base: Case): Case {
  const random = new Random(seed ^ 0x13000013);
  const { inPlace } = base.setup;
  const byPolicy = inPlace?.annotated && random.maybe(0.8, [true]);
  // Every hold of a policy is ended anyway, and driving an update on from there makes a run much longer.
  const finish = base.setup.finish && random.maybe(0.4, [true]);
  const setup: Setup = { ...base.setup, policies: true, finish, inPlace: inPlace && { ...inPlace, byPolicy } };
  const history = base.history.slice(0, MOST_OTHER_HAPPENINGS);
  const updateAt = (): number => history.findIndex(({ type }) => type === 'update');
  const insert = (index: number, run: What[]): void =>
    void history.splice(index, 0, ...run.map((each) => timed(random, each)));

  if (updateAt() < 0) insert(0, [{ type: 'update' }]);
  const first = { type: 'apply-policy', nth: random.between(0, 2), ...randomPlan(random) } as const;
  const firstAt = random.pick([0, updateAt(), updateAt() + 1, updateAt() + 1]);
  insert(firstAt, [first]);
  const later = (): number => random.between(Math.max(firstAt, updateAt()) + 1, history.length);
  const weights = {
    ...POLICY_HAPPENINGS,
    ...(!byPolicy && { 'withdraw-strategy': 0 }),
    // A workload in place has `delete-rollout` for that, and the checker does not know the way back to a replaced Deployment.
    ...((inPlace ?? setup.podOwner ?? setup.workload) && { 'recreate-rollout': 0 }),
  };
  for (let count = random.between(1, 3); count > 0; count--)
    insert(later(), randomRun(random, random.weighted(weights), first.nth));
  if (first.approval && random.chance(0.5)) insert(later(), approvedAndChanged(random, setup, first.approval.group));
  if (random.chance(0.6)) insert(later(), [randomAttempt(random, setup)]);
  if (random.chance(0.15)) insert(random.between(0, firstAt), [randomLag(random)]);
  return byPolicy ? withPods({ setup, history }) : { setup, history };
}

/** A policy gives no strategy to a Deployment that has no replicas. */
function withPods({ setup, history }: Case): Case {
  return {
    setup: { ...setup, replicas: setup.replicas || 2 },
    history: history.map(
      (each): Happening => (each.type === 'scale' ? { ...each, replicas: each.replicas || 1 } : each),
    ),
  };
}

function randomPlan(random: Random): PolicyPlan {
  const asks = random.pick(['freeze', 'freeze', 'approval', 'approval', 'approval', 'both']);
  const freeze = {
    how: random.pick(['one-off', 'scheduled', 'emergency']),
    inMs: random.chance(0.5) ? 0 : randomSpan(random),
    forMs: random.chance(0.1) ? LONG_FREEZE_MS : random.between(1000, 90_000),
    twice: random.maybe(0.3, [true]),
    zoned: random.maybe(0.3, [true]),
  };
  const approval = {
    group: random.pick(['release', 'release', 'security']),
    count: random.pick([1, 1, 2]),
    aboveWeight: random.maybe(0.75, [0, 10, 20, 25, 34, 50, 50, 75, 99]),
  };
  return {
    freeze: asks === 'approval' ? undefined : freeze,
    approval: asks === 'freeze' ? undefined : approval,
    override: random.maybe(0.5, [true]),
    selects: random.maybe(0.45, ['label', 'label', 'label', 'label', 'label', 'other-label', 'other-namespace']),
    flaw: random.maybe(0.1, ['count', 'schedule', 'selector']),
  };
}

/** One happening, and perhaps what tests it. */
function randomRun(random: Random, type: PolicyHappening['type'], firstNth: number): What[] {
  const span = { forMs: randomSpan(random), stays: random.maybe(0.3, [true]) };
  const by = random.pick(['serin', 'serin', 'patch', 'patch', 'stale']);
  const sometimes = (...run: What[]): What[] => (random.chance(0.6) ? run : []);
  const approval: What = { type: 'approve', user: random.pick(['ana', 'ben', 'ben', 'cai', 'eve']), by };
  switch (type) {
    case 'apply-policy':
      return [{ type, nth: random.pick([firstNth, random.between(0, 2)]), ...randomPlan(random) }];
    case 'delete-policy':
      return [{ type, nth: firstNth }];
    case 'approve':
      return [approval, ...sometimes({ ...approval, by: 'patch' })];
    case 'override':
      return [
        { type, user: random.pick(['dee', 'dee', 'dee', 'ben']), by },
        ...sometimes({ type: random.pick(['update', 'abort']) }),
      ];
    case 'signed-command':
      return [{ type, user: 'eve', command: random.pick(['promote', 'promote-full', 'abort', 'retry']) }];
    case 'recreate-rollout':
    case 'withdraw-strategy':
      return [{ type, forMs: span.forMs }];
    case 'unlisted-policies':
      return [
        { type, ...span },
        ...sometimes({ type: 'crash', forMs: 100 }),
        ...sometimes({ type: random.pick(['update', 'abort']) }),
      ];
    case 'unverified-names':
      return [{ type, ...span }, ...sometimes({ ...approval, by: 'patch' })];
    default:
      return [{ type }];
  }
}

/** Enough approvals, and often what ends them. */
function approvedAndChanged(random: Random, { maxTrafficWeight = 100 }: Setup, group: string): What[] {
  const users = [group === 'release' ? 'ana' : 'cai', 'ben'];
  const endings: What[][] = [
    [],
    [{ type: 'crash', forMs: 1000 }],
    [{ type: 'update' }],
    [{ type: 'update' }, ...users.map((user): What => ({ type: 'approve', user, by: 'stale' }))],
    [{ type: 'abort' }, { type: 'retry' }],
    [{ type: 'edit-steps', steps: [{ setWeight: Math.min(100, maxTrafficWeight) }, { pause: { duration: '5s' } }] }],
  ];
  return [...users.map((user): What => ({ type: 'approve', user, by: 'serin' })), ...random.pick(endings)];
}

/** What somebody does who wants to get past a policy, or to retreat under one. */
function randomAttempt(random: Random, { inPlace, podOwner, blueGreen }: Setup): What {
  const attempts: What[] = [
    { type: 'promote' },
    { type: 'promote-full' },
    { type: 'promote-full' },
    { type: 'abort' },
    { type: 'return-to-stable' },
  ];
  const scale: What = { type: 'scale', replicas: random.pick([1, 1, 2, 3, 4]) };
  if (podOwner?.kind !== 'DaemonSet') attempts.push(scale, scale);
  if (!(inPlace ?? podOwner)?.annotated) attempts.push({ type: 'edit-steps', steps: [] });
  if (blueGreen && !inPlace) attempts.push({ type: 'change-strategy' });
  return random.pick(attempts);
}

function randomLag(random: Random): Fault {
  const byMs = randomSpan(random);
  return { type: 'stale-cache', kinds: 'RolloutPolicy', byMs, forMs: byMs + 30_000 };
}
