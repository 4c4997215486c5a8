// Writes that a mutating webhook changes.
import { describe, expect, test } from 'vitest';
import { EVENT, REPLICA_SET, SERVICE } from '../../src/api/kinds.ts';
import { POD_HASH, TRAFFIC_STAMP } from '../../src/api/labels.ts';
import { applyPatch } from '../../src/api/merge-patch.ts';
import { readBack } from '../../src/runtime/read-back.ts';
import { Shop } from './shop.ts';

const rules = (...lists: object[][]) => ({ spec: { rules: lists.map((backendRefs) => ({ backendRefs })) } });
const split = (stable: number | undefined, canary: number | undefined) => [
  { name: 'stable', weight: stable },
  { name: 'canary', weight: canary },
];
const subsets = (...weights: [string, number][]) => ({
  spec: { http: [{ route: weights.map(([subset, weight]) => ({ destination: { host: 'web', subset }, weight })) }] },
});
const annotated = (annotations: object) => ({ metadata: { annotations } });
const selecting = (selector: object) => ({ spec: { selector } });
const NGINX_WEIGHT = 'nginx.ingress.kubernetes.io/canary-weight';

function complaint(patch: object, stored: object): string | undefined {
  try {
    readBack({ verb: 'patch', patch } as any, stored as any);
    return undefined;
  } catch (error) {
    return (error as Error).message.split(';')[0];
  }
}

test.each([
  [{ spec: { replicas: 4 } }, { spec: { replicas: 2 } }, 'spec.replicas was sent as 4 and stored as 2'],
  [selecting({ [POD_HASH]: 'a' }), selecting({}), `spec.selector["${POD_HASH}"] was sent as "a" and stored as absent`],
  [
    selecting({ [POD_HASH]: null }),
    selecting({ [POD_HASH]: 'a' }),
    `spec.selector["${POD_HASH}"] was sent as absent and stored as "a"`,
  ],
  [rules(split(100, 0)), rules(split(100, 1)), 'spec.rules[0].backendRefs[1].weight was sent as 0 and stored as 1'],
  [rules(split(75, 25)), rules(split(25, 75)), 'spec.rules[0].backendRefs[0].weight was sent as 75 and stored as 25'],
  [
    rules(split(50, 50), split(50, 50)),
    rules(split(50, 50), split(50, 10)),
    'spec.rules[1].backendRefs[1].weight was sent as 50 and stored as 10',
  ],
  [
    subsets(['a', 75], ['b', 25]),
    subsets(['a', 25], ['b', 75]),
    'spec.http[0].route[0].weight was sent as 75 and stored as 25',
  ],
  [
    annotated({ [NGINX_WEIGHT]: '50' }),
    annotated({ [NGINX_WEIGHT]: '10' }),
    `metadata.annotations["${NGINX_WEIGHT}"] was sent as "50" and stored as "10"`,
  ],
  [
    annotated({ [TRAFFIC_STAMP]: 'x' }),
    {},
    `metadata.annotations["${TRAFFIC_STAMP}"] was sent as "x" and stored as absent`,
  ],
])('%j has failed if it is stored as %j', (patch, stored, message) => {
  expect(complaint(patch, stored)).toBe(message);
});

const affinity = (weight: number) => ({ spec: { template: { spec: { affinity: { preferred: [{ weight }] } } } } });

test.each([
  ['defaults', rules(split(75, 25)), rules(split(75, 25).map((each) => ({ ...each, kind: 'Service', group: '' })))],
  ['a zero left out', rules(split(100, 0)), rules(split(100, undefined))],
  ['another rule in front', rules(split(75, 25)), rules([{ name: 'other', weight: 1 }], split(75, 25))],
  ['another order', rules(split(75, 25)), rules(split(75, 25).reverse())],
  ['another port', rules([{ name: 'a', weight: 1, port: 80 }]), rules([{ name: 'a', weight: 1, port: 8080 }])],
  ['a changed pod template', affinity(1), affinity(100)],
  ['other annotations', annotated({ note: 'a' }), annotated({ injected: 'true' })],
  ['a further label in a selector', selecting({ [POD_HASH]: 'a' }), selecting({ [POD_HASH]: 'a', zone: 'b' })],
])('a write holds with %s', (_name, patch, stored) => {
  expect(complaint(patch, stored)).toBeUndefined();
});

