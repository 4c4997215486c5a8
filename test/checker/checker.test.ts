import { describe, expect, test } from 'vitest';
import type { KubeObject } from '../../src/api/objects.ts';
import type { Canary } from './manifest.ts';
import { DYNAMIC, PAUSED, ROUTED, Story } from './story.ts';

const BASIC = { maxSurge: 2, maxUnavailable: 1 };
const CAPPED = { ...DYNAMIC, ...BASIC };
const GATED = { ...ROUTED, steps: [{ setWeight: 20 }, { pause: {} }, { pause: { duration: '1m' } }] };
const ABORTED = { abort: true, phase: 'Degraded', currentStepIndex: 0 };
const LATE = { phase: 'Degraded', conditions: [{ type: 'Progressing', reason: 'ProgressDeadlineExceeded' }] };
const pinned = (replicas: number) => ({ steps: [{ setCanaryScale: { replicas } }] });

/** A history that keeps the promises, its nearest neighbour that does not, and the rule that this one breaks. */
type Row = [name: string, rule: string, canary: Canary, tell: (story: Story, wrong: boolean) => Story];

const by = <T>(wrong: boolean, right: T, otherwise: T): T => (wrong ? otherwise : right);
const atPause = (story: Story, step: number) => {
  story.update('v2').status({ currentStepIndex: 1, ...PAUSED });
  if (step === 2) story.command({ pauseConditions: null }).status({ currentStepIndex: 2, ...PAUSED });
  return story;
};
const abort = (story: Story) => story.command({ abort: true }).status(ABORTED);

