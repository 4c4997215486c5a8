import { DEPLOYMENT, refTo } from '../../src/api/kinds.ts';
import { diff } from '../../src/api/merge-patch.ts';
import type { ReplicaSet } from '../../src/api/objects.ts';
import type { Fault, RequestFault, ShardFault } from './case.ts';
import { loseConfig } from './config.ts';
import { injected } from './connection.ts';
import type { Controllers } from './controllers.ts';
import { misbehave } from './crowd.ts';
import { applyAnnotations, liftPolicies } from './deployment.ts';
import { restoreSnapshot, takeSnapshot } from './etcd.ts';
import {
  addStrayLabel,
  deleteOwnRoute,
  deleteReplicaSet,
  loseStatus,
  orphanAll,
  removeObject,
  renameBackends,
  restore,
} from './losses.ts';
import { imageOf } from './manifests.ts';
import { Members } from './members.ts';
import { harmContainers } from './pod-faults.ts';
import { SHARD_FAULTS } from './random-shards.ts';
import { strike } from './shard-faults.ts';
import { includesKind } from './weather.ts';
import type { World } from './world.ts';

type Of<T> = Fault & { type: T };

/** Two leaders can undo each other's status for as long as both run, and here a write may take no time. */
const MOST_RIVAL_WRITES = 60;

/** A condition that still holds is tried again this long after its notification was given up. That is no write at rest. */
const GIVEN_UP_MS = 15 * 60_000;

export function inject(world: World, controllers: Controllers, fault: Fault | ShardFault): void {
  const hasHit = isShardFault(fault)
    ? controllers instanceof Members && strike(world, controllers, fault)
    : begin(world, controllers, fault);
  if (hasHit) world.reached.add(`fault ${fault.type}`);
}

function isShardFault(fault: Fault | ShardFault): fault is ShardFault {
  return fault.type in SHARD_FAULTS;
}

/** Whether the fault has already hit something. One that joins the weather may do so later. */
function begin(world: World, controllers: Controllers, fault: Fault): boolean {
  switch (fault.type) {
    case 'crash':
      return crash(world, controllers, fault.forMs);
    case 'two-leaders':
      return addLeader(world, controllers, fault.forMs);
    case 'policy-gap':
      return liftPolicies(world, fault.forMs);
    case 'dropped-watch':
    case 'expired-watch':
      return cutWatches(world, controllers, fault);
    case 'clock-jump':
      world.jump(fault.byMs);
      return true;
    case 'flapping-pods':
    case 'pod-death':
      return harmPods(world, fault);
    case 'pod-crash':
    case 'crash-loop':
    case 'reboot':
    case 'startup-crash':
    case 'unpullable':
      return harmContainers(world, fault);
    case 'never-start':
      return breakImage(world, fault);
    case 'sync':
      return sync(world, fault);
    case 'missing-object':
      return removeObject(world, fault);
    case 'missing-config':
    case 'deleted-copy':
      return loseConfig(world, fault);
    case 'stray-label':
      return addStrayLabel(world, fault);
    case 'renamed-backends':
      return renameBackends(world, fault);
    case 'deleted-replica-set':
      return deleteReplicaSet(world, fault.side);
    case 'deleted-own-route':
      return deleteOwnRoute(world);
    case 'lost-status':
      return loseStatus(world);
    case 'restore':
      return restore(world, fault.forMs);
    case 'orphaning':
      return orphanAll(world, fault.forMs);
    case 'bad-receiver':
      world.weather.begin(fault);
      if (fault.trouble === 'refuses') world.weather.endAfter(fault.forMs + GIVEN_UP_MS, () => {});
      return false;
    case 'etcd-snapshot':
      return takeSnapshot(world);
    case 'etcd-restore':
      return restoreSnapshot(world, fault);
    case 'crowd-timeouts':
    case 'crowd-forbidden':
    case 'crowd-commands':
    case 'crowd-metrics':
      return misbehave(world, fault);
    default:
      world.weather.begin(fault);
      return false;
  }
}

