// Requests and replies, and what an error may say of them.

import type { z } from 'zod';
import { memoise } from '../api/memoise.ts';
import { NOT_SHOWN, SafeError } from '../core/analysis/safe-error.ts';

export interface Server {
  /** What messages call it. */
  name: string;
  url: URL;
  insecure?: boolean | undefined;
}

export interface Request extends Server {
  method: string;
  /** By lower-case name. */
  headers: Record<string, string>;
  body?: string | undefined;
  /** What a SigV4 signature is for, if not Prometheus. */
  awsService?: string;
}

export interface Reply {
  /** The server's name. */
  from: string;
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

export const FORM = 'application/x-www-form-urlencoded';

const LONGEST_QUOTE = 1000;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const CONTROL_CHARACTER = /[^\t -~\u0080-\uffff]/;

/**
 * The server at an address from the setting `field`. Secrets are concealed by their exact text, so a message shows an
 * address as it was written or, where it has a place for credentials, not at all.
 */
export function serverAt(kind: string, field: string, written: string): Server {
  const address = written.trim();
  const url = URL.parse(address);
  if (!url || !isHttp(url)) throw new SafeError(`${field} is not a URL that starts with http:// or https://`);
  return { name: /[@?#]/.test(address) ? kind : `${kind} at ${address}`, url };
}

export function isHttp({ protocol }: URL): boolean {
  return protocol === 'http:' || protocol === 'https:';
}

/** Keeps the address's own path and parameters, as a server behind a gateway needs. */
export function endpoint(base: URL, path: string, parameters: Record<string, string> = {}): URL {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/$/, '') + path;
  for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
  return url;
}

/** Values are trimmed, since one from a Secret often ends in a line break, and are sent as UTF-8. */
export function headersFrom(list: readonly { key: string; value: string }[] = []): Record<string, string> {
  return Object.fromEntries(
    list.map(({ key, value }, index) => {
      if (!HEADER_NAME.test(key)) throw new SafeError(`headers[${index}].key is not a header's name, such as X-Tenant`);
      if (CONTROL_CHARACTER.test(value.trim())) {
        throw new SafeError(
          `the value of the header ${key} holds a line break or another control character; remove it`,
        );
      }
      return [key.toLowerCase(), Buffer.from(value.trim()).toString('latin1')];
    }),
  );
}

export function isSuccess({ status }: Reply): boolean {
  return status >= 200 && status < 300;
}

/** Undefined for what is not JSON. The parser's own message would quote a piece of the text. */
export const jsonOf: (reply: Reply) => unknown = memoise(({ text }) => {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
});

/** Zod would otherwise describe every fault in a reply that is a long list of them, at hundreds of bytes each. */
export const FIRST_FAULT_ONLY: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

/** A successful reply's JSON, which must have the shape that its API documents. */
export function read<T>(reply: Reply, schema: z.ZodType<T>): T {
  const json = jsonOf(reply);
  const { data, error } = schema.safeParse(json, FIRST_FAULT_ONLY);
  if (!error) return data;
  const saying = (fault: string): string => `${reply.from} sent a reply that ${fault}; check the address`;
  if (json === undefined) throw new SafeError(saying('is not JSON'));
  // A path may hold keys that the server chose.
  const place = error.issues[0]?.path.join('.') || 'the top level';
  throw new SafeError(saying('does not follow its API'), saying(`does not follow its API at ${place}`));
}

/**
 * The server's words are quoted whole or not at all: half of an echoed secret could not be concealed. The safe message
 * has only the status and the error's `type`, which must come from a fixed list.
 */
export function refusal({ from, status }: Reply, words = '', fix = '', type = ''): Error {
  const quote = words.trim() && words.length <= LONGEST_QUOTE ? `: ${words.trim()}` : '';
  const advice = fix || (status === 401 || status === 403 ? 'check the credentials' : '');
  const [start, end] = [`${from} answered ${status}`, advice && `; ${advice}`];
  const unsaid = words.trim() && words !== type ? `; its reason is ${NOT_SHOWN}` : '';
  return new SafeError(`${start}${type && `: ${type}`}${end}${unsaid}`, `${start}${quote}${end}`);
}
