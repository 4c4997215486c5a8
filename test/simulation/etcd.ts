// A snapshot of etcd, and its restore. What the run knows of the cluster goes back with it.
import { CONFIG_MAP } from '../../src/api/kinds.ts';
import { isUpdating } from '../checker/manifest.ts';
import type { Fault } from './case.ts';
import type { World } from './world.ts';

/** By then the Kubernetes client has asked for etcd's version again, and ends its watches if etcd has been out of reach. */
const REVISION_CHECK_MS = 10_500;

export function takeSnapshot(world: World): boolean {
  const { cluster, weather, setup, away } = world;
  const etcd = cluster.snapshot();
  const rewinds = [
    weather.snapshot(),
    ...[...world.checkers, world.replacement].flatMap((checker) => checker?.snapshot() ?? []),
  ];
  const rewind = (): void => {
    Object.assign(world, { setup, away });
    for (const each of rewinds) each();
  };
  world.snapshot = { etcd, rewind };
  return true;
}

export function restoreSnapshot(world: World, { apiServer, overtaken }: Fault & { type: 'etcd-restore' }): boolean {
  const { cluster, snapshot, reached } = world;
  if (!snapshot) return false;
  const { version } = cluster.store;
  if (isUpdating(world.rollout.status ?? {})) reached.add('path etcd restored during an update');
  snapshot.rewind();
  world.checker.isDeploymentHeld = false;
  const kinds = new Set<string>();
  const stop = cluster.store.onChange(({ kind, isRestore }) => isRestore && kinds.add(kind.kind));
  cluster.restoreSnapshot(snapshot.etcd, apiServer);
  stop();
  world.restores.push({ at: world.clock.now(), version: snapshot.etcd.version });
  for (const listener of world.onRestore) listener(kinds);
  if (isUpdating(world.rollout.status ?? {})) reached.add('path etcd restored to the middle of an update');
  if (overtaken) overtake(world, version);
  if (apiServer === 'running') world.weather.endAfter(REVISION_CHECK_MS, () => cluster.watches.break());
  return kinds.size > 0;
}

/** Others' writes take etcd past the version that it had, before any controller has reconnected. */
function overtake({ cluster: { store }, reached }: World, version: number): void {
  const ref = { kind: CONFIG_MAP, namespace: 'elsewhere', name: 'counter' };
  const metadata = { namespace: ref.namespace, name: ref.name };
  if (store.version < version) reached.add('path version overtaken after a restore');
  if (!store.get(ref)) store.create(CONFIG_MAP, { apiVersion: 'v1', kind: CONFIG_MAP.kind, metadata });
  while (store.version <= version) store.patch(ref, { data: { version: String(store.version) } });
}
