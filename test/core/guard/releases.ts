// Seeded releases under the real controller on the embedded cluster, for how often the crash guard is right.
import { setMaxListeners } from 'node:events';
import { REPLICA_SET, ROLLOUT, SERVICE } from '../../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';
import { runController } from '../../../src/controllers/controller.ts';
import { silentLog } from '../../../src/runtime/log.ts';
import { Random } from '../../simulation/random.ts';

export interface Case {
  /** Crashes for each pod and hour, on both sides. */
  rate?: number;
  /** Every 30 s, a tenth of each side's pods is evicted, and another tenth goes through a reboot. */
  drains?: true;
  /** Each new pod crashes up to three times before it is first ready. */
  startupCrashes?: true;
  /** Each new pod crashes between 1 and 60 s after it is ready, again and again. */
  crashes?: true;
  /** Default: 120. */
  pauseSeconds?: number;
}

export const CASES: Record<string, Case> = {
  'Healthy, with no restarts': {},
  'Healthy, each pod restarts once in 10 hours': { rate: 0.1 },
  'Healthy, each pod restarts once in 2 hours': { rate: 0.5 },
  'Healthy, each pod restarts once an hour': { rate: 1 },
  'The same, with pauses of 30 minutes': { rate: 1, pauseSeconds: 1800 },
  'Healthy, while nodes are drained and rebooted': { drains: true },
  'Healthy, with crashes before the first readiness': { startupCrashes: true },
  'Every new pod crashes within a minute': { crashes: true },
  'The same, and each pod restarts once an hour': { crashes: true, rate: 1 },
};

export interface Result {
  replicas: number;
  end: 'promoted' | 'aborted' | 'held';
  seconds: number;
  wasHeld: boolean;
}

const namespace = 'shop';
const LONGEST_WAIT_MS = 3_600_000;
const templateOf = (image: string) => ({
  metadata: { labels: { app: 'web' } },
  spec: { containers: [{ name: 'web', image }] },
});

/** The replicas are drawn evenly on a log scale from 1 to `most`. One release in four is blue-green. */
export async function release(conditions: Case, seed: number, most = 500): Promise<Result> {
  const random = new Random(seed);
  const replicas = Math.min(most, Math.floor((most + 1) ** random.fraction()));
  const { pauseSeconds = 120 } = conditions;
  const steps = random
    .pick([
      [5, 50],
      [10, 30],
      [25, 50],
      [50, 100],
    ])
    .flatMap((setWeight) => [{ setWeight }, { pause: { duration: pauseSeconds } }]);
  const blueGreen = { activeService: 'web', autoPromotionSeconds: pauseSeconds };
  const strategy = random.chance(0.25) ? { blueGreen } : { canary: { steps } };
  const startMs = random.between(2, 30) * 1000;
  const faults = conditions.crashes && { crashesAfterMs: random.between(1, 60) * 1000 };
  const cluster = new EmbeddedCluster({
    podStartup: () => () => startMs + random.between(0, 2) * 1000,
    podFaults: (_, { spec }) => (spec?.containers?.[0].image === 'v2' ? faults : undefined),
  });
  const { clock, store } = cluster;
  const ref = { kind: ROLLOUT, namespace, name: 'web' };
  const create = (kind, spec) =>
    store.create(kind, { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name: 'web', namespace }, spec });
  create(SERVICE, { selector: { app: 'web' }, ports: [{ port: 80 }] });
  create(ROLLOUT, { replicas, selector: { matchLabels: { app: 'web' } }, template: templateOf('v1'), strategy });
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const controller = runController({ cluster, clock, log: silentLog, signal: stop.signal });
  await clock.advance(86_400_000);

  const status = () => store.get<any>(ref).status;
  const { stableRS } = status();
  const startedAt = clock.now();
  disturb(cluster, conditions, random, replicas);
  store.patch(ref, { spec: { template: templateOf('v2') } });
  let wasHeld = false;
  await clock.runUntil(
    () => {
      wasHeld ||= status().conditions.some(({ reason }) => reason === 'CandidateCrashing');
      return status().abort || status().stableRS !== stableRS;
    },
    LONGEST_WAIT_MS + 2 * pauseSeconds * 1000,
  );
  const end = status().abort ? 'aborted' : status().stableRS === stableRS ? 'held' : 'promoted';
  stop.abort();
  await controller;
  return { replicas, end, seconds: (clock.now() - startedAt) / 1000, wasHeld };
}

function disturb({ clock, store, pods }: EmbeddedCluster, conditions: Case, random: Random, replicas: number): void {
  const sides = () => store.list<any>(REPLICA_SET);
  const some = (share: number) => (all: any[]) => all.filter(() => random.chance(share));
  const every = (waitMs: () => number, act: () => void) =>
    clock.after(waitMs(), () => {
      act();
      every(waitMs, act);
    });
  if (conditions.rate) {
    // Each side has a Poisson process for its most pods, of which an event counts if it falls on a pod that is ready.
    const meanMs = 3_600_000 / (conditions.rate * replicas * 2);
    for (const index of [0, 1])
      every(
        () => Math.round(-Math.log(1 - random.fraction()) * meanMs),
        () => {
          const [side, pod] = [sides()[index], random.between(0, replicas * 2 - 1)];
          if (side && pod < side.spec.replicas) pods.crash(side, (ready) => ready.slice(pod, pod + 1));
        },
      );
  }
  const drainsEndAt = clock.now() + 600_000;
  if (conditions.drains)
    every(
      () => 30_000,
      () => {
        // The drains end after ten minutes, since an update needs all of its pods available at some time.
        for (const side of clock.now() < drainsEndAt ? sides() : []) {
          pods.kill(side, some(0.1)(Array(side.spec.replicas).fill(0)).length);
          pods.crash(side, some(0.1), 'Unknown');
        }
      },
    );
  if (conditions.startupCrashes) {
    const isDue = (pod) => pod.failedAt === undefined && (pod.crash?.count ?? 0) < 3 && random.chance(0.3);
    every(
      () => 1500,
      () => {
        for (const side of sides()) pods.crash(side, (starting) => starting.filter(isDue), 'Error', 'starting');
      },
    );
  }
}
