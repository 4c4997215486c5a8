import { describe, expect, test } from 'vitest';
import { CONSUL_SYNC, MANAGED_BY, TRAFFIC_STAMP } from '../../src/api/labels.ts';
import { withoutFilters } from '../../src/routers/built-in/consul/resolver.ts';
import { object, problemsOf, World } from './harness.ts';
import { consulWith } from './variants.ts';

const [SPLITTER, RESOLVER] = ['ServiceSplitter/a', 'ServiceResolver/a'];
const BY_VERSION = {
  old: { filter: 'Service.Meta.version == 1', onlyPassing: true },
  new: {},
  eu: { filter: 'eu in Service.Tags' },
};
const to = (serviceSubset: string, weight?: number, service?: string) => ({ serviceSubset, weight, service });
const worldOf = (
  splits: object[] = [to('old', 100), to('new')],
  resolver: object = { subsets: BY_VERSION },
  more = {},
) =>
  new World({ ...consulWith(), ...more }, [
    object('ServiceSplitter', 'a', { splits }),
    object('ServiceResolver', 'a', resolver),
  ]);
const selector = (world: World) => world.read().selectors[0] as any;

describe('the ServiceSplitter', () => {
  test('has weights that make 100, of which an absent one is 0', () => {
    const world = worldOf([to('new'), to('old', 100, 'a')]);
    expect([world.weights(), world.split(0), world.split(33)]).toEqual([[0], 0, 1]);
    expect(world.get(SPLITTER).spec.splits).toEqual([to('new', 33), to('old', 67, 'a')]);
    expect(worldOf([to('old', 99.5), to('new', 0.5)]).weights()).toEqual([0.5]);
  });

  test.for<[object[], string]>([
    [[to('old', 100)], 'does not list both subsets "old" and "new"'],
    [[to('old', 100), to('new', 0, 'other')], 'does not list both subsets'],
    [[to('old', 80), to('new'), to('eu', 20)], 'gives weight to spec.splits[2]'],
    [[to('old', 50), to('new'), to('old', 50)], 'lists the stable destination twice'],
  ])('is refused with %j', ([splits, message]) => {
    expect(() => worldOf(splits).read()).toThrow(`ServiceSplitter "a" ${message}`);
  });
});

describe('the ServiceResolver', () => {
  test('has no hash under a filter by version, and gets one for a subset at a time', () => {
    const world = worldOf();
    expect(selector(world).hashes).toEqual({ stable: null, canary: null });
    world.put(selector(world).withHash('stable', 'abc'));
    expect(selector(world).hashes).toEqual({ stable: 'abc', canary: null });
    expect(world.get(RESOLVER).metadata.annotations).toEqual({
      [MANAGED_BY]: 'web',
      [CONSUL_SYNC]: expect.any(String),
    });
    expect(world.get(RESOLVER).spec.subsets).toEqual({
      ...BY_VERSION,
      old: {
        onlyPassing: true,
        filter: '"pod-name" in Service.Meta and Service.Meta["pod-name"] matches "-abc-[a-z0-9]{5}$"',
      },
    });
    expect(withoutFilters(world.get(RESOLVER))).toEqual({ subsets: { old: { filter: null } } });
  });

  test('has no hash once somebody has widened the filter', () => {
    const world = worldOf();
    world.put(selector(world).withHash('stable', 'abc'));
    world.edit(RESOLVER, ({ spec }: any) => (spec.subsets.old.filter += ' or Service.Meta.version == 2'));
    expect(selector(world).hashes.stable).toBeNull();
  });

  test.for<[object, string]>([
    [{ subsets: { old: {} } }, 'has no subset "new"; add it, or correct canarySubsetName'],
    [{ subsets: BY_VERSION, redirect: { service: 'other' } }, 'has a redirect'],
  ])('is refused with %j', ([spec, message]) => {
    expect(() => worldOf(undefined, spec).read()).toThrow(`ServiceResolver "a" ${message}`);
  });

  test('cannot select pods whose names have lost part of their hash', () => {
    const named = (length: number) => () => worldOf(undefined, undefined, { name: 'a'.repeat(length) }).read();
    expect(named(46)).not.toThrow();
    expect(named(47)).toThrow('use a name of up to 46 characters');
  });
});

