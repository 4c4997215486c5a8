// Many Rollouts are updated at once under one request budget, and the last is aborted. Both clusters play it.
import { expect } from 'vitest';
import { REPLICA_SET, ROLLOUT } from '../../../src/api/kinds.ts';
import type { ReplicaSet } from '../../../src/api/objects.ts';
import type { Rollout } from '../../../src/api/rollout.ts';
import type { Clock } from '../../../src/cluster/clock.ts';
import type { Cluster } from '../../../src/cluster/port.ts';
import type { Change } from '../../checker/change.ts';
import { Recorder } from '../../checker/recorder.ts';
import { liveIn } from '../runner/backup.ts';
import { imageOf } from '../runner/facts.ts';
import { object, templateOf } from '../runner/manifests.ts';

const SIZE = 100;
/** The controller's defaults. */
export const BUDGET = { qps: 40, burst: 80 };

export interface Venue {
  cluster: Cluster;
  clock: Clock;
  namespace: string;
  signal: AbortSignal;
  /** Rejects when it has waited too long. */
  until(what: string, condition: () => boolean): Promise<unknown>;
  /** Keeps Kubernetes' ReplicaSet controller slow throughout, so that the updates have to stand in line. */
  whileBusy(act: () => Promise<void>): Promise<void>;
}

const hasPodsOf = (image: string) => (replicaSet: ReplicaSet) =>
  imageOf(replicaSet) === image && replicaSet.spec.replicas > 0;

function stateAfter(changes: Change[]) {
  const objects = liveIn(changes);
  return {
    rollouts: objects.filter(({ kind }) => kind === ROLLOUT.kind) as Rollout[],
    replicaSets: objects.filter(({ kind }) => kind === REPLICA_SET.kind) as ReplicaSet[],
  };
}

export async function abortInACrowd({ cluster, clock, namespace, signal, until, whileBusy }: Venue): Promise<void> {
  const names = Array.from({ length: SIZE }, (_, index) => `web-${index}`);
  const last = names.at(-1) as string;
  const ref = (name: string) => ({ kind: ROLLOUT, namespace, name });
  const recorder = new Recorder(cluster, clock);
  await recorder.start([ROLLOUT, REPLICA_SET], namespace, signal);
  const now = () => stateAfter(recorder.changes());
  const all = (test: (rollout: Rollout) => boolean) => () => now().rollouts.filter(test).length === SIZE;

  for (const name of names) {
    const labels = { app: name };
    const template = templateOf('v1', labels);
    const spec = { replicas: 1, selector: { matchLabels: labels }, template, strategy: { canary: {} } };
    await cluster.create(ROLLOUT, { ...object(ROLLOUT, name, spec), metadata: { name, namespace } });
  }
  await until(
    'every first deploy',
    all(({ status }) => status?.phase === 'Healthy'),
  );
  const stable = (await cluster.get<Rollout>(ref(last)))?.status?.stableRS;

  const isReported = ({ status }: Pick<Rollout, 'status'>) => status?.observedGeneration === '2';
  await whileBusy(async () => {
    const update = (name: string) => cluster.patch(ref(name), { spec: { template: templateOf('v2', { app: name }) } });
    await Promise.all(names.slice(0, -1).map(update));
    await update(last);
    await cluster.patch(ref(last), { status: { abort: true } }, 'status');
    await until('every update to be reported', all(isReported));
  });

  // "At once" is judged by the order of the writes, which no slow machine changes: all report while most still wait.
  const changes = recorder.changes();
  const reports = names.map((name) =>
    changes.findIndex(({ after }) => after?.metadata.name === name && isReported(after as Rollout)),
  );
  const started = stateAfter(changes.slice(0, Math.max(...reports))).replicaSets.filter(hasPodsOf('v2'));
  expect.soft(started.length, 'updates that had pods before the last was reported').toBeLessThan(SIZE / 2);
  const phases = reports.map((index) => (changes[index]?.after as Rollout | undefined)?.status?.phase);
  expect.soft(new Set(phases.slice(0, -1))).toEqual(new Set(['Progressing']));
  expect.soft(phases.at(-1)).toMatch(/Progressing|Degraded/);

  await until(
    'every update to end',
    all(({ status }) => status?.phase !== 'Progressing'),
  );
  const { rollouts, replicaSets } = now();
  expect(rollouts.find(({ metadata }) => metadata.name === last)?.status).toMatchObject({
    phase: 'Degraded',
    abort: true,
    stableRS: stable,
  });
  const own = replicaSets.filter(({ metadata }) => metadata.labels?.app === last);
  expect(own.filter(hasPodsOf('v1'))).toHaveLength(1);
  expect(own.filter(hasPodsOf('v2'))).toEqual([]);
  expect(rollouts.filter(({ status }) => status?.phase === 'Healthy')).toHaveLength(SIZE - 1);
  expect(replicaSets.filter(hasPodsOf('v2'))).toHaveLength(SIZE - 1);
}
