// The controller's Prometheus metrics, under Argo Rollouts' names and labels.
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { RolloutEvent } from '../../api/changes.ts';
import { ANALYSIS_RUN, EXPERIMENT, type Ref, ROLLOUT, refKey, refTo } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Clock } from '../../cluster/clock.ts';
import { type Call, intercept } from '../../cluster/intercept.ts';
import { ApiError, type Cluster } from '../../cluster/port.ts';
import type { Inventory, Observer } from '../observer.ts';
import { Durations } from './durations.ts';
import { describeObjects } from './objects.ts';
import { QueueMetrics } from './queue.ts';

const PREFIXES = { [ROLLOUT.kind]: 'rollout', [ANALYSIS_RUN.kind]: 'analysis_run', [EXPERIMENT.kind]: 'experiment' };
const PASS_BUCKETS = [0.01, 0.15, 0.25, 0.5, 1];

const VERBS: Record<Call['verb'], string> = {
  list: 'List',
  watch: 'Watch',
  get: 'Get',
  create: 'Create',
  patch: 'Patch',
  dryRun: 'Patch',
  delete: 'Delete',
  evict: 'Create',
};

export class Metrics implements Observer {
  readonly registry = new Registry();
  readonly #queue: QueueMetrics;
  readonly #durations = new Durations(this.registry);
  readonly #passes = new Map<string, { seconds: Histogram; errors: Counter }>();
  readonly #events: Counter;
  readonly #notifications: { sent: Counter; failed: Counter; seconds: Histogram };
  readonly #requests: Counter;
  /** For each object, how to remove each of the series that count something about it. */
  readonly #traces = new Map<string, { ref: Ref; series: Map<string, () => void> }>();
  /** One for each shard that is held. */
  readonly #inventories = new Set<Inventory>();
  readonly #leading: Gauge;

