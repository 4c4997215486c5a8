import { Gauge, type Registry } from 'prom-client';
import type { Clock } from '../../cluster/clock.ts';
import type { Scheduler } from '../scheduler/scheduler.ts';
import type { Usage } from '../scheduler/waiting.ts';

/** Which namespace holds what, and which is waiting. A namespace has series only while it holds or waits. */
export function describeScheduler(registry: Registry, scheduler: Scheduler, clock: Clock): void {
  const gauge = (
    name: string,
    help: string,
    amountOf: (usage: Usage) => number,
    join: (a: number, b: number) => number,
  ): Gauge =>
    new Gauge({
      name: `serin_scheduler_${name}`,
      help,
      labelNames: ['namespace', 'resource'],
      registers: [registry],
      collect() {
        this.reset();
        const amounts = new Map<string, number>();
        for (const usage of scheduler.usage()) {
          const { namespace, resource } = usage;
          const key = `${namespace}/${resource}`;
          const amount = join(amounts.get(key) ?? 0, amountOf(usage));
          amounts.set(key, amount);
          if (amount > 0) this.set({ namespace, resource }, amount);
        }
      },
    });
  const sum = (a: number, b: number): number => a + b;
  const waitedSeconds = ({ since }: Usage): number => (since === undefined ? 0 : (clock.now() - since) / 1000);
  gauge(
    'held',
    'How much of each limited resource a namespace holds. A series exists only while it is above 0.',
    ({ held }) => held,
    sum,
  );
  gauge('waiting', "How much of a namespace's work is waiting for each resource.", ({ waiting }) => waiting, sum);
  gauge(
    'longest_wait_seconds',
    "How long a namespace's oldest work has waited for each resource.",
    waitedSeconds,
    Math.max,
  );
}
