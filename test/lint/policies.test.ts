import { expect, test } from 'vitest';
import { lint } from '../../src/lint/lint.ts';
import { parseInput } from '../../src/manifests/manifests.ts';
import {
  approval,
  deployment,
  inPlace,
  plan,
  policy,
  releasing,
  SATURDAY,
  statefulSet,
  WEDNESDAY,
  weekend,
  weights,
} from '../plan/fixtures.ts';
import { blueGreen, hpa, like, lintTexts, rollout, routed, said, yaml } from './fixtures.ts';

const lintAt = async (now, ...objects) =>
  said((await lint({ files: ['web.yaml'], ...parseInput('web.yaml', yaml(...objects)) }, now)).findings);
const linted = (...objects) => lintAt(WEDNESDAY, ...objects);
const bindings = async (...objects) => (await linted(...objects)).filter((each) => each.startsWith('bound-by-policy'));
const strategy = { strategy: { canary: { steps: weights(20, 60) } } };

test('a misspelt field is an error, at its line', async () => {
  const findings = await lintTexts({ 'policy.yaml': yaml(policy({ ...approval(), freeze: [weekend] })) });
  expect(findings).toMatchObject([
    { severity: 'error', line: 11, message: 'spec.freeze: is not a field; did you mean freezes?' },
  ]);
});

test.for([
  [policy({ ...approval(), freezes: [weekend], ...strategy, allowOptOut: true }), []],
  [policy({ freezes: [{ ...weekend, timeZone: 'Mars' }] }), ['invalid-spec spec.freezes[0].timeZone']],
  [policy({ freezes: 'always' }), ['invalid-spec spec.freezes']],
  [policy(undefined), ['invalid-spec spec']],
  [policy({ strategy: { canary: { steps: weights(101) } } }), ['invalid-spec steps[0].setWeight']],
  [policy({ strategy: { canary: { maxSurge: 1 } } }), ['unknown-field maxSurge']],
  [{ ...policy(approval()), apiVersion: 'argoproj.io/v1alpha1' }, [/^unknown-kind.*use serin.dev\/v1alpha1/]],
  [{ ...policy(approval()), kind: 'RolloutPolcy' }, ['did you mean RolloutPolicy?']],
  [{ ...policy({ a: 1 }), apiVersion: 'example.com/v1' }, []],
  [policy({ freezes: [{ reason: 'Old', until: '2030-01-01T00:00:00Z' }] }), ['ended-freeze spec.freezes[0].until']],
  [policy({ override: { groups: ['a'] } }), ['no-effect spec: asks for nothing']],
  [policy({ ...approval(), allowOptOut: true }), ['no-effect spec.allowOptOut']],
  [policy({ ...approval(), selector: { matchLabels: { a: 'b' } } }), ['avoidable-policy spec.selector']],
  [policy({ ...strategy, selector: { matchLabels: { a: 'b' } } }), []],
  [
    policy({
      approval: { groups: ['leads', 'system:serviceaccounts:ci'] },
      override: { groups: ['system:authenticated'] },
    }),
    ['open-group spec.approval.groups[1]', 'open-group spec.override.groups[0]'],
  ],
])('a policy by itself, %#', async ([object, expected]: any) => {
  expect(await linted(object)).toEqual(like(expected));
});

test('a Rollout is told of the freeze that holds it, or of the next', async () => {
  const objects = [rollout(), policy({ freezes: [weekend] })];
  expect(await lintAt(SATURDAY, ...objects)).toEqual(
    like([/^bound-by-policy.*web.yaml:\d+.*held now.*"Weekend".*until 2031-01-06T08:00:00Z/]),
  );
  expect(await lintAt(WEDNESDAY, ...objects)).toEqual(like([/no freeze now.*begins at 2031-01-03T16:00:00Z/]));
  expect(await linted(rollout(), policy(strategy))).toEqual([]);
});

