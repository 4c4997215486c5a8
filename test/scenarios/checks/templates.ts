import { ANALYSIS_TEMPLATE } from '../../../src/api/kinds.ts';
import { METRICS_URL } from '../runner/metrics.ts';
import { object } from '../vocabulary.ts';

export const health = {
  name: 'health',
  provider: { web: { url: METRICS_URL } },
  successCondition: 'result == 1',
  failureCondition: 'result == 0',
};

export const template = (name: string, metric: object, more: object = {}) =>
  object(ANALYSIS_TEMPLATE, name, { metrics: [{ ...health, ...metric }], ...more });

/** `brief` takes 10 s, `long` 40 s, and `endless` goes on until it is ended. */
export const TEMPLATES = [
  template('brief', { count: 2, interval: '10s' }),
  template('long', { count: 5, interval: '10s' }),
  template('endless', { interval: '10s' }),
];

export const by = (templateName: string) => ({ templates: [{ templateName }] });

/** A template whose second metric always fails, and a reference to it that sets every field. */
export const DETAILED = template(
  'detailed',
  {},
  {
    args: [{ name: 'literal' }, { name: 'hash' }, { name: 'app' }],
    metrics: [health, { ...health, name: 'trial', successCondition: 'false', failureCondition: undefined }],
  },
);

export const args = [
  { name: 'literal', value: 'a "b"' },
  { name: 'hash', valueFrom: { podTemplateHashValue: 'Latest' } },
  { name: 'app', valueFrom: { fieldRef: { fieldPath: 'spec.template.metadata.labels.app' } } },
];

export const detailed = {
  templates: [{ templateName: 'detailed', clusterScope: false }],
  args,
  dryRun: [{ metricName: 'trial' }],
  measurementRetention: [{ metricName: 'health', limit: 3 }],
  analysisRunMetadata: { labels: { team: 'shop' }, annotations: { note: 'kept' } },
};

/** What an AnalysisRun that was made from it holds. */
export const detailedRun = (type: string) => ({
  metadata: {
    labels: { 'rollout-type': type, 'rollouts-pod-template-hash': 'v2', app: 'web', team: 'shop' },
    annotations: { 'rollout.argoproj.io/revision': '2', note: 'kept' },
  },
  spec: {
    args: [{ value: 'a "b"' }, { value: 'v2' }, { value: 'web' }],
    measurementRetention: [{ limit: 3 }],
  },
});
