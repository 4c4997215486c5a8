// Pods that crash, and the guard's settings. They draw from a stream of their own, and so change nothing else in the case.
import type { Guard } from '../checker/manifest.ts';
import type { Action, Case, Fault, Happening, PodFault } from './case.ts';
import { Random } from './random.ts';
import { SMALL } from './random-setup.ts';

const POD_FAULTS: Record<PodFault['type'], number> = {
  'pod-crash': 5,
  'crash-loop': 6,
  reboot: 2,
  'startup-crash': 2,
  unpullable: 1,
};

export function withCrashes(seed: number, { setup, history }: Case): Case {
  const random = new Random(seed ^ 0x00800000);
  if (setup.crowd || setup.replicas > SMALL || !random.chance(0.25)) return { setup, history };
  const all = [...history];
  const updateAt = all.findLastIndex(({ type }, index) => type === 'update' && (index < 3 || random.chance(0.5)));
  let index = updateAt + 1;
  const add = (what: Action | Fault, withinMs: number): void => {
    const afterWrites = random.maybe(0.3, [1, 2, 3, 4, 5, 7]);
    all.splice(index++, 0, { ...what, afterMs: random.between(0, withinMs), afterWrites });
  };
  for (let count = random.pick([1, 1, 2, 3]); count > 0; count--) {
    const fault = randomPodFault(random, random.weighted(POD_FAULTS));
    if (fault.side === 'next') {
      all.splice(Math.max(0, updateAt), 0, { ...fault, afterMs: 0 } as Happening);
      index++;
    } else {
      if (random.chance(0.3)) add(randomBlindness(random), 3000);
      // The same again and again is what takes a count past `restarts`.
      for (let times = fault.type === 'crash-loop' ? 1 : random.pick([1, 1, 2, 4]); times > 0; times--)
        add(fault, (setup.podStartMs ?? 1000) + random.pick([1000, 5000, 20_000]));
    }
    if (random.chance(0.5)) add(randomSequel(random), random.pick([3000, 30_000, 90_000]));
    index = random.between(index, Math.min(index + 1, all.length));
  }
  // Most updates are over in seconds, before a pod can crash.
  const pause = random.maybe(0.6, [{ duration: 20 }, { duration: 60 }]);
  const steps = pause ? [...setup.steps, { setWeight: (setup.maxTrafficWeight ?? 100) / 2 }, { pause }] : setup.steps;
  return { setup: { ...setup, steps, guard: random.chance(0.6) ? randomGuard(random) : undefined }, history: all };
}

function randomGuard(random: Random): Guard {
  return {
    action: random.maybe(0.7, ['Pause', 'Pause', 'Pause', 'Abort', 'Off']),
    restarts: random.maybe(0.6, [1, 2, 2, 5]),
    upSeconds: random.maybe(0.5, [5, 20, 120]),
  };
}

function randomPodFault(random: Random, type: PodFault['type']): PodFault {
  const side = random.pick(['current', 'current', 'current', 'stable', 'both']);
  const percent = random.pick([1, 1, 50, 100]);
  const reason = random.pick(['Error', 'Error', 'OOMKilled']);
  switch (type) {
    case 'pod-crash':
      return { type, side, percent, reason };
    case 'reboot':
    case 'startup-crash':
      return { type, side, percent };
    case 'crash-loop': {
      const runMs = random.pick([500, 3000, 10_000, 40_000]);
      return { type, side: random.pick([side, 'next']), reason, runMs, endsMs: random.maybe(0.3, [20_000, 90_000]) };
    }
    case 'unpullable':
      return { type, side: 'next' };
  }
}

/** What keeps a controller from seeing the crash that follows. */
function randomBlindness(random: Random): Fault {
  const forMs = random.between(1000, random.pick([10_000, 60_000]));
  return random.pick<Fault>([
    { type: 'crash', forMs },
    { type: 'stale-cache', kinds: 'Pod', byMs: forMs, forMs: 2 * forMs },
    { type: random.pick(['dropped-watch', 'expired-watch', 'server-error']), kinds: 'Pod', forMs },
  ]);
}

function randomSequel(random: Random): Action | Fault {
  return random.pick<Action | Fault>([
    { type: 'promote' },
    { type: 'late-command', command: 'promote', by: 'serin', byMs: 1 },
    { type: 'retry' },
    { type: 'edit-guard', guard: randomGuard(random) },
    { type: 'crash', forMs: random.between(1, 20_000) },
    { type: 'pod-death', side: 'current', percent: 100 },
  ]);
}
