// Argo Rollouts' notification ConfigMap. A key that cannot be read spoils only what uses that key.
import { z } from 'zod';
import type { KubeObject, LabelSelector } from '../api/objects.ts';
import { checkExpression } from './conditions.ts';
import { type MessageTemplate, readTemplate } from './message.ts';
import { fields, mapTexts, optional, parseYaml, shaped, texts, within } from './schema/shapes.ts';
import { parseSelector } from './selector.ts';
import { SERVICES } from './services/index.ts';
import { STOCK } from './stock.ts';

export const CONFIG_MAP_NAME = 'argo-rollouts-notification-configmap';
export const SECRET_NAME = 'argo-rollouts-notification-secret';

export interface ConfigMap extends KubeObject {
  data?: Record<string, string>;
}

const MOST_CONDITIONS = 20;
/** In characters. Reading takes time on a thread that all namespaces share, so a namespace's own config gets less. */
export const LARGEST = { controller: 2 ** 21, selfService: 2 ** 17 };

const condition = fields({ description: optional, when: optional, oncePer: optional, send: texts });
const subscription = fields({ recipients: texts, triggers: texts, selector: optional });

export type Condition = z.output<typeof condition>;

export interface DefaultSubscription {
  recipients: string[];
  triggers: string[];
  selector: LabelSelector;
}

export interface ServiceEntry {
  key: string;
  type: string;
  /** With `$key` still in place of each secret. */
  settings: unknown;
}

export interface Config {
  services: Map<string, ServiceEntry>;
  templates: Map<string, MessageTemplate>;
  triggers: Map<string, Condition[]>;
  subscriptions: DefaultSubscription[];
  /** By service. Those for any other are under the empty name. */
  defaultTriggers: Map<string, string[]>;
  /** By key. */
  problems: Map<string, string>;
}

export function readConfig(data: Record<string, string> = {}, largest = LARGEST.controller): Config {
  const config: Config = {
    services: new Map(),
    templates: new Map(),
    triggers: new Map(),
    subscriptions: [],
    defaultTriggers: new Map(),
    problems: new Map(),
  };
  const read = yamlReader(largest);
  for (const [key, source] of Object.entries({ ...STOCK, ...data })) {
    try {
      within(key, () => readKey(config, key, () => read(source)));
    } catch (error) {
      config.problems.set(key, (error as Error).message);
    }
  }
  return config;
}

/** Reads documents until they come to `largest` together. An alias counts as what it stands for. */
function yamlReader(largest: number): (source: string) => unknown {
  let used = 0;
  const spend = (size: number): void => {
    if (used + size > largest) throw new Error(`it takes the ConfigMap past ${largest / 1024} KiB; shorten it`);
    used += size;
  };
  return (source) => {
    spend(source.length);
    const document = parseYaml(source);
    let expanded = 0;
    mapTexts(document, (text) => (expanded += text.length + 1));
    spend(Math.max(0, expanded - source.length));
    return document;
  };
}

function readKey(config: Config, key: string, read: () => unknown): void {
  const [kind, ...rest] = key.split('.');
  const name = rest.join('.');
  const list = <T>(item: z.ZodType<T>): T[] => shaped(z.array(item), read() ?? []);
  if (kind === 'template') config.templates.set(name, readTemplate(read()));
  else if (kind === 'trigger') config.triggers.set(name, list(condition).map(checked));
  else if (kind === 'defaultTriggers') config.defaultTriggers.set(name, list(z.string()));
  else if (kind === 'service') config.services.set(rest.at(-1) ?? '', readService(key, rest, read));
  else if (key === 'subscriptions')
    config.subscriptions = list(subscription).map((each) => ({ ...each, selector: parseSelector(each.selector) }));
}

function checked(each: Condition, index: number): Condition {
  if (index >= MOST_CONDITIONS) throw new Error(`it has more than ${MOST_CONDITIONS} conditions; merge some`);
  for (const field of ['when', 'oncePer'] as const) within(`${index}.${field}`, () => checkExpression(each[field]));
  return each;
}

function readService(key: string, [type = '', ...names]: string[], read: () => unknown): ServiceEntry {
  if (names.length > 1) throw new Error('write service.TYPE or service.TYPE.NAME, with no dot in the name');
  if (SERVICES.has(type)) return { key, type, settings: read() };
  throw new Error(`Serin has no such service; use a webhook, or one of ${[...SERVICES.keys()].join(', ')}`);
}

/** Why the config has nothing of that name. */
export function absence({ problems }: Config, kind: 'service' | 'template' | 'trigger', name: string): Error {
  const isIt = (key: string): boolean =>
    kind === 'service' ? key.startsWith('service.') && key.endsWith(`.${name}`) : key === `${kind}.${name}`;
  const [, problem] = [...problems].find(([key]) => isIt(key)) ?? [];
  return new Error(
    problem ?? `there is no ${kind} ${JSON.stringify(name)}; add it to the ConfigMap ${CONFIG_MAP_NAME}`,
  );
}
