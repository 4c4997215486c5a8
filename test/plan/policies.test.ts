import { expect, test } from 'vitest';
import { parseManifests } from '../../src/manifests/manifests.ts';
import { planRollout, rolloutsAmong } from '../../src/plan/plan.ts';
import {
  approval,
  blueGreen,
  deployment,
  inPlace,
  namespace,
  plan,
  planWith,
  policy,
  rollout,
  routed,
  SATURDAY,
  statefulSet,
  stepLines,
  WEDNESDAY,
  weekend,
  weights,
  yaml,
} from './fixtures.ts';

const steps = [...weights(10), { pause: { duration: '5m' } }, ...weights(50), { pause: {} }];
const web = rollout({ steps });
const strategy = { strategy: { canary: { steps: weights(20, 60) } } };
const waits = ({ approvals }) => approvals?.map(({ policy, index }) => `${policy} ${index}`);

test.for([
  ['a basic canary', [web], 2],
  ['a routed one', [rollout(routed({ steps }))], 2],
  ['a Deployment', inPlace(web), 2],
  ['a StatefulSet', [statefulSet('20% 1m, 60% manual')], 0],
  ['blue-green', [blueGreen()], 1],
  ['blue-green with a pause', [blueGreen({ autoPromotionEnabled: false, previewReplicaCount: 2 })], 2],
  ['a canary without steps', [rollout()], null],
])('a freeze without an end and an approval change no figure of %s', async ([, objects, index]: any) => {
  const rules = policy({ ...approval(10, 2), freezes: [{ reason: 'Stop' }] });
  const { policies, approvals, ...rest } = await plan(...objects, rules);
  expect(rest).toEqual(await plan(...objects));
  expect(approvals).toMatchObject([{ policy: 'prod', index }]);
  expect(policies).toEqual([{ name: 'prod', freeze: { reason: 'Stop' }, ...approval(10, 2) }]);
});

test('freezes are judged at the present', async () => {
  const at = async (now) => (await planWith({ now }, web, policy({ freezes: [weekend] }))).policies;
  expect(await at(SATURDAY)).toEqual([{ name: 'prod', freeze: { reason: 'Weekend', until: '2031-01-06T08:00:00Z' } }]);
  expect(await at(WEDNESDAY)).toEqual([
    { name: 'prod', nextFreeze: { reason: 'Weekend', from: '2031-01-03T16:00:00Z' } },
  ]);
  const untilNow = { reason: 'Over', from: '1970-01-01T00:00:00Z', until: new Date(Date.now() - 1000).toISOString() };
  expect((await plan(web, policy({ freezes: [untilNow] }))).policies).toEqual([{ name: 'prod' }]);
});

test('each policy has its own wait, and each size', async () => {
  const named = (name, aboveWeight) => policy(approval(aboveWeight), { name });
  const result = await planWith({ replicas: { min: 3, max: 10 } }, web, named('a', 10), named('b', 50), named('c', 10));
  expect(waits(result)).toEqual(['a 2', 'c 2', 'b null']);
  expect(waits(result.range.sizes[0])).toEqual(['a 0', 'c 0', 'b null']);
});

test('a second update needs approval again, and one that is aborted before the step needs none', async () => {
  const under = (type, step) => planWith({ whatIf: { type, step } }, rollout(routed({ steps })), policy(approval(10)));
  expect((await under('secondUpdate', 2)).approvals).toHaveLength(2);
  expect(await under('abort', 1)).toMatchObject({ outcome: 'aborted' });
  expect(waits(await under('abort', 1))).toBeUndefined();
});

test('an invalid policy holds the update, and is placed in its file', async () => {
  const { outcome, problems } = await plan(policy({ approval: { groups: [] } }), web);
  expect([outcome, problems]).toMatchObject([
    'invalid',
    [{ line: 7, message: expect.stringMatching(/^RolloutPolicy "prod" holds every update.*spec\.approval\.groups/) }],
  ]);
});

const selecting = (matchLabels) => policy({ namespaceSelector: { matchLabels } }, { namespace: 'serin' });
test.for([
  [
    'a Namespace that matches',
    [selecting({ tier: 'prod' }), namespace('shop', { tier: 'prod' })],
    [{ name: 'serin/prod' }],
  ],
  ['one that does not', [selecting({ tier: 'prod' }), namespace('shop', {})], undefined],
  ['no Namespace', [selecting({ tier: 'prod' })], [{ name: 'serin/prod', assumed: true }]],
  ['the name alone', [selecting({ 'kubernetes.io/metadata.name': 'shop' })], [{ name: 'serin/prod' }]],
  ['another name', [selecting({ 'kubernetes.io/metadata.name': 'bank' })], undefined],
  ['another namespace', [policy({}, { namespace: 'bank' })], undefined],
  ['other labels', [policy({ selector: { matchLabels: { a: 'b' } } })], undefined],
  [
    'one name in two namespaces',
    [selecting({}), policy({}, { namespace: 'shop' })],
    [{ name: 'shop/prod' }, { name: 'serin/prod' }],
  ],
])('what binds a Rollout, given %s', async ([, objects, expected]: any) => {
  expect((await plan(rollout({}, {}, { namespace: 'shop' }), ...objects)).policies).toEqual(expected);
});

test("a plain Deployment gets a policy's strategy, unless it has steps of its own", async () => {
  const result = await plan(policy(strategy), deployment());
  expect(result).toMatchObject({ outcome: 'promoted', deployment: 'web', policies: [{ givesStrategy: true }] });
  expect(stepLines(result)).toEqual(['2/8 20%', '6/4 60%']);
  expect(stepLines(await plan(policy(strategy), deployment('50% manual')))).toEqual(['5/5 50%', '5/5 50%']);
  expect(stepLines(await plan(policy(strategy), ...inPlace(rollout({ steps: weights(30) }))))).toEqual(['3/7 30%']);
});

test.for([
  ['Recreate', {}, deployment(undefined, { strategy: { type: 'Recreate' } })],
  ['an opt-out', { allowOptOut: true }, deployment(undefined, {}, { labels: { 'serin.dev/opt-out': 'true' } })],
  ['an invalid policy', { freezes: [{ reason: '' }] }, deployment()],
])('with %s there is nothing to plan', ([, more, workload]: any) => {
  expect(() => plan(policy({ ...strategy, ...more }), workload)).toThrow('No valid RolloutPolicy in them');
});

test("a policy in one environment's folder leaves the other alone", async () => {
  const manifests = [
    ...parseManifests('dev/web.yaml', yaml(deployment())),
    ...parseManifests('prod/web.yaml', yaml(deployment())),
    ...parseManifests('prod/policy.yaml', yaml(policy(strategy))),
  ];
  const plans = await Promise.all(rolloutsAmong(manifests, []).map((each) => planRollout(each, manifests)));
  expect(plans).toMatchObject([{ source: { file: 'prod/web.yaml' }, outcome: 'promoted' }]);
});
