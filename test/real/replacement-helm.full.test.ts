// A chart that states the update strategy, which each upgrade therefore takes from Serin.
import { beforeAll, describe, test } from 'vitest';
import { CONTROLLER_MANAGER } from '../../src/api/managed-fields.ts';
import { whyMissing } from '../rig/binaries.ts';
import { describeOnRig } from '../rig/index.ts';
import {
  abortedTo,
  claim,
  daemonSet,
  downAtMost,
  HELD_PARTITION,
  healthyOn,
  type Line,
  pausedAt,
  pausingAt,
  releasedAtMost,
  type Scenario,
  type Setup,
  statefulSet,
  stays,
} from '../scenarios/replacement/vocabulary.ts';
import { PACE } from '../scenarios/runner/real-stage.ts';
import { SETTLE_SECONDS } from '../scenarios/runner/stage.ts';
import { byHelm } from './helpers/replacement-chart.ts';
import { playOn } from './helpers/replacement-scenarios.ts';

const annotation = '33% manual';
const stating = (rollingUpdate: object) => ({ workload: { updateStrategy: { type: 'RollingUpdate', rollingUpdate } } });
const KINDS: [Setup, held: object][] = [
  [{ ...statefulSet(3), ...stating({ partition: 0 }) }, HELD_PARTITION],
  [{ ...daemonSet(1), ...stating({ maxUnavailable: 1 }) }, { type: 'OnDelete' }],
];

const fieldsAreFree: Line = {
  expect: {
    objects: claim<Record<string, any>>("Serin owns none of the workload's spec", (objects) =>
      (objects['StatefulSet/web'] ?? objects['DaemonSet/web']).metadata.managedFields.every(
        ({ manager, fieldsV1 }: any) => manager !== CONTROLLER_MANAGER || !('f:spec' in fieldsV1),
      ),
    ),
  },
};
const upgradeTo = (deploy: 'v1' | 'v2' | 'v3'): Line[] => [fieldsAreFree, { deploy }];

const scenarios = KINDS.flatMap(([setup, updateStrategy]): Scenario[] => [
  {
    name: `${setup.kind}: upgrades at rest and in mid-update release nothing early`,
    ...setup,
    annotation,
    script: [
      downAtMost(1),
      ...upgradeTo('v1'),
      healthyOn('v1', { removed: [], updateStrategy }),
      ...upgradeTo('v2'),
      pausedAt(1, { created: { v1: 3, v2: 1 }, updateStrategy }),
      ...upgradeTo('v2'),
      pausedAt(1, { created: { v1: 3, v2: 1 }, updateStrategy }),
      ...upgradeTo('v3'),
      pausedAt(1, { created: { v1: 3, v2: 1, v3: 1 }, updateStrategy }),
      'promote',
      healthyOn('v3', { created: { v1: 3, v2: 1, v3: 3 } }),
    ],
  },
  {
    name: `${setup.kind}: an upgrade with the controller stopped releases nothing`,
    ...setup,
    canary: { steps: pausingAt(33) },
    script: [
      fieldsAreFree,
      'kill the controller',
      { deploy: 'v2' },
      { expect: { observed: false, revisions: ['v1', 'v2'] } },
      stays({ removed: [] }, 'the policy keeps Kubernetes from deleting a pod'),
      'start the controller',
      pausedAt(1, { created: { v1: 3, v2: 1 }, updateStrategy }),
    ],
  },
  {
    name: `${setup.kind}: after an abort the same chart releases nothing, and the next one runs the steps`,
    ...setup,
    annotation,
    script: [
      downAtMost(1),
      releasedAtMost('v2', 1),
      ...upgradeTo('v2'),
      pausedAt(1),
      'abort',
      abortedTo('v1', { pods: { v1: 3 } }),
      ...upgradeTo('v2'),
      abortedTo('v1', { created: { total: 5 }, updateStrategy }),
      ...upgradeTo('v3'),
      pausedAt(1, { pods: { v1: 2, v3: 1 }, created: { total: 6 }, updateStrategy }),
    ],
  },
]);

const UPGRADES = 12;
const races = KINDS.map(
  ([setup, updateStrategy]): Scenario => ({
    name: `${setup.kind}: upgrades while pods are being replaced release no more than the step`,
    ...setup,
    ...(setup.kind === 'StatefulSet' ? statefulSet(12) : daemonSet(4)),
    podsStartIn: 2,
    annotation: '75% manual',
    script: [
      downAtMost(1),
      releasedAtMost('v2', 9),
      fieldsAreFree,
      ...Array.from({ length: UPGRADES }, (): Line => ({ deploy: 'v2' })),
      pausedAt(1, { pods: { v1: 3, v2: 9 }, updateStrategy }),
    ],
  }),
);

describeOnRig('in place', { routerCrds: false, unavailable: whyMissing(['helm']) }, (rig) => {
  beforeAll(() => void rig.startController({ settleSeconds: SETTLE_SECONDS * PACE }));

  describe.each([3, 4] as const)('under Helm %i', (major) => {
    for (const scenario of scenarios)
      test.concurrent(scenario.name, () => playOn(rig, scenario, (stage) => byHelm(rig, major, stage)));

    // A write owns what it changes until a second one gives that up, and a server-side apply can come between the two.
    for (const scenario of races)
      test.concurrent(scenario.name, async ({ annotate, expect }) => {
        let conflicts = 0;
        const onConflict = () => expect(++conflicts).toBeLessThanOrEqual(major === 3 ? 0 : UPGRADES);
        await playOn(rig, scenario, (stage) => byHelm(rig, major, stage, onConflict));
        await annotate(`${conflicts} conflicts in ${UPGRADES + conflicts} upgrades`);
      });
  });
});
