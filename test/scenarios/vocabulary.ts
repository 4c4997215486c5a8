// What scenarios are written with.
import type { CanaryStep } from '../../src/api/rollout.ts';
import type { Facts, Version } from './runner/facts.ts';
import { claim, type Pattern } from './runner/patterns.ts';
import type { Line } from './runner/scenario.ts';

export { deployment, object, orphan, podTemplate, replicaSet, service } from './runner/manifests.ts';
export { absent, atLeast, atMost, claim, each, has, not, present, times } from './runner/patterns.ts';
export type { Line, Scenario } from './runner/scenario.ts';
export type { Facts };

export const pause: CanaryStep = { pause: {} };

/** Each weight, followed by a pause that only a person ends. */
export const pausingAt = (...weights: number[]): CanaryStep[] => weights.flatMap((setWeight) => [{ setWeight }, pause]);

export const pausedAt = (step: number, facts: Pattern<Facts> = {}): Line => ({
  rests: { phase: 'Paused', step, ...facts },
});

/** Blue-green's pause before the promotion. */
export const inPreview = (active: Version, preview: Version, facts: Pattern<Facts> = {}): Line => ({
  rests: { phase: 'Paused', message: 'BlueGreenPause', stable: active, selects: { active, preview }, ...facts },
});

/** The promise checker adds that it has every pod and all the traffic. */
export const healthyOn = (stable: Version, facts: Pattern<Facts> = {}): Line => ({
  rests: { phase: 'Healthy', stable, ...facts },
});

export const abortedTo = (stable: Version, facts: Pattern<Facts> = {}): Line => ({
  rests: { phase: 'Degraded', aborted: true, stable, ...facts },
});

/** A write to anything but the Rollout's status and events. */
export const podsOrTraffic = claim<string | undefined>(
  'pods or traffic',
  (kind) => kind !== undefined && kind !== 'Rollout' && kind !== 'Event',
);

export const enoughPods = claim<Facts>('each revision has the available pods for its share', (facts) =>
  (['v1', 'v2', 'v3'] as const).every((name) => facts.available[name] * 100 >= facts.replicas * facts.share[name]),
);

/** What a Gateway says of the route as it stands. */
export const gatewayReports = (status: string, reason: string, message: string): Line => ({
  patchStatus: 'HTTPRoute/web',
  with: (observedGeneration: number) => ({
    parents: [
      {
        parentRef: { name: 'edge' },
        controllerName: 'example.com/gateway',
        conditions: [
          { type: 'Accepted', status, reason, message, observedGeneration, lastTransitionTime: '2026-01-01T00:00:00Z' },
        ],
      },
    ],
  }),
});