describe.each([
  {
    name: SPLITTER,
    part: (world: World) => world.read().splitters[0] as any,
    changed: (part: any, n: number) => part.withSplit({ weight: n, routes: [] }),
  },
  { name: RESOLVER, part: selector, changed: (part: any, n: number) => part.withHash('canary', `h${n}`) },
])("Consul's sync of $name", ({ name, part, changed }) => {
  const at = (seconds: number) => new Date(seconds * 1000).toISOString();
  function syncing() {
    const world = worldOf();
    const stamp = (seconds: number, pending: boolean) =>
      world.edit(name, ({ metadata }) => {
        const text = JSON.stringify({ 'shop/web': { to: '', at: at(seconds), pending } });
        metadata.annotations = { ...metadata.annotations, [TRAFFIC_STAMP]: text };
      });
    const report = (seconds: number, status = 'True', reason?: string) =>
      world.edit(name, (each) => {
        each.status = {
          conditions: [{ type: 'Synced', status, reason, message: reason && 'no leader' }],
          lastSyncedTime: at(seconds),
        };
      });
    const write = (seconds: number, n: number) => {
      world.put(changed(part(world), n));
      stamp(seconds, true);
    };
    report(0);
    write(100, 1);
    report(100);
    stamp(100, false);
    return { world, report, write, confirmed: () => part(world).confirmed };
  }

  test('is awaited until its time moves on, whatever the two clocks say', () => {
    const { report, write, confirmed } = syncing();
    write(200, 2);
    expect(confirmed()).toBe(false);
    write(210, 3);
    expect(confirmed()).toBe(false);
    report(150);
    expect(confirmed()).toBe(true);
  });

  test('is not awaited for a change that was taken back before Consul saw it', () => {
    const { write, confirmed } = syncing();
    write(200, 2);
    write(210, 1);
    expect(confirmed()).toBe(true);
  });

  test("is not awaited for the repair of another's change that Consul may not have seen", () => {
    const { world, write, confirmed } = syncing();
    world.edit(name, (each) => Object.assign(each, { spec: worldOf().get(name).spec }));
    write(200, 1);
    expect(confirmed()).toBe(true);
  });

  test('is not awaited within the second of the last one', () => {
    const { write, confirmed } = syncing();
    write(100.5, 2);
    expect(confirmed()).toBe(true);
  });

  test.for<[string, string | undefined, string | undefined]>([
    ['False', 'ExternallyManagedConfigError', 'Consul reports Synced=False (ExternallyManagedConfigError): no leader'],
    ['Unknown', 'ConsulAgentError', 'Consul reports Synced=Unknown (ConsulAgentError): no leader'],
    ['Unknown', undefined, undefined],
  ])('has not happened with Synced=%s, %s', ([status, reason, rejection]) => {
    const { world, report } = syncing();
    report(100, status, reason);
    expect([part(world).confirmed, part(world).rejection]).toEqual([false, rejection]);
  });
});

test.for<[object, string]>([
  [consulWith({ serviceName: null }), 'consul.serviceName: is missing'],
  [consulWith({ stableSubsetName: 'Old' }), 'stableSubsetName: is "Old", not a valid name'],
  [consulWith({ canarySubsetName: 'old' }), 'canarySubsetName: is "old", as stableSubsetName is'],
  [{ ...consulWith(), pingPong: true }, 'pingPong: does not work with Consul'],
])('refuses %j', ([settings, message]) => {
  expect(problemsOf(settings as any)).toEqual([expect.stringContaining(message)]);
});
