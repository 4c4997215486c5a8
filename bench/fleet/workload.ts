// Updates and aborts a fleet's Rollouts, times them, and checks what came of it.
import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { REPLICA_SET, ROLLOUT } from '../../src/api/kinds.ts';
import type { ReplicaSet } from '../../src/api/objects.ts';
import type { Rollout } from '../../src/api/rollout.ts';
import type { Rig } from '../../test/rig/rig.ts';
import {
  type App,
  appNameIn,
  appsOf,
  type Fleet,
  REPLICAS,
  refOf,
  restingRevisionOf,
  templateOf,
  workloadRefOf,
} from './fleet.ts';
import { having, isAborted, restsOn, revisionOf } from './states.ts';
import { until } from './watcher.ts';

export interface Timings {
  startedAt: number;
  updateSeconds: number[];
  abortSeconds: number[];
  /** How many updates were unfinished when the last abort was sent. */
  underWay: number;
}

const PATCHES_AT_ONCE = 20;
/** The aborts begin this long after the last update was accepted, and are spread evenly over the span. */
const ABORTS = { afterMs: 2000, spanMs: 5000 };

export async function updateAndAbort(rig: Rig, fleet: Fleet, signal: AbortSignal): Promise<Timings> {
  const [apps, revision] = [appsOf(fleet), restingRevisionOf(fleet) + 1];
  const updated = apps.filter(({ role }) => role === 'updated');
  const aborted = apps.filter(({ role }) => role === 'aborted');
  const updates = { what: 'the updates', kind: ROLLOUT, scope: having('updated'), count: updated.length };
  const aborts = { what: 'the aborts', kind: REPLICA_SET, scope: having('aborted'), count: aborted.length };
  const isEmptied = (set: ReplicaSet): boolean => revisionOf(set) === revision && set.spec.replicas === 0;
  let startedAt = 0;
  const drive = async (): Promise<Map<string, number>> => {
    await delay(500); // For the watches to open.
    startedAt = Date.now();
    await pLimit(PATCHES_AT_ONCE).map(updated, (app) =>
      rig.cluster.patch(workloadRefOf(fleet, app), { spec: { template: templateOf(app, revision) } }),
    );
    return abortInTurn(rig, aborted);
  };
  const [finished, emptied, sent] = await Promise.all([
    until(rig.cluster, { ...updates, isMet: restsOn(revision), signal }),
    until(rig.cluster, { ...aborts, isMet: isEmptied, signal }),
    drive(),
  ]);
  const abortSeconds = [...emptied].map(([name, at]) => (at - Number(sent.get(appNameIn(name) ?? ''))) / 1000);
  if (!abortSeconds.every((seconds) => seconds > 0)) throw new Error('A canary was at zero before its abort.');
  const lastSent = Math.max(...sent.values());
  return {
    startedAt,
    updateSeconds: [...finished.values()].map((at) => (at - startedAt) / 1000),
    abortSeconds,
    underWay: [...finished.values()].filter((at) => at > lastSent).length,
  };
}

export async function abort({ cluster }: Rig, app: App): Promise<void> {
  await cluster.patch(refOf(app), { status: { abort: true } }, 'status');
}

/** Returns when each patch was sent. */
async function abortInTurn(rig: Rig, apps: App[]): Promise<Map<string, number>> {
  const sent = new Map<string, number>();
  await Promise.all(
    apps.map(async (app, index) => {
      await delay(ABORTS.afterMs + (ABORTS.spanMs * index) / apps.length);
      sent.set(app.name, Date.now());
      await abort(rig, app);
    }),
  );
  return sent;
}

/** Throws unless each Rollout reports the right end, and has all of its pods on the right revision and no others. */
export async function verify({ cluster }: Rig, fleet: Fleet): Promise<void> {
  const [apps, resting] = [appsOf(fleet), restingRevisionOf(fleet)];
  const ends = [
    { role: 'updated', revision: resting + 1, isReported: restsOn(resting + 1) },
    { role: 'aborted', revision: resting, isReported: isAborted },
    { role: 'waiting', revision: resting, isReported: isAborted },
  ] as const;
  for (const { role, revision, isReported } of ends) {
    const rollouts = (await cluster.list<Rollout>(ROLLOUT, having(role))).items;
    const { items } = await cluster.list<ReplicaSet>(REPLICA_SET, having(role));
    const sized = items.filter(({ spec }) => spec.replicas !== 0);
    for (const { name } of apps.filter((app) => app.role === role)) {
      const rollout = rollouts.find(({ metadata }) => metadata.name === name);
      const pods = sized
        .filter(({ metadata }) => appNameIn(metadata.name) === name)
        .map((set) => `${set.status?.availableReplicas} of ${set.spec.replicas} on revision ${revisionOf(set)}`)
        .join(', ');
      if (rollout && isReported(rollout) && pods === `${REPLICAS} of ${REPLICAS} on revision ${revision}`) continue;
      throw new Error(`${name} was not ${role}. Its pods: ${pods}. Its status: ${JSON.stringify(rollout?.status)}`);
    }
  }
}
