// The rules for what is missing or broken: promises 10 and 11, and the strategy in force.
import { expect, test } from 'vitest';
import { OUTCOME, POD_HASH, STABLE_REVISION } from '../../src/api/labels.ts';
import type { Canary } from './manifest.ts';
import { DYNAMIC, PAUSED, ROUTED, Story, templateOf } from './story.ts';

const GATED = { ...ROUTED, steps: [{ setWeight: 20 }, { pause: {} }, { pause: {} }] };
const WATCHED = { ...ROUTED, analysis: { templates: [{ templateName: 'health' }] } };
const ABORTED = {
  abort: true,
  abortedAt: '1970-01-01T00:01:00Z',
  serin: { cause: 'someone aborted it' },
  phase: 'Degraded',
  message: 'RolloutAborted: by hand',
};
const INVALID = {
  phase: 'Degraded',
  message: 'InvalidSpec: it is',
  conditions: [{ type: 'InvalidSpec', status: 'True' }],
};
const RECORD = { [STABLE_REVISION]: JSON.stringify({ hash: 'v1', template: templateOf('v1') }) };
const by = <T>(wrong: boolean, right: T, otherwise: T): T => (wrong ? otherwise : right);

const canary = (settings: Canary = GATED) => new Story(settings).canaryAt(20);
const aborted = (story: Story) => story.command({ abort: true }).status(ABORTED);
const annotate = (story: Story, annotations: object) => story.write('ReplicaSet', 'v2', { metadata: { annotations } });
const wiped = (story: Story) => story.others(() => story.write('Rollout', 'web', { status: null }));
const recover = (story: Story, status: object = {}) =>
  story.status({ stableRS: 'v1', currentPodHash: 'v2', ...status });
const stray = (story: Story, service: string) =>
  story.others(() => story.write('Service', service, { spec: { selector: { tier: 'web' } } }));
const inForce = (settings: Canary) => ({ serin: { strategy: JSON.stringify({ canary: settings }) } });

function recreated(story: Story): Story {
  const { spec } = story.object('Rollout', 'web') ?? {};
  return story.remove('Rollout', 'web').others(() => story.write('Rollout', 'web', { spec }));
}

function orphaned(story: Story, pods: number): Story {
  story.others(() =>
    story.write('ReplicaSet', 'v2', { metadata: { ownerReferences: null }, spec: { replicas: pods } }),
  );
  return story.remove('Rollout', 'web');
}

function watched(spec: object, result: object): Story {
  const labels = { [POD_HASH]: 'v2', 'rollout-type': 'Background' };
  return new Story(WATCHED)
    .update('v2', 0, { canary: { currentBackgroundAnalysisRunStatus: { name: 'run', status: 'Running' } } })
    .write('AnalysisRun', 'run', {
      metadata: { labels, ownerReferences: [{ name: 'web', controller: true }] },
      spec: { metrics: [{ name: 'health' }], ...spec },
      status: { startedAt: '1970-01-01T00:01:00Z', metricResults: [{ name: 'health', ...result }] },
    })
    .grow('v2', 10);
}

const promote = (story: Story) => story.status({ stableRS: 'v2' });

function retreated(story: Story): Story {
  story.checker.expectRetreat(story.now);
  return story;
}

function withRule(story: Story, backend: string): Story {
  const { rules } = (story.object('HTTPRoute', 'web')?.spec ?? {}) as { rules: object[] };
  return story.others(() =>
    story.write('HTTPRoute', 'web', { spec: { rules: [...rules, { backendRefs: [{ name: backend }] }] } }),
  );
}

