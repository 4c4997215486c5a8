// Has a controller bring one app of each role to rest, copies those into a fleet, and saves etcd's data for the rounds to start from.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ROLLOUT } from '../../src/api/kinds.ts';
import type { Rollout } from '../../src/api/rollout.ts';
import { kindOf } from '../../test/rig/api.ts';
import { Rig } from '../../test/rig/rig.ts';
import { type Contender, type Controller, start, UNELECTED, UNLIMITED, untilReady } from './contenders.ts';
import { copyModels } from './copies.ts';
import {
  type App,
  appAt,
  appsOf,
  type Fleet,
  isPaused,
  ROLES,
  restingRevisionOf,
  routeOf,
  workloadOf,
} from './fleet.ts';
import { serveMetric } from './metric-server.ts';
import { progress } from './progress.ts';
import { having, pausesOn, restsOn } from './states.ts';
import { untilIdle } from './usage.ts';
import { until } from './watcher.ts';

const MODELS = ROLES.map((role, index) => appAt(99_990 + index, 9999, role));
// No Lease is saved, so no round waits for one to run out.
const FLAGS = [...UNLIMITED, UNELECTED];
const BARE = { installed: false, routerCrds: false, workloads: false, apiServerFlags: ['--event-ttl=10s'] };

/** The folder of the saved fleet, which is made unless `keep` has it. */
export async function prepared(contender: Contender, fleet: Fleet, keep: string): Promise<string> {
  const name = `${contender.key}-${fleet.kind}-${fleet.rollouts}-in-${fleet.namespaces}-with-${fleet.replicasAtRest}-and-${fleet.oldReplicaSets}`;
  const folder = join(keep, name);
  if (existsSync(folder)) return folder;
  const copied = `${folder}.copied`;
  const rig = new Rig();
  try {
    progress(`${name}: bringing the models to rest`);
    await rig.start(BARE);
    await contender.install(rig);
    await rig.kubectl('wait', '--for=condition=Established', 'crd', '--all');
    await rig.startWorkloads();
    await bringModelsToRest(rig, contender, fleet);
    progress(`${name}: copying them`);
    await Promise.all([rig.controlPlane.stopControllerManager(), rig.controlPlane.stopApiServer('SIGKILL')]);
    await copyModels(rig.controlPlane, MODELS, appsOf(fleet));
    await save(rig, copied);
  } finally {
    await rig.stop();
  }
  await refresh(contender, copied);
  renameSync(copied, folder);
  return folder;
}

/** Lets the controller make whatever one-off writes a saved fleet needs, as it would have before any restart. */
export async function refresh(contender: Contender, saved: string): Promise<void> {
  const rig = new Rig();
  try {
    progress(`${basename(saved)}: refreshing`);
    await rig.start({ ...BARE, saved });
    await contender.install(rig);
    const controller = await start(rig, contender, FLAGS);
    await untilReady(contender, controller);
    await stopOnceIdle(rig, controller);
    progress(`${basename(saved)}: saving, after ${rig.writes().length} writes`);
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

async function bringModelsToRest(rig: Rig, contender: Contender, fleet: Fleet): Promise<void> {
  const { cluster } = rig;
  for (const name of new Set([...MODELS, ...appsOf(fleet)].map(({ namespace }) => namespace)))
    await cluster.apply('', { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  if (fleet.kind === 'routed') await serveMetric(rig, {});
  const controller = await start(rig, contender, FLAGS);
  const last = restingRevisionOf(fleet);
  const release = async (
    app: App,
    revision: number,
    isQuick: boolean,
    isMet: (rollout: Rollout) => boolean,
  ): Promise<void> => {
    await cluster.apply(app.namespace, workloadOf(fleet, app, revision, isQuick));
    const what = `revision ${revision} of the ${app.role} model`;
    await until(cluster, { what, kind: ROLLOUT, scope: having(app.role), count: 1, isMet, signal: controller.ended });
  };
  await Promise.all(
    MODELS.map(async (app) => {
      for (const object of fleet.kind === 'routed' ? routeOf(app) : []) await cluster.create(kindOf(object), object);
      for (let revision = 1; revision <= last; revision++) await release(app, revision, true, restsOn(revision));
      await release(app, last, false, restsOn(last));
      if (isPaused(app)) await release(app, last + 1, false, pausesOn(last + 1));
    }),
  );
  // An old ReplicaSet of a routed Rollout keeps its pods for a second.
  await untilIdle('the cluster', [controller, ...rig.controlPlane.processes], controller.ended);
  await stopOnceIdle(rig, controller);
}

async function stopOnceIdle({ controlPlane }: Rig, controller: Controller): Promise<void> {
  await untilIdle('the cluster', [controller, ...controlPlane.processes], controller.ended);
  await controller.stop('SIGKILL');
}
