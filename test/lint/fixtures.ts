import { expect } from 'vitest';
import { lint } from '../../src/lint/lint.ts';
import { parseInput } from '../../src/manifests/manifests.ts';
import { rollout, yaml } from '../plan/fixtures.ts';

export { blueGreen, rollout, yaml } from '../plan/fixtures.ts';

/** The findings in some texts, by file name. */
export async function lintTexts(texts: Record<string, string>) {
  const inputs = Object.entries(texts).map(([file, text]) => parseInput(file, text));
  const [manifests, faults] = [inputs.flatMap((each) => each.manifests), inputs.flatMap((each) => each.faults)];
  return (await lint({ files: Object.keys(texts), manifests, faults })).findings;
}

/** Each finding as `rule message`, less the start that most paths have. */
export const said = (findings) =>
  findings.map(({ rule, message }) => `${rule} ${message.replace(/^spec\.strategy\.canary\./, '')}`);

export const lintObjects = async (...objects) => said(await lintTexts({ 'web.yaml': yaml(...objects) }));

/** As `toEqual` wants them: one text that holds each fragment, or matches each pattern. */
export const like = (patterns) =>
  patterns.map((each) => (typeof each === 'string' ? expect.stringContaining(each) : expect.stringMatching(each)));

export const object = (apiVersion, kind, name, spec, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  spec,
});

export const service = (name, app = 'web', metadata = {}) =>
  object('v1', 'Service', name, { selector: { app } }, metadata);

export const routed = (canary = {}, spec = {}, trafficRouting: object = { nginx: { stableIngress: 'web' } }) =>
  rollout({ stableService: 'stable', canaryService: 'canary', trafficRouting, ...canary }, spec);

export const hpa = (spec, kind = 'Rollout') =>
  object('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', { scaleTargetRef: { kind, name: 'web' }, ...spec });

export const prometheus = (query = 'up', more = {}) => ({
  prometheus: { address: 'http://prometheus', query, ...more },
});

export const template = (metric: any = {}, spec = {}, name = 'health') =>
  object('argoproj.io/v1alpha1', 'AnalysisTemplate', name, {
    metrics: [{ name, ...(!metric.provider?.job && { successCondition: 'true' }), provider: prometheus(), ...metric }],
    ...spec,
  });
