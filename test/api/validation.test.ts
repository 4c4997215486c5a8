import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { LIMITS, parseRollout } from '../../src/api/checks/validation.ts';
import { applyPatch } from '../../src/api/merge-patch.ts';
import { describeProblem } from '../../src/api/problem.ts';

const BASE = parse(`
selector: {matchLabels: {app: web}}
template:
  metadata: {labels: {app: web}}
  spec: {containers: [{name: web, image: "web:1"}]}
strategy: {canary: {}}
`);

const rolloutOf = (spec: unknown, name = 'web') => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Rollout',
  metadata: { name },
  spec,
});

function messages(spec: unknown, name?: string) {
  const result = parseRollout(rolloutOf(spec, name));
  return 'problems' in result ? result.problems.map(describeProblem) : [];
}

// Each of these gives a valid spec with some fields, written in YAML, merged in.
const spec = (fields: string): any => applyPatch(BASE, parse(`{${fields}}`));
const pod = (fields: string) => spec(`template: {spec: {${fields}}}`);
const expression = (fields: string) => spec(`selector: {matchExpressions: [{${fields}}]}`);
const canary = (fields: string) => spec(`strategy: {canary: {${fields}}}`);
const step = (fields: string) => canary(`steps: [{${fields}}]`);
const routed = (fields: string, routing = '') =>
  canary(
    `stableService: a, canaryService: b, trafficRouting: {nginx: {}, managedRoutes: [{name: r}], ${routing}}, ${fields}`,
  );
const routedStep = (fields: string, routing = '') => routed(`steps: [{${fields}}]`, routing);
const header = (value: string) =>
  routedStep(`setHeaderRoute: {name: r, match: [{headerName: x, headerValue: ${value}}]}`);
const mirror = (match: string) => routedStep(`setMirrorRoute: {name: r, match: [${match}]}`);
const SUBSETS = 'istio: {destinationRule: {name: d, canarySubsetName: c, stableSubsetName: s}}';
const PING_PONG = 'pingPong: {pingService: a, pongService: b}';

describe('accepts', () => {
  test.each<[string, unknown]>([
    ['no steps', BASE],
    ['no pods', spec('replicas: 0')],
    ['a selector of expressions', expression('key: example.com/tier, operator: NotIn, values: [db]')],
    [
      'workloadRef in place of the pods',
      spec('selector: null, template: null, workloadRef: { kind: Deployment, name: web }'),
    ],
    ['blue-green', spec('strategy: {canary: null, blueGreen: {activeService: a}}')],
    ['one limit of zero', canary('maxSurge: 0%')],
    ['limits that only round to zero', canary('maxSurge: 0, maxUnavailable: 1%')],
    ['empty Service names', canary('canaryService: "", stableService: ""')],
    ['weights at both ends', canary('steps: [{setWeight: 0}, {setWeight: 100}]')],
    ['a larger total', routedStep('setWeight: 1000', 'maxTrafficWeight: 1000')],
    ['a pin without a router', step('setCanaryScale: {replicas: 1}')],
    ['a floor with a weight', step('setCanaryScale: {weight: 5, minReplicas: 2}')],
    ['a floor with matchTrafficWeight', step('setCanaryScale: {matchTrafficWeight: true, minReplicas: 2}')],
    ['Istio subsets without Services', canary(`trafficRouting: {${SUBSETS}}`)],
    ['pingPong in place of Services', canary(`${PING_PONG}, trafficRouting: {istio: {}}`)],
    ['a fraction of a second to settle', routed('', 'settleSeconds: 0.25')],
    ['the removal of a route', routedStep('setHeaderRoute: {name: r}')],
    ['a mirror on the presence of a header', mirror('{headers: {x: {}}, path: {prefix: /}}')],
    // Odd, but Argo Rollouts runs them.
    ['an empty setCanaryScale', routedStep('setCanaryScale: {}')],
    ['a pin by both count and weight', routedStep('setCanaryScale: {replicas: 1, weight: 5}')],
    ['a routed canary above full size', routedStep('setCanaryScale: {weight: 150}')],
    ['a pin and a weight in one routed step', routedStep('setWeight: 5, setCanaryScale: {replicas: 1}')],
    ['a route and a pause in one step', routedStep('pause: {}, setHeaderRoute: {name: r}')],
    ['an empty trafficRouting', canary('trafficRouting: {}')],
    ['routed settings that a basic canary ignores', canary('abortScaleDownDelaySeconds: 5, minPodsPerReplicaSet: 2')],
    ['a negative threshold, which is none', canary('replicaProgressThreshold: {type: Pods, value: -1}')],
    ['a threshold in "Pod"', canary('replicaProgressThreshold: {type: Pod, value: 200}')],
  ])('%s', (_, valid) => {
    expect(messages(valid)).toEqual([]);
  });
});

