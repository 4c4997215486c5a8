import { BASIC, BLUE_GREEN, ROUTED } from '../evidence/setups.ts';
import type { Line, Scenario } from '../vocabulary.ts';
import { absent, atLeast, deployment, healthyOn } from '../vocabulary.ts';

const workload = deployment(2);
const referring = {
  objects: [workload],
  spec: { workloadRef: { apiVersion: workload.apiVersion, kind: workload.kind, name: 'legacy' } },
};

const resize = (replicas: number): Line[] => [
  { patch: 'Deployment/legacy', with: { spec: { replicas } } },
  { expect: { objects: { 'Deployment/legacy': { status: { readyReplicas: replicas || undefined } } } } },
];

export const backToWorkload: Scenario[] = [
  ...[BASIC, ROUTED, BLUE_GREEN].map((strategy): Scenario => {
    const live = strategy === BLUE_GREEN ? 'active' : 'stable';
    return {
      name: `a Deployment serves again when ${strategy.kind} is scaled to 0, until that is scaled up`,
      ...strategy.setup,
      ...referring,
      ...(strategy === BASIC && { essential: true, services: true }),
      script: [
        { always: { endpoints: { [live]: atLeast(2) } } },
        ...resize(0),
        ...resize(2),
        { scale: 0 },
        { rests: { selects: { [live]: 'all' }, pods: { total: 0 }, legacy: 2 } },
        { scale: 2 },
        healthyOn('v1', { selects: { [live]: 'v1' } }),
      ],
    };
  }),
  {
    name: 'a Rollout that is scaled to 0 loses its finalizer when it stops scaling its Deployment down',
    ...BASIC.setup,
    ...referring,
    script: [
      { edit: { workloadRef: { scaleDown: 'onsuccess' } } },
      { expect: { legacy: 0, objects: { 'Rollout/web': { metadata: { finalizers: ['serin.dev/hand-back'] } } } } },
      { scale: 0 },
      { expect: { pods: { total: 0 } } },
      ...resize(2),
      { edit: { workloadRef: { scaleDown: 'never' } } },
      { expect: { objects: { 'Rollout/web': { metadata: { finalizers: absent } } } } },
    ],
  },
  {
    name: 'a Rollout that is scaled to 0 in mid-update sends all weight to the Service that its Deployment serves',
    ...ROUTED.setup,
    ...referring,
    script: [
      ...resize(0),
      { deploy: 'v2' },
      ROUTED.waiting(),
      ...resize(2),
      { always: { endpoints: { stable: atLeast(2) } } },
      { scale: 0 },
      { expect: { weight: 0, selects: { stable: 'all' }, pods: { total: 0 }, legacy: 2 } },
    ],
  },
];
