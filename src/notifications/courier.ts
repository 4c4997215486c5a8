// Renders a notification and makes one attempt to send it.
import type { Clock } from '../cluster/clock.ts';
import { redactor } from '../core/analysis/redaction.ts';
import { safeMessageOf } from '../core/analysis/safe-error.ts';
import { Http, type HttpOptions } from '../http/client.ts';
import { addressGuard } from '../http/guard.ts';
import type { Pace } from '../http/pace.ts';
import { Budget } from '../lang/expr/values/limits.ts';
import { own } from '../lang/expr/values/values.ts';
import { TIME_VARIABLE } from '../lang/template/functions/times.ts';
import { absence, type Config, SECRET_NAME, type ServiceEntry } from './config.ts';
import { type Message, merged, type Rendering, renderMessage } from './message.ts';
import { mapTexts, shaped, within } from './schema/shapes.ts';
import { SERVICES } from './services/index.ts';
import { type Retries, type Service, Setback } from './services/service.ts';
import type { Destination } from './subscriptions.ts';
import type { Variables } from './variables.ts';

export type SecretData = Record<string, string>;

export interface Order extends Destination {
  config: Config;
  templates: string[];
  variables: Variables;
  /** Of the Secret beside that config. */
  secrets: SecretData;
}

export interface Circumstances {
  clock: Clock;
  signal: AbortSignal;
  pace?: Pace | undefined;
}

/** Why an attempt failed. Its message holds no secret, and nothing that the server said but a code. */
export class Undelivered extends Error {
  /** Present if another attempt may succeed. */
  readonly retry: (Retries & { afterMs: number }) | undefined;
  /** With the server's words. A mask cannot catch every echo of a secret, so this is only for whoever holds the secrets. */
  readonly quoting: string;

  constructor(message: string, retry?: Undelivered['retry'], quoting = message) {
    super(message);
    this.retry = retry;
    this.quoting = quoting;
  }
}

const REFERENCE = /\$([\w-]+)/g;
const MOST_TEMPLATES = 20;

export class Courier {
  readonly #http: Http;
  readonly #permits: (address: string) => boolean;
  readonly #memory = new Map<string, unknown>();

  constructor(options: HttpOptions = {}) {
    this.#http = new Http(options);
    this.#permits = addressGuard(options);
  }

  /** Rejects only with Undelivered. */
  async send(order: Order, { clock, signal, pace }: Circumstances): Promise<void> {
    const concealed = new Set(Object.values(order.secrets));
    const conceal = (secret: string): void => void concealed.add(secret);
    let retries: Retries | undefined;
    try {
      const { type, service, settings } = serviceFor(order);
      retries = service.retries?.(settings);
      const formats = service.formats?.(settings) ?? {};
      const isWanted = ([top, name]: string[]): boolean =>
        top === 'message' || (top === type && (!service.hasBlockPerName || name === order.service));
      const formatOf: Rendering['formatOf'] = (path) => (isWanted(path) ? formatAt(formats, path) : undefined);
      const rendered = render(order, clock.now(), formatOf);
      const { recipient, service: name, templates } = order;
      const content = {
        message: String(rendered.message ?? ''),
        block: rendered[type] ?? {},
        template: templates.at(-1) ?? '',
      };
      const tools = { http: this.#http, permits: this.#permits, memory: this.#memory, clock, signal, pace, conceal };
      await service.send({ ...content, name, recipient, settings }, tools);
    } catch (error) {
      const retry = error instanceof Setback ? { ...retries, afterMs: error.afterMs } : undefined;
      const [masked, { message }] = [redactor(concealed), error as Error];
      throw new Undelivered(masked(safeMessageOf(error) ?? message), retry, masked(message));
    }
  }
}

/** Every field of the templates, with asterisks for the secrets. */
export function preview(order: Order, now: number): Message {
  const secrets = Object.fromEntries(Object.keys(order.secrets).map((key) => [key, '*****']));
  const formatOf: Rendering['formatOf'] = (path) => formatAt(SERVICES.get(path[0] ?? '')?.formats?.() ?? {}, path);
  return render({ ...order, secrets }, now, formatOf);
}

/** Whether sending may need the Secret. */
export function usesSecrets({ config, service, templates }: Omit<Order, 'secrets' | 'variables'>): boolean {
  const sources = templates.flatMap((name) => [...(config.templates.get(name)?.parsed.keys() ?? [])]);
  const settings = JSON.stringify(config.services.get(service)?.settings ?? '');
  return settings.includes('$') || sources.some((source) => source.includes('secrets'));
}

function formatAt(formats: Formats, path: string[]): Formats[string] {
  return own(formats, path.at(-1) ?? '') ?? 'text';
}

type Formats = ReturnType<NonNullable<Service['formats']>>;

function render(
  { config, templates, variables, secrets, service, recipient }: Order,
  now: number,
  formatOf: Rendering['formatOf'],
): Message {
  if (templates.length > MOST_TEMPLATES)
    throw new Error(`a trigger sends more than ${MOST_TEMPLATES} templates; merge some`);
  const data = { ...variables, secrets, time: TIME_VARIABLE, serviceType: service, recipient };
  const budget = new Budget();
  return templates.reduce<Message>((message, name) => {
    const template = config.templates.get(name);
    if (!template) throw absence(config, 'template', name);
    const rendered = within(`template.${name}`, () => renderMessage(template, { data, now, budget, formatOf }));
    return merged(message, rendered) as Message;
  }, {});
}

function serviceFor(order: Order): { type: string; service: Service; settings: unknown } {
  const entry = order.config.services.get(order.service);
  const service = entry && SERVICES.get(entry.type);
  if (!entry || !service) throw absence(order.config, 'service', order.service);
  return { type: entry.type, service, settings: within(entry.key, () => settingsOf(service, entry, order)) };
}

/** A `$` in the middle of a word may be just that, as in a password. At the start of one it must name a key. */
function settingsOf(service: Service, entry: ServiceEntry, { secrets, recipient }: Order): unknown {
  const lacking = new Map<string, string>();
  const filled = mapTexts(entry.settings, (text) => {
    let missing: string | undefined;
    const result = text.replace(REFERENCE, (written, key: string, at: number) => {
      const secret = own(secrets, key);
      if (secret === undefined && /^[ =]?$/.test(text.charAt(at - 1))) missing = written;
      return secret?.replace(/\r?\n$/, '') ?? written;
    });
    if (missing) lacking.set(result, missing);
    return result;
  });
  const settings = shaped(service.settings, filled);
  // Only what is used counts: not an unknown setting, nor another recipient's entry.
  mapTexts(settings, (text, path) => {
    const isAnothers = path[0] === service.perRecipient && path[1] !== recipient;
    if (!lacking.has(text) || isAnothers) return;
    throw new Error(`${path.join('.')} refers to ${lacking.get(text)}; add that key to the Secret ${SECRET_NAME}`);
  });
  return settings;
}
