// Builds a fleet once, has the controller bring it to rest, and saves etcd's data for the rounds to start from.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import { REPLICA_SET, ROLLOUT } from '../../src/api/kinds.ts';
import type { KubeObject, ReplicaSet } from '../../src/api/objects.ts';
import { collectionPath } from '../../src/cluster/kube/paths.ts';
import { kindOf } from '../../test/rig/api.ts';
import { Rig } from '../../test/rig/rig.ts';
import { type Contender, start, UNLIMITED, untilReady } from './contenders.ts';
import {
  type App,
  appsOf,
  type Fleet,
  OLD_REVISIONS,
  REPLICAS,
  refOf,
  rolloutOf,
  routeOf,
  specOf,
  templateOf,
} from './fleet.ts';
import { serveMetric } from './metric-server.ts';
import { progress } from './progress.ts';
import { having, pausesOn, restsOn, revisionOf } from './states.ts';
import { untilIdle } from './usage.ts';
import { until } from './watcher.ts';

export const RESTING_REVISION = OLD_REVISIONS + 1;
const MODEL: App = { name: 'app-model', namespace: 'default', role: 'resting' };
// No Lease is saved, so no round waits for one to run out.
const FLAGS = [...UNLIMITED, '--leader-elect=false'];
const AT_ONCE = 16;
const BARE = { installed: false, routerCrds: false, workloads: false, apiServerFlags: ['--event-ttl=10s'] };

/** The folder of the saved fleet, which is made unless `keep` has it. */
export async function prepared(contender: Contender, fleet: Fleet, keep: string): Promise<string> {
  const name = `${contender.key}-${fleet.kind}-${fleet.rollouts}-in-${fleet.namespaces}-with-${fleet.replicasAtRest}-and-${fleet.oldReplicaSets}`;
  const folder = join(keep, name);
  if (existsSync(folder)) return folder;
  const rig = new Rig();
  try {
    progress(`${name}: preparing`);
    await rig.start(BARE);
    await contender.install(rig);
    await rig.kubectl('wait', '--for=condition=Established', 'crd', '--all');
    await rig.startWorkloads();
    const history = await historyBy(rig, contender);
    progress(`${name}: creating the objects`);
    await seed(rig, fleet, history.slice(-1 - fleet.oldReplicaSets));
    progress(`${name}: bringing them to rest`);
    await bringToRest(rig, contender, fleet);
    await save(rig, folder);
    progress(`${name}: saved`);
    return folder;
  } finally {
    await rig.stop();
  }
}

/** Lets a newer build make its one-off writes to a fleet that an older one prepared, as it would before any restart. */
export async function refresh(contender: Contender, saved: string): Promise<void> {
  const rig = new Rig();
  try {
    progress(`${basename(saved)}: refreshing`);
    await rig.start({ ...BARE, saved });
    await contender.install(rig);
    const controller = await start(rig, contender, FLAGS);
    await untilReady(contender, controller);
    await untilIdle('the cluster', [controller, ...rig.controlPlane.processes], controller.ended);
    await controller.stop('SIGKILL');
    await save(rig, saved);
  } finally {
    await rig.stop();
  }
}

/** A copy that was cut short never takes the folder's name. */
async function save({ controlPlane }: Rig, folder: string): Promise<void> {
  const part = `${folder}.part`;
  rmSync(part, { recursive: true, force: true });
  await controlPlane.save(part);
  rmSync(folder, { recursive: true, force: true });
  renameSync(part, folder);
}

/**
 * The ReplicaSets that this controller leaves behind one Rollout, oldest first. Every Rollout of the fleet gets copies. The stable's is among
 * them, since Serin would take a Rollout that had only the old ones to be in an update.
 */
async function historyBy(rig: Rig, contender: Contender): Promise<ReplicaSet[]> {
  const { cluster } = rig;
  const controller = await start(rig, contender, FLAGS);
  for (let revision = 1; revision <= RESTING_REVISION; revision++) {
    await cluster.apply(MODEL.namespace, rolloutOf(MODEL, revision, { replicas: REPLICAS, strategy: { canary: {} } }));
    const what = `revision ${revision} of the first Rollout`;
    await until(cluster, { what, kind: ROLLOUT, count: 1, isMet: restsOn(revision), signal: controller.ended });
  }
  await untilIdle(contender.name, [controller], controller.ended);
  await controller.stop('SIGKILL');
  const { items } = await cluster.list<ReplicaSet>(REPLICA_SET);
  await cluster.delete(refOf(MODEL));
  await cluster.request('DELETE', collectionPath(REPLICA_SET, MODEL.namespace));
  return items.sort((a, b) => revisionOf(a) - revisionOf(b));
}

async function seed(rig: Rig, fleet: Fleet, history: ReplicaSet[]): Promise<void> {
  const { cluster } = rig;
  const apps = appsOf(fleet);
  const create = (object: KubeObject): Promise<KubeObject> => cluster.create(kindOf(object), object);
  for (const name of new Set(apps.map(({ namespace }) => namespace)))
    await cluster.apply('', { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  if (fleet.kind === 'routed') await serveMetric(rig, {});
  await pLimit(AT_ONCE).map(apps, async (app) => {
    if (fleet.kind === 'routed') for (const object of routeOf(app)) await create(object);
    const { metadata } = await create(rolloutOf(app, RESTING_REVISION, specOf(fleet, app)));
    for (const replicaSet of history) await create(copyFor(app, metadata.uid, replicaSet));
  });
}

function copyFor(app: App, uid: string | undefined, { apiVersion, kind, metadata, spec }: ReplicaSet): KubeObject {
  const { name, labels, annotations } = metadata;
  const ownerReferences = metadata.ownerReferences?.map((owner) => ({ ...owner, uid }));
  const copy = {
    apiVersion,
    kind,
    metadata: { name, namespace: app.namespace, labels, annotations, ownerReferences },
    spec,
  };
  return JSON.parse(
    JSON.stringify(copy).replaceAll(MODEL.name, app.name).replaceAll(`"${MODEL.role}"`, `"${app.role}"`),
  );
}

async function bringToRest(rig: Rig, contender: Contender, fleet: Fleet): Promise<void> {
  const { cluster } = rig;
  const controller = await start(rig, contender, FLAGS);
  const rollouts = { kind: ROLLOUT, signal: controller.ended };
  await until(cluster, {
    ...rollouts,
    what: 'the fleet to rest',
    count: fleet.rollouts,
    isMet: restsOn(RESTING_REVISION),
  });
  const held = appsOf(fleet).filter(({ role }) => role === 'aborted');
  await Promise.all(held.map((app) => update(rig, app, RESTING_REVISION + 1)));
  const isMet = pausesOn(RESTING_REVISION + 1);
  await until(cluster, { ...rollouts, what: 'the pauses', scope: having('aborted'), count: held.length, isMet });
  await untilIdle('the cluster', [controller, ...rig.controlPlane.processes], controller.ended);
  await controller.stop('SIGKILL');
}

export async function update({ cluster }: Rig, app: App, revision: number): Promise<void> {
  await cluster.patch(refOf(app), { spec: { template: templateOf(app, revision) } });
}
