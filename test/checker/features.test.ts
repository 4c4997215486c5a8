// The rules for what a Rollout can have beyond a plain canary.
import { describe, expect, test } from 'vitest';
import { POD_HASH, REVISION, SCALE_DOWN_DEADLINE } from '../../src/api/labels.ts';
import type { BlueGreen, Canary } from './manifest.ts';
import { ROUTED, Story } from './story.ts';

const GATED = { ...ROUTED, steps: [{ pause: {} }] };
const MANUAL = { autoPromotionEnabled: false };
const PAUSED = { pauseConditions: [{ reason: 'BlueGreenPause' }], phase: 'Paused' };
const PASSED = { blueGreen: { scaleUpPreviewCheckPoint: true } };
const TIMED = { rolloutStartedAt: '1970-01-01T00:00:00Z', finishedAt: '1970-01-01T00:00:09Z' };
const by = <T>(wrong: boolean, right: T, otherwise: T): T => (wrong ? otherwise : right);

function blueGreen(settings: BlueGreen = {}): Story {
  const strategy = { canary: null, blueGreen: { activeService: 'stable', previewService: 'canary', ...settings } };
  return new Story(ROUTED).edit({ strategy }).status({ blueGreen: { activeSelector: 'v1', previewSelector: 'v1' } });
}

const previewed = (settings?: BlueGreen) => blueGreen(settings).update('v2').select('canary', 'v2').grow('v2', 10);
const switched = (settings?: BlueGreen) =>
  previewed(settings)
    .command({ promoteFull: true })
    .select('stable', 'v2')
    .status({ stableRS: 'v2', promoteFull: null });
const aborted = (story: Story) => story.command({ abort: true }).status({ phase: 'Degraded' });
const annotate = (story: Story, hash: string, annotations: object) =>
  story.write('ReplicaSet', hash, { metadata: { annotations } });

const inKstatus = () =>
  new Story(GATED).others((story) =>
    story.write('Rollout', 'web', { metadata: { annotations: { 'serin.dev/status-format': 'kstatus' } } }),
  );
const holding = (type: string) => ({ observedGeneration: 1, conditions: [{ type, status: 'True' }] });

/** The stable, v1, is revision 3. */
function withWindow(revisions: number, numbers: Record<string, number>): Story {
  const story = new Story(GATED).edit({ rollbackWindow: { revisions } });
  for (const [hash, number] of Object.entries(numbers))
    annotate(story.size(hash, 0), hash, { [REVISION]: `${number}` });
  return annotate(story, 'v1', { [REVISION]: '3' });
}

/** Ten ready pods, and a restart that is due. */
function restarting(story: Story): Story {
  for (let pod = 0; pod < 10; pod++) story.pod('v1', `p${pod}`);
  return story.wait(1).edit({ restartAt: story.time });
}

const capped = (canary: Canary = {}) => restarting(new Story({ maxSurge: 1, maxUnavailable: 1, ...canary }));
const unready = (story: Story, name: string) =>
  story.others(() => story.write('Pod', name, { status: { conditions: [] } }));

function migrating(scaleDown: string, available: number, replicas: number | null = 10): Story {
  const story = new Story({});
  const spec = { replicas: 10, template: { spec: { containers: [{ image: 'v1' }] } } };
  story.others(() =>
    story.write('Deployment', 'old', { metadata: { generation: 2 }, spec, status: { availableReplicas: 10 } }),
  );
  story.edit({ replicas, template: null, workloadRef: { kind: 'Deployment', name: 'old', scaleDown } });
  return story.status({ workloadObservedGeneration: '2' }).available('v1', available);
}

const shrinkWorkload = (story: Story, replicas: number) => story.write('Deployment', 'old', { spec: { replicas } });