// biome-ignore format: one history a row
const ROWS: Row[] = [
  ['surge', '1 surge', BASIC, (s, w) => s.update('v2').size('v2', by(w, 2, 3))],
  ['surge of a capped dynamic canary', '1 surge', CAPPED, (s, w) => s.update('v2').size('v2', by(w, 2, 3))],
  ['a percentage rounds up', '1 surge', {}, (s, w) => s.update('v2').size('v2', by(w, 3, 4))],
  ['a basic pin', '1 above-pin', { ...BASIC, ...pinned(1) }, (s, w) => s.update('v2').size('v2', by(w, 1, 2))],
  ['availability', '2 availability', BASIC, (s, w) => s.update('v2').size('v1', by(w, 9, 8))],
  ['unavailable pods may go', '2 availability', BASIC, (s, w) => s.update('v2').available('v1', 5).size('v1', by(w, 5, 4))],

  ['weight needs pods', '3 gain-without-pods', ROUTED, (s, w) => s.canaryAt(20).weight(by(w, 20, 21))],
  ['a selector needs pods', '3 gain-without-pods', ROUTED, (s, w) => s.canaryAt(30).update('v3').grow('v3', by(w, 3, 2)).select('canary', 'v3')],
  ['a header route needs a pod', '3 gain-without-pods', ROUTED, (s, w) => s.canaryAt(10).available('v2', by(w, 1, 0)).weight(10, { header: true })],
  ['a pin lowers the need', '3 gain-without-pods', { ...ROUTED, steps: [{ setCanaryScale: { replicas: 2 }, setWeight: 90 }] }, (s, w) => s.canaryAt(20).available('v2', by(w, 2, 1)).weight(90)],
  ['a threshold lowers the need', '3 gain-without-pods', { ...ROUTED, replicaProgressThreshold: { type: 'Percent', value: 50 } }, (s, w) => s.canaryAt(20).weight(by(w, 40, 50))],
  ['a cap lowers the need', '3 gain-without-pods', CAPPED, (s, w) => s.canaryAt(20).weight(by(w, 39, 40))],
  ['but not one with room for it', '3 gain-without-pods', CAPPED, (s, w) => s.edit({ strategy: { canary: { maxSurge: by(w, 2, 3) } } }).canaryAt(20).weight(30)],
  ['an unshrunk stable takes traffic back', '3 gain-without-pods', ROUTED, (s, w) => s.canaryAt(50).available('v1', by(w, 8, 7)).weight(0)],
  ['on abort, with one pod', '3 gain-without-pods', ROUTED, (s, w) => abort(s.canaryAt(50)).available('v1', by(w, 1, 0)).weight(0)],
  ['a shrunk one, after a deadline', '3 gain-without-pods', DYNAMIC, (s, w) => abort(s.canaryAt(50).size('v1', 5)).wait(by(w, 600, 598)).weight(0)],
  ['weights sum to the total', '3 weights', ROUTED, (s, w) => s.canaryAt(50).weight(40, { stable: by(w, 60, 50) })],
  ['a basic Service follows pods', '3 empty-service', { canaryService: 'canary' }, (s, w) => s.update('v2').size('v2', 1).available('v2', by(w, 1, 0)).select('canary', 'v2')],

  ['pods under traffic stay', '4 shrunk-under-traffic', DYNAMIC, (s, w) => s.canaryAt(50).size('v1', by(w, 5, 4))],
  ['a cap takes them only for room that is wanted', '4 shrunk-under-traffic', { ...CAPPED, steps: [{ setWeight: 50 }] }, (s, w) => s.edit({ strategy: { canary: { maxSurge: 5, steps: [{ setWeight: by(w, 100, 20) }] } } }).canaryAt(20).size('v1', 7)],
  ['a rejected route confirms nothing', '4 shrunk-unsettled', ROUTED, (s, w) => {
    const parents = [{ conditions: [{ type: 'Accepted', status: by(w, 'True', 'False'), observedGeneration: 1 }] }];
    return s.canaryAt(50).others(() => s.write('HTTPRoute', 'web', { metadata: { generation: 1 }, status: { parents } })).weight(0).wait(60).size('v2', 0);
  }],
  ['the last pod under a header route stays', '4 shrunk-under-traffic', ROUTED, (s, w) => s.canaryAt(20).weight(0, { header: true }).wait(5).size('v2', by(w, 1, 0))],
  ['pods wait for the weight', '4 shrunk-unsettled', ROUTED, (s, w) => s.canaryAt(50).weight(0).wait(by(w, 5, 4.9)).size('v2', 0)],
  ['pods wait for the gateway', '4 shrunk-unsettled', ROUTED, (s, w) => {
    const parents = [{ conditions: [{ type: 'Accepted', observedGeneration: by(w, 2, 1) }] }];
    const stamp = (generation: number) => s.others(() => s.write('HTTPRoute', 'web', { metadata: { generation } }));
    stamp(1).canaryAt(50);
    return stamp(2).weight(0).others(() => s.write('HTTPRoute', 'web', { status: { parents } })).wait(60).size('v2', 0);
  }],
  ['a selector waits for the weight', '4 selector-unsettled', ROUTED, (s, w) => s.canaryAt(50).update('v3').grow('v3', 1).weight(0).wait(by(w, 5, 4)).select('canary', 'v3')],
  ['weight waits for the selector', '4 weight-unsettled', ROUTED, (s, w) => s.update('v2').grow('v2', 1).select('canary', 'v2').wait(by(w, 5, 4)).weight(10)],

  ['a routed stable keeps N', '5 stable-shrunk', ROUTED, (s, w) => s.canaryAt(50).edit({ replicas: 8 }).size('v1', by(w, 8, 7))],
  ['an abort at rest moves no weight', '5 idle-weight', ROUTED, (s, w) => s.command({ abort: true }).weight(by(w, 0, 10))],
  ['an old revision stays down', '5 idle-gain', ROUTED, (s, w) => s.size('v0', by(w, 0, 1))],
  ['an aborted revision gains no pods', '5 aborted-gain', ROUTED, (s, w) => abort(s.canaryAt(20)).size('v2', by(w, 2, 3))],
  ['an aborted revision gains no share', '5 aborted-gain', ROUTED, (s, w) => abort(s.canaryAt(20)).weight(10).weight(by(w, 10, 20))],

  ['a pause waits for a person', '6 pause-skipped', GATED, (s, w) => (w ? atPause(s, 1).status({ pauseConditions: null }) : atPause(s, 1).command({ pauseConditions: null })).status({ currentStepIndex: 2 })],
  ['a promote passes one pause', '6 pause-skipped', GATED, (s, w) => atPause(s, 1).command({ pauseConditions: null }).status({ currentStepIndex: by(w, 2, 3) })],
  ['a timed pause runs its time', '6 pause-skipped', GATED, (s, w) => atPause(s, 2).wait(by(w, 60, 58)).status({ currentStepIndex: 3 })],
  ['a new template starts again', '6 pause-skipped', GATED, (s, w) => atPause(s, 2).update('v3', by(w, 0, 2))],
  ['only a full promotion skips steps', '6 pause-skipped', GATED, (s, w) => s.canaryAt(20).command({ promoteFull: !w }).status({ stableRS: 'v2' })],
  ['weight stays at its step', '6 ahead-of-step', GATED, (s, w) => s.canaryAt(20).grow('v2', 3).weight(by(w, 20, 30))],
  ['a header route waits for its step', '6 ahead-of-step', GATED, (s, w) => s.canaryAt(20).weight(20, { header: w })],
  ['basic pods stay at their step', '6 ahead-of-step', { steps: [{ setWeight: 20 }] }, (s, w) => s.update('v2').size('v2', by(w, 2, 3))],
  ['spec.paused holds the steps', '6 moved-while-paused', GATED, (s, w) => s.update('v2').edit({ paused: w }).status({ currentStepIndex: 1 })],
  ['an abort wins over a promoteFull seen with it', '6 abort-dropped', GATED, (s, w) => (w ? s.canaryAt(20).command({ abort: true }) : abort(s.canaryAt(20))).command({ promoteFull: true }).status({ abort: null })],
  ['an abort clears promoteFull', '6 promote-full-kept', GATED, (s, w) => s.canaryAt(20).command({ abort: true, promoteFull: true }).status({ ...ABORTED, promoteFull: w })],
  ['a stable has pods', '6 empty-stable', ROUTED, (s, w) => s.update('v2').size('v2', 10).available('v2', by(w, 10, 0)).status({ stableRS: 'v2' })],

  ['a wait says why', '7 silent-wait', ROUTED, (s, w) => s.update('v2').status({ message: by(w, '0 of 2 pods', '') })],
  ['an abort is Degraded', '7 abort-not-degraded', ROUTED, (s, w) => s.update('v2').command({ abort: true }).status({ phase: by(w, 'Degraded', 'Progressing') })],
  ['the deadline runs its time', '7 early-deadline', ROUTED, (s, w) => s.update('v2').wait(by(w, 600, 598)).status(LATE)],
  ['a rise of N restarts it', '7 early-deadline', ROUTED, (s, w) => s.update('v2').wait(300).edit({ replicas: by(w, 9, 11) }).status({}).wait(300).status(LATE)],
  ['a new high restarts it', '7 early-deadline', ROUTED, (s, w) => s.update('v2').size('v2', 2).wait(300).available('v2', by(w, 0, 1)).wait(300).status(LATE)],
  ['it aborts only when asked to', '7 abort-without-cause', ROUTED, (s, w) => s.edit({ progressDeadlineAbort: !w }).update('v2').wait(600).status(ABORTED)],
];

