// Short runs of happenings that seldom meet by chance: something is lost or broken just when an update must be held or undone.
import { type Action, type Case, type Fault, type Happening, type Setup, type Span, strategyOf } from './case.ts';
import { Random } from './random.ts';

/** With the Rollout itself, more than the controller lets through together. */
const NEIGHBOURS = 7;

type Mishap = (random: Random, setup: Setup) => (Action | Fault)[];

const abortOrNot = (random: Random): Action[] => (random.chance(0.5) ? [{ type: 'abort' }] : []);

const lostRoles: Mishap = (random) => {
  const forMs = random.pick([0, 100, 5000, 20_000]);
  const loss = random.pick<Fault>([{ type: 'lost-status' }, { type: 'restore', forMs }, { type: 'orphaning', forMs }]);
  return [...abortOrNot(random), loss];
};

const lostStable: Mishap = (random) => [...abortOrNot(random), { type: 'deleted-replica-set', side: 'stable' }];

const retreatUnderFault: Mishap = (random, setup) => {
  const fault = randomBreakage(random, setup, { forMs: random.between(1, 90_000), stays: random.maybe(0.8, [true]) });
  const scale: Action = { type: 'scale', replicas: Math.max(1, setup.replicas + random.pick([-1, 1, 2])) };
  const retreat = random.pick<Action[]>([
    [{ type: 'abort' }],
    [{ type: 'abort' }, scale],
    [{ type: 'return-to-stable' }],
    [{ type: 'update-and-abort' }],
    [scale],
  ]);
  return [fault, ...retreat];
};

const lateCommand: Mishap = (random) => [
  randomLateCommand(random),
  { type: random.pick(['update', 'promote', 'abort']) },
];

export function randomLateCommand(random: Random): Action {
  const command = random.pick(['promote', 'promote', 'promote-full', 'abort', 'retry']);
  return {
    type: 'late-command',
    command,
    by: random.pick(['plugin', 'serin']),
    byMs: random.between(1, random.pick([1000, 40_000])),
  };
}

function randomBreakage(random: Random, { routers, services, blueGreen, workload }: Setup, span: Span): Action | Fault {
  const nth = random.between(0, 3);
  const choices: (Action | Fault)[] = [
    { type: 'invalid-edit', part: random.pick(['number', 'step', 'template']), ...span },
  ];
  if (routers.length > 0 || services || blueGreen)
    choices.push({ type: 'missing-object', kinds: 'Service', nth, ...span }, { type: 'stray-label', nth, ...span });
  if (routers.length > 0)
    choices.push(
      random.pick<Fault>([
        { type: 'missing-object', kinds: 'routers', nth, ...span },
        { type: 'renamed-backends', nth, ...span },
      ]),
    );
  if (workload) choices.push({ type: 'missing-object', kinds: 'Deployment', ...span });
  return random.pick(choices);
}

/** It draws from a stream of its own, and so changes nothing else in the case. */
export function withMishaps(seed: number, plain: Case): Case {
  const random = new Random(seed ^ 0x20000000);
  const mixed = withHappenings(random, plain);
  return strategyOf(plain.setup) !== 'blue-green' && random.chance(0.025) ? unmeasured(mixed) : mixed;
}

/** No step waits for a person, and the background analysis has had no answer when they end. */
function unmeasured({ setup, history }: Case): Case {
  const steps = setup.steps.filter(({ pause }) => !pause || pause.duration !== undefined);
  const silence: Happening = { type: 'silent-metrics', forMs: 240_000, afterMs: 0 };
  const updateAt = history.findIndex(({ type }) => type === 'update');
  return {
    setup: { ...setup, steps, checks: { background: 'endless' } },
    history: history.toSpliced(updateAt, 0, silence),
  };
}

function withHappenings(random: Random, { setup, history }: Case): Case {
  const all = [...history];
  const updateAt = all.findLastIndex(({ type }) => type === 'update');
  const timed = (what: Action | Fault): Happening => ({
    ...what,
    afterMs: random.between(0, random.pick([200, 10_000, 40_000, 40_000])),
    afterWrites: random.maybe(0.25, [1, 2, 3, 5, 7, 10]),
  });
  const insert = (happenings: Happening[]): unknown =>
    all.splice(random.pick([updateAt + 1, random.between(updateAt + 1, all.length)]), 0, ...happenings);

  const mishap = random.maybe(0.35, [
    lostRoles,
    lostRoles,
    lostRoles,
    lostStable,
    retreatUnderFault,
    retreatUnderFault,
    retreatUnderFault,
    lateCommand,
  ]);
  if (mishap) insert(mishap(random, setup).map(timed));
  const canDrop = setup.routers.length > 0 && !setup.pingPong && setup.maxTrafficWeight === undefined;
  if (canDrop && random.chance(0.06)) insert([timed({ type: 'drop-route' })]);
  if (setup.checks?.background && random.chance(0.35))
    all.splice(updateAt, 0, { type: 'silent-metrics', forMs: random.between(20_000, 200_000), afterMs: 0 });
  const stableRule = setup.routers.includes('gateway') && !setup.pingPong ? random.maybe(0.15, [true]) : undefined;
  if (setup.shards || !random.chance(0.015)) return { setup: { ...setup, stableRule }, history: all };

  // The Rollout's own update joins the line behind theirs.
  const own: Happening = { type: random.pick(['update', 'update-and-abort']), afterMs: 0 };
  insert([timed({ type: 'update-neighbours' }), own]);
  return { setup: { ...setup, stableRule, neighbours: NEIGHBOURS, rate: { qps: 20, burst: 10 } }, history: all };
}