// biome-ignore format: one history a row
const ROWS: [name: string, rule: string, tell: (wrong: boolean) => Story][] = [
  ['the active Service needs N pods', '3 gain-without-pods', (w) => previewed().status(PASSED).available('v2', by(w, 10, 9)).select('stable', 'v2')],
  ['less maxUnavailable', '3 gain-without-pods', (w) => previewed({ maxUnavailable: 2 }).status(PASSED).available('v2', by(w, 8, 7)).select('stable', 'v2')],
  ['the preview Service goes before the first pod', '3 pods-before-service', (w) => blueGreen().update('v2').select('canary', by(w, 'v2', 'v1')).size('v2', 1)],
  ['labels follow the switch before they are measured', '6 measured-before-relabel', (w) => {
    const story = previewed({ activeMetadata: { labels: { role: 'live' } } }).pod('v2', 'p0', { role: by(w, 'live', 'preview') });
    return story.status(PASSED).select('stable', 'v2').write('AnalysisRun', 'post', { metadata: { labels: { 'rollout-type': 'PostPromotion' } } });
  }],
  ['a hash that somebody has removed comes back with one pod', '3 gain-without-pods', (w) => previewed().others((s) => s.select('stable', null)).available('v1', by(w, 1, 0)).select('stable', 'v1')],
  ['but only to the revision that had it', '3 gain-without-pods', (w) => previewed().status(PASSED).others((s) => s.select('stable', null)).available('v1', 1).available('v2', 1).select('stable', by(w, 'v1', 'v2'))],
  ['Ready waits for the promotion', '10 ready-too-soon', (w) => inKstatus().status(holding('Reconciling')).update('v2').status(holding(by(w, 'Reconciling', 'Ready')))],
  ['the kstatus format has an integer', '10 kstatus-unreadable', (w) => inKstatus().status({ ...holding('Ready'), observedGeneration: by<unknown>(w, 2, '2') })],
  ['a named Service keeps its hash', '3 hash-removed', (w) => blueGreen(by(w, { previewService: 'other' }, {})).select('canary', null)],
  ['old pods wait for the switch to settle', '4 shrunk-unsettled', (w) => switched({ scaleDownDelaySeconds: 0 }).wait(by(w, 5, 4)).size('v1', 0)],
  ['and for their delay', '4 delay-cut-short', (w) => switched().wait(by(w, 30, 28)).size('v1', 0)],
  ['aborted pods wait for theirs', '4 delay-cut-short', (w) => aborted(previewed({ abortScaleDownDelaySeconds: by(w, 60, 0) })).wait(60).size('v2', 0)],
  ['the switch waits for the pause', '6 ahead-of-step', (w) => previewed().status(w ? {} : PASSED).select('stable', 'v2')],
  ['so does growth past the preview', '6 ahead-of-step', (w) => blueGreen({ previewReplicaCount: 2 }).update('v2').select('canary', 'v2').size('v2', by(w, 2, 3))],
  ['spec.paused holds the switch', '6 moved-while-paused', (w) => previewed().status(PASSED).edit({ paused: w }).select('stable', 'v2')],
  ['the pause waits for a person', '6 pause-skipped', (w) => previewed(MANUAL).status(PAUSED).command(w ? {} : { pauseConditions: null }).status(PASSED)],
  ['or for its time', '6 pause-skipped', (w) => previewed({ autoPromotionSeconds: 60 }).status(PAUSED).wait(by(w, 60, 58)).status(PASSED)],
  ['a change of strategy starts again', '6 pause-skipped', (w) => previewed().status(PASSED).edit({ strategy: { blueGreen: null, canary: GATED } }).status({ currentStepIndex: by(w, 0, 1) })],
  ['a rollback is fast only in the delay', '6 pause-skipped', (w) => {
    const story = switched(MANUAL);
    return annotate(story, 'v1', { [SCALE_DOWN_DEADLINE]: story.time }).wait(by(w, 0, 1)).update('v1', 0, PASSED);
  }],
  ['and not to a mere preview', '6 pause-skipped', (w) => previewed(MANUAL).update('v3').update('v2', 0, w ? PASSED : {})],

  ['a window has an edge', '6 pause-skipped', (w) => withWindow(by(w, 2, 1), { a: 1, b: 2 }).update('a', 1)],
  ['and only older revisions', '6 pause-skipped', (w) => withWindow(9, { a: by(w, 2, 4) }).update('a', 1)],

  ['an eviction needs a restart', '2 eviction-without-cause', (w) => capped().edit(w ? { restartAt: null } : {}).evict('p0')],
  ['and an old pod', '2 eviction-without-cause', (w) => capped().pod('v1', 'new').evict(by(w, 'p0', 'new'))],
  ['evictions count before the status shows them', '2 availability', (w) => capped({ maxUnavailable: by(w, 2, 1) }).evict('p0').evict('p1')],
  ['scale-downs draw on the same budget', '2 availability', (w) => capped().update('v2').grow('v2', 1).evict('p0').size('v1', by(w, 8, 7))],
  ['an unavailable pod may always go', '2 availability', (w) => unready(capped(), 'p0').available('v1', 9).evict(by(w, 'p0', 'p1'))],
  ['a serving revision keeps its need', '2 evicted-under-traffic', (w) => restarting(blueGreen({ maxUnavailable: by(w, 1, 0) })).evict('p0')],
  ['a restart surges within the cap', '1 surge', (w) => capped().size('v1', by(w, 11, 12))],

  ['a workload gives up only replaced pods', '2 migration', (w) => shrinkWorkload(migrating('progressively', 3), by(w, 7, 6))],
  ['and none with never', '2 workload-touched', (w) => shrinkWorkload(migrating(by(w, 'onsuccess', 'never'), 10), 0)],
  ['a Rollout at 0 keeps its pods until its Service has let the workload in', '4 handed-back-early', (w) => {
    const story = migrating('never', 10).edit({ replicas: 0, strategy: { canary: ROUTED } });
    return story.select('stable', null).wait(by(w, 5, 4)).size('v1', 0);
  }],
  ['only a Rollout at 0 gives up its hash', '3 hash-removed', (w) => migrating('never', 10).edit({ replicas: by(w, 0, 1), strategy: { canary: ROUTED } }).select('stable', null)],
  ["a Rollout takes the workload's size", '2 migration', (w) => migrating('never', 10, null).write('Rollout', 'web', { spec: { replicas: by(w, 10, 1) } })],
  ['a stale workload is no new template', '6 revision-without-cause', (w) => {
    const story = migrating('never', 10);
    const edit = { metadata: { generation: by(w, 3, 1) }, spec: { template: { spec: { containers: [] } } } };
    return story.others(() => story.write('Deployment', 'old', edit)).status({ currentPodHash: 'v2' });
  }],
];