  constructor(clock: Clock, version: string) {
    const registers = [this.registry];
    const counter = (name: string, help: string, labelNames: string[]): Counter =>
      new Counter({ name, help, labelNames, registers });
    const labelNames = ['namespace', 'name'];
    for (const [kind, prefix] of Object.entries(PREFIXES)) {
      const help = `How long it took to reconcile each ${kind}, in seconds.`;
      this.#passes.set(kind, {
        seconds: new Histogram({ name: `${prefix}_reconcile`, help, labelNames, buckets: PASS_BUCKETS, registers }),
        errors: counter(`${prefix}_reconcile_error`, `How often reconciling each ${kind} failed.`, labelNames),
      });
    }
    this.#events = counter('rollout_events_total', "Each Rollout's events.", [...labelNames, 'type', 'reason']);
    const byEvent = [...labelNames, 'type', 'reason'];
    const sending = { name: 'notification_send', help: 'How long notifications took, with retries, in seconds.' };
    this.#notifications = {
      sent: counter(
        'notification_send_success',
        "Notifications that were sent, by their event's type and reason.",
        byEvent,
      ),
      failed: counter(
        'notification_send_error',
        "Notifications that were given up, by their event's type and reason.",
        byEvent,
      ),
      seconds: new Histogram({ ...sending, labelNames, buckets: PASS_BUCKETS, registers }),
    };
    this.#requests = counter(
      'controller_clientset_k8s_request_total',
      'Requests to the API server. status_code is 0 for no answer, and namespace and name are always N/A.',
      ['kind', ...labelNames, 'verb', 'status_code'],
    );
    this.#leading = new Gauge({
      name: 'serin_leader',
      help: '1 while this process runs the Rollouts, or a shard of them.',
      registers,
    });
    const info = {
      name: 'argo_rollouts_controller_info',
      help: "Always 1, with Serin's version.",
      labelNames: ['version'],
    };
    new Gauge({ ...info, registers }).set({ version }, 1);
    this.#queue = new QueueMetrics(this.registry, clock);
    describeObjects(this.registry, (kind) => this.inventories.flatMap((each) => each.all(kind)));
  }

  /** Empty while no controller runs, as on standby. */
  get inventories(): Inventory[] {
    return [...this.#inventories];
  }

  /** `holdings` says of each shard whether this process holds it. */
  describeShards(holdings: () => boolean[]): void {
    new Gauge({
      name: 'serin_shard_held',
      help: 'With --shards, 1 for each shard that this process holds, and 0 for the others.',
      labelNames: ['shard'],
      registers: [this.registry],
      collect() {
        this.reset();
        for (const [shard, isHeld] of holdings().entries()) this.set({ shard }, Number(isHeld));
      },
    });
  }

  /** The same cluster, with its requests counted. No label names an object or a namespace, which may be deleted. */
  counting(cluster: Cluster): Cluster {
    return intercept(cluster, async ({ verb, kind }, send) => {
      const count = (status_code: number): void =>
        this.#requests.inc({ kind: kind.plural, namespace: 'N/A', name: 'N/A', verb: VERBS[verb], status_code });
      try {
        const answer = await send();
        count(verb === 'get' && !answer ? 404 : VERBS[verb] === 'Create' ? 201 : 200);
        return answer;
      } catch (error) {
        count(error instanceof ApiError ? error.status : 0);
        throw error;
      }
    });
  }

  started(inventory: Inventory): void {
    this.#inventories.add(inventory);
    this.#leading.set(1);
  }

  stopped(inventory: Inventory): void {
    this.#inventories.delete(inventory);
    this.#leading.set(Math.min(1, this.#inventories.size));
    this.#queue.keepWaiting((ref) => this.#find(ref) !== undefined);
    for (const [key, { ref }] of this.#traces) if (!this.#find(ref)) this.#forget(key);
  }

  changed(ref: Ref): void {
    const [object, key] = [this.#find(ref), refKey(ref)];
    if (!object) this.#forget(key);
    else if (ref.kind === ROLLOUT && this.#trace(ref, 'durations', () => this.#durations.forget(key)))
      this.#durations.see(key, (object as Rollout).status?.duration);
  }

  queued(ref: Ref): void {
    this.#queue.queued(ref);
  }

  passing(ref: Ref): (failed: boolean) => void {
    const end = this.#queue.passing(ref);
    const labels = { namespace: ref.namespace, name: ref.name };
    return (failed) => {
      const took = end(failed);
      const passes = this.#passes.get(ref.kind.kind);
      if (!passes) return;
      if (this.#trace(ref, 'passes', () => passes.seconds.remove(labels))) passes.seconds.observe(labels, took);
      if (this.#trace(ref, 'errors', () => passes.errors.remove(labels))) passes.errors.inc(labels, Number(failed));
    };
  }

  recorded(subject: KubeObject, { type, reason }: RolloutEvent): void {
    if (subject.kind !== ROLLOUT.kind) return;
    const ref = refTo(ROLLOUT, subject);
    const labels = { namespace: ref.namespace, name: ref.name, type, reason };
    if (this.#trace(ref, `${type}/${reason}`, () => this.#events.remove(labels))) this.#events.inc(labels);
  }

  notified(ref: Ref, { event, failed, seconds }: Parameters<Observer['notified']>[1]): void {
    const rollout = { namespace: ref.namespace, name: ref.name };
    const labels = { ...rollout, type: event?.type ?? '', reason: event?.reason ?? '' };
    const [counter, times] = [this.#notifications[failed ? 'failed' : 'sent'], this.#notifications.seconds];
    if (this.#trace(ref, `notified/${failed}/${labels.reason}`, () => counter.remove(labels))) counter.inc(labels);
    if (this.#trace(ref, 'notifying', () => times.remove(rollout))) times.observe(rollout, seconds);
  }

  /** False if the object has gone already, as it may have during a pass, so that nothing would remove the series. */
  #trace(ref: Ref, series: string, remove: () => void): boolean {
    if (!this.#find(ref)) return false;
    const known = this.#traces.get(refKey(ref))?.series ?? new Map();
    this.#traces.set(refKey(ref), { ref, series: known.set(series, remove) });
    return true;
  }

  #find(ref: Ref): KubeObject | undefined {
    return this.inventories.map((each) => each.get(ref)).find(Boolean);
  }

  #forget(key: string): void {
    for (const remove of this.#traces.get(key)?.series.values() ?? []) remove();
    this.#traces.delete(key);
  }
}
