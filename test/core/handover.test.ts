// Serin returns after a turn of Argo Rollouts', which has left `status.serin` as it found it or dropped it.
import { expect, test } from 'vitest';
import { controlledBy } from '../../src/api/objects.ts';
import { sealOf } from '../../src/core/observe/handover.ts';
import { decide } from '../../src/core/rollout/decide.ts';
import { NOW, replicaSet, snapshot, updating } from './fixtures.ts';

const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString().replace('.000', '');
const progressing = (seconds) => [
  { type: 'Progressing', status: 'True', reason: 'ReplicaSetUpdated', message: '', lastUpdateTime: ago(seconds) },
];
const AN_HOUR_AGO = sealOf({ currentPodHash: 'v2', conditions: progressing(3600) } as any);

/** Serin's record is an hour old. The last progress is as old, or else is Argo's. */
function recorded(turn: 'own' | 'foreign', serin, { status = {}, ...rest }: any) {
  const conditions = progressing(turn === 'own' ? 3600 : 10);
  return updating({ ...rest, status: { ...status, conditions, serin: { ...serin, seal: AN_HOUR_AGO } } });
}

const object = (kind, name, rest = {}, metadata = {}) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind,
  metadata: { name, namespace: 'shop', ...metadata },
  ...rest,
});
const metrics = [{ name: 'up', provider: { web: { url: 'http://metrics.invalid' } } }];
const TEMPLATE = object('AnalysisTemplate', 'up', { spec: { metrics } });
const gated = { steps: [{ setWeight: 50 }, { analysis: { templates: [{ templateName: 'up' }] } }] };
const halves = [replicaSet('v1', 2), replicaSet('v2', 2)];

test("the other controller's turn does not count toward the progress deadline", () => {
  const progress = { at: ago(3600), step: 0, replicas: 4, current: 0, stable: 4 };
  const settings = { canary: gated, spec: { progressDeadlineAbort: true }, status: { currentStepIndex: 0 } };
  const starting = [replicaSet('v1', 3), replicaSet('v2', 2, 0)];
  const statusAfter = (turn) => decide(snapshot(recorded(turn, { progress }, settings), starting, [TEMPLATE])).status;
  expect(statusAfter('foreign')).toMatchObject({ phase: 'Progressing', abort: undefined });
  expect(statusAfter('own').abort).toBe(true);
});

test('a fast rollback of before skips no gate of the update that is under way now', () => {
  const settings = { canary: gated, status: { currentStepIndex: 1 } };
  const stepAfter = (turn) =>
    decide(snapshot(recorded(turn, { attempt: 1, fastTrack: true }, settings), halves, [TEMPLATE])).status
      .currentStepIndex;
  expect(stepAfter('foreign')).toBe(1);
  expect(stepAfter('own')).toBe(2);
});

test('a status that Serin has written is sealed', () => {
  const { status } = decide(snapshot(updating({ canary: gated }), halves, [TEMPLATE]));
  expect(status.serin?.seal).toBe(sealOf(status));
});

test.for([
  { name: "Argo's run, beside an older record", serin: { attempt: 3 }, annotations: {} },
  { name: "Serin's run, whose record is gone", serin: undefined, annotations: { 'serin.dev/attempt': '3' } },
])('$name, is carried on', ({ serin, annotations }) => {
  const name = 'web-v2-2-1';
  const owned = { annotations, ownerReferences: [controlledBy(updating())] };
  const run = object('AnalysisRun', name, { spec: { metrics }, status: { phase: 'Running' } }, owned);
  const canary = { currentStepAnalysisRunStatus: { name, status: 'Running' } };
  const rollout = updating({ canary: gated, status: { currentStepIndex: 1, canary, serin } });
  const { status, chains } = decide(snapshot(rollout, halves, [TEMPLATE, run]));
  expect(status).toMatchObject({ canary, serin: { attempt: 3 } });
  expect(chains.flat().filter(({ ref }) => ref.kind.kind === 'AnalysisRun')).toEqual([]);
});

test('the annotation that Argo reads lists all that Serin adds to a template', () => {
  const rollout = updating({ canary: { canaryMetadata: { labels: { role: 'canary' } } } });
  const { chains } = decide(snapshot(rollout, [replicaSet('v1', 4)]));
  const { metadata, spec } = (chains.flat().find(({ verb }) => verb === 'create') as any).object;
  const listed = JSON.parse(metadata.annotations['rollout.argoproj.io/ephemeral-metadata']);
  expect(listed.labels).toEqual({ role: 'canary' });
  expect(Object.keys(listed.annotations)).toEqual(Object.keys(spec.template.metadata.annotations));
});

test('a stable that Argo shrank takes back only the traffic that it has pods for', () => {
  const service = (name, hash) =>
    object('Service', name, { spec: { selector: { app: 'web', 'rollouts-pod-template-hash': hash } } });
  const services = [
    { name: 'stable', weight: 25 },
    { name: 'canary', weight: 75 },
  ];
  const stamp = (to) => JSON.stringify({ 'shop/web': { to, at: ago(3600) } });
  const stamped = (each, to) => ({
    ...each,
    metadata: { ...each.metadata, annotations: { 'serin.dev/traffic': stamp(to) } },
  });
  const others = [
    stamped(service('stable', 'v1'), 'v1'),
    stamped(service('canary', 'v2'), 'v2'),
    stamped(object('TraefikService', 'web', { spec: { weighted: { services } } }), '75'),
  ];
  const canary = {
    stableService: 'stable',
    canaryService: 'canary',
    dynamicStableScale: true,
    trafficRouting: { traefik: { weightedTraefikServiceName: 'web' } },
    steps: [{ setWeight: 75 }, { pause: {} }],
  };
  const rollout = updating({ canary, status: { abort: true, abortedAt: ago(10) } });
  const { chains } = decide(snapshot(rollout, [replicaSet('v1', 4, 2), replicaSet('v2', 3)], others));
  const { patch } = chains.flat().find(({ ref }) => ref.kind.kind === 'TraefikService') as any;
  expect(patch.spec.weighted.services.map(({ weight }) => weight)).toEqual([50, 50]);
});
