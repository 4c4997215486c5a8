import { POD_HASH, REVISION } from '../../../src/api/labels.ts';
import { by, TEMPLATES } from '../checks/templates.ts';
import type { Line, Scenario } from '../vocabulary.ts';
import { abortedTo, atMost, healthyOn, inPreview, orphan, pausedAt, pausingAt } from '../vocabulary.ts';
import { BASIC, BLUE_GREEN, neverPromoted, PING_PONG, ROUTED, STRATEGIES, small, warned } from './setups.ts';

const recovered = warned('StatusRecovered');
const RESTORING = 'a restore starts every pod anew';
const gone: Line = { stays: {}, for: 10, because: 'whatever tidies up after a Rollout has had its turn' };

/** As Argo Rollouts leaves one: numbered, with no record of its role. */
function unrecorded(image: string, revision: number, replicas: number): object {
  const { metadata, ...rest } = orphan(image, `argo${revision}`, replicas);
  return { ...rest, metadata: { ...metadata, annotations: { [REVISION]: String(revision) } } };
}

const pointed = (service: string, revision: number): Line => ({
  patch: `Service/${service}`,
  with: { spec: { selector: { [POD_HASH]: `argo${revision}` } } },
});

const threeRevisions = [unrecorded('v1', 1, 1), unrecorded('v2', 2, 2), unrecorded('v3', 3, 1)];