describe('refuses', () => {
  test.each<[string, unknown]>([
    ['spec: is missing', undefined],
    ['spec: is a list, not a map', []],
    ['replicas: is a string, not a number; write a number without quotes', spec('replicas: "3"')],
    ['replicas: is 1.5, not a whole number', spec('replicas: 1.5')],
    ['replicas: is 3000000000, too large', spec('replicas: 3000000000')],
    ['labels.v: is 2, not a string; put it in quotes', spec('template: {metadata: {labels: {v: 2}}}')],
    ['steps: is a map, not a list', canary('steps: {setWeight: 5}')],
    ['steps[0].pause: has no value', step('pause: null')],
    ['maxSurge: is true, not a whole number or a string', canary('maxSurge: true')],
    ['alb.servicePort: is missing', routed('', 'alb: {}')],

    ['replicas: is -1', spec('replicas: -1')],
    ['minReadySeconds: is -1', spec('minReadySeconds: -1')],
    ['revisionHistoryLimit: is -1', spec('revisionHistoryLimit: -1')],
    ['progressDeadlineSeconds: is 0', spec('progressDeadlineSeconds: 0')],
    ['progressDeadlineSeconds: is 600 by default', spec('minReadySeconds: 600')],
    ['strategy: has neither', spec('strategy: null')],
    ['strategy: has both', spec('strategy: {blueGreen: {activeService: a}}')],

    ['selector: is missing', spec('selector: null')],
    ['selector: is empty', spec('selector: {matchLabels: null}')],
    ['selector: is "app=api", which the pods would not match', spec('selector: {matchLabels: {app: api}}')],
    ['selector: uses the label rollouts-pod', expression('key: rollouts-pod-template-hash, operator: DoesNotExist')],
    ['matchLabels: has the invalid label key "a/b/c"', spec('selector: {matchLabels: {a/b/c: d}}')],
    ['matchExpressions[0].operator: is "in"', expression('key: app, operator: in, values: [web]')],
    ['matchExpressions[0].values: is empty', expression('key: app, operator: In')],
    ['matchExpressions[0].values: is set', expression('key: app, operator: Exists, values: [web]')],
    ['labels: gives the label "v" the invalid value "1+2"', spec('template: {metadata: {labels: {v: 1+2}}}')],
    ['template: is missing', spec('template: null')],
    ['template: is set, but the template must be empty', spec('workloadRef: { kind: Deployment, name: web }')],
    ['template: is set, but', spec('template: { spec: null }, workloadRef: { kind: Deployment, name: web }')],
    ['containers: lists no container', pod('containers: []')],
    ['containers: is a map, not a list', pod('containers: {name: a}')],
    ['containers[0].name: is missing', pod('containers: [{image: a}]')],
    ['containers[0].name: is "Web"', pod('containers: [{name: Web, image: a}]')],
    ['containers[0].image: is missing', pod('containers: [{name: a}]')],
    ['initContainers[0].name: is "web", as another', pod('initContainers: [{name: web, image: a}]')],
    ['restartPolicy: is "Never"', pod('restartPolicy: Never')],
    ['activeDeadlineSeconds: is set', pod('activeDeadlineSeconds: 5')],
    ['ephemeralContainers: is not allowed', pod('ephemeralContainers: [{name: debug}]')],
    [
      'limits.memory: is "512MB", not a',
      pod('containers: [{name: a, image: a, resources: {limits: {memory: 512MB}}}]'),
    ],
    [
      'requests.cpu: is not a quantity',
      pod('initContainers: [{name: a, image: a, resources: {requests: {cpu: true}}}]'),
    ],
    ['resources.limits.cpu: is "", not a', pod('resources: {limits: {cpu: ""}}')],
    ['volumes[0].emptyDir.sizeLimit: is "1GB"', pod('volumes: [{name: a, emptyDir: {sizeLimit: 1GB}}]')],

    ['maxSurge: is -1', canary('maxSurge: -1')],
    ['maxUnavailable: is "2.5%"', canary('maxUnavailable: 2.5%')],
    ['maxSurge: is 0 and so is maxUnavailable', canary('maxSurge: 0%, maxUnavailable: 0')],
    ['canaryService: is "a", as stableService is', canary('canaryService: a, stableService: a')],
    ['stableService: is "../a", not a valid name', canary('stableService: ../a')],
    ['canaryService: is missing', canary('stableService: a, trafficRouting: {istio: {}}')],
    ['canaryService: is missing', canary(`stableService: a, trafficRouting: {nginx: {}, ${SUBSETS}}`)],
    [
      'stableService: is missing',
      canary('canaryService: a, trafficRouting: {plugins: {argoproj-labs/gatewayAPI: {}}}'),
    ],
    ['pingPong.pongService: is "a", as pingService is', canary('pingPong: {pingService: a, pongService: a}')],
    ['pingPong.pingService: is ""', canary('pingPong: {pingService: "", pongService: a}')],
    ['pingPong: works only with', routed(PING_PONG)],
    ['scaleDownDelaySeconds: works only with a router', canary('scaleDownDelaySeconds: 0')],
    ['dynamicStableScale: works only with a router', canary('dynamicStableScale: true')],
    ['scaleDownDelaySeconds: cannot keep', routed('dynamicStableScale: true, scaleDownDelaySeconds: 0')],
    ['maxTrafficWeight: is 0', routedStep('setWeight: 5', 'maxTrafficWeight: 0')],
    ['settleSeconds: is -0.5', routed('', 'settleSeconds: -0.5')],
    ['settleSeconds: is 86401', routed('', 'settleSeconds: 86401')],
    ['scaleSelector: is "stable"', canary('scaleSelector: stable')],
    ['Threshold.type: is "Percentage"', canary('replicaProgressThreshold: {type: Percentage, value: 90}')],
    ['Threshold.value: is 101%', canary('replicaProgressThreshold: {type: Percent, value: 101}')],

    ['steps[0]: has no action', step('setweight: 5')],
    ['steps[0]: has setWeight and pause together', step('setWeight: 0, pause: {}')],
    ['steps[0]: has setWeight and setCanaryScale', step('setWeight: 5, setCanaryScale: {replicas: 1}')],
    ['setWeight: is 101, above the total of 100', step('setWeight: 101')],
    ['setWeight: is 11, above the total of 10', routedStep('setWeight: 11', 'maxTrafficWeight: 10')],
    ['setWeight: is -1, below zero', step('setWeight: -1')],
    ['duration: is "1d"', step('pause: {duration: 1d}')],
    ['duration: is -5', step('pause: {duration: -5}')],
    ['setCanaryScale.replicas: is -1', step('setCanaryScale: {replicas: -1}')],
    ['setCanaryScale.weight: is -1', step('setCanaryScale: {weight: -1}')],
    ['setCanaryScale.weight: is 101', step('setCanaryScale: {weight: 101}')],
    ['minReplicas: is -1', step('setCanaryScale: {weight: 5, minReplicas: -1}')],
    ['minReplicas: cannot go with replicas', step('setCanaryScale: {replicas: 1, minReplicas: 2}')],
    ['minReplicas: has no size', step('setCanaryScale: {minReplicas: 2}')],
    ['setHeaderRoute: works only with a router', step('setHeaderRoute: {name: r}')],
    ['setHeaderRoute.name: is missing', routedStep('setHeaderRoute: {}')],
    ['setMirrorRoute.name: is "q", which', routedStep('setMirrorRoute: {name: q}')],
    [
      'headerName: is empty',
      routedStep('setHeaderRoute: {name: r, match: [{headerName: "", headerValue: {exact: a}}]}'),
    ],
    ['headerValue: has nothing to match', header('{exact: ""}')],
    ['headerValue: has exact and regex together', header('{exact: a, regex: b}')],
    ['match[0].method: has nothing to match', mirror('{method: {}}')],
    ['match[0].path: has exact and prefix', mirror('{path: {exact: a, prefix: b}}')],
    ['match[0].headers.x: has exact and prefix', mirror('{headers: {x: {exact: a, prefix: b}}}')],
    ['percentage: is 101', routedStep('setMirrorRoute: {name: r, percentage: 101}')],
  ])('%s', (expected, invalid) => {
    const found = messages(invalid);
    expect(found).toEqual([expect.stringContaining(expected)]);
    expect(found[0]).toMatch(/^spec\S*: .+; .+/);
  });
});

