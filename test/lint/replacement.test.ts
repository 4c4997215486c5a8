import { expect, test } from 'vitest';
import {
  analysis,
  budget,
  daemonSet,
  deployment,
  releasing,
  statefulSet,
  statefulSetAutoscaler,
  weights,
} from '../plan/fixtures.ts';
import { hpa, like, lintObjects, lintTexts, prometheus, template, yaml } from './fixtures.ts';

const GOOD = '20% 10m, 60% manual';
const strategy = (type, rollingUpdate?) => ({ updateStrategy: { type, rollingUpdate } });
const querying = (workload, query) => [
  ...releasing(workload, { analysis: analysis('health') }),
  template({ provider: prometheus(query) }),
];
const withChecksum = {
  template: {
    metadata: { labels: { app: 'web' }, annotations: { 'checksum/config': 'abc' } },
    spec: { containers: [{ name: 'web', image: 'web:1', envFrom: [{ configMapRef: { name: 'settings' } }] }] },
  },
};

const CASES = {
  'a StatefulSet': [[statefulSet(GOOD), budget({ maxUnavailable: 1 })], []],
  'a DaemonSet': [[daemonSet('1% manual'), budget({ minAvailable: 3 })], []],
  'a Rollout with fields for nodes, whose DaemonSet is not in the files': [
    releasing(daemonSet(), { topologyKey: 'rack', steps: [{ nodeSelector: { pool: 'canary' } }] }).filter(
      ({ kind }) => kind === 'Rollout',
    ),
    [],
  ],
  'a malformed annotation': [[daemonSet('20%')], [/^invalid-annotation .* how long to wait/]],
  'an annotation in the labels': [
    [{ ...statefulSet(), metadata: { name: 'web', labels: { 'serin.dev/canary': 'x' } } }],
    ["under the StatefulSet's own metadata.annotations"],
  ],
  'a Rollout that wins': [releasing(daemonSet(GOOD)), [/^ignored-annotation .* releases this DaemonSet/]],
  'two kinds of one name with the annotation': [
    [statefulSet(GOOD), daemonSet(GOOD)],
    [/^rollout-conflict .* so does the DaemonSet/, /^rollout-conflict .* so does the StatefulSet/],
  ],
  'two kinds of one name with Rollouts': [
    [...releasing(statefulSet()), { ...releasing(daemonSet())[0], metadata: { name: 'agent' } }, daemonSet()],
    [],
  ],
  'a router, with no advice on it': [
    releasing(statefulSet(), {
      trafficRouting: { nginx: { stableIngress: 'web' } },
      minPodsPerReplicaSet: 2,
      steps: weights(5),
    }),
    [/^invalid-spec trafficRouting: .* cannot be split by revision/],
  ],
  'blue-green': [
    releasing(daemonSet(), {}, {}, { strategy: { blueGreen: { activeService: 'web' } } }),
    [/^invalid-spec spec.strategy.blueGreen: .* no place for another/],
  ],
  'an experiment, and the fault of the workload too': [
    releasing(statefulSet(undefined, strategy('OnDelete')), {
      steps: [{ experiment: { templates: [{ name: 'a', specRef: 'canary' }] } }],
    }),
    ['use an analysis', 'invalid-spec spec.updateStrategy.type: is OnDelete'],
  ],
  'an empty choice': [[statefulSet(GOOD, { podManagementPolicy: '' })], []],
  'an unknown choice': [[statefulSet(GOOD, strategy('Recreate'))], ['use RollingUpdate or OnDelete']],
  'too many replicas': [[statefulSet(GOOD, { replicas: 10_001 })], ['above the limit of 10000']],
  'replicas on a DaemonSet': [[daemonSet(GOOD, { replicas: 3 })], ['invalid-spec spec.replicas: is set']],
  'a fault in the template': [
    [daemonSet(GOOD, {}, { restartPolicy: 'Never' })],
    ['but a DaemonSet allows only Always'],
  ],
  'a malformed limit': [[daemonSet(GOOD, strategy(undefined, { maxUnavailable: '2' }))], ['is no number of pods']],
  'a partition': [
    [statefulSet(GOOD, strategy('RollingUpdate', { partition: 0 }))],
    [/^contested-update-strategy .*partition: is 0/],
  ],
  'a partition, where Serin has no part': [[statefulSet(undefined, strategy('RollingUpdate', { partition: 0 }))], []],
  "a StatefulSet's type alone": [[statefulSet(GOOD, strategy('RollingUpdate'))], []],
  "a DaemonSet's RollingUpdate": [
    [daemonSet(GOOD, strategy('RollingUpdate'))],
    [/^contested-update-strategy .* OnDelete; /],
  ],
  'the same with a surge': [
    [daemonSet(GOOD, strategy('RollingUpdate', { maxSurge: '10%', maxUnavailable: 0 }))],
    [/^contested-update-strategy .* maxSurge \(10%\) lets new pods start/],
  ],
  'a surge alone': [[daemonSet(GOOD, strategy('OnDelete', { maxSurge: 1 }))], [/^no-effect .*maxSurge/]],
  "a DaemonSet's OnDelete": [[daemonSet(GOOD, strategy('OnDelete', { maxUnavailable: 2 }))], []],
  'maxUnavailable over a DaemonSet': [
    [daemonSet(GOOD), budget({ maxUnavailable: 1 })],
    ['unusable-budget spec.maxUnavailable'],
  ],
  'a percentage over a DaemonSet': [
    [daemonSet(GOOD), budget({ minAvailable: '50%' })],
    ['unusable-budget spec.minAvailable'],
  ],
  'a budget of none': [
    [statefulSet(GOOD), budget({ maxUnavailable: '0%' })],
    ['budget-blocks-eviction spec.maxUnavailable'],
  ],
  'a percentage that rounds up to all': [
    [statefulSet(GOOD), budget({ minAvailable: '81%' })],
    ['no eviction among 5 pods'],
  ],
  'one that does not': [[statefulSet(GOOD), budget({ minAvailable: '80%' })], []],
  "a budget at the autoscaler's minimum": [
    [statefulSet(GOOD, { replicas: 9 }), statefulSetAutoscaler(5, 9), budget({ minAvailable: 5, selector: {} })],
    ['no eviction among 5 pods'],
  ],
  'a budget that counts other pods too': [
    [statefulSet(GOOD), deployment(undefined, {}, { name: 'other' }), budget({ minAvailable: 5 })],
    [],
  ],
  'a budget without a selector': [[statefulSet(GOOD), budget({ maxUnavailable: 0, selector: undefined })], []],
  'two budgets': [
    [statefulSet(GOOD), budget({ maxUnavailable: 1 }), budget({ minAvailable: 1 }, 'more')],
    ['has two budgets'],
  ],
  'a malformed budget': [
    [statefulSet(GOOD), budget({ minAvailable: 1, maxUnavailable: 1 })],
    ['invalid-spec spec: has both'],
  ],
  "a Deployment's hash label": [
    querying(statefulSet(), 'up{pod_template_hash="x"}'),
    [/^wrong-hash-label .* a StatefulSet's; use controller_revision_hash/],
  ],
  "a Rollout's hash label": [
    querying(daemonSet(), 'rollouts-pod-template-hash=x'),
    [/^wrong-hash-label .* use controller-revision-hash/],
  ],
  'the right one beside it': [
    querying(daemonSet(), 'up{controller_revision_hash="x"} or up{pod_template_hash="x"}'),
    [],
  ],
  'a field for routers': [
    releasing(statefulSet(), { abortScaleDownDelaySeconds: 5 }),
    ['has no effect with a StatefulSet; remove it'],
  ],
  'a lower weight in a DaemonSet': [
    releasing(daemonSet(), { steps: weights(40, 20) }),
    ['no-effect steps[1].setWeight: lowers'],
  ],
  'a lower weight in a StatefulSet': [releasing(statefulSet(), { steps: weights(40, 20) }), []],
  'the same under Hold': [
    releasing(statefulSet(), { steps: weights(40, 20) }, { onAbort: 'Hold' }),
    ['under onAbort: Hold'],
  ],
  'a step on nodes that the template excludes': [
    releasing(daemonSet(undefined, {}, { nodeSelector: { pool: 'a' } }), { steps: [{ nodeSelector: { pool: 'b' } }] }),
    ['unmatched-node-selector steps[0].nodeSelector.pool'],
  ],
  'a share with no surge and no router': [
    [statefulSet('10% manual', { replicas: 3 })],
    [/33.3% of the pods \(1 of 3 pods\); ask for that share$/],
  ],
  'an autoscaler on the Rollout': [[statefulSet(GOOD), hpa({ maxReplicas: 9 })], ['target StatefulSet "web"']],
  'the same for a DaemonSet': [[daemonSet(GOOD), hpa({ maxReplicas: 9 })], ['remove the autoscaler']],
  'a checksum': [[statefulSet(GOOD, withChecksum)], [/a StatefulSet in place .* old ConfigMap; to accept it/]],
};

test.for(Object.entries(CASES))('%s', async ([, [objects, expected]]) => {
  expect(await lintObjects(...objects)).toEqual(like(expected));
});

test('each finding is in the file of its cause', async () => {
  const [written, workload] = releasing(daemonSet(undefined, strategy('RollingUpdate')));
  const texts = {
    'rollout.yaml': yaml(written),
    'agent.yaml': yaml(workload),
    'budget.yaml': yaml(budget({ maxUnavailable: 1 })),
  };
  expect((await lintTexts(texts)).map(({ file, rule }) => `${file} ${rule}`)).toEqual([
    'agent.yaml contested-update-strategy',
    'budget.yaml unusable-budget',
  ]);
});

test('no value in the workload, its budget or its neighbour makes lint fail', async () => {
  const fields = ['selector', 'template', 'updateStrategy', 'ordinals', 'minAvailable'];
  for (const value of [7, 'x', [null], { type: 1, rollingUpdate: [], metadata: 1, spec: 'x', matchLabels: 1 }]) {
    for (const field of fields) {
      const broken = { [field]: value };
      const sets = [
        [daemonSet(GOOD, broken)],
        [statefulSet(GOOD), budget(broken), deployment(undefined, broken, { name: 'other' })],
      ];
      for (const objects of sets) expect((await lintObjects(...objects)).join()).not.toContain('lint-failure');
    }
  }
});
