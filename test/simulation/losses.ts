// Faults that take away or rewrite the objects that Serin relies on.

import { DEPLOYMENT, REPLICA_SET, ROLLOUT, refTo } from '../../src/api/kinds.ts';
import { POD_HASH } from '../../src/api/labels.ts';
import { diff } from '../../src/api/merge-patch.ts';
import { controllerOf, type KubeObject } from '../../src/api/objects.ts';
import { CHECK_KINDS } from '../checker/checks.ts';
import { isCopy } from '../checker/config.ts';
import { ROUTER_KINDS } from '../checker/routes.ts';
import type { Fault, Side } from './case.ts';
import { patchStatus } from './commands.ts';
import { DEPLOYMENT_REF } from './deployment.ts';
import { asBackedUp, asJson } from './manifests.ts';
import { type Manifest, NAMESPACE } from './router-objects.ts';
import { includesKind } from './weather.ts';
import { hasStatus, ROLLOUT_REF, type World } from './world.ts';

type Of<T> = Fault & { type: T };

export function loseStatus(world: World): boolean {
  const had = !world.away && hasStatus(world.rollout);
  patchStatus(world, null);
  return had;
}

export function deleteReplicaSet(world: World, side: Side): boolean {
  const replicaSet = world.replicaSet(side);
  if (replicaSet) world.cluster.store.delete(refTo(REPLICA_SET, replicaSet));
  return replicaSet !== undefined;
}

/** One that Serin made, and must make again. */
export function deleteOwnRoute(world: World): boolean {
  const found = objectsIn(world).find((each) => isOwnRoute(world, each));
  if (found) world.cluster.store.delete(refTo(found.kind, found.object));
  return found !== undefined;
}

/** As a backup tool brings a namespace back: the Rollout last, and all without uids, owners or status. */
export function restore(world: World, forMs: number): boolean {
  if (world.away) return false;
  const { store } = world.cluster;
  const saved = objectsIn(world).filter((each) => {
    const { kind, metadata } = each.object;
    if (kind === REPLICA_SET.kind) return metadata.labels?.[POD_HASH] !== undefined || !!world.setup.inPlace;
    return kind === 'Service' || isCopy(each.object) || CHECK_KINDS.has(kind ?? '') || isOwnRoute(world, each);
  });
  if (world.setup.inPlace) saved.push({ kind: DEPLOYMENT, object: store.get(DEPLOYMENT_REF) as KubeObject });
  removeRollout(world, forMs);
  for (const { kind, object } of saved) store.delete(refTo(kind, object));
  for (const { kind, object } of saved) store.create(kind, asBackedUp(object));
  return true;
}

/** As `kubectl delete --cascade=orphan` does. */
export function orphanAll(world: World, forMs: number): boolean {
  if (world.away) return false;
  for (const { kind, object } of objectsIn(world)) {
    if (controllerOf(object)?.kind === ROLLOUT.kind)
      world.cluster.store.patch(refTo(kind, object), { metadata: { ownerReferences: null } });
  }
  removeRollout(world, forMs);
  return true;
}

function removeRollout(world: World, forMs: number): void {
  const { store } = world.cluster;
  world.returnsAfterMs = forMs;
  store.patch(ROLLOUT_REF, { metadata: { finalizers: null } });
  if (store.get(ROLLOUT_REF)) store.delete(ROLLOUT_REF);
}

function objectsIn({ cluster: { store }, kinds }: World): Manifest[] {
  return [...kinds.values()].flatMap((kind) =>
    store.list(kind, { namespace: NAMESPACE }).map((object) => ({ kind, object })),
  );
}

function isOwnRoute({ git }: World, { kind, object }: Manifest): boolean {
  const isInGit = git.some(
    (each) => each.kind.kind === kind.kind && each.object.metadata.name === object.metadata.name,
  );
  return ROUTER_KINDS.has(kind.kind) && !isInGit;
}

/** The `nth` of those in Git that are there, going round. */
function pick({ cluster: { store }, git }: World, kinds: Of<'missing-object'>['kinds'], nth = 0): Manifest | undefined {
  const there = git.filter(({ kind, object }) => includesKind(kinds, kind.kind) && store.get(refTo(kind, object)));
  return there[nth % there.length];
}

/** It comes back as Git has it. */
export function removeObject(world: World, fault: Of<'missing-object'>): boolean {
  const { cluster, weather, template } = world;
  const found = pick(world, fault.kinds, fault.nth);
  if (!found) return false;
  const { kind, object } = found;
  cluster.store.delete(refTo(kind, object));
  const spec = kind === DEPLOYMENT ? { ...(object.spec as object), template } : object.spec;
  weather.mendAfter(fault, () => cluster.store.create(kind, { ...object, spec }));
  return true;
}

export function addStrayLabel(world: World, fault: Of<'stray-label' | 'renamed-backends'>): boolean {
  const found = pick(world, 'Service', fault.nth);
  const withLabel =
    (stray: string | undefined) =>
    (spec: object): object => ({
      ...spec,
      selector: { ...(spec as { selector?: object }).selector, stray },
    });
  if (!found || !rewrite(world, found, withLabel('yes'))) return false;
  world.weather.mendAfter(fault, () => rewrite(world, found, withLabel(undefined)));
  return true;
}

export function renameBackends(world: World, fault: Of<'stray-label' | 'renamed-backends'>): boolean {
  const found = pick(world, 'routers', fault.nth);
  const replacing =
    (pattern: RegExp, by: string) =>
    (spec: object): object =>
      JSON.parse(JSON.stringify(spec).replace(pattern, by));
  if (!found || !rewrite(world, found, replacing(/:"(stable|canary|ping|pong)\b/g, ':"renamed-$1'))) return false;
  world.weather.mendAfter(fault, () => rewrite(world, found, replacing(/"renamed-/g, '"')));
  return true;
}

function rewrite({ cluster: { store } }: World, { kind, object }: Manifest, edit: (spec: object) => object): boolean {
  const live = store.get(refTo(kind, object))?.spec as object | undefined;
  const spec = live && diff(live, asJson(edit(live)));
  if (spec) store.patch(refTo(kind, object), { spec });
  return !!spec;
}
