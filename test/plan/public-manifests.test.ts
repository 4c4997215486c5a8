// Plans other people's manifests, from the folder that SERIN_MANIFESTS names.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseRollout } from '../../src/api/checks/validation.ts';
import { readManifests } from '../../src/manifests/read.ts';
import { planRollout, rolloutsAmong } from '../../src/plan/plan.ts';

const folder = process.env.SERIN_MANIFESTS ?? '';
const files = folder ? readdirSync(folder).filter((name) => /\.(ya?ml|json)$/.test(name)) : [];

const ROUTERS = [
  'istio',
  'nginx',
  'alb',
  'traefik',
  'smi',
  'ambassador',
  'apisix',
  'argoproj-labs/gatewayAPI',
  'argoproj-labs/openshift',
  'argoproj-labs/contour',
  'hashicorp/consul',
];
const NOT_ROUTERS = ['managedRoutes', 'maxTrafficWeight', 'settleSeconds'];

/** The fields of a Rollout that Serin cannot run yet. */
function laterFeatures(spec): string[] {
  const { canary = {} } = spec.strategy;
  const { plugins = {}, ...routing } = canary.trafficRouting ?? {};
  return Object.keys({ ...routing, ...plugins }).filter((name) => ![...ROUTERS, ...NOT_ROUTERS].includes(name));
}

function countSteps({ canary, blueGreen }): number {
  if (canary) return canary.steps?.length ?? 0;
  const pauses = blueGreen.autoPromotionEnabled === false || blueGreen.autoPromotionSeconds > 0;
  return 3 + [pauses, blueGreen.prePromotionAnalysis, blueGreen.postPromotionAnalysis].filter(Boolean).length;
}

describe.runIf(folder)('public manifests', () => {
  test('are there', () => expect(files).not.toEqual([]));

  test.for(files)('%s', async (name) => {
    const file = join(folder, name);
    const lines = readFileSync(file, 'utf8').split(/\r?\n/);
    const manifests = await readManifests([file]);
    if (!lines.some((line) => /^kind: Rollout\b/.test(line))) {
      return expect(() => rolloutsAmong(manifests, [file])).toThrow('no Rollout');
    }
    for (const manifest of rolloutsAmong(manifests, [file])) {
      const { spec } = manifest.object as any;
      const plan: any = await planRollout(manifest, manifests);
      const later = laterFeatures(spec);
      if (later.length === 0 && 'rollout' in parseRollout(manifest.object as any)) {
        expect(plan.problems ?? plan.message).toBeNull();
        expect([plan.outcome, plan.steps.length]).toEqual(['promoted', countSteps(spec.strategy)]);
        continue;
      }
      expect(plan.outcome).toBe('invalid');
      for (const { line, message } of plan.problems.filter(({ message }) => message.includes('not supported'))) {
        expect(
          later.some((field) => message.includes(field) && lines[line - 1].includes(field)),
          message,
        ).toBe(true);
      }
    }
  });
});