describe('limits', () => {
  const withSteps = (length: number, setWeight = 1) => ({
    ...BASE,
    strategy: { canary: { steps: Array.from({ length }, () => ({ setWeight })) } },
  });

  test('the name', () => {
    expect(messages(BASE, 'a'.repeat(242))).toEqual([]);
    expect(messages(BASE, 'a'.repeat(243))).toEqual([expect.stringContaining('metadata.name: has 243 characters')]);
  });

  test('the number of steps', () => {
    expect(messages(withSteps(1000))).toEqual([]);
    expect(messages(withSteps(1001))).toEqual([expect.stringContaining('steps: has 1001 steps')]);
  });

  test('nesting, even without end', () => {
    const withExtra = (extra: unknown) => ({ ...BASE, template: { ...BASE.template, extra } });
    const nested = (levels: number) => JSON.parse('['.repeat(levels) + ']'.repeat(levels));
    const loop: unknown[] = [];
    loop.push(loop);
    expect(messages(withExtra(nested(63)))).toEqual([]);
    for (const extra of [nested(64), loop]) {
      expect(messages(withExtra(extra))).toEqual([expect.stringContaining('spec.template: is nested deeper')]);
    }
  });

  test('the number and length of messages', () => {
    expect(messages(withSteps(100, 101))).toHaveLength(LIMITS.problems);
    expect(messages(canary(`stableService: "\\n${'a'.repeat(5000)}"`))[0]).toMatch(/^.{1,300}$/);
  });
});

