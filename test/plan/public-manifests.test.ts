// Plans other people's manifests, from the folder that SERIN_MANIFESTS names.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lint } from '../../src/lint/lint.ts';
import { readInput } from '../../src/manifests/read.ts';
import { planRollout, rolloutsAmong } from '../../src/plan/plan.ts';

const folder = process.env.SERIN_MANIFESTS ?? '';
const files = folder ? readdirSync(folder).filter((name) => /\.(ya?ml|json)$/.test(name)) : [];

function countSteps({ canary, blueGreen }): number {
  if (canary) return canary.steps?.length ?? 0;
  const pauses = blueGreen.autoPromotionEnabled === false || blueGreen.autoPromotionSeconds > 0;
  return 3 + [pauses, blueGreen.prePromotionAnalysis, blueGreen.postPromotionAnalysis].filter(Boolean).length;
}

describe.runIf(folder)('`serin plan` plans every public Rollout that lint accepts', () => {
  test('there are some', () => expect(files).not.toEqual([]));

  test.for(files)('%s', async (name) => {
    const file = join(folder, name);
    const input = await readInput([file]);
    const { manifests } = input;
    if (!/^kind: Rollout\b/m.test(readFileSync(file, 'utf8'))) {
      return expect(() => rolloutsAmong(manifests, [file])).toThrow('no Rollout');
    }
    const errors = (await lint(input)).findings.filter(({ severity }) => severity === 'error');
    for (const manifest of rolloutsAmong(manifests, [file])) {
      const plan: any = await planRollout(manifest, manifests);
      if (plan.outcome !== 'invalid') {
        expect([plan.outcome, plan.steps.length]).toEqual([
          'promoted',
          countSteps((manifest.object as any).spec.strategy),
        ]);
        continue;
      }
      // Lint must refuse it at the same line, so that an error in another object of the file is no excuse.
      expect(
        errors.map(({ line }) => line),
        plan.problems[0].message,
      ).toContain(plan.problems[0].line);
    }
  });
});
