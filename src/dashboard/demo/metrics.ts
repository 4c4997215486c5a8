import { REPLICA_SET } from '../../api/kinds.ts';
import { POD_HASH } from '../../api/labels.ts';
import type { ReplicaSet } from '../../api/objects.ts';
import type { Provider } from '../../providers/provider.ts';
import type { Release } from '../protocol/messages.ts';

/** A bad release looks well at first, and then gets worse with each measurement. */
const WELL_FOR_MEASUREMENTS = 4;

/** Stands in for Prometheus. It only makes up the numbers: the real analysis judges them. */
export function madeUpMetrics(releases: ReadonlyMap<string | undefined, Release>): Provider {
  return {
    async measure({ run, metric, serial }, { cluster }) {
      const hash = run.spec.args?.find(({ name }) => name === 'revision')?.value;
      const { items } = await cluster.list<ReplicaSet>(REPLICA_SET, { namespace: run.metadata.namespace });
      const measured = items.find(({ metadata }) => metadata.labels?.[POD_HASH] === hash);
      const isBad = releases.get(measured?.spec.template.spec?.containers?.[0]?.image) === 'bad';
      const harm = isBad ? Math.max(0, serial - WELL_FOR_MEASUREMENTS) : 0;
      const noise = (Math.sin(serial * 1.7) + Math.sin(serial * 0.6)) / 2;
      const value =
        metric.name === 'success-rate'
          ? Number((0.9975 + 0.0015 * noise - 0.0005 * harm ** 2).toFixed(4))
          : Math.round(180 - 25 * noise + 18 * harm);
      return { type: 'result', result: [value], value: `[${value}]` };
    },
  };
}
