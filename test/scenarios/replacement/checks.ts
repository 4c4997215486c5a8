import { by, TEMPLATES, template } from '../checks/templates.ts';
import {
  abortedTo,
  claim,
  forBothKinds,
  healthyOn,
  pausedAt,
  pausingAt,
  releasedAtMost,
  type Scenario,
} from './vocabulary.ts';

const hashes = [
  { name: 'new', valueFrom: { podTemplateHashValue: 'Latest' } },
  { name: 'old', valueFrom: { podTemplateHashValue: 'Stable' } },
];
const labelled = template('labelled', {}, { args: hashes.map(({ name }) => ({ name })) });

const argumentsAreLabels = claim<Record<string, any>>(
  "the run's arguments are the pods' controller-revision-hash",
  (objects) => {
    const of = (kind: string) => Object.values(objects).filter((object) => object.kind === kind);
    const labelOf = (image: string) =>
      of('Pod').find(({ spec }) => spec.containers[0].image === image)?.metadata.labels['controller-revision-hash'];
    const [latest, stable] = of('AnalysisRun')[0]?.spec.args ?? [];
    return latest !== undefined && latest.value === labelOf('v2') && stable.value === labelOf('v1');
  },
);

export const checks: Scenario[] = [
  ...forBothKinds('an analysis begins once its pods are ready, knows them by their label, and lets the update go on', {
    objects: [labelled],
    canary: { steps: [{ setWeight: 33 }, { analysis: { ...by('labelled'), args: hashes } }, ...pausingAt(67)] },
    script: [
      { always: { checks: [] }, until: { ready: { v2: 1 } } },
      releasedAtMost('v2', 1, { checks: ['Successful'] }),
      { deploy: 'v2' },
      pausedAt(3, { checks: ['Successful'], pods: { v2: 2 }, objects: argumentsAreLabels }),
    ],
  }),
  ...forBothKinds('a failed analysis aborts and restores the pod, and a retry measures anew', {
    objects: TEMPLATES,
    canary: { steps: [{ setWeight: 33 }, { analysis: by('brief') }] },
    script: [
      { metrics: 'bad' },
      { deploy: 'v2' },
      abortedTo('v1', { pods: { v1: 3 }, created: { v2: 1 }, message: /revision 2: \S+ was .*, needs / }),
      { metrics: 'good' },
      'retry',
      healthyOn('v2', { checks: ['Failed', 'Successful'] }),
    ],
  }),
  ...forBothKinds('a background analysis aborts at a pause', {
    objects: TEMPLATES,
    canary: { analysis: by('endless'), steps: pausingAt(67) },
    script: [
      { deploy: 'v2' },
      pausedAt(1, { checks: ['Running'] }),
      { metrics: 'bad' },
      abortedTo('v1', { pods: { v1: 3 } }),
    ],
  }),
  ...forBothKinds('a release that is ready between its crashes passes no timed pause, and is aborted', {
    podsStartIn: 2,
    spec: { guard: { upSeconds: 60 } },
    canary: { steps: [{ setWeight: 33 }, { pause: { duration: 30 } }] },
    script: [
      releasedAtMost('v2', 1),
      { crashLoop: 'v2', after: 12 },
      { deploy: 'v2' },
      { expect: { conditions: { Crashing: 'True CandidateCrashing' } } },
      abortedTo('v1', { pods: { v1: 3 }, message: /container "web" of revision 2 crashed/ }),
    ],
  }),
  ...forBothKinds('the progress deadline aborts an image that cannot be pulled, and says so', {
    spec: { progressDeadlineSeconds: 60, progressDeadlineAbort: true },
    canary: { steps: pausingAt(67) },
    script: [
      releasedAtMost('missing', 1),
      { deploy: 'missing' },
      abortedTo('v1', { pods: { v1: 3 }, message: /cannot pull missing/ }),
    ],
  }),
];
