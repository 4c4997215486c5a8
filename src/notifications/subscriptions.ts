// Who is told of which trigger: by a Rollout's annotations, and by the config's default subscriptions.
import { z } from 'zod';
import type { ObjectMeta } from '../api/objects.ts';
import { matches } from '../api/selector.ts';
import type { Config } from './config.ts';
import { fields, parseYaml, shaped, text, texts, within } from './schema/shapes.ts';

const SUBSCRIBE = 'notifications.argoproj.io/subscribe.';
const SUBSCRIPTIONS = 'notifications.argoproj.io/subscriptions';

export const MOST_SUBSCRIPTIONS = 200;
const LONGEST_LIST = 16_384;

export interface Destination {
  service: string;
  recipient: string;
}

export interface Subscription extends Destination {
  trigger: string;
}

/** With no triggers, it stands for the default ones. */
interface Wish {
  triggers: string[];
  service: string;
  recipients: string[];
}

const listed = z.array(fields({ trigger: texts, destinations: z.array(fields({ service: text, recipients: texts })) }));

/** `slack:releases`. */
export function parseDestination(written: string): Destination {
  const [service = '', ...rest] = written.split(':');
  return { service, recipient: rest.join(':') };
}

/** The annotations that subscribe. None is parsed. */
export function subscribingAnnotations({ annotations = {} }: ObjectMeta): [key: string, value: string][] {
  return Object.entries(annotations).filter(([key]) => key.startsWith(SUBSCRIBE) || key.startsWith(SUBSCRIPTIONS));
}

/** Each is given once. An annotation that cannot be read is a problem, and spoils no other. */
export function subscriptionsOf(metadata: ObjectMeta, config: Config): { found: Subscription[]; problems: string[] } {
  const problems: string[] = [];
  const annotated = subscribingAnnotations(metadata).flatMap(([key, value]) => {
    try {
      return within(`the annotation ${key}`, () => wishesIn(key, value));
    } catch (error) {
      problems.push((error as Error).message);
      return [];
    }
  });
  const found = new Map<string, Subscription>();
  let count = 0;
  for (const each of spelledOut([...defaultWishes(metadata, config), ...annotated], config)) {
    if (++count > MOST_SUBSCRIPTIONS) {
      problems.push(`only the first ${MOST_SUBSCRIPTIONS} subscriptions are served; remove some`);
      break;
    }
    found.set(JSON.stringify(each), each);
  }
  return { found: [...found.values()], problems };
}

function* spelledOut(wishes: Wish[], { defaultTriggers }: Config): Generator<Subscription> {
  for (const { triggers, service, recipients } of wishes) {
    const defaults = defaultTriggers.get(service) ?? defaultTriggers.get('') ?? [];
    for (const trigger of triggers.length > 0 ? triggers : defaults)
      for (const recipient of recipients.length > 0 ? recipients : ['']) yield { trigger, service, recipient };
  }
}

function defaultWishes({ labels }: ObjectMeta, { subscriptions }: Config): Wish[] {
  return subscriptions
    .filter(({ selector }) => matches(selector, labels))
    .flatMap(({ triggers, recipients }) =>
      recipients
        .map(parseDestination)
        .map(({ service, recipient }) => ({ triggers, service, recipients: [recipient] })),
    );
}

function wishesIn(key: string, value: string): Wish[] {
  if (value.length > LONGEST_LIST) throw new Error(`it is longer than ${LONGEST_LIST} characters; shorten it`);
  if (key.startsWith(SUBSCRIPTIONS)) {
    return shaped(listed, parseYaml(value) ?? []).flatMap(({ trigger: triggers, destinations }) =>
      destinations.map((destination) => ({ triggers, ...destination })),
    );
  }
  const [first = '', second] = key.slice(SUBSCRIBE.length).split('.');
  const recipients = value.split(';').flatMap((each) => each.trim() || []);
  return [{ triggers: second === undefined ? [] : [first], service: second ?? first, recipients }];
}
