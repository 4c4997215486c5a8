import { ROLLOUT } from '../../../src/api/kinds.ts';
import { absent, claim, type Line, object } from '../vocabulary.ts';

export const rolloutInPlace = (name: string, steps: object[], spec = {}) =>
  object(ROLLOUT, name, {
    ...spec,
    workloadRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', mode: 'InPlace' },
    strategy: { canary: { steps } },
  });

export const heldTemplate = (replicas: number): Line => ({
  stays: { pods: { v1: replicas, v2: 0 } },
  for: 20,
  because: 'the template has not been promoted',
});

export const noPodIsReplaced = (pods: number): Line => ({ always: { created: { v1: pods } } });

const unmarked = claim<Record<string, any>>('no Deployment or ReplicaSet is marked', (objects) =>
  Object.values(objects).every(
    ({ kind, metadata }) =>
      !['Deployment', 'ReplicaSet'].includes(kind) ||
      !(metadata.labels?.['serin.dev/revision'] ?? metadata.annotations?.['serin.dev/rollout']),
  ),
);

export const handedBack: Line = { expect: { objects: unmarked } };

export const rolloutIsGone: Line = { expect: { objects: { 'Rollout/web': absent } } };

export const progressing = (reason: string) => ({
  'Deployment/web': {
    status: claim<any>(`Progressing for ${reason}`, (status) =>
      status.conditions.some((each: any) => each.reason === reason),
    ),
  },
});
