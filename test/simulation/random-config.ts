import type { Config } from '../checker/manifest.ts';
import type { Action, Case, Fault, Happening } from './case.ts';
import { Random } from './random.ts';

const MODES: Config[] = [
  { configMaps: 'Snapshot' },
  { configMaps: 'Snapshot', secrets: 'Snapshot' },
  { configMaps: 'Snapshot', secrets: 'Snapshot' },
  {
    configMaps: 'Snapshot',
    overrides: [
      { kind: 'Secret', name: 'token', mode: 'Snapshot' },
      { kind: 'ConfigMap', name: 'extras', mode: 'Live' },
    ],
  },
  { configMaps: 'Live' },
];

/** The same case with snapshots of configuration. It draws from a stream of its own, and so changes nothing else. */
export function withConfig(seed: number, { setup, history }: Case): Case {
  const random = new Random(seed ^ 0x00130000);
  // A crowd's runs time each answer to an edit, which the wait for the rest of an apply would put off.
  if (!random.chance(0.3) || setup.crowd) return { setup, history };
  const settleSeconds = random.pick([undefined, 0, 1, 1, 3]);
  const randomModes = (): Config => ({ ...random.pick(MODES), settleSeconds });
  const edit = (): Action => ({
    type: 'edit-config',
    nth: random.pick([0, 0, 1, 2]),
    back: random.maybe(0.25, [true]),
  });
  // Most updates change the configuration, alone or in one apply with the image.
  const all = history.flatMap((each): Happening[] => {
    if ((each.type !== 'update' && each.type !== 'update-and-abort') || random.chance(0.4)) return [each];
    const first = { ...edit(), afterMs: each.afterMs, afterWrites: each.afterWrites };
    const afterMs = random.pick([0, 5, 300]);
    if (each.type === 'update-and-abort') return [first, { type: 'abort', afterMs }];
    return random.pick([[first], [first, { type: 'update', afterMs }], [each, { ...edit(), afterMs }]]);
  });
  for (let count = random.between(1, 4); count > 0; count--) {
    const forMs = random.between(1, random.pick([500, 5000, 60_000]));
    const kinds = random.pick(['ConfigMap', 'ConfigMap', 'Secret'] as const);
    const nth = random.between(0, 2);
    const what = random.pick<Action | Fault>([
      edit(),
      edit(),
      { type: 'relabel-config', nth },
      { type: 'switch-config', config: randomModes() },
      { type: 'undo', skip: random.pick([0, 0, 1]) },
      { type: 'missing-config', nth, forMs, stays: random.maybe(0.3, [true]) },
      { type: 'missing-config', nth: 0, forMs, stays: random.maybe(0.3, [true]) },
      { type: 'deleted-copy', nth },
      { type: random.pick(['stale-cache', 'slow-write']), kinds, byMs: Math.min(forMs, 9000), forMs: 2 * forMs },
      { type: random.pick(['dropped-watch', 'server-error', 'lost-response', 'conflict']), kinds, forMs },
    ]);
    all.splice(random.between(0, all.length), 0, {
      ...what,
      afterMs: random.between(0, random.pick([0, 200, 5000, 30_000])),
      afterWrites: random.maybe(0.3, [1, 2, 3, 5]),
    });
  }
  return { setup: { ...setup, config: randomModes() }, history: all };
}