export const lostStatus: Scenario[] = [
  ...STRATEGIES.map(
    (strategy): Scenario => ({
      name: `an abort of ${strategy.kind} outlives a restore from backup`,
      ...strategy.setup,
      ...(strategy === BASIC && { essential: true }),
      losesRequests: RESTORING,
      script: [
        { deploy: 'v2' },
        strategy.waiting(),
        'abort',
        abortedTo('v1', { pods: { v2: 0 } }),
        neverPromoted,
        { always: { pods: { v2: 0 } } },
        'restore',
        abortedTo('v1', { pods: { v1: 2 }, ...recovered }),
      ],
    }),
  ),
  ...STRATEGIES.map(
    (strategy): Scenario => ({
      name: `${strategy.kind} that is orphaned and created again moves no request, and still waits for a person`,
      ...strategy.setup,
      ...(strategy === ROUTED && { essential: true }),
      script: [
        { deploy: 'v2' },
        strategy.waiting(),
        neverPromoted,
        { always: strategy.split },
        'delete leaving orphans',
        gone,
        { deploy: 'v2' },
        strategy.waiting(recovered),
      ],
    }),
  ),
  ...STRATEGIES.map(
    ({ kind, setup, waiting }): Scenario => ({
      name: `${kind} that loses its status stays aborted, and can be retried`,
      ...setup,
      script: [
        { deploy: 'v2' },
        waiting(),
        'abort',
        abortedTo('v1', { pods: { v2: 0 } }),
        neverPromoted,
        'lose status',
        abortedTo('v1', { pods: { v1: 2, v2: 0 }, ...recovered }),
        'retry',
        waiting(),
      ],
    }),
  ),
  ...STRATEGIES.map(
    ({ kind, setup, waiting }): Scenario => ({
      name: `${kind} that is restored at its pause waits there again`,
      ...setup,
      losesRequests: RESTORING,
      script: [{ deploy: 'v2' }, waiting(), neverPromoted, 'restore', waiting(recovered)],
    }),
  ),
  {
    name: 'a candidate that loses its status runs its steps from the first',
    ...small,
    replicas: 4,
    canary: { steps: pausingAt(25, 50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      'promote',
      pausedAt(3),
      neverPromoted,
      'lose status',
      pausedAt(1, { stable: 'v1', pods: { v1: 3, v2: 1 } }),
    ],
  },
  ...[BASIC, PING_PONG].map(
    ({ kind, setup, waiting }): Scenario => ({
      name: `the revision that ${kind} has promoted is still the stable one when the next update loses its status`,
      ...setup,
      script: [
        { deploy: 'v2' },
        waiting(),
        'promote',
        healthyOn('v2', { pods: { v1: 0 } }),
        { deploy: 'v3' },
        pausedAt(1),
        { always: { pods: { v1: 0, v3: 1 } } },
        'lose status',
        pausedAt(1, { stable: 'v2' }),
      ],
    }),
  ),
  {
    name: 'a Rollout that is created again with a new template runs its steps against the old stable',
    ...ROUTED.setup,
    script: [
      'delete leaving orphans',
      gone,
      { always: { pods: { v1: 2 }, share: { v2: atMost(50) } } },
      { deploy: 'v2' },
      ROUTED.waiting(),
    ],
  },
  {
    name: 'an old ReplicaSet that cannot be adopted stops no abort',
    only: { embedded: 'writes are refused' },
    ...BASIC.setup,
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      'promote',
      healthyOn('v2'),
      { deploy: 'v3' },
      pausedAt(1),
      { refuseWritesTo: ['v1'] },
      'delete leaving orphans',
      { deploy: 'v3' },
      'abort',
      { expect: { aborted: true, pods: { v2: 2, v3: 0 } } },
    ],
  },
  {
    name: 'an orphaned analysis that cannot be adopted stops no abort',
    only: { embedded: 'writes are refused' },
    ...small,
    objects: TEMPLATES,
    canary: { analysis: by('endless'), steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      { refuseWritesTo: ['AnalysisRun'] },
      'delete leaving orphans',
      { deploy: 'v2' },
      'abort',
      { expect: { aborted: true, pods: { v1: 2, v2: 0 } } },
    ],
  },
  ...[
    { fault: 'its template', edit: { template: { metadata: { labels: { app: 'other' } } } } },
    { fault: 'the Services that it names', edit: { strategy: { canary: { canaryService: 'stable' } } } },
  ].map(
    ({ fault, edit }): Scenario => ({
      name: `the stable is scaled after a restore, despite a fault in ${fault}`,
      ...ROUTED.setup,
      losesRequests: RESTORING,
      script: [{ edit }, { expect: { phase: 'Degraded' } }, 'restore', { scale: 4 }, { expect: { pods: { v1: 4 } } }],
    }),
  ),
  {
    name: 'an orphaned analysis is ended, and its gate is measured anew',
    ...small,
    objects: TEMPLATES,
    canary: { steps: [{ setWeight: 50 }, { analysis: by('endless') }] },
    script: [
      { deploy: 'v2' },
      { expect: { checks: [/Running/] } },
      neverPromoted,
      'delete leaving orphans',
      { deploy: 'v2' },
      { expect: { step: 1, objects: { 'AnalysisRun/web-v2-2-1': { spec: { terminate: true } } } } },
      { expect: { checks: [/./, /Running/] } },
      { metrics: 'bad' },
      abortedTo('v1'),
    ],
  },

  {
    name: 'with no record, the stable is the revision that the stable Service selects',
    ...ROUTED.setup,
    objects: threeRevisions,
    fresh: true,
    script: [pointed('stable', 2), { deploy: 'v3' }, pausedAt(1, { stable: 'v2', pods: { v1: 0, v2: 2, v3: 1 } })],
  },
  {
    name: 'with no record, the stable is the revision that the active Service selects',
    ...BLUE_GREEN.setup,
    objects: threeRevisions,
    fresh: true,
    script: [pointed('active', 2), { deploy: 'v3' }, inPreview('v2', 'v3')],
  },
  {
    name: 'with no record and no Service, the stable is the oldest revision that has pods',
    ...BASIC.setup,
    objects: [unrecorded('v3', 1, 0), unrecorded('v1', 2, 1), unrecorded('v2', 3, 1)],
    fresh: true,
    script: [{ deploy: 'v2' }, neverPromoted, BASIC.waiting(recovered)],
  },
  {
    name: "with no record and no pods, the stable is the newest revision that is not the template's",
    ...BASIC.setup,
    objects: [unrecorded('v3', 1, 0), unrecorded('v1', 2, 0), unrecorded('v2', 3, 0)],
    fresh: true,
    script: [{ deploy: 'v2' }, neverPromoted, BASIC.waiting(recovered)],
  },
];
