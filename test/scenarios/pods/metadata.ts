import { templateOf } from '../runner/manifests.ts';
import type { Scenario } from '../vocabulary.ts';
import { abortedTo, absent, each, healthyOn, inPreview, not, pausedAt, pausingAt } from '../vocabulary.ts';

const role = (role: string) => ({ labels: { role }, annotations: { [`example.com/${role}`]: 'yes' } });
const roles = { stableMetadata: role('stable'), canaryMetadata: role('canary') };

const without = (role: string) => ({ metadata: { annotations: not({ [`example.com/${role}`]: 'yes' }) } });
const are = (name: string) => each({ metadata: role(name) });
const plain = each({ metadata: { labels: { app: 'web', role: absent } } });

const scenarios: Scenario[] = [
  {
    name: 'canary pods are born with canaryMetadata, and swap it for stableMetadata in place',
    replicas: 2,
    canary: { ...roles, steps: pausingAt(50) },
    script: [
      { expect: { podObjects: { v1: are('stable') } } },
      {
        always: { podObjects: { v2: are('canary') } },
        when: { created: { v2: 1 } },
        until: { step: 2, created: { v2: 2 } },
      },
      { deploy: 'v2' },
      pausedAt(1, { podObjects: { v1: are('stable') }, templates: { v2: { metadata: role('canary') } } }),
      'promote',
      healthyOn('v2', { podObjects: { v2: are('stable') }, templates: { v2: { metadata: role('stable') } } }),
      { expect: { podObjects: { v2: each(without('canary')) }, created: { v1: 2, v2: 2 } } },
    ],
  },
  {
    name: 'preview pods swap previewMetadata for activeMetadata, which the old pods lose',
    replicas: 1,
    blueGreen: {
      activeMetadata: role('active'),
      previewMetadata: role('preview'),
      autoPromotionEnabled: false,
      scaleDownDelaySeconds: 600,
    },
    script: [
      { deploy: 'v2' },
      inPreview('v1', 'v2', { podObjects: { v1: are('active'), v2: are('preview') } }),
      'promote',
      { expect: { podObjects: { v1: plain, v2: are('active') }, created: { total: 2 } } },
      { expect: { podObjects: { v1: each(without('active')), v2: each(without('preview')) } } },
    ],
  },
  {
    name: 'metadata that is added to the spec, changed or removed reaches running pods with no update',
    replicas: 2,
    script: [
      { always: { created: { total: 2 }, ready: { v1: 2 }, revisions: { v1: 1 } } },
      { editCanary: { stableMetadata: role('stable') } },
      healthyOn('v1', { podObjects: { v1: are('stable') } }),
      { editCanary: { stableMetadata: { labels: { role: 'live' }, annotations: null } } },
      healthyOn('v1', {
        podObjects: { v1: each({ metadata: { ...without('stable').metadata, labels: { role: 'live' } } }) },
      }),
      { editCanary: { stableMetadata: null } },
      healthyOn('v1', { podObjects: { v1: plain }, templates: { v1: { metadata: { labels: { role: absent } } } } }),
    ],
  },
  {
    name: 'a label of the template that a role overrode gets its value back',
    replicas: 2,
    canary: { canaryMetadata: role('canary'), steps: pausingAt(50) },
    script: [
      { edit: { template: templateOf('v2', { app: 'web', role: 'server' }) } },
      pausedAt(1, { podObjects: { v1: plain, v2: are('canary') } }),
      'promote',
      healthyOn('v2', {
        podObjects: { v2: each({ metadata: { labels: { role: 'server' } } }) },
        templates: { v2: { metadata: { labels: { role: 'server' } } } },
        created: { v2: 2 },
      }),
    ],
  },
  {
    name: 'every one of 130 pods gets its role, through an abort and a promotion',
    only: { embedded: 'it has 260 pods' },
    replicas: 130,
    routers: ['gateway'],
    canary: { ...roles, steps: pausingAt(100), abortScaleDownDelaySeconds: 0 },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { podObjects: { v1: are('stable'), v2: are('canary') }, ready: { v1: 130, v2: 130 } }),
      'abort',
      abortedTo('v1', { podObjects: { v1: are('stable'), v2: each(not({ metadata: role('stable') })) } }),
      'promote fully',
      healthyOn('v2', { podObjects: { v2: are('stable') }, ready: { v2: 130 }, created: { total: 260 } }),
    ],
  },
];

export const podMetadata = scenarios.map((scenario): Scenario => ({ ...scenario, watchPods: true }));
