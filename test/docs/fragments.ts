// Most YAML in the docs is a part of a manifest. This puts each part in its place in a whole one, so that lint can read it.
import { applyPatch } from '../../src/api/merge-patch.ts';
import { rollout, routed, template } from '../plan/fixtures.ts';

const steps = [{ setWeight: 50 }, { pause: {} }];
const { strategy: _, ...pods } = rollout().spec;
const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec: pods };
const envFrom = [{ configMapRef: { name: 'feature-flags' } }];
const READS_FLAGS = { ...pods.template, spec: { containers: [{ ...pods.template.spec.containers[0], envFrom }] } };
const POLICY = {
  apiVersion: 'serin.dev/v1alpha1',
  kind: 'RolloutPolicy',
  metadata: { name: 'all' },
  spec: { selector: {} },
};

const inRouted = ({ trafficRouting }) => {
  const hasSubsets = trafficRouting.istio?.destinationRule || trafficRouting.plugins?.['hashicorp/consul'];
  return rollout(hasSubsets ? { steps, trafficRouting } : routed({ steps }, trafficRouting));
};

/** By the text of a part. The first that matches counts. */
const PLACES: [RegExp, (part: any) => unknown][] = [
  [/serin\.dev\/canary:/, (part) => applyPatch(DEPLOYMENT, part)],
  [/^spec:\n {2}strategy:/, (part) => applyPatch(POLICY, part)],
  [/^freezes:/, (spec) => applyPatch(POLICY, { spec })],
  [/^spec:\n {2}config:/, (part) => applyPatch(rollout({ steps }, { template: READS_FLAGS }), part)],
  [/^(metadata:|spec:\n {2}guard:)/, (part) => applyPatch(rollout({ steps }), part)],
  [/^notifications\.argoproj\.io/, (annotations) => rollout({ steps }, {}, { annotations })],
  [/^trafficRouting:/, inRouted],
  [/^- analysis:/, (more) => rollout({ steps: [...steps, ...more] })],
  [/^(initialDelay|successCondition):/, (metric) => template('check', metric, { args: [{ name: 'service' }] })],
  [/^(args|metrics):/, (spec) => template('check', {}, spec)],
];

/** Undefined if the part belongs to no kind that lint reads. */
export function wholeFor(text: string, part: unknown) {
  return PLACES.find(([pattern]) => pattern.test(text))?.[1](part);
}