describe.each(ROWS)('%s', (_, rule, canary, tell) => {
  test('kept', () => expect(tell(new Story(canary), false).broken).toEqual([]));
  test('broken', () => expect(tell(new Story(canary), true).broken).toEqual([rule]));
});

test('pods wait for a load balancer that verifies weights', () => {
  const brokenWith = (taken: number) => {
    const story = new Story({ ...ROUTED, trafficRouting: { alb: {} } }).canaryAt(50);
    const versions = [50, 0].map((weight) => {
      const TargetGroups = [
        { ServiceName: 'canary', Weight: weight },
        { ServiceName: 'stable', Weight: 100 - weight },
      ];
      const annotations = {
        'alb.ingress.kubernetes.io/actions.web': JSON.stringify({ ForwardConfig: { TargetGroups } }),
      };
      return story.write('Ingress', 'web', { metadata: { annotations } }).object('Ingress', 'web');
    });
    story.checker.loadBalancerHas(versions[taken] as KubeObject);
    return story.wait(60).size('v2', 0).broken;
  };
  expect([brokenWith(1), brokenWith(0)]).toEqual([[], ['4 shrunk-unsettled']]);
});

describe('what a controller cannot have known', () => {
  const ready = (options = {}) => new Story(ROUTED, options).canaryAt(10).grow('v2', 5);

  test('a death that no watch had delivered excuses a write', () => {
    const story = ready().lag('ReplicaSet').available('v2', 1).weight(50);
    expect([story.broken, story.checker.excused]).toEqual([[], 1]);
  });

  test('one that had been delivered does not, nor does the lag of another kind', () => {
    expect(ready().available('v2', 1).lag('ReplicaSet').weight(50).broken).toEqual(['3 gain-without-pods']);
    expect(ready().lag('Service').available('v2', 1).weight(50).broken).toEqual(['3 gain-without-pods']);
  });

  test("Serin's own earlier write is no excuse", () => {
    expect(ready().lag('ReplicaSet').size('v2', 1).weight(50).broken).toEqual(['3 gain-without-pods']);
  });

  test('without a record of deliveries, changes by others count as unseen for staleMs', () => {
    expect(ready({ staleMs: 2000 }).wait(9).available('v2', 1).wait(1).weight(50).broken).toEqual([]);
    expect(ready({ staleMs: 2000 }).available('v2', 1).wait(2).weight(50).broken).toEqual(['3 gain-without-pods']);
  });

  test('a wait may seem shorter by toleranceMs', () => {
    const brokenAt = (seconds: number) => ready({ toleranceMs: 500 }).weight(0).wait(seconds).size('v2', 0).broken;
    expect([brokenAt(4.5), brokenAt(4.4)]).toEqual([[], ['4 shrunk-unsettled']]);
  });
});