describe.each(ROWS)('%s', (_, rule, tell) => {
  test('kept', () => expect(tell(false).broken).toEqual([]));
  test('broken', () => expect(tell(true).broken).toEqual([rule]));
});

const withRole = (story: Story) => story.edit({ strategy: { canary: { stableMetadata: { labels: { role: 'a' } } } } });
const withTemplate = (story: Story, template: object) => story.write('ReplicaSet', 'v1', { spec: { template } });
const AVOIDS_V1 = { affinity: { podAntiAffinity: { terms: [{ key: POD_HASH, values: ['v1'] }] } } };

// biome-ignore format: one history a row
test.each<[gap: string, tell: (wrong: boolean) => Story]>([
  ['the status names other selectors', (w) => blueGreen().status({ blueGreen: { activeSelector: by(w, 'v1', 'v0') } })],
  ['v2 has size 10, not 2', (w) => previewed({ ...MANUAL, previewReplicaCount: 10 }).select('canary', 'v2').edit({ strategy: { blueGreen: { previewReplicaCount: by(w, 10, 2) } } }).status({ ...PAUSED, blueGreen: { previewSelector: 'v2' }, duration: { manualPauseStartedAt: TIMED.finishedAt } })],
  ['Service canary is no longer named', (w) => new Story(ROUTED).edit({ strategy: { canary: { trafficRouting: null, canaryService: null } } }).select('canary', by(w, null, 'v1'))],
  ['restartedAt is behind', (w) => new Story({}).edit({ restartAt: TIMED.finishedAt }).status({ restartedAt: by(w, TIMED.finishedAt, TIMED.rolloutStartedAt) })],
  ['1 pods from before restartAt', (w) => {
    const story = new Story({}).pod('v1', 'p0').wait(by(w, 0, 1));
    return story.edit({ restartAt: story.time }).status({ restartedAt: story.time });
  }],
  ['role=undefined', (w) => withTemplate(withRole(new Story({})), { metadata: { labels: { role: 'a' } } }).pod('v1', 'p0', by(w, { role: 'a' }, {}))],
  ['role=a', (w) => withRole(new Story({})).edit({ strategy: { canary: { stableMetadata: null } } }).pod('v1', 'p0', by(w, {}, { role: 'a' }))],
  ['v1 avoids its own pods', (w) => withTemplate(new Story({}), { spec: w ? AVOIDS_V1 : {} })],
  ['v1 has not been adopted', (w) => new Story({}).edit({ selector: { matchLabels: { [POD_HASH]: 'v1' } } }).write('ReplicaSet', 'v1', { metadata: w ? { ownerReferences: null } : {} })],
  ['the workload has size 10', (w) => migrating(by(w, 'never', 'onsuccess'), 10)],
  ['status.duration', (w) => new Story({}).status({ duration: { ...TIMED, completionStatus: by(w, 'Promoted', 'Aborted') } })],
])('at rest: %s', (gap, tell) => {
  const gapsOf = (story: Story) => story.checker.gaps(story.now).map(({ detail }) => detail);
  expect(gapsOf(tell(false))).toEqual([]);
  expect(gapsOf(tell(true))).toEqual([expect.stringContaining(gap)]);
});
