import { POD_HASH } from '../../../src/api/labels.ts';
import type { Line, Scenario } from '../vocabulary.ts';
import { abortedTo, atMost, healthyOn, not } from '../vocabulary.ts';
import { BASIC, neverPromoted, ROUTED, STRATEGIES, unseen, warned } from './setups.ts';

const recreated = warned('StableRecreated');
const DELETED = "the stable's pods are deleted";

/** With both ReplicaSets gone at once, none carries the stable's template. */
const loseBoth: Line[] = [
  ...unseen({ deleteRevision: 'v1' }, { deleteRevision: 'v2' }),
  { expect: { phase: 'Degraded', message: /^StableLost:/ } },
  { stays: { phase: 'Degraded', stable: not('v2') }, for: 15, because: 'nobody has approved v2' },
];

export const lostStable: Scenario[] = [
  ...STRATEGIES.map(
    (strategy): Scenario => ({
      name: `the deleted stable of ${strategy.kind} comes back after an abort`,
      ...strategy.setup,
      ...(strategy === BASIC && { essential: true }),
      losesRequests: DELETED,
      script: [
        { deploy: 'v2' },
        strategy.waiting(),
        'abort',
        abortedTo('v1', { pods: { v2: 0 } }),
        neverPromoted,
        { always: { pods: { v2: 0 } } },
        { deleteRevision: 'v1' },
        abortedTo('v1', { pods: { v1: 2 }, revisions: { v1: 1 }, ...recreated }),
      ],
    }),
  ),
  ...STRATEGIES.map(
    ({ kind, setup, waiting }): Scenario => ({
      name: `the deleted stable of ${kind} comes back at a pause, which still holds`,
      ...setup,
      losesRequests: DELETED,
      script: [{ deploy: 'v2' }, waiting(), neverPromoted, { deleteRevision: 'v1' }, waiting(recreated)],
    }),
  ),
  {
    name: 'an aborted revision is no fast rollback, though it is older than the stable that was created again',
    ...BASIC.setup,
    spec: { rollbackWindow: { revisions: 3 } },
    script: [
      { deploy: 'v2' },
      BASIC.waiting(),
      'abort',
      abortedTo('v1', { pods: { v2: 0 } }),
      { deploy: 'v1' },
      healthyOn('v1'),
      { deleteRevision: 'v1' },
      healthyOn('v1', { pods: { v1: 2 } }),
      neverPromoted,
      { deploy: 'v2' },
      BASIC.waiting(),
    ],
  },
  {
    name: 'an abort holds a new template even when the only ReplicaSet is gone',
    ...BASIC.setup,
    script: [
      neverPromoted,
      { always: { pods: { v2: 0 } } },
      ...unseen({ deleteRevision: 'v1' }, { deploy: 'v2' }, 'abort'),
      { expect: { aborted: true, conditions: { StableLost: /^True/ } } },
      { deploy: 'v1' },
      healthyOn('v1'),
    ],
  },
  {
    name: 'a stable whose name has been taken comes back when the other ReplicaSet is deleted',
    ...BASIC.setup,
    script: [
      { deploy: 'v2' },
      BASIC.waiting(),
      neverPromoted,
      ...unseen({ usurp: 'v1', labels: { app: 'other', [POD_HASH]: 'theirs' } }),
      { expect: { message: /^StableLost: .*another ReplicaSet has its name; delete that one/ } },
      { deleteRevision: 'other' },
      BASIC.waiting(recreated),
    ],
  },
  {
    name: 'a deleted candidate starts again, and passes no pause',
    ...BASIC.setup,
    script: [
      { deploy: 'v2' },
      BASIC.waiting(),
      neverPromoted,
      { always: { pods: { v2: atMost(1) } } },
      { deleteRevision: 'v2' },
      BASIC.waiting(),
    ],
  },
  ...[BASIC, ROUTED].flatMap(({ kind, setup, waiting }): Scenario[] => [
    {
      name: `${kind} whose stable is lost for good is held until that template is applied again`,
      ...setup,
      losesRequests: DELETED,
      script: [{ deploy: 'v2' }, waiting(), neverPromoted, ...loseBoth, { deploy: 'v1' }, healthyOn('v1')],
    },
    {
      name: `${kind} whose stable is lost for good is held until a person promotes in full`,
      ...setup,
      losesRequests: DELETED,
      script: [{ deploy: 'v2' }, waiting(), ...loseBoth, 'promote fully', healthyOn('v2')],
    },
  ]),
];