function crash(world: World, controllers: Controllers, downMs: number): boolean {
  if (controllers.running.length === 0) return false;
  controllers.killAll();
  world.weather.endAfter(downMs, () => {
    world.note('a controller starts');
    controllers.start();
  });
  return true;
}

/** The old leader hears of everything a little later, as one does that is losing its lease. */
function addLeader(world: World, controllers: Controllers, forMs: number): boolean {
  const [old, other] = controllers.running;
  if (!old || other) return false;
  old.connection.lagMs = forMs % 2 === 0 ? 0 : Math.floor(forMs / 10);
  controllers.start();
  const stop = (): void => {
    if (!old.connection.dead) world.note('the old leader stops');
    old.kill();
  };
  world.weather.endAfter(forMs, stop);
  let writes = 0;
  old.connection.onSend = () => ++writes > MOST_RIVAL_WRITES && stop();
  return true;
}

function cutWatches(
  world: World,
  controllers: Controllers,
  fault: Of<'dropped-watch' | 'expired-watch' | RequestFault>,
): boolean {
  const feeds = controllers.feeds.filter(({ kind }) => includesKind(fault.kinds, kind));
  const error = injected(fault.type === 'expired-watch' ? 410 : 502);
  for (const feed of feeds) feed.cut(fault.forMs, error);
  world.weather.endAfter(fault.forMs, () => {});
  return feeds.length > 0;
}

function harmPods(world: World, fault: Of<'flapping-pods' | 'pod-death'>): boolean {
  const { pods } = world.cluster;
  const replicaSet = world.replicaSet(fault.side);
  const count = replicaSet ? Math.ceil((pods.count(replicaSet).ready * fault.percent) / 100) : 0;
  if (!replicaSet || count === 0) return false;
  if (fault.type === 'pod-death') pods.kill(replicaSet, count);
  else {
    pods.makeUnready(replicaSet, count);
    world.weather.endAfter(fault.forMs, () => isBroken(world, replicaSet) || pods.makeReady(replicaSet));
  }
  return true;
}

function isBroken(world: World, { spec }: ReplicaSet): boolean {
  return world.brokenImages.has(imageOf(spec.template));
}

/** New pods of the image never get ready, and with `running` neither do those that it has. */
function breakImage(world: World, { side, running }: Of<'never-start'>): boolean {
  const replicaSet = side === 'next' ? undefined : world.replicaSet(side);
  world.brokenImages.add(replicaSet ? imageOf(replicaSet.spec.template) : `v${world.images.length + 1}`);
  if (!replicaSet || !running) return false;
  world.cluster.pods.makeUnready(replicaSet);
  return true;
}

export function mendImages(world: World): void {
  world.unpullableImages.clear();
  for (const replicaSet of world.replicaSets) if (isBroken(world, replicaSet)) world.cluster.pods.makeReady(replicaSet);
  world.brokenImages.clear();
}

/** Puts back the spec that Git has, in which the workload's template is the latest. With `replace`, the annotations go too. */
function sync(world: World, { kinds, replace }: Of<'sync'>): boolean {
  const {
    cluster: { store },
    git,
    template,
    setup,
  } = world;
  const before = store.version;
  if (setup.inPlace && includesKind(kinds, DEPLOYMENT.kind)) applyAnnotations(world, replace);
  for (const { kind, object } of git.filter(({ kind }) => includesKind(kinds, kind.kind))) {
    const live = store.get(refTo(kind, object));
    const wanted = kind === DEPLOYMENT ? { ...(object as ReplicaSet).spec, template } : object.spec;
    const spec = live && diff(live.spec as object, wanted as object);
    if (live) store.patch(refTo(kind, object), { spec, metadata: replace ? { annotations: null } : {} });
  }
  return store.version > before;
}
