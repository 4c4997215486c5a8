import { describe, expect, test } from 'vitest';
import { ANALYSIS_RUN, EXPERIMENT, POD, REPLICA_SET, ROLLOUT, SERVICE, WORKLOADS } from '../../../src/api/kinds.ts';
import { MANAGED_BY, POD_HASH } from '../../../src/api/labels.ts';
import { shardOf, shareOf } from '../../../src/runtime/shards/share.ts';
import { template } from '../../core/fixtures.ts';
import { Shop } from '../shop.ts';

const shares = [0, 1, 2].map((index) => shareOf({ index, count: 3 }));
const [WEB, API] = ['web', 'api'].map((name) => shardOf('shop', name, 3));

function object(kind, name, owner?: string, annotations?) {
  const [ownerKind, ownerName] = owner?.split('/') ?? [];
  const ownerReferences = owner ? [{ kind: ownerKind, name: ownerName, controller: true }] : undefined;
  return { kind: kind.kind, metadata: { namespace: 'shop', name, ownerReferences, annotations } } as any;
}

test('the hash is a stored format: the first four bytes of the SHA-256 of namespace/name', () => {
  // printf shop/web | sha256sum
  expect(shardOf('shop', 'web', 2 ** 32)).toBe(0x97375646);
  expect([WEB, API]).toEqual([2, 0]);
});

test('Rollouts that are named after their namespaces are spread evenly', () => {
  const shards = Array.from({ length: 1000 }, (_, index) => shardOf(`app-${index}`, `app-${index}`, 4));
  for (const shard of [0, 1, 2, 3]) expect(shards.filter((each) => each === shard).length).toBeGreaterThan(210);
});

test.each([
  [ROLLOUT, 'web', undefined],
  [ROLLOUT, 'web', 'Application/api'],
  [ANALYSIS_RUN, 'api', 'Rollout/web'],
  [ANALYSIS_RUN, 'web', undefined],
  [EXPERIMENT, 'api', 'Rollout/web'],
  [ANALYSIS_RUN, 'api', 'Experiment/web-6cf78c4d7-2-0'],
  [ANALYSIS_RUN, 'api', 'Experiment/web-6cf78c4d7-2-0.1'],
  [EXPERIMENT, 'web-6cf78c4d7-2-0', undefined],
  [ANALYSIS_RUN, 'api', 'Experiment/web'],
])("case %#: only web's shard runs it", (kind, name, owner) => {
  expect(shares.flatMap((share, index) => (share.runs(kind, object(kind, name, owner)) ? index : []))).toEqual([WEB]);
});

test.each([
  ["a Rollout's ReplicaSet", REPLICA_SET, object(REPLICA_SET, 'web-abc', 'Rollout/web'), [WEB]],
  ["a Rollout's AnalysisRun", ANALYSIS_RUN, object(ANALYSIS_RUN, 'web-abc-2', 'Rollout/web'), [WEB]],
  ['an adopted ReplicaSet', REPLICA_SET, object(REPLICA_SET, 'api-abc', 'Rollout/web'), [WEB, API].sort()],
  ['an orphan', REPLICA_SET, object(REPLICA_SET, 'web-abc'), [0, 1, 2]],
  ["an Experiment's ReplicaSet", REPLICA_SET, object(REPLICA_SET, 'trial-a', 'Experiment/trial'), [0, 1, 2]],
  ['a ReplicaSet as a workload', WORKLOADS[1], object(REPLICA_SET, 'web-abc', 'Rollout/web'), [0, 1, 2]],
  ['a pod', POD, object(POD, 'web-abc-x', 'ReplicaSet/web-abc'), [0, 1, 2]],
])('which shards cache %s', (_, kind: any, each, wanted) => {
  expect(shares.flatMap((share, index) => (share.keeps(kind, each) ? index : []))).toEqual(wanted);
});

describe('Rollouts of two shards that name one Service', () => {
  const service = { kind: SERVICE, namespace: 'shop', name: 'canary' };
  const ref = (name) => ({ kind: ROLLOUT, namespace: 'shop', name });

  async function rivals() {
    const shop = new Shop();
    for (const share of shares) shop.start({ share });
    shop.create(SERVICE, 'shop', 'canary', { selector: { app: 'web' } });
    for (const name of ['web', 'api']) {
      const spec = { selector: { matchLabels: { app: 'web' } }, template: template(name) };
      shop.create(ROLLOUT, 'shop', name, { ...spec, strategy: { canary: { canaryService: 'canary' } } });
      await shop.minute();
    }
    return { shop, get: (what) => shop.store.get<any>(what) };
  }

  test('the second waits until the first lets go, of which it caches only the strategy', async () => {
    const { shop, get } = await rivals();
    expect(get(ref('api')).status.message).toContain('is managed by Rollout "web"');
    expect(get(service).metadata.annotations[MANAGED_BY]).toBe('web');
    expect(JSON.stringify(shares[API as number]?.keeps(ROLLOUT, get(ref('web'))))).not.toMatch(/template|status/);

    const hashes: unknown[] = [];
    shop.store.onChange(({ after }: any) => after?.kind === 'Service' && hashes.push(after.spec.selector[POD_HASH]));
    shop.store.patch(ref('web'), { spec: { strategy: { canary: { canaryService: null } } } });
    await shop.minute();
    expect(hashes).toEqual([get(ref('api')).status.stableRS]);
  });

  test('it is released once neither names it', async () => {
    const { shop, get } = await rivals();
    for (const name of ['web', 'api']) shop.store.delete(ref(name));
    await shop.minute();
    expect(get(service).spec.selector).toEqual({ app: 'web' });
  });
});