test('returns the object itself, with its template untouched and whatever its status', () => {
  const template = {
    metadata: { creationTimestamp: null, annotations: null, labels: { app: 'web' } },
    spec: { ...BASE.template.spec, initContainers: null, future: { field: null } },
  };
  const object = { ...rolloutOf({ ...BASE, template }), status: { replicas: 'many' } };
  const before = structuredClone(object);
  expect((parseRollout(object) as any).rollout).toBe(object);
  expect(object).toEqual(before);
});

test('reads a spec only once', () => {
  let reads = 0;
  const watched = Object.defineProperty({ ...BASE }, 'replicas', { enumerable: true, get: () => -++reads });
  const first = messages(watched);
  expect(first).toHaveLength(1);
  expect(messages(watched)).toEqual(first);
});

test('gives a verdict, never an exception, whatever replaces a part of the spec', () => {
  const full = mirror('{headers: {x: {exact: a}}, path: {prefix: /}}');
  const paths = (value: unknown): string[][] =>
    Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, child]) => [
      [key],
      ...paths(child).map((path) => [key, ...path]),
    ]);
  fc.assert(
    fc.property(fc.constantFrom(...paths(full)), fc.jsonValue({ maxDepth: 2 }), (path, value) => {
      const changed = structuredClone(full);
      path.slice(0, -1).reduce((parent, key) => parent[key], changed)[String(path.at(-1))] = value;
      for (const message of messages(changed)) expect(message).toMatch(/: .+; .+/);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
