import type { z } from 'zod';
import { SafeError } from '../../core/analysis/safe-error.ts';
import type { Http, HttpTools } from '../../http/client.ts';
import { own } from '../../lang/expr/values/values.ts';
import type { Format } from '../../lang/template/index.ts';

/** A place that notifications go to. */
export interface Service<Settings = unknown, Block = unknown> {
  /** The value of `service.TYPE`, once its secrets are filled in. */
  settings: z.ZodType<Settings>;
  /** The setting that is a map with an entry for each recipient. */
  perRecipient?: string;
  /** Its block in a template, before that is rendered. Every field is optional. */
  block?: z.ZodType<Block>;
  /** The block holds one for each service of this type, by name. */
  hasBlockPerName?: boolean;
  /** By field, those that are not plain text. A preview has no settings. */
  formats?(settings?: Settings): Record<string, Format>;
  retries?(settings: Settings): Retries;
  /**
   * Makes one attempt, and resolves once the other side has accepted it. Rejects with a Setback if another may succeed.
   * It conceals its credentials before it sends them, and ends when the signal aborts. An error that quotes the other side
   * must be a SafeError, of which only the safe message reaches events and logs.
   */
  send(letter: Letter<Settings, Block>, tools: Tools): Promise<void>;
}

export interface Letter<Settings, Block> {
  /** The service's, in the config. */
  name: string;
  settings: Settings;
  recipient: string;
  message: string;
  /** Rendered, and without empty fields. */
  block: Block;
  /** The name of the last template. */
  template: string;
}

export interface Tools extends HttpTools {
  http: Http;
  /** The address guard, for what is not HTTP. */
  permits(address: string): boolean;
  /** Lasts as long as the process. Whoever adds to it keeps it small. */
  memory: Map<string, unknown>;
}

export interface Retries {
  most?: number | undefined;
  firstWaitMs?: number | undefined;
  longestWaitMs?: number | undefined;
}

/** A failure that may pass. */
export class Setback extends SafeError {
  /** The least wait that the other side asked for. */
  readonly afterMs: number;

  constructor({ safeMessage, message }: SafeError, afterMs = 0) {
    super(safeMessage, message);
    this.afterMs = afterMs;
  }
}

/** The fix for a failure that only the server's own words explain. */
export const SEE_THE_REPLY = 'see its reply with `serin notifications template notify`';

export const TIMEOUT_MS = 10_000;

/** Only there to infer the types. */
export function service<Settings, Block = object>(definition: Service<Settings, Block>): Service<Settings, Block> {
  return definition;
}

/** The recipient's entry in a setting such as `recipientUrls`, which is a credential. */
export function entryFor(recipient: string, setting: string, entries: Record<string, string>, tools: Tools): string {
  const entry = own(entries, recipient);
  if (!entry)
    throw new Error(
      `the service's ${setting} has no ${JSON.stringify(recipient)}; add it, or correct the subscription`,
    );
  tools.conceal(entry);
  return entry;
}

/** A field that must have rendered as JSON. */
export function jsonIn<T>(field: string, text: string | undefined, shape: z.ZodType<T>): T | undefined {
  if (!text?.trim()) return undefined;
  try {
    return shape.parse(JSON.parse(text));
  } catch {
    throw new Error(
      `${field} does not render as the JSON that it takes; see it with \`serin notifications template notify\``,
    );
  }
}

/** Within a vendor's limit, since a shortened notification is better than a refused one. */
export function clipped(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
