// HTTP to one API server: credentials, time limits and errors. It never retries.
import { ApiError } from '../port.ts';
import { type Credentials, redact } from './credentials.ts';
import { Exchange } from './exchange.ts';
import type { Target } from './kubeconfig.ts';
import { parseWithoutManagedFields } from './managed-fields.ts';
import { Sessions } from './session.ts';

export interface Request {
  /** Completes "Cannot …": `patch Service "web" in namespace "shop"`. */
  operation: string;
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  contentType?: string;
}

export interface Limits {
  /** For a whole request, or for a stream to open. */
  requestMs: number;
  /** For a stream to say nothing, after which its connection is presumed dead. */
  silenceMs: number;
  /** For credentials to be used before they are read again. A 401 ends that early. */
  credentialsMs: number;
  /** Asked just before each write leaves. The server is told to give up after that long. Throws to hold the write back. */
  writeWindowMs?: (() => number) | undefined;
}

// A healthy watch gets a bookmark about once a minute.
const LIMITS: Limits = { requestMs: 30_000, silenceMs: 75_000, credentialsMs: 60_000 };
const LONGEST_FOREIGN_MESSAGE = 200;

/** The request did not reach an API server, or nothing that one would say came back. */
export class NoAnswer extends Error {}

export class Transport {
  readonly #server: URL;
  readonly #impersonation: Target['impersonation'];
  readonly #limits: Limits;
  readonly #sessions: Sessions;
  #closed = false;

  constructor(target: Target, limits: Partial<Limits> = {}) {
    this.#server = target.server;
    this.#impersonation = target.impersonation;
    this.#limits = { ...LIMITS, ...limits };
    this.#sessions = new Sessions(target, this.#limits.credentialsMs);
  }

  json<T>(request: Request): Promise<T> {
    return this.#run(request, new Exchange(this.#limits.requestMs), parseJson<T>);
  }

  /** Reports each line's JSON, until the server ends the stream, it falls silent, `signal` aborts or `onItem` throws. */
  async stream<T>(request: Request, signal: AbortSignal, onItem: (item: T) => void): Promise<void> {
    if (signal.aborted) return;
    const { requestMs, silenceMs } = this.#limits;
    let listenersFault: unknown;
    const onLine = (line: string): void => {
      const item = parseJson<T>(line);
      try {
        onItem(item);
      } catch (error) {
        listenersFault = error;
        throw error;
      }
    };
    const exchange = new Exchange(requestMs, { silenceMs, onLine });
    const end = (): void => exchange.end();
    signal.addEventListener('abort', end);
    try {
      await this.#run(request, exchange, () => {});
    } catch (error) {
      if (!signal.aborted && !this.#closed) throw listenersFault ?? error;
    } finally {
      signal.removeEventListener('abort', end);
    }
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#sessions.close();
  }

  async #run<T>(request: Request, exchange: Exchange, read: (text: string) => T): Promise<T> {
    const sent = this.#send(request, exchange);
    sent.catch((error) => exchange.end(error));
    try {
      const { status, headers, text } = await exchange.answer;
      if (status < 300) return read(text);
      if (status === 401) this.#sessions.expire();
      const words = serverWords(redact(text, await sent)) || `status ${status}`;
      const retryAfterMs = Number(headers['retry-after']) * 1000 || undefined;
      throw new ApiError(status, `Cannot ${request.operation}: ${words}`, retryAfterMs);
    } catch (error) {
      throw this.#failure(request, error);
    }
  }

  /** Gives the credentials that it went with. */
  async #send(request: Request, exchange: Exchange): Promise<Credentials> {
    const session = this.#closed ? undefined : await this.#sessions.current();
    if (!session || this.#closed) throw new Error('the client is closed');
    const windowMs = request.method === 'GET' ? undefined : this.#limits.writeWindowMs?.();
    const timeout = windowMs && `${Math.ceil(Math.min(windowMs, this.#limits.requestMs))}ms`;
    const options = {
      origin: this.#server.origin,
      path: this.#server.pathname.replace(/\/$/, '') + request.path + queryString({ timeout, ...request.query }),
      method: request.method,
      headers: {
        'user-agent': 'serin',
        ...session.credentials.headers,
        ...this.#impersonation,
        ...contentHeaders(request),
      },
      body: request.body === undefined ? undefined : JSON.stringify(request.body),
    };
    session.dispatcher.dispatch(options, exchange);
    return session.credentials;
  }

  #failure({ operation }: Request, cause: unknown): Error {
    if (cause instanceof ApiError) return cause;
    // When every address of a host refuses, Node's error has a code and no message.
    const { message, code } = cause as NodeJS.ErrnoException;
    return new NoAnswer(`Cannot ${operation} at ${this.#server.origin}: ${message || code}`, { cause });
  }
}

function contentHeaders({ body, contentType = 'application/json' }: Request): Record<string, string> {
  return { accept: 'application/json', ...(body !== undefined && { 'content-type': contentType }) };
}

function queryString(query: NonNullable<Request['query']>): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return given.length > 0
    ? `?${new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]))}`
    : '';
}

function parseJson<T>(text: string): T {
  try {
    return parseWithoutManagedFields(text) as T;
  } catch {
    throw new Error('the answer is not JSON; check that this address is a Kubernetes API server');
  }
}

/** The message of a Status, or the start of whatever else a server or proxy sent. */
function serverWords(text: string): string {
  try {
    const { message } = JSON.parse(text);
    if (typeof message === 'string') return message;
  } catch {
    // Not a Status.
  }
  return text.slice(0, LONGEST_FOREIGN_MESSAGE).replace(/\s+/g, ' ').trim();
}
