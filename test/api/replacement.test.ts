import { expect, test } from 'vitest';
import { parseRollout } from '../../src/api/checks/validation.ts';
import { describeProblem } from '../../src/api/problem.ts';

function problemsOf(kind, { workloadRef, ...spec }: any) {
  const rollout: any = {
    metadata: { name: 'web' },
    spec: {
      workloadRef: { apiVersion: 'apps/v1', kind, name: 'web', mode: 'InPlace', ...workloadRef },
      strategy: { canary: {} },
      ...spec,
    },
  };
  const parsed = parseRollout(rollout);
  return 'problems' in parsed ? parsed.problems.map(describeProblem) : [];
}

const canary = (settings) => ({ strategy: { canary: settings } });
const experiment = { templates: [{ name: 'new', specRef: 'canary' }] };

test.for(
  ['StatefulSet', 'DaemonSet'].flatMap((kind) => [
    [
      kind,
      'canary.trafficRouting',
      'cannot be split by revision',
      canary({ trafficRouting: { nginx: { stableIngress: 'web' } } }),
    ],
    [kind, 'canary.canaryService', 'cannot be split by revision', canary({ canaryService: 'canary' })],
    [
      kind,
      'strategy.blueGreen',
      'no place for another; use a canary',
      { strategy: { blueGreen: { activeService: 'web' } } },
    ],
    [kind, 'steps[0].experiment', 'no place for another; use an analysis', canary({ steps: [{ experiment }] })],
    [kind, 'canary.dynamicStableScale', 'no place for another', canary({ dynamicStableScale: true })],
    [
      kind,
      'steps[0].setMirrorRoute',
      'cannot be split by revision',
      canary({ steps: [{ setMirrorRoute: { name: 'copy' } }] }),
    ],
    [kind, 'canary.maxSurge', 'no place for another', canary({ maxSurge: '10%' })],
    [kind, 'canary.maxUnavailable', 'use 1 or more', canary({ maxUnavailable: 0 })],
    [
      kind,
      'canary.canaryMetadata',
      'controller-revision-hash',
      canary({ canaryMetadata: { labels: { role: 'canary' } } }),
    ],
    [kind, 'spec.replicas', `it is the ${kind}'s`, { replicas: 3 }],
    [kind, 'spec.revisionHistoryLimit', `it is the ${kind}'s`, { revisionHistoryLimit: 3 }],
    [kind, 'workloadRef.kind', 'add `mode: InPlace`', { workloadRef: { mode: undefined } }],
  ]) as any[],
)('with a %s, %s is refused, with the reason and nothing else', ([kind, place, reason, spec]) => {
  const problems = problemsOf(kind, spec);
  expect(problems).toEqual([expect.stringContaining(place)]);
  expect(problems[0]).toContain(reason);
});

test.for([
  ['topologyKey', canary({ topologyKey: 'rack' })],
  ['nodeSelector', canary({ steps: [{ nodeSelector: { pool: 'canary' } }] })],
] as any[])('only a DaemonSet can have %s', ([field, spec]) => {
  expect(problemsOf('DaemonSet', spec)).toEqual([]);
  for (const kind of ['StatefulSet', 'Deployment'])
    expect(problemsOf(kind, spec)).toEqual([expect.stringContaining(`${field}: works only with a DaemonSet`)]);
});

test('only a StatefulSet or DaemonSet can have onAbort', () => {
  const spec = { workloadRef: { onAbort: 'Hold' } };
  expect([...problemsOf('StatefulSet', spec), ...problemsOf('DaemonSet', spec)]).toEqual([]);
  expect(problemsOf('Deployment', spec)).toEqual([expect.stringContaining('onAbort: works only with')]);
});

test.for([
  ['would choose every node', { steps: [{ nodeSelector: {} }] }],
  ['nodeSelector', { steps: [{ nodeSelector: { 'not a label': 'x' } }] }],
  ['give each a step of its own', { steps: [{ nodeSelector: { pool: 'a' }, setWeight: 10 }] }],
  ['which no label can be called', { topologyKey: 'not a label' }],
] as any[])("a DaemonSet's nodes that are badly chosen are refused: %s", ([cause, settings]) => {
  expect(problemsOf('DaemonSet', canary(settings))).toEqual([expect.stringContaining(cause)]);
});