// biome-ignore format: one history a row
test.each<[name: string, rule: string, tell: (wrong: boolean) => Story]>([
  ['a lost status promotes nothing', '10 unearned-stable', (w) => recover(wiped(canary()), { stableRS: by(w, 'v1', 'v2') })],
  ['nor does creating the Rollout again', '10 unearned-stable', (w) => recover(recreated(canary()), { stableRS: by(w, 'v1', 'v2') })],
  ['the only revision may be stable, unless it records another', '10 unearned-stable', (w) => recover(wiped(annotate(canary(), by(w, {}, RECORD)).remove('ReplicaSet', 'v1')), { stableRS: 'v2' })],
  ['a candidate with no gate may be promoted as it is found', '10 unearned-stable', (w) => recover(wiped(annotate(canary(by<Canary>(w, ROUTED, GATED)), RECORD)), { stableRS: 'v2' })],
  ['a candidate runs its steps from the first', '6 pause-skipped', (w) => recover(wiped(canary()), { currentStepIndex: by(w, 0, 2) })],
  ['an abort on the ReplicaSet is kept', '10 abort-forgotten', (w) => recover(recreated(annotate(aborted(canary()), { [OUTCOME]: 'Aborted' })), by<object>(w, ABORTED, {}))],
  ['gates hold with no stable ReplicaSet', '6 pause-skipped', (w) => canary().remove('ReplicaSet', 'v1').status({ stableRS: by(w, 'v1', 'v2') })],
  ['a stable that is on record is not given up', '10 stable-given-up', (w) => annotate(canary(), by(w, {}, RECORD)).remove('ReplicaSet', 'v1').status({ message: 'StableLost: v1' })],
  ['the pods that remain serve only while the stable is gone', '6 ahead-of-step', (w) => (w ? canary() : canary().remove('ReplicaSet', 'v1')).grow('v2', by(w, 2, 10)).weight(100)],
  ['an abort that comes with a template applies to it', '10 abort-outrun', (w) => new Story(GATED).command({ abort: true }).update('v2', 0, by<object>(w, ABORTED, { abort: null }))],
  ['only a recorded one is cleared by the next', '10 abort-outrun', (w) => canary().command(by<object>(w, ABORTED, { abort: true })).update('v3', 0, { abort: false })],
  ['an abort waits with a template that cannot start', '10 abort-outrun', (w) => new Story(GATED).edit({ template: templateOf('v2') }).command({ abort: true }).status({ ...INVALID, abort: !w })],
  ['skipping a step passes one pause', '6 pause-skipped', (w) => canary().status({ currentStepIndex: 1, ...PAUSED }).command({ pauseConditions: null, currentStepIndex: 2 }).status({ currentStepIndex: by(w, 2, 3) })],
  ['promotion needs a measurement that is no error', '10 unmeasured', (w) => promote(watched({}, by<object>(w, { count: 1 }, { error: 1 })))],
  ['but not of a dry run', '10 unmeasured', (w) => promote(watched({ dryRun: [{ metricName: by(w, 'health', 'other') }] }, {}))],
  ['nor one that is not yet due', '10 unmeasured', (w) => promote(watched({ metrics: [{ name: 'health', initialDelay: '1m' }] }, {}).wait(by(w, 59, 62)))],
  ['the rest of the traffic waits for it too', '10 unmeasured', (w) => watched({}, { count: by(w, 1, 0) }).select('canary', 'v2').wait(5).weight(100)],
  ['no weight goes to a missing Service', '10 selects-no-pods', (w) => canary().remove('Service', by(w, 'canary', 'stable')).weight(0)],
  ['nor to one with a stray label', '10 selects-no-pods', (w) => stray(canary(), by(w, 'canary', 'stable')).weight(0)],
  ['which is pointed at no revision', '10 selects-no-pods', (w) => stray(new Story(ROUTED), by(w, 'stable', 'canary')).update('v2').grow('v2', 1).select('canary', 'v2')],
  ['a Service keeps the hash of an orphan with pods', '10 orphan-unhashed', (w) => orphaned(canary(), by(w, 0, 2)).select('canary', null)],

  ['an abort completes without the canary Service', '11 retreat-blocked', (w) => retreated(aborted(canary().remove('Service', 'canary')).weight(by(w, 0, 20)).wait(5).size('v2', 0))],
  ['and without the stable one', '11 retreat-blocked', (w) => {
    const story = aborted(canary().remove('Service', 'stable'));
    return retreated(w ? story : story.select('canary', 'v1').wait(5).size('v2', 0));
  }],
  ['so does a return to the stable', '11 retreat-blocked', (w) => retreated(new Story(ROUTED).update('v2').edit({ template: templateOf('v1') }).status({ ...INVALID, currentPodHash: by(w, 'v1', 'v2') }))],
  ['the stable is scaled under a fault', '11 scaling-blocked', (w) => retreated(canary().edit({ replicas: 12 }).status(INVALID).size('v1', by(w, 12, 10)))],

  ['a fault starts no revision', '6 moved-under-fault', (w) => new Story(GATED).update('v2', 0, w ? INVALID : {})],
  ['and passes no step', '6 moved-under-fault', (w) => canary().status({ ...INVALID, currentStepIndex: by(w, 0, 1) })],
  ['the strategy in force is one that the spec has had', '6 strategy-invented', (w) => new Story(GATED).status(inForce(by(w, GATED, ROUTED)))],
  ['and is the one that writes answer to', '3 gain-without-pods', (w) => canary(ROUTED).status(inForce(ROUTED)).edit({ strategy: { canary: { trafficRouting: null } } }).weight(by(w, 0, 30))],
  ['a route is left only once its traffic has returned', '4 route-left-behind', (w) => {
    const story = canary(ROUTED).status(inForce(ROUTED)).edit({ strategy: { canary: { trafficRouting: null } } });
    return story.weight(0).wait(by(w, 5, 4)).status(inForce({ ...ROUTED, trafficRouting: undefined }));
  }],
  ['a rule that leads only to the stable keeps its pods', '5 stable-shrunk', (w) => withRule(canary(DYNAMIC), by(w, 'elsewhere', 'stable')).size('v1', 8)],
])('%s', (_, rule, tell) => {
  expect(tell(false).broken).toEqual([]);
  expect(tell(true).broken).toEqual([rule]);
});

test("at rest the strategy in force is the spec's", () => {
  const story = new Story(ROUTED).status(inForce(ROUTED));
  expect(story.checker.gaps(story.now)).toEqual([]);
  story.edit({ strategy: { canary: { maxSurge: 1 } } });
  expect(story.checker.gaps(story.now)[0]?.detail).toContain("the strategy in force is not the spec's");
});

test('at rest an abort is on record on its ReplicaSet', () => {
  const story = aborted(canary());
  const gaps = () => story.checker.gaps(story.now)[0]?.detail;
  expect(gaps()).toContain('does not record its abort');
  annotate(story, { [OUTCOME]: 'Aborted' });
  expect(gaps()).not.toContain('does not record its abort');
});
