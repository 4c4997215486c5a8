// A scripted receiver of notifications, with a checker for each Rollout that subscribes to it.
import { CONFIG_MAP, ROLLOUT } from '../../src/api/kinds.ts';
import { sleep } from '../../src/cluster/clock.ts';
import type { Sender } from '../../src/controllers/notifications/work.ts';
import { CONFIG_MAP_NAME } from '../../src/notifications/config.ts';
import { Undelivered } from '../../src/notifications/courier.ts';
import type { Rollout } from '../checker/manifest.ts';
import { type Arrival, CONDITIONS, EVENTS, NotificationChecker } from '../checker/notifications.ts';
import { namesakesIn } from './namesakes.ts';
import { NAMESPACE } from './router-objects.ts';
import { hasStatus, type World } from './world.ts';

const WAY_MS = 100;
const TIMEOUT_MS = 10_000;
const RETRY = { afterMs: 0 };

export class Receiver {
  readonly #world: World;
  /** By namespace, which is also the name of its recipient. */
  readonly #checkers: Map<string, NotificationChecker>;
  #controllers = 0;

  constructor(world: World) {
    this.#world = world;
    const namespaces = [NAMESPACE, ...namesakesIn(world.setup)];
    this.#checkers = new Map(namespaces.map((namespace) => [namespace, new NotificationChecker()]));
    const metadata = { namespace: 'default', name: CONFIG_MAP_NAME };
    world.cluster.store.create(CONFIG_MAP, { apiVersion: 'v1', kind: CONFIG_MAP.kind, metadata, data: configData() });
    world.onRestore.push(() => {
      for (const checker of this.#checkers.values()) checker.recordLost();
    });
  }

  observe(before: Rollout | undefined, after: Rollout | undefined, byController: boolean): void {
    const checker = this.#checkers.get((after ?? before)?.metadata.namespace ?? '');
    if (checker) checker.mayAdopt = this.#world.wasLeftToKubernetes;
    if (before && after && byController) checker?.saved(before, after);
    else if (after && hasStatus(after)) checker?.edited(after);
    else if (before && hasStatus(before)) checker?.recordLost();
    this.#takeVerdict();
  }

  /** For one controller. */
  sender(): Sender {
    const { weather, reached } = this.#world;
    const controller = ++this.#controllers;
    return {
      send: async ({ templates: [trigger = ''], recipient, variables: { rollout } }, { clock, signal }) => {
        await sleep(clock, WAY_MS, signal);
        if (signal.aborted) throw new Undelivered('the controller has stopped', RETRY);
        const trouble = weather.strikes('bad-receiver')?.trouble;
        if (trouble === 'hangs') await sleep(clock, TIMEOUT_MS, signal);
        if (trouble === 'down' || trouble === 'hangs') throw new Undelivered('the receiver is down', RETRY);
        const outcome = trouble === 'refuses' ? 'refused' : trouble === 'loses-replies' ? 'unanswered' : 'accepted';
        const sender = `${controller} for ${rollout.metadata.uid}`;
        this.#receive(recipient, rollout as Rollout, { trigger, sender, outcome });
        reached.add(`path notification ${outcome}`);
        await sleep(clock, outcome === 'unanswered' ? TIMEOUT_MS : WAY_MS, signal);
        if (outcome === 'refused') throw new Undelivered('the receiver has refused it');
        if (outcome === 'unanswered' || signal.aborted) throw new Undelivered('there was no reply', RETRY);
      },
    };
  }

  /** A controller starts, and says whether another still runs without an election. */
  noteStart(hasRival: boolean): void {
    if (hasRival) this.noteRivals();
    if (this.#world.rollout.status?.serin?.notifications)
      this.#world.reached.add('path notifications left to the next controller');
  }

  noteRivals(): void {
    for (const checker of this.#checkers.values()) checker.hasRivals = true;
  }

  expectDelivered(): void {
    const { cluster, reached } = this.#world;
    for (const [namespace, checker] of this.#checkers) {
      for (const rollout of cluster.store.list<Rollout>(ROLLOUT, { namespace })) checker.expectDelivered(rollout);
      if (checker.repeats > 0) reached.add('path notification repeated by another controller');
    }
    this.#takeVerdict();
  }

  #receive(recipient: string, { metadata, status = {} }: Rollout, arrival: Omit<Arrival, 'status'>): void {
    const world = this.#world;
    world.note(
      `${arrival.trigger} for ${metadata.namespace} is ${arrival.outcome}: ${status.currentPodHash}, ${status.message ?? status.phase}`,
    );
    if (recipient !== metadata.namespace)
      world.fail('promise 12: foreign-recipient', `${recipient} was told of ${metadata.namespace}`);
    this.#checkers.get(recipient)?.arrived({ ...arrival, status });
    this.#takeVerdict();
  }

  #takeVerdict(): void {
    for (const [namespace, { complaints }] of this.#checkers) {
      const [first] = complaints;
      if (first) this.#world.fail(`notifications: ${first.rule}`, `${namespace}: ${first.detail}`, namespace);
    }
  }
}

/** Each trigger sends a template of its own name. */
function configData(): Record<string, string> {
  const data: Record<string, string> = { 'service.slack': 'token: none' };
  for (const trigger of [...Object.keys(CONDITIONS), ...Object.keys(EVENTS)]) {
    const { phase, oncePerHash } = CONDITIONS[trigger] ?? {};
    const when = phase && `rollout.status.phase == '${phase}'`;
    const oncePer = oncePerHash && 'rollout.status.currentPodHash';
    data[`trigger.${trigger}`] = JSON.stringify([{ when, oncePer, send: [trigger] }]);
    data[`template.${trigger}`] = 'message: news';
  }
  return data;
}
