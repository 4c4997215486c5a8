import type { Scenario } from '../vocabulary.ts';
import { abortedTo, healthyOn, inPreview } from '../vocabulary.ts';
import { by, DETAILED, detailed, detailedRun, TEMPLATES } from './templates.ts';

const base = { replicas: 2, objects: TEMPLATES, podsStartIn: 5 };
const brisk = { scaleDownDelaySeconds: 5, abortScaleDownDelaySeconds: 5 };

export const promotionAnalysis: Scenario[] = [
  {
    name: 'analysis comes before the pause and after the switch',
    ...base,
    objects: [DETAILED],
    blueGreen: {
      ...brisk,
      autoPromotionEnabled: false,
      prePromotionAnalysis: detailed,
      postPromotionAnalysis: detailed,
    },
    script: [
      { deploy: 'v2' },
      inPreview('v1', 'v2', { checks: ['web-v2-2-pre Successful'] }),
      { always: { selects: { active: 'v2' } }, when: { checks: [/pre/, /post/] } },
      'promote',
      healthyOn('v2', {
        objects: {
          'AnalysisRun/web-v2-2-pre': detailedRun('PrePromotion'),
          'AnalysisRun/web-v2-2-post': detailedRun('PostPromotion'),
        },
        status: { blueGreen: { postPromotionAnalysisRunStatus: { status: 'Successful' } } },
      }),
    ],
  },
  {
    name: 'a retry after a failed pre-promotion analysis makes exactly one new run',
    ...base,
    blueGreen: { ...brisk, prePromotionAnalysis: by('brief') },
    script: [
      { metrics: 'bad' },
      { always: { selects: { active: 'v1' } }, until: { checks: [/Failed/, /Successful/] } },
      { deploy: 'v2' },
      abortedTo('v1'),
      { metrics: 'good' },
      'retry',
      healthyOn('v2', { checks: ['web-v2-2-pre Failed', 'web-v2-2-pre.1 Successful'] }),
    ],
  },
  {
    name: 'overruling an inconclusive pre-promotion analysis does not pass the pause after it',
    ...base,
    blueGreen: { ...brisk, autoPromotionEnabled: false, prePromotionAnalysis: by('brief') },
    script: [
      { metrics: 'unclear' },
      { deploy: 'v2' },
      { rests: { message: 'InconclusiveAnalysisRun' } },
      'promote',
      inPreview('v1', 'v2'),
      'promote',
      healthyOn('v2', { checks: ['web-v2-2-pre Inconclusive'] }),
    ],
  },
  {
    name: 'scaling during post-promotion analysis grows both sides, and the same run goes on',
    ...base,
    replicas: 3,
    blueGreen: { ...brisk, postPromotionAnalysis: by('long') },
    script: [
      { deploy: 'v2' },
      { expect: { selects: { active: 'v2' }, stable: 'v1', checks: ['web-v2-2-post Running'] } },
      { scale: 5 },
      { expect: { pods: { v1: 5, v2: 5 }, stable: 'v1' } },
      healthyOn('v2', { checks: ['web-v2-2-post Successful'] }),
    ],
  },
  ...([{ metrics: 'bad' }, 'abort'] as const).map(
    (cause): Scenario => ({
      name: `${cause === 'abort' ? 'an abort' : 'a failed analysis'} after the switch returns the active Service`,
      ...base,
      blueGreen: { ...brisk, postPromotionAnalysis: by('endless') },
      script: [
        { always: { pods: { v1: 2 } } },
        { deploy: 'v2' },
        { expect: { selects: { active: 'v2' }, checks: [/Running/] } },
        cause,
        abortedTo('v1', { selects: { active: 'v1' }, pods: { v2: 0 } }),
      ],
    }),
  ),
  {
    name: 'a rollback in the scale-down delay runs no analysis',
    ...base,
    blueGreen: { scaleDownDelaySeconds: 60, prePromotionAnalysis: by('brief'), postPromotionAnalysis: by('brief') },
    script: [
      { deploy: 'v2' },
      {
        expect: {
          stable: 'v2',
          objects: { 'ReplicaSet/web-v1': { metadata: { annotations: { 'scale-down-deadline': /./ } } } },
        },
      },
      { deploy: 'v1' },
      { expect: { stable: 'v1', phase: 'Healthy', checks: [/v2-2-pre/, /v2-2-post/] } },
    ],
  },
];
