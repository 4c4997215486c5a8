// A case with a Deployment in place of the Rollout's own ReplicaSets, and the faults that only that can meet.

import type { Step } from '../checker/manifest.ts';
import type { Case, Fault, Happening, InPlaceAction, Setup } from './case.ts';
import { Random } from './random.ts';

/** These need more than an annotation can say. */
const NEEDS_ROLLOUT = [
  'change-strategy',
  'edit-blue-green',
  'edit-additions',
  'edit-tuning',
  'drop-route',
  'invalid-edit',
];

export function inPlaceCase(seed: number, { setup, history }: Case, annotatedShare = 0.25): Case {
  const random = new Random(seed ^ 0x00400000);
  const inPlace = {
    annotated: random.maybe(annotatedShare, [true]),
    helm: random.maybe(0.6, [true]),
    late: random.maybe(0.3, [true]),
    pausesDeployment: random.maybe(0.3, [true]),
    undoes: random.maybe(0.5, [true]),
  };
  // A Helm release aborts at its deadline, and a short one is drawn for updates that may outlast it.
  if (setup.progressDeadlineSeconds && !setup.progressDeadlineAbort) inPlace.helm = undefined;
  const additions = setup.additions && { ...setup.additions, antiAffinity: undefined };
  const own: Setup = { ...setup, workload: undefined, additions, inPlace };
  const all = history.map((each) =>
    each.type === 'edit-additions' ? { ...each, additions: { ...each.additions, antiAffinity: undefined } } : each,
  );
  for (let count = random.pick([0, 0, 1, 1, 2]); count > 0; count--)
    all.splice(random.between(0, all.length), 0, {
      ...randomHappening(random),
      afterMs: random.between(0, random.pick([0, 200, 10_000])),
      afterWrites: random.maybe(0.4, [1, 2, 3, 5]),
    });
  return inPlace.annotated ? annotated(own, all) : { setup: own, history: all };
}

function randomHappening(random: Random): Fault | InPlaceAction {
  const forMs = random.between(1, random.pick([500, 5000, 90_000]));
  return random.pick<Fault | InPlaceAction>([
    { type: 'policy-gap', forMs },
    { type: 'sync', kinds: 'Deployment', replace: true },
    { type: 'stale-cache', kinds: 'Deployment', byMs: forMs, forMs: 2 * forMs },
    { type: random.pick(['conflict', 'server-error', 'lost-response']), kinds: 'Deployment', forMs },
    { type: 'delete-rollout', forMs },
    { type: 'malformed-annotation', forMs },
  ]);
}

function annotated(setup: Setup, history: Happening[]): Case {
  const { maxSurge, maxUnavailable } = setup.tuning;
  const basic = {
    routers: [],
    services: undefined,
    pingPong: undefined,
    fixedServices: undefined,
    blueGreen: undefined,
  };
  const plain = { checks: undefined, plugins: undefined, additions: undefined, maxTrafficWeight: undefined };
  return {
    setup: { ...setup, ...basic, ...plain, tuning: { maxSurge, maxUnavailable }, steps: sayable(setup.steps) },
    history: history
      .filter(({ type }) => !NEEDS_ROLLOUT.includes(type))
      .map((each) => (each.type === 'edit-steps' ? { ...each, steps: sayable(each.steps) } : each)),
  };
}

/** Each weight with one pause. */
function sayable(steps: Step[]): Step[] {
  const pairs = steps.flatMap(({ setWeight }, index) => {
    const { duration } = steps[index + 1]?.pause ?? { duration: '5s' };
    const pause = duration === undefined ? {} : { duration: typeof duration === 'number' ? `${duration}s` : duration };
    return setWeight === undefined ? [] : [{ setWeight: Math.min(100, setWeight) }, { pause }];
  });
  return pairs.length > 0 ? pairs : [{ setWeight: 50 }, { pause: {} }];
}
