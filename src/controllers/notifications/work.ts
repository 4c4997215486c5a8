// What may run on a worker thread: reading a ConfigMap, running its triggers, and one attempt to send a notification.

import type { LabelSelector } from '../../api/objects.ts';
import { hasStatus } from '../../cluster/port.ts';
import { type Config, LARGEST, readConfig, SECRET_NAME } from '../../notifications/config.ts';
import { type Courier, type SecretData, Undelivered, usesSecrets } from '../../notifications/courier.ts';
import { servedBy } from '../../notifications/routing.ts';
import { subscriptionsOf } from '../../notifications/subscriptions.ts';
import { examine, type Findings, type Notice, type Source } from '../../notifications/triggers.ts';
import type { Variables } from '../../notifications/variables.ts';
import { messageOf } from '../../runtime/log.ts';
import { Secrets } from '../../runtime/secrets.ts';
import type { Context } from '../../runtime/threads/calls.ts';
import { Recent } from '../../runtime/threads/recent.ts';

/** One version of a ConfigMap. Its data is copied to the thread only if the thread asks for it. */
export interface ConfigVersion extends Omit<Source, 'config'> {
  version: string;
  data?: Record<string, string> | undefined;
}

/** A call rejects with this message to ask for the data. */
export const DATA_NEEDED = 'the worker thread has not read this ConfigMap';

export interface Summary {
  /** Those of its default subscriptions. */
  selectors: LabelSelector[];
  problems: string[];
}

export interface Examination extends Omit<Findings, 'overrun'> {
  /** Why some subscriptions are not served. */
  unserved: string[];
  /** All that the Rollout is subscribed to. */
  triggers: string[];
  /** Whether any of those has a `when`, and so may call for a notification without an event. */
  hasWhen: boolean;
}

export type Failure = Pick<Undelivered, 'message' | 'retry'>;

export type Sender = Pick<Courier, 'send'>;

export type Notifying = {
  summarise(input: { configs: ConfigVersion[] }, context: Context): Promise<Summary>;
  examine(
    input: { configs: ConfigVersion[]; variables: Variables; now: number },
    context: Context,
  ): Promise<Examination>;
  /** Gives nothing once the other side has accepted it. */
  send(
    input: { configs: ConfigVersion[]; variables: Variables; notice: Notice },
    context: Context,
  ): Promise<Failure | undefined>;
};

export function notifyingWith(sender: Sender): Notifying {
  const parsed = new ParsedConfigs();
  return {
    async summarise({ configs }, context) {
      const [{ config }] = (await parsed.of(configs, context)) as [Source];
      return {
        selectors: config.subscriptions.map(({ selector }) => selector),
        problems: [...config.problems.values()],
      };
    },
    examine: async ({ configs, variables, now }, context) =>
      examinationOf(await parsed.of(configs, context), variables, now),
    async send({ configs, variables, notice }, context) {
      const [source] = (await parsed.of(configs, context)) as [Source];
      try {
        await attempt(sender, source, notice, variables, context);
        return undefined;
      } catch (error) {
        const { message, retry } = error as Undelivered;
        return { message, retry };
      }
    },
  };
}

function examinationOf(sources: Source[], variables: Variables, now: number): Examination {
  const { served, problems } = servedBy(sources, variables.rollout.metadata);
  const all = served.map(({ source, subscriptions }) => examine(source, subscriptions, variables, now));
  return {
    due: all.flatMap(({ due }) => due),
    lapsed: all.flatMap(({ lapsed }) => lapsed),
    problems: all.flatMap((each) => each.problems),
    unserved: [...problems, ...all.flatMap(({ overrun }) => overrun ?? [])],
    triggers: served.flatMap(({ subscriptions }) => subscriptions.map(({ trigger }) => trigger)),
    hasWhen: served.some(({ source, subscriptions }) =>
      subscriptions.some(({ trigger }) => source.config.triggers.get(trigger)?.some(({ when }) => when)),
    ),
  };
}

/** The Secret is read for each attempt, so that a key that was rotated counts at once and none stays in memory. */
async function attempt(
  sender: Sender,
  { config, namespace }: Source,
  notice: Notice,
  variables: Variables,
  context: Context,
): Promise<void> {
  // A notice may come from a status, and whoever can write that must reach neither a recipient who has not subscribed, nor a
  // template that no trigger sends.
  const isSubscribed = subscriptionsOf(variables.rollout.metadata, config).found.some(
    ({ trigger, service, recipient }) =>
      trigger === notice.trigger && service === notice.service && recipient === notice.recipient,
  );
  if (!isSubscribed) throw new Undelivered('the Rollout no longer has that subscription');
  const sent = new Set(config.triggers.get(notice.trigger)?.flatMap(({ send }) => send));
  if (!notice.templates.every((name) => sent.has(name)))
    throw new Undelivered('the trigger no longer sends its templates');
  const order = { ...notice, config, variables };
  const secrets = usesSecrets(order) ? await secretsIn(namespace, context) : {};
  await context.pace.turn();
  context.signal.throwIfAborted();
  await sender.send({ ...order, secrets }, context);
}

async function secretsIn(namespace: string, { cluster, pace }: Context): Promise<SecretData> {
  try {
    const secrets = new Secrets(cluster, { run: namespace, controller: namespace }, pace);
    return (await secrets.whole(SECRET_NAME, 'controller')) ?? {};
  } catch (error) {
    throw new Undelivered(messageOf(error), hasStatus(error, 403) ? undefined : { afterMs: 0 });
  }
}

/** In characters of ConfigMaps' data, which takes many times as much of the thread's heap once it is parsed. */
const MOST_KEPT = 2 ** 20;
/** Every config also has the built-in triggers and templates. */
const BUILT_IN_SIZE = 2 ** 14;

/** The configs that were used last. */
class ParsedConfigs {
  /** By namespace. */
  readonly #kept = new Recent<string, { version: string; config: Config; size: number }>(MOST_KEPT, ({ size }) => size);

  /** It resolves in the call's turn. */
  async of(configs: ConfigVersion[], { pace }: Context): Promise<Source[]> {
    await pace.turn();
    return configs.map((each) => ({ ...each, config: this.#configOf(each) }));
  }

  #configOf({ namespace, isSelfService, version, data }: ConfigVersion): Config {
    let kept = this.#kept.get(namespace);
    if (kept?.version !== version) {
      if (!data) throw new Error(DATA_NEEDED);
      const size = Object.values(data).reduce((sum, { length }) => sum + length, BUILT_IN_SIZE);
      kept = { version, size, config: readConfig(data, isSelfService ? LARGEST.selfService : LARGEST.controller) };
    }
    this.#kept.set(namespace, kept);
    return kept.config;
  }
}
