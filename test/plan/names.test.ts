// `serin plan` and `serin lint` must take a name to mean the same object.
import { expect, test } from 'vitest';
import { parseManifests } from '../../src/manifests/manifests.ts';
import { planRollout, rolloutsAmong } from '../../src/plan/plan.ts';
import { lintTexts, service } from '../lint/fixtures.ts';
import { rollout, yaml } from './fixtures.ts';

const web = rollout({ stableService: 'web', steps: [{ setWeight: 10 }] });
const [right, wrong] = [service('web'), service('web', 'other')];

/** The plan of the first Rollout, and the files in which lint finds an unusable object. */
async function both(files: Record<string, object[]>) {
  const texts = Object.entries(files).map(([file, objects]) => [file, yaml(...objects)]);
  const manifests = texts.flatMap(([file, text]) => parseManifests(file, text));
  const plan: any = await planRollout(rolloutsAmong(manifests, [])[0], manifests);
  const findings = await lintTexts(Object.fromEntries(texts));
  return { ...plan, blamed: findings.filter(({ rule }) => rule === 'unusable-object').map(({ file }) => file) };
}

test('a Rollout without a namespace is in doubt between Services of two namespaces', async () => {
  const services = [service('web', 'other', { namespace: 'a' }), service('web', 'web', { namespace: 'b' })];
  expect(await both({ 'web.yaml': [web, ...services] })).toMatchObject({
    notes: [expect.stringContaining('takes the one in "web.yaml", of namespace "b"')],
    blamed: [],
  });
});

test("another environment's Service is not this Rollout's", async () => {
  expect(await both({ 'dev/web.yaml': [web], 'prod/web.yaml': [rollout(), wrong] })).toMatchObject({
    outcome: 'promoted',
    notes: [expect.stringContaining('Not in the files')],
    blamed: [],
  });
});

test('a Kustomize patch does not stand for the object that it patches', async () => {
  const patch = { ...wrong, spec: { selector: { $patch: 'replace', app: 'other' } } };
  expect(await both({ 'web.yaml': [web, right, patch] })).toMatchObject({ outcome: 'promoted', notes: [], blamed: [] });
});

test('equal copies in two files leave no doubt', async () => {
  expect(await both({ 'web.yaml': [web], 'a.yaml': [wrong], 'b.yaml': [wrong] })).toMatchObject({
    problems: [{ file: 'b.yaml' }],
    blamed: ['b.yaml'],
  });
});

test('an object beside a Rollout of another name serves a plan, but is too doubtful for an error', async () => {
  const api = rollout({}, {}, { name: 'api' });
  expect(await both({ 'web.yaml': [web], 'api.yaml': [api, right] })).toMatchObject({ notes: [] });
  expect(await both({ 'web.yaml': [web], 'api.yaml': [api, wrong] })).toMatchObject({ blamed: [] });
});
