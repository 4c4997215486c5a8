// Contour and Consul say in a status whether they have a change.
import { unseen } from '../evidence/setups.ts';
import type { Line, Scenario } from '../vocabulary.ts';
import { abortedTo, enoughPods, healthyOn, pause, pausedAt, pausingAt } from '../vocabulary.ts';

const only = { embedded: 'the script plays the router' };
const [SPLITTER, RESOLVER] = ['ServiceSplitter/web', 'ServiceResolver/web'];
const BY_VERSION = { stable: { filter: 'Service.Meta.version == 1' }, canary: { filter: 'Service.Meta.version == 2' } };

const contourReports = (status: string, ...errors: object[]): Line => ({
  patchStatus: 'HTTPProxy/web',
  with: (observedGeneration: number) => ({ conditions: [{ type: 'Valid', status, observedGeneration, errors }] }),
});

/** Each sync has a later minute. */
const consulReports = (patchStatus: string, minute: number, status = 'True', reason?: string): Line => ({
  patchStatus,
  with: { conditions: [{ type: 'Synced', status, reason }], lastSyncedTime: `2001-01-01T00:0${minute}:00Z` },
});

export const confirmations: Scenario[] = [
  {
    name: 'a dynamic stable keeps its pods until Contour has the weight, and its error is shown',
    only,
    replicas: 4,
    routers: ['contour'],
    canary: { dynamicStableScale: true, steps: [pause, ...pausingAt(50)] },
    script: [
      { deploy: 'v2' },
      pausedAt(0),
      contourReports('True'),
      'promote',
      { expect: { weight: 50 } },
      { stays: { pods: { v1: 4 }, step: 1 }, for: 60, because: 'Contour has an earlier generation' },
      contourReports('False', { type: 'TLSError', reason: 'SecretNotValid', message: 'no such Secret' }),
      { expect: { message: /SecretNotValid.*no such Secret/ } },
      { stays: { pods: { v1: 4 }, step: 1 }, for: 60, because: 'Contour has turned it down' },
      contourReports('True'),
      pausedAt(2, { pods: { v1: 2, v2: 2 } }),
    ],
  },
  {
    name: 'a subset gets no weight until Consul has its filter, and the old pods stay until it has the new one',
    only,
    replicas: 2,
    routers: ['consul'],
    canary: { steps: pausingAt(50) },
    script: [
      { always: enoughPods },
      consulReports(RESOLVER, 0),
      { deploy: 'v2' },
      { expect: { selects: { canary: 'v2' } } },
      { stays: { weight: 0 }, for: 60, because: "Consul's canary subset is still the stable revision" },
      consulReports(RESOLVER, 0, 'Unknown', 'ConsulAgentError'),
      { expect: { message: /confirm ServiceResolver "web": Consul reports Synced=Unknown \(ConsulAgentError\)/ } },
      consulReports(RESOLVER, 1),
      { expect: { weight: 50 }, after: 5 },
      pausedAt(1),
      'promote',
      { expect: { weight: 100, selects: { stable: 'v2' } } },
      { stays: { weight: 100, pods: { v1: 2 } }, for: 90, because: "Consul's stable subset is still the old revision" },
      { expect: { message: /confirm ServiceResolver "web"/ } },
      consulReports(RESOLVER, 2),
      healthyOn('v2', { weight: 0 }),
    ],
  },
  {
    name: "an abort keeps the canary's subset and pods until Consul has the weight",
    only,
    replicas: 2,
    routers: ['consul'],
    canary: { steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      consulReports(SPLITTER, 0),
      'abort',
      { expect: { weight: 0 } },
      { stays: { selects: { canary: 'v2' }, pods: { v2: 1 } }, for: 90, because: 'Consul still sends it half' },
      consulReports(SPLITTER, 1),
      abortedTo('v1', { selects: { stable: 'v1', canary: 'v1' } }),
    ],
  },
  {
    name: "an abort moves the weight while Consul turns down somebody's edit of the ServiceResolver",
    only,
    replicas: 2,
    routers: ['consul'],
    canary: { steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      consulReports(RESOLVER, 0, 'Unknown', 'ConsulAgentError'),
      'abort',
      { expect: { weight: 0, share: { v1: 100 } }, within: 1 },
    ],
  },
  {
    name: 'an abort points the canary subset at the stable when Consul turns the ServiceSplitter down',
    only,
    replicas: 2,
    routers: ['consul'],
    canary: { steps: pausingAt(50) },
    script: [
      { deploy: 'v2' },
      pausedAt(1),
      consulReports(SPLITTER, 0, 'False', 'ExternallyManagedConfigError'),
      'abort',
      { expect: { selects: { stable: 'v1', canary: 'v1' }, message: /ExternallyManagedConfigError/ } },
    ],
  },
  ...[false, true].map(
    (dynamicStableScale): Scenario => ({
      name: `an update that Consul's plugin began goes on from its step${dynamicStableScale ? ', beside a shrunken stable' : ''}`,
      only,
      replicas: 4,
      routers: ['consul'],
      canary: { dynamicStableScale, steps: pausingAt(75) },
      script: [
        { deploy: 'v2' },
        pausedAt(1),
        { never: { weight: 0, step: 1 } },
        ...unseen(
          { patch: RESOLVER, with: { metadata: { annotations: null }, spec: { subsets: BY_VERSION } } },
          { patch: SPLITTER, with: { metadata: { annotations: null } } },
          { editStatus: { serin: null } },
        ),
        pausedAt(1, { weight: 75, selects: { stable: 'v1', canary: 'v2' } }),
        'promote',
        healthyOn('v2'),
      ],
    }),
  ),
];
