// A watch on a cluster that hangs looks like one on a cluster in which nothing happens. Only a request tells them apart.

import { ROLLOUT } from '../../api/kinds.ts';
import { type Clock, sleep } from '../../cluster/clock.ts';
import { type Cluster, hasStatus } from '../../cluster/port.ts';

const INTERVAL_MS = 2000;
const PATIENCE_MS = 5000;

/** Gives a function that says whether the cluster has been silent for too long. It asks until `signal` aborts. */
export function probe(cluster: Cluster, namespace: string, clock: Clock, signal: AbortSignal): () => boolean {
  let answeredAt = clock.now();
  async function keepAsking(): Promise<void> {
    await sleep(clock, INTERVAL_MS, signal);
    while (!signal.aborted) {
      // The API server looks a missing object up in etcd, so this costs little and still tries both.
      const isAnswered = await cluster.get({ kind: ROLLOUT, namespace, name: 'serin-dashboard-probe' }).then(
        () => true,
        (error) => hasStatus(error, 400, 401, 403),
      );
      if (isAnswered) answeredAt = clock.now();
      await sleep(clock, INTERVAL_MS, signal);
    }
  }
  void keepAsking();
  return () => clock.now() - answeredAt >= PATIENCE_MS;
}
