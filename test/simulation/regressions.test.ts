// Shrunk cases that are too rare for the fixed seeds to reach. Unlike seeds, they outlast a change to the generators.
import { expect, test } from 'vitest';
import type { Case } from './case.ts';
import { runCase } from './run.ts';

const HEADER_ROUTE = { name: 'by-header', match: [{ headerName: 'canary', headerValue: { exact: 'yes' } }] };

// biome-ignore format: one case a row
const CASES: Record<string, Case> = {
  "a restart writes nothing under the guard's pause at a step whose experiment has passed": {
    setup: { replicas: 2, steps: [{ setCanaryScale: { replicas: 1 } }, { experiment: { templates: [{ name: 'stable', specRef: 'stable', weight: 10, service: { name: 'arm-stable' } }, { name: 'canary', specRef: 'canary', weight: 10 }], duration: '1m', analyses: [{ name: 'health', templateName: 'counted', requiredForCompletion: true }], scaleDownDelaySeconds: 2 } }], tuning: {}, routers: ['alb'], checks: {}, guard: { action: 'Pause', restarts: 2 } },
    history: [{ type: 'crash-loop', side: 'next', reason: 'OOMKilled', runMs: 40_000, afterMs: 0 }, { type: 'update', afterMs: 33 }, { type: 'edit-tuning', tuning: {}, afterMs: 54_006 }],
  },
  'a revision that has no room to take over is not promoted without pods': {
    setup: { replicas: 4, steps: [], tuning: { maxSurge: 1, maxUnavailable: 0, dynamicStableScale: true }, routers: ['gateway'], progressDeadlineSeconds: 30, podStartMs: 15_000 },
    history: [{ type: 'update', afterMs: 848 }, { type: 'update', afterMs: 45_422 }],
  },
  'the workload does not give way to pods that the same pass removes': {
    setup: { replicas: 2, steps: [], tuning: { maxUnavailable: 2 }, routers: [], coldStart: true, workload: { replicas: 2, scaleDown: 'progressively', sizesRollout: true } },
    history: [{ type: 'update', afterMs: 26_024, afterWrites: 7 }],
  },
  'the stable restarts while spec.paused holds an update': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['alb'] },
    history: [{ type: 'pause', afterMs: 2000 }, { type: 'restart', inMs: 20_000, afterMs: 0 }, { type: 'update', afterMs: 2000 }],
  },
  'a restart at a full cap leaves the only pod that serves': {
    setup: { replicas: 1, steps: [{ setHeaderRoute: HEADER_ROUTE }, { pause: {} }], tuning: { maxSurge: 1, dynamicStableScale: true }, routers: ['alb'], finish: true },
    history: [{ type: 'update', afterMs: 0 }, { type: 'restart', inMs: 0, afterMs: 30_000 }],
  },
  "the active Service's first hash waits for N pods in a migration": {
    setup: { replicas: 2, steps: [], tuning: { maxSurge: 0 }, routers: [], responseMs: 20, coldStart: true, blueGreen: { maxUnavailable: '100%' }, canaryFirst: true, workload: { replicas: 4, scaleDown: 'progressively' } },
    history: [{ type: 'update', afterMs: 6321, afterWrites: 7 }, { type: 'change-strategy', afterMs: 382 }],
  },
  'a restart leaves the last pod of a stable that an update has shrunk': {
    setup: { replicas: 2, steps: [], tuning: { maxSurge: 0, maxUnavailable: '100%', dynamicStableScale: true }, routers: ['nginx'] },
    history: [{ type: 'update', afterMs: 9911 }, { type: 'restart', inMs: 0, afterMs: 0 }],
  },
  'an unhealthy stable does not yield to pinned pods, which are outside the cap': {
    setup: { replicas: 7, steps: [{ setCanaryScale: { weight: 50 } }, { pause: {} }], tuning: { maxSurge: 1, maxUnavailable: 2, dynamicStableScale: true }, routers: ['istio-hosts'], podStartMs: 15_000, coldStart: true },
    history: [{ type: 'update', afterMs: 2219 }],
  },
  'an aborted rollback gets a whole abort delay': {
    setup: { replicas: 1, steps: [], tuning: {}, routers: [], progressDeadlineSeconds: 30, progressDeadlineAbort: true, responseMs: 20, blueGreen: {} },
    history: [{ type: 'update', afterMs: 10_698 }, { type: 'rollback', afterMs: 19_065 }, { type: 'crash', forMs: 72_333, afterMs: 40 }],
  },
  'a full promotion that ends an abort in one pass is a new attempt': {
    setup: { replicas: 0, steps: [{ pause: {} }], tuning: {}, routers: [] },
    history: [{ type: 'update', afterMs: 26_746 }, { type: 'abort', afterMs: 0 }, { type: 'promote-full', afterMs: 34 }],
  },
  'a restart does not keep pods from being scaled to zero': {
    setup: { replicas: 2, steps: [], tuning: { maxSurge: '10%', dynamicStableScale: true }, routers: ['nginx'] },
    history: [{ type: 'restart', inMs: 0, afterMs: 49_201 }, { type: 'scale', replicas: 0, afterMs: 14_125, afterWrites: 4 }],
  },
  "a leader that has not seen the workload's latest template does not undo it": {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['alb'], workload: { replicas: 7, scaleDown: 'onsuccess', sizesRollout: true } },
    history: [{ type: 'update', afterMs: 7235 }, { type: 'stale-cache', kinds: 'Deployment', byMs: 3475, forMs: 6526, afterMs: 10_153, afterWrites: 7 }, { type: 'return-to-stable', afterMs: 2834 }, { type: 'two-leaders', forMs: 76_782, afterMs: 76 }],
  },
  'a failed write does not keep the stable from being adopted': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [] },
    history: [{ type: 'lost-response', kinds: 'ReplicaSet', forMs: 48_628, afterMs: 1879 }, { type: 'update', afterMs: 33_136 }, { type: 'orphan', afterMs: 2739 }],
  },
  'a restart does not end before a pod that was created just before it has been seen': {
    setup: { replicas: 1, steps: [{ setWeight: 100 }, { pause: {} }], tuning: { maxUnavailable: 1 }, routers: [], podStartMs: 200, watchMs: 40 },
    history: [{ type: 'restart', inMs: 1000, afterMs: 1382 }, { type: 'pod-death', side: 'current', percent: 100, afterMs: 1619, afterWrites: 1 }, { type: 'update', afterMs: 24 }, { type: 'crash', forMs: 102, afterMs: 341, afterWrites: 1 }],
  },
  'a watch on pods that lags hides no progress from the deadline': {
    setup: { replicas: 1, steps: [], tuning: {}, routers: ['istio-subsets'], progressDeadlineSeconds: 60 },
    history: [{ type: 'update', afterMs: 470 }, { type: 'restart', inMs: 1000, blockedMs: 15_000, afterMs: 0 }, { type: 'stale-cache', kinds: 'Pod', byMs: 57_090, forMs: 101_813, afterMs: 0 }],
  },
  'taking out a blue-green pause passes nothing under spec.paused': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], blueGreen: { autoPromotionSeconds: 10 } },
    history: [{ type: 'update', afterMs: 0 }, { type: 'pause', afterMs: 20_616, afterWrites: 7 }, { type: 'edit-blue-green', blueGreen: {}, afterMs: 8816 }],
  },
  'a stable that both backends lead to takes back from an experiment only the traffic that it has the pods for': {
    setup: { replicas: 2, steps: [{ experiment: { templates: [{ name: 'stable', specRef: 'stable', weight: 10 }, { name: 'canary', specRef: 'canary', weight: 10 }], duration: '1m', scaleDownDelaySeconds: 0 } }], tuning: {}, routers: ['gateway'], watchMs: 10, checks: {} },
    history: [{ type: 'update', afterMs: 3561 }, { type: 'promote', afterMs: 10_299 }, { type: 'scale', replicas: 4, afterMs: 0 }],
  },
  'a router that comes back into the spec is rid of the experiment backends that it had': {
    setup: { replicas: 2, steps: [{ experiment: { templates: [{ name: 'canary', specRef: 'canary', weight: 10 }], duration: '1m' } }], tuning: {}, routers: ['istio-hosts'], settleSeconds: 1, blueGreen: {}, canaryFirst: true, checks: {} },
    history: [{ type: 'update', afterMs: 6625 }, { type: 'change-strategy', afterMs: 5000 }, { type: 'change-strategy', afterMs: 66_703 }],
  },
  'a restart finds room where a pin asks for fewer pods than must stay available': {
    setup: { replicas: 4, steps: [{ setWeight: 99 }, { setCanaryScale: { replicas: 1 } }, { pause: {} }], tuning: { maxSurge: '100%', dynamicStableScale: true }, routers: ['ambassador'] },
    history: [{ type: 'update', afterMs: 0 }, { type: 'restart', inMs: 0, afterMs: 125 }],
  },
  'no unit of weight moves ahead of its pods while the cap has room for them': {
    setup: { replicas: 6, steps: [{ setWeight: 48 }], tuning: { maxSurge: '100%', dynamicStableScale: true }, routers: ['istio-hosts'], pingPong: true, settleSeconds: 1, podStartMs: 15_000, coldStart: true },
    history: [{ type: 'update', afterMs: 11_584 }],
  },
  'a capped canary that waits for its first measurement keeps a pod, and retreats round a stray Ingress': {
    setup: { replicas: 2, steps: [], tuning: { maxSurge: 0, dynamicStableScale: true }, routers: ['nginx'], checks: { background: 'endless' } },
    history: [{ type: 'silent-metrics', forMs: 240_000, afterMs: 0 }, { type: 'update', afterMs: 0 }, { type: 'never-start', side: 'stable', running: false, afterMs: 69_537 }, { type: 'renamed-backends', nth: 0, forMs: 48_708, afterMs: 22_238, afterWrites: 2 }, { type: 'update-and-abort', afterMs: 50 }],
  },
  'an Experiment keeps its pods when the router that leads to them leaves the spec': {
    setup: { replicas: 2, steps: [{ experiment: { templates: [{ name: 'stable', specRef: 'stable', weight: 25, service: { name: 'arm-stable' } }, { name: 'canary', specRef: 'canary', weight: 25 }], duration: '20s', scaleDownDelaySeconds: 2 } }], tuning: {}, routers: ['alb'], settleSeconds: 1, blueGreen: {}, canaryFirst: true, checks: {} },
    history: [{ type: 'update', afterMs: 78 }, { type: 'never-start', side: 'stable', running: true, afterMs: 3006 }, { type: 'change-strategy', afterMs: 67_902, afterWrites: 7 }, { type: 'change-strategy', afterMs: 4771, afterWrites: 7 }],
  },
  'a route that a sync resets as it leaves the spec is given time to settle': {
    setup: { replicas: 1, steps: [{ setWeight: 100 }, { pause: { duration: 10 } }], tuning: { dynamicStableScale: true }, routers: ['istio-hosts'], settleSeconds: 1 },
    history: [{ type: 'update', afterMs: 107 }, { type: 'drop-route', afterMs: 8618 }, { type: 'sync', kinds: 'all', replace: false, afterMs: 1676, afterWrites: 4 }],
  },
  'a Service that is no longer named may be released as its Rollout is orphaned': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['traefik'], blueGreen: {} },
    history: [{ type: 'change-strategy', afterMs: 197 }, { type: 'orphaning', forMs: 2054, afterMs: 22_862, afterWrites: 2 }],
  },
  'a DestinationRule keeps its hashes while its route is leaving the spec': {
    setup: { replicas: 1, steps: [], tuning: { maxSurge: 0, dynamicStableScale: true }, routers: ['istio-subsets'], podStartMs: 8000 },
    history: [{ type: 'update', afterMs: 9379 }, { type: 'update', afterMs: 17_115 }, { type: 'scale', replicas: 2, afterMs: 7505 }, { type: 'drop-route', afterMs: 3973, afterWrites: 1 }],
  },
  'subsets that are mended settle before they get traffic': {
    setup: { replicas: 2, steps: [{ setHeaderRoute: { name: 'by-header', match: [{ headerName: 'canary', headerValue: { exact: 'yes' } }] } }, { pause: { duration: 10 } }], tuning: {}, routers: ['istio-subsets'] },
    history: [{ type: 'update', afterMs: 377 }, { type: 'renamed-backends', nth: 1, forMs: 19_019, stays: true, afterMs: 17_810 }],
  },
  'a paused Rollout that is created again without ReplicaSets starts no pod': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [] },
    history: [{ type: 'pause', afterMs: 175 }, { type: 'restore', forMs: 242, afterMs: 708 }, { type: 'orphaning', forMs: 2438, afterMs: 900, afterWrites: 1 }],
  },
  'a restored AnalysisRun is run by its own shard until it is adopted': {
    setup: { replicas: 2, steps: [{ experiment: { templates: [{ name: 'stable', specRef: 'stable', weight: 500 }, { name: 'canary', specRef: 'canary', weight: 500 }], duration: '1m', analyses: [{ name: 'health', templateName: 'counted', requiredForCompletion: true }] } }], tuning: {}, routers: ['gateway'], maxTrafficWeight: 1000, checks: {}, shards: { count: 3, processes: 2 } },
    history: [{ type: 'update', afterMs: 3824 }, { type: 'restore', forMs: 5000, afterMs: 6661 }],
  },
  "a deleted Rollout's last ReplicaSet gives the next one's first revision another hash": {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], coldStart: true },
    history: [{ type: 'orphaning', forMs: 16, afterMs: 5828, afterWrites: 1 }],
  },
  'a route that cannot be listed does not leave the spec with its traffic': {
    setup: { replicas: 1, steps: [], tuning: {}, routers: ['istio-hosts'], blueGreen: {}, canaryFirst: true },
    history: [{ type: 'update', afterMs: 2496 }, { type: 'server-error', kinds: 'routers', forMs: 31_806, afterMs: 5812 }, { type: 'crash', forMs: 179, afterMs: 40_619 }, { type: 'change-strategy', afterMs: 0 }, { type: 'server-error', kinds: 'routers', forMs: 62_724, afterMs: 0 }],
  },
  'a route that has just been rewritten settles before it leaves the spec': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['gateway'], pingPong: true, confirms: true, blueGreen: {}, canaryFirst: true },
    history: [{ type: 'renamed-backends', nth: 3, forMs: 3129, afterMs: 61_851, afterWrites: 2 }, { type: 'change-strategy', afterMs: 0 }],
  },
  'no Service is re-pointed while a deleted route may still be in use': {
    setup: { replicas: 2, steps: [], tuning: { maxSurge: '50%', dynamicStableScale: true }, routers: ['alb'], settleSeconds: 20, responseMs: 20, coldStart: true },
    history: [{ type: 'update', afterMs: 199, afterWrites: 4 }, { type: 'edit-steps', steps: [{ setCanaryScale: { matchTrafficWeight: true } }], afterMs: 56_833 }, { type: 'missing-object', kinds: 'routers', nth: 3, forMs: 86_026, stays: true, afterMs: 3409 }],
  },
  'a restored Service settles before it gets traffic': {
    setup: { replicas: 2, steps: [{ plugin: { name: 'test/scripted', config: { calls: 3 } } }, { pause: { duration: 10 } }, { setWeight: 50 }], tuning: {}, routers: ['openshift'] },
    history: [{ type: 'update', afterMs: 60_350 }, { type: 'bad-plugin', trouble: 'throws', forMs: 34_594, afterMs: 4821 }, { type: 'restore', forMs: 348, afterMs: 66_466 }],
  },
  'a load balancer is not asked about an Ingress that is gone': {
    setup: { replicas: 2, steps: [{ setWeight: 75 }, { setWeight: 50 }], tuning: {}, routers: ['alb'], confirms: true, podStartMs: 8000 },
    history: [{ type: 'update', afterMs: 87 }, { type: 'missing-object', kinds: 'routers', nth: 2, forMs: 55_784, afterMs: 19_984 }, { type: 'promote', afterMs: 155 }],
  },
  'a workload that changes twice under a fault starts an update once that is mended': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['gateway'], workload: { replicas: 9, scaleDown: 'never', sizesRollout: true } },
    history: [{ type: 'update', afterMs: 2135 }, { type: 'stray-label', nth: 0, forMs: 52_014, stays: true, afterMs: 140 }, { type: 'return-to-stable', afterMs: 776 }, { type: 'rollback', skip: 2, afterMs: 1953 }],
  },
  'a process that is frozen in the middle of a pass finishes it': {
    setup: { replicas: 1, steps: [{ setWeight: 45 }, { pause: {} }, { setMirrorRoute: { name: 'mirror', match: [{ path: { prefix: '/' } }] } }, { setWeight: 40 }], tuning: { maxUnavailable: 1, minPodsPerReplicaSet: 2, scaleDownDelaySeconds: 2, scaleDownDelayRevisionLimit: 1, abortScaleDownDelaySeconds: 0 }, routers: ['istio-subsets'], settleSeconds: 20, progressDeadlineSeconds: 120, minReadySeconds: 3, podStartMs: 15_000, responseMs: 2, shards: { count: 4, processes: 2 } },
    history: [{ type: 'update', afterMs: 0 }, { type: 'frozen-holder', forMs: 15_154, afterMs: 49_190, afterWrites: 10 }, { type: 'abort', afterMs: 12_026 }, { type: 'resume', afterMs: 37_200, afterWrites: 10 }, { type: 'update', afterMs: 428 }, { type: 'promote', afterMs: 183 }, { type: 'scale', replicas: 1, afterMs: 1863 }, { type: 'scale', replicas: 6, afterMs: 6705, afterWrites: 1 }, { type: 'abort', afterMs: 0 }, { type: 'frozen-holder', forMs: 25_213, afterMs: 34_363, afterWrites: 3 }, { type: 'resume', afterMs: 70_886 }, { type: 'stopped-holder', forMs: 15_586, afterMs: 51_175, afterWrites: 7 }, { type: 'update', afterMs: 70_894, afterWrites: 2 }, { type: 'dropped-watch', kinds: 'Lease', forMs: 80_545, afterMs: 3102 }, { type: 'return-to-stable', afterMs: 0 }, { type: 'promote', afterMs: 9545 }],
  },
  'a capped canary retreats round a Mapping that leads elsewhere': {
    setup: { replicas: 3, steps: [], tuning: { maxSurge: '25%', dynamicStableScale: true }, routers: ['ambassador'], settleSeconds: 1 },
    history: [{ type: 'update', afterMs: 2816 }, { type: 'renamed-backends', nth: 2, forMs: 74_480, stays: true, afterMs: 7326 }, { type: 'update-and-abort', afterMs: 1069 }],
  },
  'an analysis that was begun for a deleted Rollout is run again': {
    setup: { replicas: 1, steps: [{ analysis: { templates: [{ templateName: 'once' }] } }], tuning: {}, routers: [], responseMs: 2, checks: {} },
    history: [{ type: 'update', afterMs: 9953 }, { type: 'orphaning', forMs: 0, afterMs: 3324, afterWrites: 2 }],
  },
  'a stable without available pods makes room when a return to it leaves sizes over the cap': {
    setup: { replicas: 2, steps: [{ setCanaryScale: { weight: 87 } }, { pause: { duration: '1m' } }], tuning: { maxSurge: 1, dynamicStableScale: true }, routers: ['traefik'] },
    history: [{ type: 'never-start', side: 'stable', running: true, afterMs: 22_143 }, { type: 'update', afterMs: 68_416 }, { type: 'rollback', skip: 1, afterMs: 28_537 }],
  },
  'a deleted route sends nothing beside one that is left': {
    setup: { replicas: 2, steps: [{ setWeight: 86 }, { pause: { duration: '1m' } }], tuning: { dynamicStableScale: true }, routers: ['nginx', 'traefik'], checks: {} },
    history: [{ type: 'update', afterMs: 16_038 }, { type: 'update', afterMs: 31_077 }, { type: 'terminate', afterMs: 10_343 }, { type: 'bad-metrics', trouble: 'bad', forMs: 31_300, afterMs: 17_039, afterWrites: 4 }, { type: 'missing-object', kinds: 'routers', nth: 3, forMs: 10_118, afterMs: 0 }],
  },
  'a lost status is not made anew from a stable that only the cache still has': {
    setup: { replicas: 2, steps: [], tuning: { maxSurge: '50%', dynamicStableScale: true }, routers: ['traefik'], progressDeadlineSeconds: 30, progressDeadlineAbort: true },
    history: [{ type: 'stale-cache', kinds: 'ReplicaSet', byMs: 57_176, forMs: 58_973, afterMs: 67_395 }, { type: 'update', afterMs: 56 }, { type: 'deleted-replica-set', side: 'stable', afterMs: 113 }, { type: 'lost-status', afterMs: 133 }],
  },
  'a stable that is created again gets the pod that its router needs': {
    setup: { replicas: 2, steps: [{ setWeight: 100 }, { pause: {} }], tuning: {}, routers: ['traefik'] },
    history: [{ type: 'update', afterMs: 18_729 }, { type: 'edit-tuning', tuning: { dynamicStableScale: true }, afterMs: 1408 }, { type: 'deleted-replica-set', side: 'stable', afterMs: 8165 }],
  },
  'a route that is mended settles before the stable shrinks': {
    setup: { replicas: 2, steps: [{ setWeight: 75 }, { pause: {} }], tuning: { dynamicStableScale: true }, routers: ['istio-hosts'] },
    history: [{ type: 'update', afterMs: 54_069 }, { type: 'renamed-backends', nth: 2, forMs: 742, afterMs: 192_436 }],
  },
  'a route whose stable subset is gone is left as it is': {
    setup: { replicas: 2, steps: [{ plugin: { name: 'test/scripted', config: { calls: 12 } } }], tuning: {}, routers: ['istio-subsets'], blueGreen: {}, canaryFirst: true },
    history: [{ type: 'update', afterMs: 562 }, { type: 'renamed-backends', nth: 1, forMs: 3513, afterMs: 64_614 }, { type: 'change-strategy', afterMs: 406 }],
  },
  'a restore forgets a route that was leaving, and keeps the pods that it leads to': {
    setup: { replicas: 2, steps: [{ experiment: { templates: [{ name: 'canary', specRef: 'canary', weight: 50 }], duration: '20s', scaleDownDelaySeconds: 0 } }], tuning: {}, routers: ['istio-hosts'], podStartMs: 15_000, checks: {} },
    history: [{ type: 'update', afterMs: 6660 }, { type: 'drop-route', afterMs: 39_871 }, { type: 'restore', forMs: 5000, afterMs: 18 }],
  },
  'a slow eviction takes no pod that has become available meanwhile': {
    setup: { replicas: 1, steps: [], tuning: { maxSurge: 1, dynamicStableScale: true }, routers: ['istio-hosts'], minReadySeconds: 3, coldStart: true, workload: { replicas: 3, scaleDown: 'never', sizesRollout: true } },
    history: [{ type: 'slow-write', kinds: 'Pod', byMs: 4169, forMs: 68_292, afterMs: 2186 }, { type: 'restart', inMs: 0, afterMs: 0 }],
  },
  'a template that waits under two faults starts when both are mended': {
    setup: { replicas: 2, steps: [{ analysis: { templates: [{ templateName: 'counted' }] } }], tuning: {}, routers: ['ambassador'], checks: {} },
    history: [{ type: 'missing-object', kinds: 'AnalysisTemplate', nth: 0, forMs: 4536, afterMs: 60_311 }, { type: 'missing-object', kinds: 'Service', nth: 3, forMs: 64_143, stays: true, afterMs: 762 }, { type: 'update-and-abort', afterMs: 151 }, { type: 'missing-object', kinds: 'AnalysisTemplate', nth: 2, forMs: 463, afterMs: 78 }],
  },
  'a fast rollback that loses its status is still one': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], blueGreen: {}, rollbackWindow: 3 },
    history: [{ type: 'update', afterMs: 0 }, { type: 'rollback', skip: 1, afterMs: 1298 }, { type: 'orphaning', forMs: 67_430, afterMs: 33_887, afterWrites: 1 }],
  },
  'a restart takes no room from a retreat round a broken route': {
    setup: { replicas: 1, steps: [], tuning: { maxSurge: '25%', dynamicStableScale: true }, routers: ['nginx'], maxTrafficWeight: 1000 },
    history: [{ type: 'restart', inMs: 20_000, afterMs: 26_635 }, { type: 'update', afterMs: 11_202 }, { type: 'renamed-backends', nth: 2, forMs: 69_062, stays: true, afterMs: 1341 }, { type: 'abort', afterMs: 8094 }],
  },
  'a late promote that names an earlier step runs the experiment again': {
    setup: { replicas: 2, steps: [{ setWeight: 90 }, { setWeight: 50 }, { experiment: { templates: [{ name: 'canary', specRef: 'canary', weight: 5, service: { name: 'arm-canary' } }], duration: '1m' } }], tuning: {}, routers: ['alb'], settleSeconds: 0, checks: {} },
    history: [{ type: 'update', afterMs: 4245 }, { type: 'late-command', command: 'promote', by: 'plugin', byMs: 20_849, afterMs: 96 }],
  },
  "a pod that the watch brings late loses its role's metadata too": {
    setup: { replicas: 1, steps: [], tuning: {}, routers: ['smi'], watchMs: 40, additions: { canary: { labels: { canary: 'yes' }, annotations: { role: 'canary' } } } },
    history: [{ type: 'update', afterMs: 88_823 }, { type: 'deleted-replica-set', side: 'stable', afterMs: 4744, afterWrites: 2 }, { type: 'edit-additions', additions: { antiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: { weight: 10 } } }, afterMs: 9132, afterWrites: 5 }],
  },
  'a Mapping that is collected after its original settles with that': {
    setup: { replicas: 3, steps: [{ setWeight: 75 }, { analysis: { templates: [{ templateName: 'counted' }] } }], tuning: { maxSurge: 1, dynamicStableScale: true }, routers: ['ambassador'], checks: {} },
    history: [{ type: 'update', afterMs: 0 }, { type: 'update', afterMs: 40_346 }, { type: 'sync', kinds: 'Service', replace: true, afterMs: 21_830, afterWrites: 2 }, { type: 'missing-object', kinds: 'routers', nth: 0, forMs: 43_881, afterMs: 107 }],
  },
  'a pause does not count toward the deadline of a route that is leaving': {
    setup: { replicas: 1, steps: [{ setWeight: 50 }, { pause: {} }], tuning: {}, routers: ['openshift'], settleSeconds: 0, progressDeadlineSeconds: 30, responseMs: 20, checks: {} },
    history: [{ type: 'update', afterMs: 0 }, { type: 'drop-route', afterMs: 31_776 }, { type: 'promote', afterMs: 16 }],
  },
  'an inconclusive pause does not count toward the deadline after a route has left': {
    setup: { replicas: 1, steps: [{ plugin: { name: 'test/scripted', config: { calls: 12 } } }], tuning: {}, routers: ['alb'], progressDeadlineSeconds: 30, checks: { background: 'endless' } },
    history: [{ type: 'bad-metrics', trouble: 'unclear', forMs: 38_096, afterMs: 141 }, { type: 'update', afterMs: 34_755 }, { type: 'drop-route', afterMs: 28_398 }, { type: 'promote', afterMs: 1986, afterWrites: 1 }],
  },
  'a retreat round a broken route that is leaving may exceed the surge': {
    setup: { replicas: 3, steps: [{ setWeight: 90 }, { pause: {} }], tuning: { maxSurge: 1, dynamicStableScale: true }, routers: ['nginx'] },
    history: [{ type: 'update', afterMs: 10_774 }, { type: 'drop-route', afterMs: 36_166 }, { type: 'renamed-backends', nth: 1, forMs: 69_756, stays: true, afterMs: 25_939, afterWrites: 5 }, { type: 'abort', afterMs: 3543 }],
  },
  "a route of Serin's own that is deleted as it leaves the spec gets its settle time": {
    setup: { replicas: 2, steps: [{ setWeight: 83 }, { pause: {} }], tuning: {}, routers: ['smi'] },
    history: [{ type: 'update', afterMs: 2567 }, { type: 'drop-route', afterMs: 26_344 }, { type: 'deleted-own-route', afterMs: 4844 }],
  },
  'a copy of a Mapping that goes with its original as it leaves the spec gets its settle time': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['ambassador'] },
    history: [{ type: 'update', afterMs: 5965 }, { type: 'drop-route', afterMs: 18_520 }, { type: 'missing-object', kinds: 'routers', nth: 0, forMs: 1648, afterMs: 1562, afterWrites: 1 }],
  },
  'a deleted stable gets its pods on a return to it under an invalid spec, with no other revision left': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], responseMs: 20, shards: { count: 4, processes: 2 } },
    history: [{ type: 'update', afterMs: 172 }, { type: 'killed-holder', forMs: 32_972, afterMs: 12 }, { type: 'deleted-replica-set', side: 'stable', afterMs: 0 }, { type: 'invalid-edit', part: 'step', forMs: 64_158, stays: true, afterMs: 167 }, { type: 'return-to-stable', afterMs: 173 }],
  },
  "a restart's extra pods take none that the canary's traffic needs": {
    setup: { replicas: 3, steps: [{ setWeight: 90 }, { setWeight: 10 }, { pause: {} }], tuning: { maxSurge: '50%', dynamicStableScale: true }, routers: ['smi'], settleSeconds: 20, progressDeadlineSeconds: 60 },
    history: [{ type: 'update', afterMs: 105 }, { type: 'restart', inMs: 0, afterMs: 28_017, afterWrites: 1 }],
  },
  'a pass that a restore of etcd cuts short is no error': {
    setup: { replicas: 1, steps: [], tuning: {}, routers: ['nginx'], responseMs: 20, blueGreen: {}, canaryFirst: true },
    history: [{ type: 'change-strategy', afterMs: 136 }, { type: 'etcd-snapshot', afterMs: 63 }, { type: 'etcd-restore', apiServer: 'restarted', overtaken: true, afterMs: 59_286, afterWrites: 7 }],
  },
  'an answer from before a restore of etcd does not outrank the list that follows': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['openshift'], rate: { qps: 10, burst: 2 } },
    history: [{ type: 'etcd-snapshot', afterMs: 18_046 }, { type: 'update', afterMs: 123 }, { type: 'etcd-restore', apiServer: 'restarted', afterMs: 9129, afterWrites: 2 }, { type: 'update-and-abort', afterMs: 0 }],
  },
  'an update that begins before a restore of etcd is known goes on under its analysis': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['openshift'], checks: { background: 'counted' } },
    history: [{ type: 'etcd-snapshot', afterMs: 5990 }, { type: 'update', afterMs: 4 }, { type: 'etcd-restore', apiServer: 'running', overtaken: true, afterMs: 524 }, { type: 'update', afterMs: 160 }],
  },
  'a Rollout that a restore of etcd brings back under an open watch keeps its stable': {
    setup: { replicas: 0, steps: [], tuning: {}, routers: ['istio-subsets'] },
    history: [{ type: 'etcd-snapshot', afterMs: 15_188 }, { type: 'orphaning', forMs: 328, afterMs: 0 }, { type: 'etcd-restore', apiServer: 'running', overtaken: true, afterMs: 1645 }, { type: 'abort', afterMs: 2222 }],
  },
  'a former stable keeps one pod while a stable Service that selects no pods still names it': {
    setup: { replicas: 1, steps: [{ setWeight: 50 }], tuning: {}, routers: [], services: true, namesakes: 1 },
    history: [{ type: 'update', afterMs: 37_830 }, { type: 'update-namesake', nth: 0, afterMs: 126, afterWrites: 3 }, { type: 'stray-label', nth: 0, forMs: 54_479, stays: true, afterMs: 39_022, afterWrites: 10 }],
  },
  'a template that came while a route could not be listed is started once it can': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['smi'] },
    history: [{ type: 'crash', forMs: 19_725, afterMs: 72_924 }, { type: 'server-error', kinds: 'routers', forMs: 89_634, afterMs: 0 }, { type: 'update', afterMs: 0 }],
  },
  'an abort that is found again after the status was lost has a cause': {
    setup: { replicas: 2, steps: [{ pause: {} }], tuning: {}, routers: [] },
    history: [{ type: 'update', afterMs: 0 }, { type: 'abort', afterMs: 5000 }, { type: 'lost-status', afterMs: 1000 }],
  },
  "the guard's pause counts as a wait for a person": {
    setup: { replicas: 2, steps: [{ setWeight: 50 }, { pause: { duration: 60 } }], tuning: {}, routers: [], guard: { action: 'Pause' } },
    history: [{ type: 'crash-loop', side: 'next', runMs: 3000, reason: 'Error', afterMs: 0 }, { type: 'update', afterMs: 0 }],
  },
  'a crash from before a retry is not counted beside the next one': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], blueGreen: { autoPromotionSeconds: 60, previewReplicaCount: 1 }, guard: { restarts: 2 } },
    history: [{ type: 'update', afterMs: 49 }, { type: 'crash-loop', side: 'current', reason: 'Error', runMs: 10_000, afterMs: 13_845 }, { type: 'pod-crash', side: 'current', percent: 1, reason: 'OOMKilled', afterMs: 28_521 }, { type: 'retry', afterMs: 1573 }],
  },
  'a held canary under maxSurge keeps the pod that crashed': {
    setup: { replicas: 1, steps: [{ setWeight: 50 }], tuning: { maxSurge: 2, dynamicStableScale: true }, routers: ['traefik'], settleSeconds: 0, minReadySeconds: 3, podStartMs: 200 },
    history: [{ type: 'crash-loop', side: 'next', reason: 'Error', runMs: 500, afterMs: 0 }, { type: 'update', afterMs: 0 }],
  },
  'so does one that has its pod for a header route': {
    setup: { replicas: 2, steps: [{ setHeaderRoute: HEADER_ROUTE }], tuning: {}, routers: ['gateway'], settleSeconds: 0, minReadySeconds: 3, podStartMs: 200 },
    history: [{ type: 'crash-loop', side: 'next', reason: 'Error', runMs: 500, afterMs: 0 }, { type: 'update', afterMs: 0 }],
  },
  "a Service's pass that began before a restore of etcd goes on beside the Rollout's": {
    setup: { replicas: 0, steps: [], tuning: {}, routers: ['istio-hosts'], responseMs: 20, checks: {} },
    history: [{ type: 'etcd-snapshot', afterMs: 23_872 }, { type: 'restore', forMs: 100, afterMs: 3375 }, { type: 'etcd-restore', apiServer: 'restarted', afterMs: 2230, afterWrites: 1 }],
  },
  'a condition that was sent before the status was lost need not be sent again': {
    setup: { replicas: 0, steps: [{ pause: {} }], tuning: {}, routers: [], notifications: true },
    history: [{ type: 'update', afterMs: 1375 }, { type: 'abort', afterMs: 80_650 }, { type: 'crash', forMs: 16_611, afterMs: 1903, afterWrites: 1 }, { type: 'orphaning', forMs: 100, afterMs: 7345 }],
  },
  "a pending notification goes with a status that gives way to the CRD's default": {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['ambassador'], watchMs: 40, notifications: true },
    history: [{ type: 'bad-receiver', trouble: 'down', forMs: 66_737, afterMs: 0 }, { type: 'update', afterMs: 10_346 }, { type: 'lost-status', afterMs: 10_750 }, { type: 'crash', forMs: 25, afterMs: 0 }],
  },
  'an Ingress that was replaced while it left the spec gets its action back with no settle time': {
    setup: { replicas: 1, steps: [{ setWeight: 90 }, { pause: { duration: '1m' } }], tuning: {}, routers: ['alb'] },
    history: [{ type: 'update', afterMs: 2076 }, { type: 'drop-route', afterMs: 29_911 }, { type: 'sync', kinds: 'all', replace: true, afterMs: 718 }],
  },
  'under a late watch the stable still seems to crash as often': {
    setup: { replicas: 2, steps: [{ setWeight: 50 }, { pause: { duration: 20 } }], tuning: {}, routers: ['istio-subsets'], podStartMs: 8000 },
    history: [{ type: 'crash-loop', side: 'next', reason: 'Error', runMs: 500, afterMs: 0 }, { type: 'update', afterMs: 9628 }, { type: 'edit-guard', guard: { action: 'Pause', restarts: 1, upSeconds: 20 }, afterMs: 185 }, { type: 'lost-response', kinds: 'routers', forMs: 10236, afterMs: 2218 }, { type: 'stale-cache', kinds: 'Pod', byMs: 37867, forMs: 75734, afterMs: 1439 }, { type: 'pod-crash', side: 'stable', percent: 100, reason: 'Error', afterMs: 11880 }, { type: 'pod-crash', side: 'stable', percent: 100, reason: 'Error', afterMs: 9312 }],
  },
  'and for a while after that watch has caught up': {
    setup: { replicas: 4, steps: [{ setWeight: 50 }, { pause: { duration: 60 } }], tuning: {}, routers: ['apisix'] },
    history: [{ type: 'crash-loop', side: 'next', reason: 'Error', runMs: 10000, endsMs: 20000, afterMs: 0 }, { type: 'update', afterMs: 102 }, { type: 'stale-cache', kinds: 'Pod', byMs: 12288, forMs: 24576, afterMs: 1238 }, { type: 'pod-crash', side: 'both', percent: 100, reason: 'Error', afterMs: 4593 }, { type: 'pod-death', side: 'current', percent: 50, afterMs: 4248 }],
  },
  "a second change within the second of Consul's sync is not awaited, whatever its clock says": {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['consul'], confirms: true, settleSeconds: 1 },
    history: [{ type: 'crash', forMs: 1680, afterMs: 24327 }, { type: 'clock-jump', byMs: 9823, afterMs: 809 }, { type: 'update', afterMs: 0 }, { type: 'sync', kinds: 'all', replace: false, afterMs: 56071, afterWrites: 10 }, { type: 'dropped-watch', kinds: 'ReplicaSet', forMs: 6908, afterMs: 0 }, { type: 'return-to-stable', afterMs: 2188, afterWrites: 7 }],
  },
  'a changed write is sent afresh once a broken route has been mended': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['nginx'] },
    history: [{ type: 'capping-webhook', forMs: 56_208, afterMs: 1784 }, { type: 'update', afterMs: 103 }, { type: 'reboot', side: 'current', percent: 1, afterMs: 3455 }, { type: 'renamed-backends', nth: 2, forMs: 1158, afterMs: 62_948, afterWrites: 3 }],
  },
  'a reboot that no controller saw may count with the crash after it': {
    setup: { replicas: 2, steps: [{ setWeight: 50 }, { pause: {} }], tuning: {}, routers: [] },
    history: [{ type: 'update', afterMs: 0 }, { type: 'pod-crash', side: 'current', percent: 100, reason: 'Error', afterMs: 5000 }, { type: 'crash', forMs: 60_000, afterMs: 5000 }, { type: 'reboot', side: 'current', percent: 100, afterMs: 1000 }, { type: 'pod-crash', side: 'current', percent: 100, reason: 'Error', afterMs: 20_000 }],
  },
  'the stable takes all its pods back at once while its route cannot be listed': {
    setup: { replicas: 2, steps: [], tuning: { maxSurge: 0, dynamicStableScale: true }, routers: ['openshift'] },
    history: [{ type: 'update', afterMs: 1300 }, { type: 'crash-loop', side: 'both', reason: 'OOMKilled', runMs: 40_000, afterMs: 3866 }, { type: 'return-to-stable', afterMs: 6223, afterWrites: 5 }, { type: 'server-error', kinds: 'routers', forMs: 89_839, afterMs: 111 }, { type: 'etcd-snapshot', afterMs: 23_993, afterWrites: 4 }, { type: 'etcd-restore', apiServer: 'restarted', afterMs: 1355 }],
  },
  'a stable in a crash loop is reported by a shard that is never restarted': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], checks: {}, shards: { count: 2, processes: 1 } },
    history: [{ type: 'crash-loop', side: 'both', reason: 'Error', runMs: 10_000, afterMs: 1890 }],
  },
  'a crash that the watch brings only after the status was lost still counts': {
    setup: { replicas: 2, steps: [{ setWeight: 10 }, { pause: { duration: 20 } }], tuning: {}, routers: [] },
    history: [{ type: 'update', afterMs: 7514 }, { type: 'dropped-watch', kinds: 'Pod', forMs: 25_863, afterMs: 1441 }, { type: 'pod-crash', side: 'current', percent: 1, reason: 'Error', afterMs: 1957 }, { type: 'lost-status', afterMs: 8290 }],
  },
  'a fast rollback in the middle of an update watches the pods that it switches to': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], blueGreen: { autoPromotionEnabled: false }, checks: {} },
    history: [{ type: 'update', afterMs: 0 }, { type: 'pod-crash', side: 'stable', percent: 1, reason: 'Error', afterMs: 900 }, { type: 'promote-full', afterMs: 1000 }, { type: 'update', afterMs: 2118 }, { type: 'rollback', skip: 2, afterMs: 4571 }],
  },
  'a Deployment that is restored before its Rollout keeps its candidate held': {
    setup: { replicas: 1, steps: [], tuning: {}, routers: [], inPlace: {} },
    history: [{ type: 'update', afterMs: 161 }, { type: 'restore', forMs: 100, afterMs: 35 }],
  },
  'Serin and Kubernetes soon stop undoing each other when the policies go': {
    setup: { replicas: 2, steps: [{ pause: {} }], tuning: {}, routers: [], inPlace: {} },
    history: [{ type: 'policy-gap', forMs: 52_591, afterMs: 7092 }, { type: 'update', afterMs: 0 }],
  },
  'a second ReplicaSet for the template carries the same update on': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['ambassador'], responseMs: 20, inPlace: {} },
    history: [{ type: 'update', afterMs: 7676 }, { type: 'policy-gap', forMs: 107, afterMs: 0 }],
  },
  'the stable Service keeps its hash when a Rollout in place vanishes in mid-update': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['apisix'], inPlace: {} },
    history: [{ type: 'update', afterMs: 571 }, { type: 'orphaning', forMs: 20_000, afterMs: 8036 }],
  },
  "a candidate does not satisfy Helm while the Deployment's status cannot be written": {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], inPlace: { helm: true } },
    history: [{ type: 'conflict', kinds: 'Deployment', forMs: 33_545, afterMs: 97 }, { type: 'update', afterMs: 2191 }],
  },
  'nor does an aborted one whose pods get ready as they go': {
    setup: { replicas: 3, steps: [{ setWeight: 50 }], tuning: { maxUnavailable: '50%' }, routers: [], inPlace: { annotated: true, helm: true } },
    history: [{ type: 'crash-loop', side: 'next', reason: 'OOMKilled', runMs: 10_000, afterMs: 0 }, { type: 'update', afterMs: 2088 }],
  },
  "a Deployment does not adopt a restored Experiment's pods": {
    setup: { replicas: 2, steps: [{ experiment: { templates: [{ name: 'stable', specRef: 'stable' }], duration: '20s' } }], tuning: {}, routers: [], checks: {}, finish: true, inPlace: {} },
    history: [{ type: 'update', afterMs: 166 }, { type: 'restore', forMs: 478, afterMs: 5000 }],
  },
  'crashing pods give the stable their room when a capped route leaves the spec': {
    setup: { replicas: 2, steps: [], tuning: { dynamicStableScale: true }, routers: ['istio-subsets'], blueGreen: {}, canaryFirst: true, checks: {}, inPlace: {} },
    history: [{ type: 'crash-loop', side: 'next', reason: 'Error', runMs: 10_000, afterMs: 0 }, { type: 'update', afterMs: 31_588 }, { type: 'edit-guard', guard: { action: 'Pause', upSeconds: 20 }, afterMs: 9941 }, { type: 'scale', replicas: 9, afterMs: 0 }, { type: 'change-strategy', afterMs: 83_897, afterWrites: 2 }],
  },
  'an empty ReplicaSet does not satisfy Helm where every pod may be unavailable': {
    setup: { replicas: 1, steps: [{ setWeight: 50 }], tuning: { maxSurge: 0 }, routers: [], responseMs: 20, inPlace: { annotated: true, helm: true } },
    history: [{ type: 'update', afterMs: 4558 }],
  },
  'a Rollout that is created again does not restart an aborted template that only a stale Deployment has': {
    setup: { replicas: 2, steps: [{ setWeight: 50 }, { pause: {} }], tuning: {}, routers: [], inPlace: {} },
    history: [{ type: 'update', afterMs: 185 }, { type: 'stale-cache', kinds: 'Deployment', byMs: 66_891, forMs: 133_782, afterMs: 32 }, { type: 'delete-rollout', forMs: 33_418, afterMs: 9892 }, { type: 'return-to-stable', afterMs: 5000 }],
  },
  'an abort of a change that is taken back before it starts does not restart the deadline': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['ambassador'], minReadySeconds: 10, config: { configMaps: 'Snapshot', settleSeconds: 1 } },
    history: [{ type: 'edit-config', nth: 0, afterMs: 19_847 }, { type: 'crash-loop', side: 'stable', reason: 'Error', runMs: 10_000, afterMs: 13_436 }, { type: 'undo', skip: 0, afterMs: 2201 }, { type: 'edit-config', nth: 0, afterMs: 2350 }, { type: 'abort', afterMs: 5 }, { type: 'return-to-stable', afterMs: 216 }],
  },
  'a ReplicaSet that is on its way when snapshots are switched on gets its copies afterwards': {
    setup: { replicas: 1, steps: [], tuning: {}, routers: ['contour'], responseMs: 20, checks: {}, config: { configMaps: 'Live', settleSeconds: 0 } },
    history: [{ type: 'update', afterMs: 83_493 }, { type: 'switch-config', config: { configMaps: 'Snapshot', secrets: 'Snapshot', settleSeconds: 0 }, afterMs: 15_507, afterWrites: 1 }, { type: 'two-leaders', forMs: 16_576, afterMs: 0 }],
  },
  'a crashed pod that a restore of etcd leaves to an empty ReplicaSet holds the update once that grows': {
    setup: { replicas: 2, steps: [{ plugin: { name: 'test/scripted', config: { calls: 3 } } }], tuning: {}, routers: ['consul'], checks: {} },
    history: [{ type: 'update', afterMs: 24_192 }, { type: 'etcd-snapshot', afterMs: 6269 }, { type: 'pod-crash', side: 'current', percent: 1, reason: 'Error', afterMs: 16_122 }, { type: 'etcd-restore', apiServer: 'restarted', afterMs: 20 }],
  },
  'a neighbour that a restore of etcd leaves without its first ReplicaSet says that its stable is lost': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], coldStart: true, neighbours: 7, rate: { qps: 20, burst: 10 } },
    history: [{ type: 'etcd-snapshot', afterMs: 512 }, { type: 'etcd-restore', apiServer: 'restarted', overtaken: true, afterMs: 1596 }, { type: 'update-neighbours', afterMs: 640 }],
  },
  "a deletion that follows other namespaces' writes is unknown to a pass that began before it": {
    setup: { replicas: 2, steps: [{ pause: { duration: 20 } }], tuning: {}, routers: ['apisix'], neighbours: 7, rate: { qps: 20, burst: 10 } },
    history: [{ type: 'update', afterMs: 1186 }, { type: 'crash', forMs: 16_629, afterMs: 29_746 }, { type: 'update-neighbours', afterMs: 21_521 }, { type: 'update-and-abort', afterMs: 0 }, { type: 'deleted-replica-set', side: 'stable', afterMs: 275 }],
  },
  'a generated Rollout that gets its finalizer just before it is deleted stays in sight': {
    setup: { replicas: 5, steps: [], tuning: {}, routers: [], podOwner: { kind: 'DaemonSet', annotated: true, shutdownMs: 8000 }, minReadySeconds: 5, podStartMs: 5000, responseMs: 20, watchMs: 1000 },
    history: [{ type: 'update', afterMs: 2466 }, { type: 'promote', afterMs: 6035, afterWrites: 3 }, { type: 'hand-back', afterMs: 696 }, { type: 'abort', afterMs: 845 }],
  },
  'a pod that is stopping on a tainted node does not stand in for one that is missing on another': {
    setup: { replicas: 3, steps: [], tuning: {}, routers: [], podOwner: { kind: 'DaemonSet' }, minReadySeconds: 5, coldStart: true },
    history: [{ type: 'update', afterMs: 2859 }, { type: 'stale-cache', kinds: 'all', byMs: 809, forMs: 33_008, afterMs: 8802 }, { type: 'pod-death', side: 'stable', percent: 100, afterMs: 0 }, { type: 'node-taint', nth: 2, forMs: 10_376, afterMs: 58 }],
  },
  'a generated Rollout that is deleted before its finalizer has gone still gets its last pass': {
    setup: { replicas: 2, steps: [{ setWeight: 0 }, { pause: { duration: '5s' } }], tuning: {}, routers: [], podOwner: { kind: 'DaemonSet', annotated: true }, responseMs: 20 },
    history: [{ type: 'update', afterMs: 91 }, { type: 'hand-back', afterMs: 3459 }],
  },
  'a StatefulSet that is created again over its pods downgrades none under Hold': {
    setup: { replicas: 5, steps: [], tuning: {}, routers: [], podOwner: { kind: 'StatefulSet', holds: true } },
    history: [{ type: 'update', afterMs: 26 }, { type: 'orphaned-pods', forMs: 145, afterMs: 10_084 }],
  },
  "a DaemonSet's status that is out of date promotes nothing": {
    setup: { replicas: 0, steps: [], tuning: {}, routers: [], podOwner: { kind: 'DaemonSet' } },
    history: [{ type: 'state-strategy', as: 'default', withUpdate: true, replace: false, afterMs: 2916 }],
  },
  'an analysis that was planned before a hold does not start on a candidate with no pods': {
    setup: { replicas: 2, steps: [{ analysis: { templates: [{ templateName: 'once' }] } }], tuning: {}, routers: ['istio-hosts'], checks: { background: 'counted' }, policies: true },
    history: [{ type: 'conflict', kinds: 'AnalysisRun', forMs: 1212, afterMs: 0 }, { type: 'update', afterMs: 72 }, { type: 'apply-policy', nth: 2, flaw: 'count', afterMs: 137 }],
  },
  'an edit of the steps ends an approval under a full promotion too': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['istio-hosts'], policies: true },
    history: [{ type: 'update', afterMs: 0 }, { type: 'apply-policy', nth: 1, approval: { group: 'release', count: 2 }, afterMs: 147 }, { type: 'promote-full', afterMs: 1000 }, { type: 'approve', user: 'ana', by: 'serin', afterMs: 2074 }, { type: 'edit-steps', steps: [{ pause: { duration: '5s' } }], afterMs: 0 }],
  },
  'a strategy that a policy has kept passes no step with the last approval': {
    setup: { replicas: 2, steps: [{ setWeight: 1 }], tuning: {}, routers: ['ambassador'], checks: {}, policies: true },
    history: [{ type: 'apply-policy', nth: 2, approval: { group: 'release', count: 2, aboveWeight: 75 }, afterMs: 65_600 }, { type: 'update', afterMs: 11_973 }, { type: 'approve', user: 'cai', by: 'serin', afterMs: 526 }, { type: 'drop-route', afterMs: 24_242, afterWrites: 5 }],
  },
  'a freeze leaves a candidate the pod of its header route for the analysis': {
    setup: { replicas: 2, steps: [{ setHeaderRoute: HEADER_ROUTE }], tuning: {}, routers: ['gateway'], minReadySeconds: 10, podStartMs: 15_000, checks: { background: 'counted' }, policies: true },
    history: [{ type: 'update', afterMs: 9561 }, { type: 'apply-policy', nth: 2, freeze: { how: 'emergency', inMs: 0, forMs: 0 }, afterMs: 5000 }, { type: 'abort', afterMs: 502 }, { type: 'retry', afterMs: 3746 }],
  },
  'a request that is a copy of a verified one is not verified by that': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], inPlace: {}, policies: true },
    history: [{ type: 'apply-policy', nth: 1, approval: { group: 'release', count: 1, aboveWeight: 75 }, afterMs: 63_594 }, { type: 'update', afterMs: 2263 }, { type: 'approve', user: 'ana', by: 'serin', afterMs: 28 }, { type: 'unverified-names', forMs: 60_944, afterMs: 7566, afterWrites: 1 }, { type: 'approve', user: 'ana', by: 'patch', afterMs: 18_847, afterWrites: 2 }],
  },
  'an approval that comes while a ReplicaSet is being adopted counts': {
    setup: { replicas: 2, steps: [{ pause: { duration: 10 } }, { setCanaryScale: { replicas: 1 } }], tuning: {}, routers: ['openshift'], policies: true },
    history: [{ type: 'update', afterMs: 49 }, { type: 'apply-policy', nth: 0, approval: { group: 'release', count: 1, aboveWeight: 0 }, afterMs: 22021 }, { type: 'deleted-replica-set', side: 'stable', afterMs: 10141 }, { type: 'scale', replicas: 1, afterMs: 137 }, { type: 'crash', forMs: 26654, afterMs: 1312, afterWrites: 1 }, { type: 'orphan', afterMs: 28607, afterWrites: 3 }, { type: 'approve', user: 'ben', by: 'serin', afterMs: 1461, afterWrites: 4 }],
  },
  'an override with no update open leaves an invalid policy reported': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], policies: true },
    history: [{ type: 'apply-policy', nth: 0, override: true, flaw: 'schedule', afterMs: 638 }, { type: 'override', user: 'dee', by: 'patch', afterMs: 65097 }],
  },
  'an approval ends when a route that is cut off starts the steps again': {
    setup: { replicas: 2, steps: [{ pause: { duration: '1m' } }], tuning: {}, routers: ['consul'], policies: true },
    history: [{ type: 'apply-policy', nth: 0, approval: { group: 'release', count: 1, aboveWeight: 50 }, afterMs: 2159 }, { type: 'update', afterMs: 63464 }, { type: 'approve', user: 'ben', by: 'patch', afterMs: 17833 }, { type: 'renamed-backends', nth: 2, forMs: 3262, afterMs: 2917 }],
  },
  'policies that cannot be listed after a restore of etcd are listed once they can be': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['istio-subsets'], inPlace: {}, policies: true },
    history: [{ type: 'etcd-snapshot', afterMs: 166 }, { type: 'unlisted-policies', forMs: 16394, stays: true, afterMs: 109 }, { type: 'apply-policy', nth: 2, afterMs: 0 }, { type: 'etcd-restore', apiServer: 'restarted', afterMs: 37630 }],
  },
  'a step that leaves the stable no pod needs approval before the stable shrinks': {
    setup: { replicas: 1, steps: [{ setWeight: 6 }], tuning: { maxSurge: 0, dynamicStableScale: true }, routers: ['openshift'], policies: true },
    history: [{ type: 'update', afterMs: 150 }, { type: 'apply-policy', nth: 2, approval: { group: 'security', count: 1, aboveWeight: 50 }, afterMs: 71 }],
  },
  'an update whose kept strategy has just been approved does not read Healthy': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['traefik'], settleSeconds: 20, progressDeadlineSeconds: 30, podStartMs: 8000, blueGreen: {}, checks: {}, policies: true },
    history: [{ type: 'update', afterMs: 3572 }, { type: 'apply-policy', nth: 0, flaw: 'schedule', afterMs: 2304 }, { type: 'apply-policy', nth: 2, approval: { group: 'release', count: 1, aboveWeight: 34 }, afterMs: 77492 }, { type: 'change-strategy', afterMs: 74998 }],
  },
  'a command keeps its name when the first pass over it is throttled': {
    setup: { replicas: 0, steps: [{ pause: { duration: '5s' } }], tuning: {}, routers: [], podOwner: { kind: 'DaemonSet' }, policies: true },
    history: [{ type: 'update', afterMs: 74954 }, { type: 'signed-command', user: 'eve', command: 'promote-full', afterMs: 181 }, { type: 'throttle', kinds: 'Rollout', forMs: 187, afterMs: 0 }],
  },
  'a full promotion past a lost stable waits for approval': {
    setup: { replicas: 0, steps: [], tuning: {}, routers: [], podOwner: { kind: 'StatefulSet' }, revisionHistoryLimit: 1, policies: true },
    history: [{ type: 'update', afterMs: 24821 }, { type: 'apply-policy', nth: 0, approval: { group: 'release', count: 1, aboveWeight: 50 }, afterMs: 88694 }, { type: 'rollback', afterMs: 28559 }, { type: 'update', afterMs: 539 }, { type: 'policy-gap', forMs: 9253, afterMs: 2460 }, { type: 'server-error', kinds: 'all', forMs: 278, afterMs: 32587, afterWrites: 2 }],
  },
  'Helm 3 is not satisfied by an empty ReplicaSet when replicas fall as it is created': {
    setup: { replicas: 2, steps: [{ setWeight: 50 }], tuning: { maxSurge: 0 }, routers: [], responseMs: 20, inPlace: { annotated: true, helm: true }, policies: true },
    history: [{ type: 'update', afterMs: 29389 }, { type: 'scale', replicas: 1, afterMs: 0 }],
  },
  'a ServiceResolver that is replaced and restored before Consul looks awaits no sync': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['consul'], confirms: true, workload: { replicas: 4, scaleDown: 'onsuccess', sizesRollout: true }, policies: true },
    history: [{ type: 'sync', kinds: 'all', replace: true, afterMs: 8735 }],
  },
  'a candidate whose ReplicaSet Kubernetes has named is measured under that hash': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['consul'], responseMs: 20, checks: { background: 'counted' }, inPlace: { helm: true } },
    history: [{ type: 'policy-gap', forMs: 26547, afterMs: 141 }, { type: 'update', afterMs: 784 }],
  },
  "crashes beside a crashing stable do not stop an update once the stable's pods have gone": {
    setup: { replicas: 1, steps: [{ setWeight: 50 }, { pause: { duration: 60 } }], tuning: { dynamicStableScale: true }, routers: ['contour'], checks: {} },
    history: [{ type: 'update', afterMs: 143 }, { type: 'crash-loop', side: 'both', reason: 'Error', runMs: 500, afterMs: 1165 }, { type: 'crash', forMs: 52196, afterMs: 201 }],
  },
  "a stable's pod that stays down at rest does not come and go in the message": {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['istio-subsets'], checks: {} },
    history: [{ type: 'never-start', side: 'stable', running: false, afterMs: 7254 }, { type: 'pod-crash', side: 'current', percent: 50, reason: 'Error', afterMs: 6360 }],
  },
  'a copy that was made before the first revision is deleted once its kind is Live': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['ambassador'], coldStart: true, checks: {}, config: { configMaps: 'Snapshot', secrets: 'Snapshot', settleSeconds: 0 } },
    history: [{ type: 'throttle', kinds: 'ReplicaSet', forMs: 4202, afterMs: 5960, afterWrites: 2 }, { type: 'switch-config', config: { configMaps: 'Snapshot', settleSeconds: 0 }, afterMs: 64 }],
  },
  'an Experiment beyond the history limit keeps its copies until its pods have gone': {
    setup: { replicas: 2, steps: [{ experiment: { templates: [{ name: 'canary', specRef: 'canary', service: { name: 'arm-canary' } }], duration: '1m', scaleDownDelaySeconds: 2 } }], tuning: {}, routers: [], checks: { historyLimit: 0 }, config: { configMaps: 'Snapshot', secrets: 'Snapshot', settleSeconds: 1 } },
    history: [{ type: 'edit-config', nth: 1, afterMs: 14129 }, { type: 'switch-config', config: { configMaps: 'Live', settleSeconds: 1 }, afterMs: 14144 }],
  },
  'a ServiceResolver that was changed before its first sync, and is restored after an apply, awaits no sync': {
    setup: { replicas: 2, steps: [], tuning: { maxSurge: 0, dynamicStableScale: true }, routers: ['consul'], confirms: true, podStartMs: 200 },
    history: [{ type: 'update', afterMs: 53 }, { type: 'sync', kinds: 'routers', replace: false, afterMs: 2935 }],
  },
  "passes over a Rollout's Services may wait behind its own commands beside a crowd": {
    setup: { replicas: 10, steps: [], tuning: {}, routers: [], services: true, podStartMs: 15000, watchMs: 10, notifications: true, crowd: 20, rate: { qps: 10, burst: 2 } },
    history: [{ type: 'crowd-commands', forMs: 7597, afterMs: 355 }, { type: 'crowd-timeouts', forMs: 6564, afterMs: 80 }, { type: 'update', afterMs: 184 }, { type: 'abort', afterMs: 174 }, { type: 'scale', replicas: 4, afterMs: 19929, afterWrites: 2 }, { type: 'promote-full', afterMs: 12701, afterWrites: 4 }],
  },
  'a ReplicaSet that a restore of etcd brings back counts the pods that have yet to be collected': {
    setup: { replicas: 1, steps: [], tuning: {}, routers: [], checks: { background: 'endless' } },
    history: [{ type: 'bad-metrics', trouble: 'bad', forMs: 33024, afterMs: 47914 }, { type: 'update', afterMs: 3842 }, { type: 'etcd-snapshot', afterMs: 21820 }, { type: 'deleted-replica-set', side: 'stable', afterMs: 197 }, { type: 'etcd-restore', apiServer: 'restarted', afterMs: 345, afterWrites: 3 }, { type: 'restart', inMs: 1000, afterMs: 3601 }],
  },
  'a restored copy that no revision names is left alone once its kind is Live': {
    setup: { replicas: 0, steps: [], tuning: {}, routers: [], config: { configMaps: 'Snapshot', secrets: 'Snapshot', settleSeconds: 3 } },
    history: [{ type: 'lost-response', kinds: 'ConfigMap', forMs: 51619, afterMs: 196 }, { type: 'switch-config', config: { configMaps: 'Live', settleSeconds: 3 }, afterMs: 2 }, { type: 'restore', forMs: 65826, afterMs: 1499 }],
  },
  'a hash that a webhook took out of the write is put back as one that an apply removed': {
    setup: { replicas: 4, steps: [{ setWeight: 75 }], tuning: {}, routers: ['ambassador'] },
    history: [{ type: 'stripping-webhook', forMs: 22569, afterMs: 2209 }, { type: 'update', afterMs: 6928 }, { type: 'promote-full', afterMs: 7933 }],
  },
  "a basic canary's canary Service gets its hash back while no revision has a pod": {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['alb'] },
    history: [{ type: 'drop-route', afterMs: 2508 }, { type: 'deleted-replica-set', side: 'stable', afterMs: 11061 }, { type: 'sync', kinds: 'all', replace: false, afterMs: 17773, afterWrites: 2 }],
  },
  'a restored ReplicaSet that a Deployment has adopted keeps no copy alive': {
    setup: { replicas: 2, steps: [{ pause: { duration: 20 } }], tuning: {}, routers: ['apisix'], workload: { replicas: 3, scaleDown: 'progressively' }, config: { configMaps: 'Snapshot', secrets: 'Snapshot', settleSeconds: 3 } },
    history: [{ type: 'never-start', side: 'next', running: true, afterMs: 6826 }, { type: 'update', afterMs: 300 }, { type: 'switch-config', config: { configMaps: 'Snapshot', overrides: [{ kind: 'Secret', name: 'token', mode: 'Snapshot' }, { kind: 'ConfigMap', name: 'extras', mode: 'Live' }], settleSeconds: 3 }, afterMs: 17123 }, { type: 'sync', kinds: 'Deployment', replace: false, afterMs: 0 }, { type: 'restore', forMs: 16212, afterMs: 7908, afterWrites: 3 }],
  },
  'a candidate repeats its analysis when a pass from before a restore of etcd has made a later revision': {
    setup: { replicas: 10, steps: [], tuning: {}, routers: ['consul'], neighbours: 7, rate: { qps: 20, burst: 10 }, checks: { background: 'endless' } },
    history: [{ type: 'update', afterMs: 0 }, { type: 'etcd-snapshot', afterMs: 187 }, { type: 'update-neighbours', afterMs: 1383, afterWrites: 2 }, { type: 'update-and-abort', afterMs: 0 }, { type: 'etcd-restore', apiServer: 'restarted', afterMs: 104 }],
  },
  'an abort starts no pod in a Rollout that was created paused': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['alb'], coldStart: true, checks: {}, config: { configMaps: 'Snapshot', settleSeconds: 1 } },
    history: [{ type: 'pause', afterMs: 0 }, { type: 'edit-config', nth: 1, afterMs: 3860 }, { type: 'update-and-abort', afterMs: 29875, afterWrites: 1 }],
  },
  'a changed write that is wanted only between crashes is named each time': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], services: true, podStartMs: 8000, coldStart: true, checks: {} },
    history: [{ type: 'stripping-webhook', forMs: 119654, afterMs: 1430 }, { type: 'crash-loop', side: 'both', reason: 'OOMKilled', runMs: 500, afterMs: 206 }],
  },
  "a shard's holder writes until it renews when a restore of etcd has undone a claim that nobody saw": {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], shards: { count: 3, processes: 3 } },
    history: [{ type: 'update', afterMs: 0 }, { type: 'reshard', count: 2, forMs: 15459, afterMs: 175 }, { type: 'crash', forMs: 27800, afterMs: 195 }, { type: 'etcd-snapshot', afterMs: 143 }, { type: 'etcd-restore', apiServer: 'restarted', overtaken: true, afterMs: 77221, afterWrites: 3 }],
  },
  'a changed write that crashes have called off is sent at once when it is wanted again': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['contour'], checks: {}, guard: { action: 'Off', upSeconds: 5 }, config: { configMaps: 'Snapshot', secrets: 'Snapshot', settleSeconds: 0 } },
    history: [{ type: 'edit-config', nth: 1, afterMs: 1764 }, { type: 'stripping-webhook', forMs: 144899, afterMs: 2364 }, { type: 'crash', forMs: 131, afterMs: 128622 }, { type: 'server-error', kinds: 'Experiment', forMs: 92, afterMs: 4218, afterWrites: 3 }, { type: 'relabel-config', nth: 2, afterMs: 173 }, { type: 'crash-loop', side: 'stable', reason: 'OOMKilled', runMs: 3000, endsMs: 20000, afterMs: 4904 }],
  },
  "a template that was settling starts after the Rollout is created again ahead of its ReplicaSets' watch": {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['traefik'], watchMs: 1, config: { configMaps: 'Snapshot', settleSeconds: 1 } },
    history: [{ type: 'update', afterMs: 5 }, { type: 'orphaning', forMs: 0, afterMs: 196 }],
  },
  'a load balancer confirms no move of all the weight from one experiment to the next before it has it': {
    setup: { replicas: 2, steps: [{ experiment: { templates: [{ name: 'stable', specRef: 'stable', weight: 50 }, { name: 'canary', specRef: 'canary', weight: 50 }], duration: '1m', scaleDownDelaySeconds: 0 } }, { experiment: { templates: [{ name: 'stable', specRef: 'stable', weight: 50 }, { name: 'canary', specRef: 'canary', weight: 50 }], duration: '1m' } }], tuning: {}, routers: ['alb'], confirms: true, settleSeconds: 0, progressDeadlineSeconds: 30, checks: {} },
    history: [{ type: 'update', afterMs: 7453 }, { type: 'flapping-pods', side: 'stable', percent: 100, forMs: 81587, afterMs: 3803 }],
  },
  "a restart waits under the guard's pause when the cap is full and the stable is short by maxUnavailable": {
    setup: { replicas: 4, steps: [], tuning: { maxSurge: '10%', dynamicStableScale: true }, routers: ['smi'], podStartMs: 8000, checks: {}, guard: { action: 'Pause' } },
    history: [{ type: 'crash-loop', side: 'next', reason: 'Error', runMs: 3000, endsMs: 90000, afterMs: 0 }, { type: 'update', afterMs: 173 }, { type: 'restart', inMs: 1000, afterMs: 0 }],
  },
  'a pause that ends while a change is settling does not count toward the progress deadline': {
    setup: { replicas: 2, steps: [{ pause: { duration: '1m' } }], tuning: {}, routers: [], progressDeadlineSeconds: 30, config: { configMaps: 'Snapshot', overrides: [{ kind: 'Secret', name: 'token', mode: 'Snapshot' }, { kind: 'ConfigMap', name: 'extras', mode: 'Live' }] } },
    history: [{ type: 'update', afterMs: 0 }, { type: 'update', afterMs: 50720 }, { type: 'promote', afterMs: 161 }],
  },
  'a Rollout that is created again starts its back-off from a webhook afresh': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], coldStart: true },
    history: [{ type: 'etcd-snapshot', afterMs: 38722, afterWrites: 4 }, { type: 'capping-webhook', forMs: 87525, afterMs: 20878 }, { type: 'etcd-restore', apiServer: 'restarted', afterMs: 5098 }, { type: 'restore', forMs: 100, afterMs: 2963 }],
  },
  'a shard that has only searched a kind need not list it again after a restore of etcd': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['istio-subsets'], shards: { count: 2, processes: 3 } },
    history: [{ type: 'etcd-snapshot', afterMs: 1754 }, { type: 'sync', kinds: 'routers', replace: false, afterMs: 76056 }, { type: 'etcd-restore', apiServer: 'restarted', afterMs: 756 }],
  },
  'the back-off from a webhook starts afresh after a restore of etcd': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], checks: {} },
    history: [{ type: 'capping-webhook', forMs: 96931, afterMs: 1108 }, { type: 'update', afterMs: 2866 }, { type: 'abort', afterMs: 36871 }, { type: 'deleted-replica-set', side: 'stable', afterMs: 4491 }, { type: 'etcd-snapshot', afterMs: 1944, afterWrites: 5 }, { type: 'etcd-restore', apiServer: 'restarted', afterMs: 72 }],
  },
  'a promotion is judged by what was known before its reads waited for the request budget': {
    setup: { replicas: 8, steps: [{ setWeight: 1 }], tuning: { maxSurge: 0 }, routers: [], podStartMs: 15000, rate: { qps: 10, burst: 2 }, config: { configMaps: 'Snapshot', secrets: 'Snapshot' } },
    history: [{ type: 'update', afterMs: 14644 }, { type: 'crash', forMs: 10742, afterMs: 2855 }, { type: 'scale', replicas: 2, afterMs: 87602 }, { type: 'flapping-pods', side: 'current', percent: 100, forMs: 3502, afterMs: 0 }],
  },
  'a promote past an inconclusive step does not pass background analysis that ends so later': {
    setup: { replicas: 2, steps: [{ analysis: { templates: [{ templateName: 'once' }] } }], tuning: {}, routers: ['traefik'], checks: { background: 'endless' } },
    history: [{ type: 'silent-metrics', forMs: 92602, afterMs: 0 }, { type: 'update', afterMs: 151 }, { type: 'terminate', afterMs: 27054 }, { type: 'skip-step', afterMs: 65613 }, { type: 'bad-metrics', trouble: 'unclear', forMs: 44122, afterMs: 0 }],
  },
  "the stable's Secret is applied again under an invalid spec, after its copy was deleted": {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['consul'], coldStart: true, config: { configMaps: 'Snapshot', secrets: 'Snapshot', settleSeconds: 0 } },
    history: [{ type: 'edit-config', nth: 2, afterMs: 0 }, { type: 'deleted-copy', nth: 2, afterMs: 5277 }, { type: 'invalid-edit', part: 'number', forMs: 28295, stays: true, afterMs: 9567 }, { type: 'return-to-stable', afterMs: 23475 }],
  },
  'a restore of etcd undoes the switch to snapshots as the first copy is made': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['openshift'], checks: {}, config: { configMaps: 'Live', settleSeconds: 1 } },
    history: [{ type: 'etcd-snapshot', afterMs: 1126 }, { type: 'switch-config', config: { configMaps: 'Snapshot', secrets: 'Snapshot', settleSeconds: 1 }, afterMs: 26937 }, { type: 'etcd-restore', apiServer: 'restarted', afterMs: 8896, afterWrites: 1 }],
  },
  'a pause that a restore of etcd undid and the pause after it are each told of': {
    setup: { replicas: 1, steps: [{ setCanaryScale: { matchTrafficWeight: true } }, { pause: { duration: 10 } }], tuning: {}, routers: [], responseMs: 20, watchMs: 1, shards: { count: 3, processes: 1 }, notifications: true },
    history: [{ type: 'scale', replicas: 2, afterMs: 137 }, { type: 'bad-receiver', trouble: 'down', forMs: 5850, afterMs: 0 }, { type: 'update', afterMs: 121 }, { type: 'etcd-snapshot', afterMs: 5029, afterWrites: 1 }, { type: 'etcd-restore', apiServer: 'restarted', overtaken: true, afterMs: 2273 }, { type: 'frozen-holder', forMs: 34365, afterMs: 6762, afterWrites: 4 }, { type: 'skip-step', afterMs: 6362 }],
  },
  'a Service that was made again without a hash is not idle while a header route leads to it': {
    setup: { replicas: 2, steps: [{ setHeaderRoute: { name: 'by-header', match: [{ headerName: 'canary', headerValue: { exact: 'yes' } }] } }, { pause: { duration: '1m' } }], tuning: {}, routers: ['gateway'], pingPong: true, config: { configMaps: 'Snapshot', settleSeconds: 0 } },
    history: [{ type: 'update', afterMs: 28035 }, { type: 'throttle', kinds: 'routers', forMs: 8703, afterMs: 33016 }, { type: 'edit-config', nth: 1, afterMs: 3448 }, { type: 'missing-object', kinds: 'Service', nth: 4, forMs: 126, afterMs: 200 }],
  },
  'a paused Rollout loses its only ReplicaSet, and has gone back to an earlier template': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: [], revisionHistoryLimit: 0, blueGreen: { scaleDownDelaySeconds: 0 } },
    history: [{ type: 'update', afterMs: 1888 }, { type: 'missing-object', kinds: 'Service', nth: 2, forMs: 51454, stays: true, afterMs: 21301 }, { type: 'rollback', afterMs: 6377 }, { type: 'deleted-replica-set', side: 'stable', afterMs: 1692 }, { type: 'pause', afterMs: 7221 }],
  },
  "the Rollout's message names a write of its Experiment that a webhook changes": {
    setup: { replicas: 4, steps: [{ experiment: { templates: [{ name: 'canary', specRef: 'canary', weight: 50 }], duration: '1m' } }], tuning: {}, routers: ['smi'], checks: {} },
    history: [{ type: 'capping-webhook', forMs: 69195, afterMs: 2645 }, { type: 'update', afterMs: 4582 }],
  },
  "a slow claim of a Lease lands after a restore has undone its rival's, and both notify": {
    setup: { replicas: 2, steps: [{ setWeight: 100 }, { pause: { duration: 10 } }], tuning: {}, routers: [], podStartMs: 3000, shards: { count: 4, processes: 3 }, notifications: true },
    history: [{ type: 'edit-tuning', tuning: { maxSurge: 0 }, afterMs: 1400 }, { type: 'update', afterMs: 77 }, { type: 'stopped-holder', forMs: 7036, afterMs: 21507, afterWrites: 3 }, { type: 'slow-write', byMs: 6270, kinds: 'Lease', forMs: 177833, afterMs: 5906 }, { type: 'stopped-holder', forMs: 38127, afterMs: 59997, afterWrites: 5 }, { type: 'extra-process', forMs: 15451, afterMs: 100 }, { type: 'etcd-snapshot', afterMs: 16255 }, { type: 'etcd-restore', apiServer: 'running', afterMs: 9264 }],
  },
  "a promote of a canary's step arrives at the pause of blue-green": {
    setup: { replicas: 2, steps: [{ analysis: { templates: [{ templateName: 'once' }] } }], tuning: {}, routers: [], blueGreen: { autoPromotionSeconds: 10 }, canaryFirst: true, checks: {} },
    history: [{ type: 'update', afterMs: 50 }, { type: 'late-command', command: 'promote', by: 'plugin', byMs: 6795, afterMs: 0 }, { type: 'change-strategy', afterMs: 2445, afterWrites: 3 }],
  },
  "a restore of etcd brings back a ReplicaSet's status from before its pods were evicted": {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['ambassador'] },
    history: [{ type: 'update', afterMs: 1468 }, { type: 'etcd-snapshot', afterMs: 7347 }, { type: 'crash-loop', side: 'current', reason: 'Error', runMs: 500, afterMs: 14014 }, { type: 'restart', inMs: 20000, blockedMs: 2000, afterMs: 3398 }, { type: 'etcd-restore', apiServer: 'restarted', afterMs: 57326 }],
  },
  'the deadline aborts the full promotion that was to replace a lost stable': {
    setup: { replicas: 1, steps: [], tuning: {}, routers: ['alb'], settleSeconds: 20, progressDeadlineSeconds: 30, progressDeadlineAbort: true, coldStart: true },
    history: [{ type: 'throttle', kinds: 'all', forMs: 24908, afterMs: 80480, afterWrites: 2 }, { type: 'update', afterMs: 2939 }, { type: 'abort', afterMs: 6870 }],
  },
  'the crash guard pauses an update that is paused already, and subscribers are told': {
    setup: { replicas: 2, steps: [{ experiment: { templates: [{ name: 'stable', specRef: 'stable', weight: 50 }, { name: 'canary', specRef: 'canary', weight: 50 }], duration: '20s', scaleDownDelaySeconds: 0 } }], tuning: {}, routers: ['istio-hosts'], checks: {}, notifications: true },
    history: [{ type: 'update', afterMs: 2005 }, { type: 'crash-loop', side: 'current', reason: 'OOMKilled', runMs: 500, afterMs: 5323 }, { type: 'late-command', command: 'promote', by: 'serin', byMs: 790, afterMs: 2769 }, { type: 'edit-guard', guard: { action: 'Pause', restarts: 5 }, afterMs: 32564, afterWrites: 5 }, { type: 'pause', afterMs: 9158 }],
  },
  'a pass that has missed a second restore saves a status beside a template that it has not seen': {
    setup: { replicas: 2, steps: [], tuning: {}, routers: ['ambassador'], minReadySeconds: 3 },
    history: [{ type: 'update', afterMs: 41040 }, { type: 'etcd-snapshot', afterMs: 3585 }, { type: 'etcd-restore', apiServer: 'restarted', afterMs: 2305 }, { type: 'etcd-restore', apiServer: 'running', afterMs: 168 }, { type: 'abort', afterMs: 0 }, { type: 'update', afterMs: 3949 }, { type: 'invalid-edit', part: 'number', forMs: 23257, afterMs: 94 }],
  },
};

test.each(Object.entries(CASES))('%s', async (_, each) => {
  expect((await runCase(each)).failure).toBeUndefined();
});
