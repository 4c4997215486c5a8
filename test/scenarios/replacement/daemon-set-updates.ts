import {
  absent,
  atMost,
  budget,
  claim,
  daemonSet,
  downAtMost,
  type Facts,
  healthyOn,
  type Line,
  pause,
  pausedAt,
  pausingAt,
  releasedAtMost,
  type Scenario,
  setBudget,
  stays,
} from './vocabulary.ts';

const CANARY = { pool: 'canary' };
const oneZoneAtATime: Line = { always: { zonesDown: atMost(1) } };
const half = { ...daemonSet(2), canary: { steps: pausingAt(50) } };

/** Whether the pods that were removed after the first `skipped` went zone by zone, with no return to an earlier one. */
const zoneByZone = (skipped: number) =>
  claim<Facts['removed']>('one zone after another', (removed) => {
    const zones = removed.slice(skipped).map((node) => node[0]);
    return zones.filter((zone, index) => zone !== zones[index - 1]).length === new Set(zones).size;
  });

export const daemonSetUpdates: Scenario[] = [
  {
    name: 'a DaemonSet on 30 nodes starts on the chosen ones, and never has two of its three zones disrupted',
    ...daemonSet(10),
    nodeLabels: { a7: CANARY, b2: CANARY, b9: CANARY, c5: CANARY },
    canary: {
      maxUnavailable: 4,
      steps: [{ nodeSelector: CANARY }, pause, { setCanaryScale: { replicas: 10 } }, pause, ...pausingAt(50)],
    },
    script: [
      oneZoneAtATime,
      downAtMost(4),
      releasedAtMost('v2', 4, { step: 2 }),
      { deploy: 'v2' },
      pausedAt(1, { on: { a7: 'v2', b2: 'v2', b9: 'v2', c5: 'v2' }, pods: { v1: 26, v2: 4 } }),
      { break: 'v2' },
      'promote',
      { expect: { down: 4, pods: { v2: 8 } } },
      { mend: 'v2' },
      pausedAt(3, { pods: { v1: 20, v2: 10 } }),
      'promote',
      pausedAt(5, { pods: { v1: 15, v2: 15 } }),
      'promote',
      healthyOn('v2', { created: { v1: 30, v2: 30 }, removed: zoneByZone(4), updateStrategy: { type: 'OnDelete' } }),
    ],
  },
  {
    name: 'with an empty topologyKey, pods of several zones are replaced at once',
    ...daemonSet(1),
    canary: { topologyKey: '', maxUnavailable: 3, steps: [] },
    script: [
      { break: 'v2' },
      { deploy: 'v2' },
      { expect: { zonesDown: 3, pods: { v2: 3 } } },
      { mend: 'v2' },
      healthyOn('v2'),
    ],
  },
  {
    name: 'another topologyKey divides the nodes by that label',
    ...daemonSet(2),
    nodeLabels: Object.fromEntries(daemonSet(2).nodes.map((name) => [name, { rack: name.slice(1) }])),
    canary: { topologyKey: 'rack', maxUnavailable: 6, steps: [] },
    script: [
      downAtMost(3),
      { deploy: 'v2' },
      healthyOn('v2', {
        removed: claim<string[]>('one rack first', (all) => new Set(all.slice(0, 3).map((node) => node[1])).size === 1),
      }),
    ],
  },
  {
    name: "maxUnavailable is the DaemonSet's own, unless the Rollout has one",
    ...daemonSet(3),
    workload: { updateStrategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 2 } } },
    annotation: '100% manual',
    script: [
      oneZoneAtATime,
      downAtMost(2),
      { always: { zonesMixed: atMost(1) } },
      { break: 'v2' },
      { deploy: 'v2' },
      { expect: { down: 2, pods: { v2: 2 } } },
      { mend: 'v2' },
      pausedAt(1, { pods: { v2: 9 } }),
    ],
  },
  {
    name: 'a step whose nodes do not exist waits, until one is labelled',
    ...daemonSet(1),
    canary: { steps: [{ nodeSelector: CANARY }, ...pausingAt(67)] },
    script: [
      { deploy: 'v2' },
      { expect: { phase: 'Progressing', message: /pool=canary/ } },
      stays({ step: 0, removed: [] }, 'no node has the label'),
      { labelNode: 'c1', with: CANARY },
      pausedAt(2, { removed: ['c1', /./], pods: { v2: 2 } }),
    ],
  },
  {
    name: 'a pod that is down in another zone holds the update',
    ...daemonSet(1),
    nodeLabels: { a1: CANARY },
    canary: { maxUnavailable: 3, steps: [{ nodeSelector: CANARY }, pause] },
    script: [
      { failPod: 'b1' },
      { expect: { down: 1 } },
      { deploy: 'v2' },
      { expect: { message: /b1/ } },
      stays({ removed: [] }, 'zone b is disrupted'),
      { mend: 'v1' },
      pausedAt(1, { layout: 'v2 v1 v1' }),
    ],
  },
  {
    name: 'a pod that is not ready goes first',
    ...daemonSet(1),
    canary: { steps: pausingAt(33) },
    script: [
      { failPod: 'b1' },
      { expect: { down: 1 } },
      downAtMost(1),
      { deploy: 'v2' },
      pausedAt(1, { layout: 'v1 v2 v1' }),
    ],
  },
  {
    name: 'a stable pod on a node that is not ready holds nothing up, and is replaced after the promotion',
    ...daemonSet(2),
    canary: { steps: pausingAt(100) },
    script: [
      { loseNode: 'b1' },
      { expect: { ready: { v1: 5 } } },
      { deploy: 'v2' },
      pausedAt(1, { layout: 'v2 v2 v1 v2 v2 v2' }),
      'promote',
      healthyOn('v2', { pods: { v1: 0, v2: 6 } }),
    ],
  },
  {
    name: 'a node that joins at a pause gets the new revision, and one that leaves holds nothing up',
    ...half,
    script: [
      { deploy: 'v2' },
      pausedAt(1, { pods: { v1: 3, v2: 3 } }),
      { addNode: 'c3' },
      pausedAt(1, { on: { c3: 'v2' }, pods: { v1: 3, v2: 4 } }),
      stays({ pods: { v1: 3 } }, 'the step has its share'),
      { deleteNode: 'c2' },
      'promote',
      healthyOn('v2', { pods: { v1: 0, v2: 6 } }),
    ],
  },
  {
    name: "a template that fits fewer nodes leaves the stable's pods on the others until its promotion",
    ...daemonSet(1),
    nodeLabels: { a1: { gpu: 'yes' }, b1: { gpu: 'yes' } },
    canary: { steps: pausingAt(50) },
    script: [
      { always: { on: { c1: 'v1' } }, until: { stable: 'v2' } },
      { deploy: 'v2', workload: { template: { spec: { nodeSelector: { gpu: 'yes' } } } } },
      pausedAt(1, { pods: { v1: 2, v2: 1 } }),
      stays({ pods: { v1: 2 } }, 'the narrower template has not been promoted'),
      'promote',
      healthyOn('v2', { layout: 'v2 v2', on: { c1: absent } }),
    ],
  },
  {
    name: 'a template that fits more nodes starts on the added ones at once, and an abort takes it off them',
    ...daemonSet(1),
    nodeLabels: { a1: { gpu: 'yes' }, b1: { gpu: 'yes' } },
    workload: { template: { spec: { nodeSelector: { gpu: 'yes' } } } },
    canary: { steps: [pause] },
    script: [
      { deploy: 'v2', workload: { template: { spec: { nodeSelector: { gpu: null } } } } },
      pausedAt(0, { layout: 'v1 v1 v2' }),
      'abort',
      { rests: { aborted: true, layout: 'v1 v1', removed: ['c1'] } },
    ],
  },
  {
    name: 'a disruption budget holds the update, and then allows fewer at once than maxUnavailable',
    ...daemonSet(2),
    objects: [budget(6)],
    canary: { maxUnavailable: 2, steps: pausingAt(67) },
    script: [
      downAtMost(1),
      { deploy: 'v2' },
      { expect: { message: /PodDisruptionBudget "web"/ } },
      stays({ removed: [] }, 'the budget needs every pod'),
      setBudget(5),
      pausedAt(1, { pods: { v2: 4 } }),
    ],
  },
  {
    name: "a second update replaces the superseded revision's pods before any of the stable's",
    ...daemonSet(2),
    canary: { steps: pausingAt(33) },
    script: [
      oneZoneAtATime,
      { deploy: 'v2' },
      pausedAt(1, { pods: { v1: 4, v2: 2 } }),
      { always: { pods: { v1: 4 } } },
      { deploy: 'v3' },
      pausedAt(1, { pods: { v1: 4, v2: 0, v3: 2 }, stable: 'v1' }),
    ],
  },
];
