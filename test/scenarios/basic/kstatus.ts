import type { Line, Scenario } from '../vocabulary.ts';
import { abortedTo, absent, claim, has, healthyOn, pausedAt, pausingAt } from '../vocabulary.ts';

const format = (value: string | null): Line => ({
  patch: 'Rollout/web',
  with: { metadata: { annotations: { 'serin.dev/status-format': value } } },
});
const generationIs = (type: string) => ({
  status: { observedGeneration: claim(`a ${type}`, (value) => typeof value === type) },
});
const only = (type: string, reason: string) => ({
  conditions: Object.fromEntries(
    ['Ready', 'Reconciling', 'Stalled'].map((each) => [each, `${each === type ? 'True' : 'False'} ${reason}`]),
  ),
});
const inKstatus = [format('kstatus'), healthyOn('v1', { ...only('Ready', 'Healthy'), ...generationIs('number') })];
const asArgo = { conditions: { Ready: absent, Reconciling: absent, Stalled: absent }, ...generationIs('string') };
const basic = { replicas: 2, podsStartIn: 5, canary: { steps: pausingAt(50) } };

export const kstatus: Scenario[] = [
  {
    name: 'in the kstatus format an update is Reconciling until it is promoted, and an abort is Stalled',
    ...basic,
    script: [
      ...inKstatus,
      { never: { conditions: { Ready: /^True/ }, stable: 'v1', pods: { v2: 1 } } },
      { deploy: 'v2' },
      pausedAt(1, only('Reconciling', 'Paused')),
      'abort',
      abortedTo('v1', only('Stalled', 'RolloutAborted')),
      'retry',
      pausedAt(1, only('Reconciling', 'Paused')),
      'promote',
      healthyOn('v2', only('Ready', 'Healthy')),
    ],
  },
  {
    name: 'a paused Rollout is Ready only while it holds no update back',
    ...basic,
    script: [
      ...inKstatus,
      'pause',
      { expect: { phase: 'Paused', ...only('Ready', 'Paused') } },
      { deploy: 'v2' },
      { expect: only('Reconciling', 'Paused') },
      { stays: only('Reconciling', 'Paused'), for: 20, because: 'the new template has not been released' },
    ],
  },
  {
    name: 'a missing route is given ten seconds to arrive before the Rollout is Stalled',
    only: { embedded: 'the ten seconds do not shrink' },
    ...basic,
    routers: ['traefik'],
    losesRequests: 'there is no route',
    script: [
      ...inKstatus,
      { delete: 'TraefikService/web' },
      { expect: { phase: 'Degraded', ...only('Reconciling', 'AwaitingObjects') } },
      { expect: only('Stalled', 'InvalidSpec'), after: 9, within: 10 },
      { stays: only('Stalled', 'InvalidSpec'), for: 30, because: 'nothing has changed' },
      { sync: 'TraefikService/web' },
      healthyOn('v1', only('Ready', 'Healthy')),
    ],
  },
  {
    name: "without the annotation, or with a value that names no format, the status is in Argo Rollouts' format",
    ...basic,
    script: [
      healthyOn('v1', asArgo),
      ...inKstatus,
      format('helm'),
      { edit: { revisionHistoryLimit: 3 } },
      healthyOn('v1', { ...asArgo, events: has(/^Warning UnknownStatusFormat: .*is "helm".*use kstatus or argo/) }),
    ],
  },
];