test.for([
  [
    [rollout({ steps: weights(10, 50) }, { replicas: 3 })],
    /before step 1 for 1 approval from "leads".*at 3 replicas.*1 of 4 pods, which is 25%/,
  ],
  [
    [rollout({ steps: weights(10, 50) }), hpa({ minReplicas: 10, maxReplicas: 30 })],
    /before step 1.*since at \d+ replicas/,
  ],
  [[rollout({ steps: weights(10, 50) }, { replicas: undefined })], /before step 2, or earlier if/],
  [[deployment('10% 1m, 50% manual')], /before step 3 for/],
  [[blueGreen()], /before the switch for/],
  [[rollout({ steps: weights(-1) })], /an update waits for 1 approval/],
])('where it waits for approval, %#', async ([objects, expected]: any) => {
  expect(await bindings(...objects, policy(approval(10)))).toEqual(like([expected]));
});

const experiment = (more = {}) => ({
  experiment: { duration: '1m', templates: [{ name: 'a', specRef: 'canary', ...more }] },
});
const header = { setHeaderRoute: { name: 'h', match: [{ headerName: 'a', headerValue: { exact: 'b' } }] } };
const istio = { istio: { virtualService: { name: 'web' } }, managedRoutes: [{ name: 'h' }] };
test.for([
  [rollout({ steps: weights(10, 20, 50) })],
  [rollout({ steps: weights(10, 20, 50) }, { replicas: 3 })],
  [rollout({ steps: weights(10, 20, 50), maxSurge: 0 }, { replicas: 7 })],
  [rollout({ steps: weights(5, 10) })],
  [rollout({ steps: [{ setCanaryScale: { replicas: 2 } }, { setCanaryScale: { replicas: 3 } }] })],
  [rollout({ steps: [experiment({ replicas: 2 }), experiment({ replicas: 3 })] })],
  [routed({ steps: weights(10, 20, 21) }, { replicas: 2 })],
  [routed({ steps: weights(10, 30), dynamicStableScale: true, maxSurge: 0 }, { replicas: 1 })],
  [routed({ steps: weights(150, 250) }, {}, { nginx: { stableIngress: 'web' }, maxTrafficWeight: 1000 })],
  [routed({ steps: [{ setCanaryScale: { weight: 100 } }, ...weights(5), header] }, {}, istio)],
  [routed({ steps: [...weights(10), experiment({ weight: 10 }), experiment({ weight: 15 })] }, {}, istio)],
  inPlace(rollout({ steps: weights(10, 20, 50) }, { replicas: 4 })),
  releasing(statefulSet(undefined, { replicas: 7 }), { steps: weights(10, 20, 50) }),
])('lint names the step at which the controller waits, %#', async (objects) => {
  const [{ index }] = (await plan(...objects, policy(approval(20)))).approvals;
  const place = index === null ? 'its promotion' : `step ${index + 1}`;
  expect(await bindings(...objects, policy(approval(20)))).toEqual(like([`waits before ${place} for`]));
});

const optOut = (value) => deployment(undefined, {}, { labels: { 'serin.dev/opt-out': value } });
const GETS = 'gets the strategy of RolloutPolicy "prod"';
test.for([
  [{}, [deployment()], [GETS]],
  [{}, [deployment('50% manual')], []],
  [{}, inPlace(rollout()), []],
  [
    {},
    [
      deployment(),
      rollout({}, { template: undefined, workloadRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } }),
    ],
    [],
  ],
  [{}, [deployment(), rollout()], ['skipped-by-policy metadata.name']],
  [{}, [deployment(undefined, { strategy: { type: 'Recreate' } })], ['skipped-by-policy spec.strategy.type']],
  [{}, [optOut('true')], [GETS, /^ignored-opt-out.*allowOptOut/]],
  [{ allowOptOut: true }, [optOut('yes please')], [GETS, /^ignored-opt-out.*write "true"/]],
  [{ allowOptOut: true }, [optOut('true')], []],
])("a Deployment under a policy's strategy, %#", async ([more, objects, expected]: any) => {
  expect(await linted(policy({ ...strategy, ...more }), ...objects)).toEqual(like(expected));
});
