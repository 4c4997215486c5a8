// The runner can fail: each scenario here is wrong in one way.
import { expect, test } from 'vitest';
import {
  absent,
  atLeast,
  atMost,
  type Facts,
  healthyOn,
  type Line,
  pausedAt,
  pausingAt,
  type Scenario,
} from '../vocabulary.ts';
import { EmbeddedStage } from './embedded-stage.ts';
import type { Pattern } from './patterns.ts';
import { play } from './play.ts';

async function failuresOf(script: Line[], setup: Partial<Scenario> = {}, tamper = (_: EmbeddedStage) => {}) {
  const scenario = { name: '', replicas: 4, canary: { steps: pausingAt(50) }, script, ...setup };
  const stage = new EmbeddedStage(scenario);
  tamper(stage);
  return (await play(scenario, stage).finally(() => stage.stop())).join('\n');
}

const update: Line = { deploy: 'v2' };
const ownerless = { metadata: { ownerReferences: absent } };
const paused = { phase: 'Paused' };

test.each<[string, Line[], RegExp]>([
  ['an expectation that never comes true', [update, { expect: { pods: { v2: 3 } } }], /pods.v2 is 2; expected 3/],
  ['one that was true only before the action', [update, { expect: { phase: 'Healthy' } }], /expected 'Healthy'/],
  ['one that comes too soon', [update, { expect: paused, after: 300 }], /it took/],
  ['one that comes too late', [update, { expect: paused, within: 30 }], /it took/],
  ['a rest with pods missing', [{ break: 'v2' }, update, { rests: {} }], /available.v2 is 0; expected 2/],
  ['a state that does not stay', [update, { stays: { stable: 'v1', step: 0 }, for: 300, because: '' }], /step is/],
  ['a passing breach of an invariant', [{ always: { pods: { total: 4 } } }, update, pausedAt(1)], /pods.total is/],
  ['a write that must never come', [{ never: { wrote: 'ReplicaSet' } }, update, pausedAt(1)], /came about/],
  [
    'an invariant that never applies',
    [{ always: { pods: { v2: atMost(9) } }, when: { step: 9 } }, update, pausedAt(1)],
    /applied at no moment/,
  ],
])('reports %s', async (_, script, failure) => {
  expect(await failuresOf(script)).toMatch(failure);
});

test.each<[Line, Pattern<Facts>]>([
  [
    'delete leaving orphans',
    { objects: { 'Rollout/web': absent, 'ReplicaSet/web-v1': ownerless }, available: { v1: 4 } },
  ],
  ['restore', { phase: absent, objects: { 'ReplicaSet/web-v1': ownerless }, pods: { v1: 4 }, available: { v1: 0 } }],
  ['lose status', { stable: absent, available: { v1: 4 } }],
  [{ deleteRevision: 'v1' }, { revisions: { v1: absent } }],
  [
    { patchStatus: 'HTTPRoute/web', with: (seen) => ({ seen }) },
    { objects: { 'HTTPRoute/web': { status: { seen: atLeast(1) } } } },
  ],
])('%o does its damage', async (action, damage) => {
  expect(await failuresOf([{ never: damage }, action], { routers: ['gateway'] })).toMatch(/came about/);
});

test('reports requests that fail behind a slow router', async () => {
  const setup = { routers: ['gateway' as const], lag: { Service: 60 } };
  expect(await failuresOf([update, pausedAt(1), 'promote', healthyOn('v2')], setup)).toMatch(/met no ready pod/);
});

test('reports weight on a Service whose targets are not yet healthy', async () => {
  const setup = { routers: ['alb' as const], blackout: 18 };
  expect(await failuresOf([update, pausedAt(1)], setup)).toMatch(/no healthy target/);
});

test('reports a broken promise that the script says nothing of', async () => {
  const blameSerin = (stage: EmbeddedStage) => {
    stage.byUser = (written) => {
      const change = stage.changes().find(({ after }) => after === written);
      if (change && written.kind === 'Service' && change.before) change.bySerin = true;
    };
  };
  const selector = { 'rollouts-pod-template-hash': 'none' };
  const script: Line[] = [{ patch: 'Service/stable', with: { spec: { selector } } }, healthyOn('v1')];
  expect(await failuresOf(script, { routers: ['gateway'] }, blameSerin)).toMatch(/promise \d/);
});
