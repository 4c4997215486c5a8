import { expect, test } from 'vitest';
import { parseManifests } from '../../src/manifests/manifests.ts';
import { planRollout, rolloutsAmong } from '../../src/plan/plan.ts';
import { analysis, autoscaler, rollout, template, yaml } from './fixtures.ts';

function planAll(files: Record<string, object>): Promise<any[]> {
  const manifests = Object.entries(files).flatMap(([file, object]) => parseManifests(file, yaml(object)));
  return Promise.all(rolloutsAmong(manifests, []).map((each) => planRollout(each, manifests)));
}

test.for([
  ['prod/hpa.yaml', [undefined, 20]],
  ['hpa.yaml', [20, 20]],
] as const)('an autoscaler in %s serves the Rollouts that are nearest to it', async ([file, expected]) => {
  const plans = await planAll({ 'dev/web.yaml': rollout(), 'prod/web.yaml': rollout(), [file]: autoscaler(20, 20) });
  expect(plans.map(({ range }) => range?.min)).toEqual(expected);
});

test('a Kustomize patch is refused as one, and not for the fields that it lacks', async () => {
  const patch = { ...rollout(), spec: { replicas: 3 } };
  expect(await planAll({ 'base/web.yaml': rollout(), 'prod/size.yaml': patch })).toMatchObject([
    { outcome: 'promoted' },
    { outcome: 'invalid', problems: [{ message: expect.stringContaining('kustomize build') }] },
  ]);
});

test('a plan says which of two differing templates it takes, and why that one stalls the update', async () => {
  const web = rollout({ steps: [{ analysis: analysis('errors') }] });
  const [once, endless] = [template('errors'), template('errors', { interval: '1m' })];
  const [stalled] = await planAll({ 'web.yaml': web, 'a.yaml': once, 'b.yaml': endless });
  expect(stalled).toMatchObject({
    outcome: 'stalled',
    notes: [expect.stringContaining('takes the one in "b.yaml"'), expect.stringContaining('an interval and no count')],
  });
  expect(await planAll({ 'web.yaml': web, 'a.yaml': once, 'b.yaml': once })).toMatchObject([{ notes: [] }]);
});
