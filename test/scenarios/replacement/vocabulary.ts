// What the scenarios about StatefulSets and DaemonSets are written with.
import { POD_DISRUPTION_BUDGET } from '../../../src/api/kinds.ts';
import type { Version } from '../runner/facts.ts';
import { object } from '../runner/manifests.ts';
import { atMost, type Pattern } from '../runner/patterns.ts';
import type { Facts } from './runner/facts.ts';
import type { Line, Scenario } from './runner/scenario.ts';

export { absent, atLeast, atMost, claim, each, has, not, present } from '../runner/patterns.ts';
export { pause, pausingAt } from '../vocabulary.ts';
export type { Facts, Line, Scenario };

export type Setup = Omit<Scenario, 'name' | 'script'>;

export const statefulSet = (replicas: number) => ({ kind: 'StatefulSet', replicas }) as const;

/** On this many nodes in each of the zones a, b and c. */
export const daemonSet = (perZone: number) => ({
  kind: 'DaemonSet' as const,
  nodes: ['a', 'b', 'c'].flatMap((zone) => Array.from({ length: perZone }, (_, index) => `${zone}${index + 1}`)),
});

/** The same story for a StatefulSet of 3, and for a DaemonSet on 3 nodes. */
export const forBothKinds = (name: string, rest: Omit<Scenario, 'name' | 'kind'>): Scenario[] =>
  [statefulSet(3), daemonSet(1)].map((setup) => ({ name: `${setup.kind}: ${name}`, ...setup, ...rest }));

export const pausedAt = (step: number, facts: Pattern<Facts> = {}): Line => ({
  rests: { phase: 'Paused', step, ...facts },
});

export const healthyOn = (stable: Version, facts: Pattern<Facts> = {}): Line => {
  const others = (['v1', 'v2', 'v3', 'v4'] as const).filter((each) => each !== stable);
  return { rests: { phase: 'Healthy', stable, pods: Object.fromEntries(others.map((each) => [each, 0])), ...facts } };
};

export const abortedTo = (stable: Version, facts: Pattern<Facts> = {}): Line => ({
  rests: { phase: 'Degraded', aborted: true, stable, ...facts },
});

/** Long enough for Kubernetes or Serin to replace a pod several times over, on either cluster. */
export const stays = (facts: Pattern<Facts>, because: string): Line => ({ stays: facts, for: 20, because });

export const downAtMost = (pods: number): Line => ({ always: { down: atMost(pods) } });
export const noPodIsRemoved: Line = { always: { removed: [] } };

/** No more than this many pods of the revision have ever been created, up to the moment that matches `until`. */
export const releasedAtMost = (version: Version, pods: number, until?: Pattern<Facts>): Line => ({
  always: { created: { [version]: atMost(pods) } },
  ...(until && { until }),
});

export const HELD_PARTITION = { type: 'RollingUpdate', rollingUpdate: { partition: 2147483647 } };

export const budget = (minAvailable: number) =>
  object(POD_DISRUPTION_BUDGET, 'web', { minAvailable, selector: { matchLabels: { app: 'web' } } });

export const setBudget = (minAvailable: number): Line => ({
  patch: 'PodDisruptionBudget/web',
  with: { spec: { minAvailable } },
});