describe('rest', () => {
  const atRest = (story: Story) => story.checker.expectRest(story.now).map(({ detail }) => detail);

  test('a promoted Rollout is at its goal, and then takes no write until someone else makes one', () => {
    const story = new Story(ROUTED);
    expect(atRest(story)).toEqual([]);
    expect(story.status({}).edit({}).status({}).broken).toEqual(['8 write-at-rest']);
  });

  test.each<[string, (story: Story) => Story]>([
    ['the update stands at step 0', (s) => s.canaryAt(20)],
    ['v1 has 9 of 10 available', (s) => s.available('v1', 9)],
    ['abort or promoteFull is still set', (s) => s.command({ abort: true })],
    ['the stable backend selects undefined', (s) => s.others(() => s.select('stable', null))],
    ['keeps a header route', (s) => s.others(() => s.weight(0, { header: true }))],
    ['no ReplicaSet runs the template', (s) => s.edit({ template: { spec: { containers: [{ image: 'v2' }] } } })],
    ['v2 has size 2, not 0', (s) => abort(s.canaryAt(20)).weight(0)],
  ])('%s', (gap, tell) => expect(atRest(tell(new Story(ROUTED)))).toEqual([expect.stringContaining(gap)]));

  test("a pause rests at its step's weight and sizes", () => {
    const pausedAt = (weight: number) => new Story(GATED).canaryAt(weight).status({ currentStepIndex: 1, ...PAUSED });
    expect(atRest(pausedAt(20))).toEqual([]);
    expect(atRest(pausedAt(10))).toEqual([expect.stringContaining('gives the canary 10%, not 20%')]);
  });

  test('a capped canary rests only where both sides have the pods for their shares', () => {
    const story = (pods: number) =>
      new Story({ ...CAPPED, steps: [{ setWeight: 50 }, { pause: {} }] }).canaryAt(50).available('v2', pods);
    const pausedWith = (pods: number) => atRest(story(pods).status({ currentStepIndex: 1, ...PAUSED }));
    expect([pausedWith(4), pausedWith(3)]).toEqual([[], [expect.stringContaining('v2 has 3 available and needs 4')]]);
  });

  test('an update that stands still must pass its deadline', () => {
    const story = new Story(ROUTED).update('v2');
    const late = (seconds: number) => story.checker.expectDeadline(story.now + seconds * 1000, story.now).length;
    expect([late(600), late(602)]).toEqual([0, 1]);
  });
});

test('after a restore of etcd, a write is judged without the pods that came after the snapshot', () => {
  const brokenAfter = (isRestored: boolean): string[] => {
    const story = new Story({ ...ROUTED, steps: [{ setWeight: 50 }] })
      .update('v2')
      .size('v2', 5)
      .select('canary', 'v2');
    const rewind = story.checker.snapshot();
    story.available('v2', 5).wait(60);
    if (isRestored) rewind();
    return story.weight(50).broken;
  };
  expect(brokenAfter(true).filter((rule) => !brokenAfter(false).includes(rule))).toEqual(['3 gain-without-pods']);
});