describe('under a webhook', () => {
  /** It is given each object of the kind as a patch would leave it, and gives a patch of its own. */
  async function start(canary: object) {
    const shop = new Shop();
    const hook = { kind: undefined as any, mutate: (_object: any): object => ({}), calls: 0 };
    const patch = async (ref, body, subresource) => {
      if (ref.kind !== hook.kind) return shop.cluster.patch(ref, body, subresource);
      hook.calls++;
      const own = hook.mutate(applyPatch(shop.store.get(ref), body));
      const merged = (one, other) =>
        Object.entries(other).reduce(
          (all, [key, value]) =>
            Object.assign(all, { [key]: value && typeof value === 'object' ? merged(one?.[key], value) : value }),
          { ...one },
        );
      return shop.cluster.patch(ref, merged(body, own), subresource);
    };
    shop.start({
      cluster: new Proxy(shop.cluster, {
        get: (target, name) => (name === 'patch' ? patch : target[name].bind(target)),
      }),
    });
    for (const name of ['stable', 'canary']) shop.create(SERVICE, 'shop', name, { selector: { app: 'web' } });
    shop.rollout('shop', canary);
    await shop.minute();
    const warnings = () =>
      shop.store
        .list<any>(EVENT)
        .filter(({ type }) => type === 'Warning')
        .map(({ message, count = 1 }) => [message, count]);
    return { shop, hook, warnings, sizes: () => shop.store.list<any>(REPLICA_SET).map(({ spec }) => spec.replicas) };
  }

  const capped = ({ spec }) => ({ spec: { replicas: Math.min(2, spec.replicas) } });
  const SERVICES = { stableService: 'stable', canaryService: 'canary', steps: [{ setWeight: 50 }, { pause: {} }] };

  test('that caps a ReplicaSet, the write is named, and succeeds once the webhook has gone', async () => {
    const { shop, hook, warnings, sizes } = await start({});
    Object.assign(hook, { kind: REPLICA_SET, mutate: capped });
    shop.store.patch(shop.ref('shop'), { spec: { replicas: 4 } });
    await shop.minute();
    const named = /cannot write ReplicaSet "web-\w+": spec.replicas was sent as 4 and stored as 2/;
    expect(shop.status('shop').message).toMatch(named);
    expect(warnings()).toEqual([[expect.stringMatching(named), 1]]);
    hook.kind = undefined;
    await shop.clock.advance(120_000);
    expect([sizes(), shop.status('shop').phase, shop.status('shop').message]).toEqual([[4], 'Healthy', undefined]);
  });

  test("that strips a Service's hash and marks each write, the tries back off", async () => {
    const { shop, hook, warnings } = await start(SERVICES);
    const mutate = () => ({ ...selecting({ [POD_HASH]: null }), ...annotated({ seen: String(hook.calls) }) });
    Object.assign(hook, { kind: SERVICE, mutate });
    await shop.update('shop', 'v2');
    const named =
      /cannot write Service "canary": spec.selector\["rollouts-pod-template-hash"\] was sent as "\w+" and stored as absent/;
    expect(shop.status('shop').message).toMatch(named);
    expect(warnings()).toEqual([[expect.stringMatching(named), 1]]);
    expect(hook.calls).toBeLessThanOrEqual(7);
    hook.kind = undefined;
    await shop.clock.advance(120_000);
    expect(shop.status('shop')).toMatchObject({ phase: 'Paused', message: 'CanaryPauseStep' });
  });

  test('a write that asks for something else does not wait for the back-off', async () => {
    const { shop, hook, sizes } = await start({});
    Object.assign(hook, { kind: REPLICA_SET, mutate: capped });
    shop.store.patch(shop.ref('shop'), { spec: { replicas: 4 } });
    await shop.clock.advance(600_000);
    const { calls } = hook;
    await shop.clock.runUntil(() => hook.calls > calls, 600_000);
    shop.store.patch(shop.ref('shop'), { spec: { replicas: 1 } });
    await shop.clock.advance(1000);
    expect(sizes()).toEqual([1]);
  });

  test('that only adds to a ReplicaSet, an update meets no failure', async () => {
    const { shop, hook, warnings } = await start(SERVICES);
    Object.assign(hook, { kind: REPLICA_SET, mutate: () => annotated({ 'mesh.example/injected': 'true' }) });
    await shop.update('shop', 'v2');
    expect([shop.status('shop').phase, warnings(), hook.calls > 0]).toEqual(['Paused', [], true]);
  });
});
