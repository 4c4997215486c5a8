// HTTP to one API server: credentials, time limits and errors. It sends a request again only as the server asks, and never a watch.
import { setMaxListeners } from 'node:events';
import { throughProxy } from '../../network/proxy.ts';
import { sleep, systemClock } from '../clock.ts';
import { ApiError, hasStatus } from '../port.ts';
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
  /** Ends the request. With it, waits between tries do not count toward the time limit, since the caller can end them. */
  signal?: AbortSignal | undefined;
  /** Much would be lost with it, so it is also sent again after its connection was reset. */
  isResumed?: boolean;
}

export interface Limits {
  /** For a whole request, or for a stream to open. At a terminal, the wait for credentials does not count. */
  requestMs: number;
  /** For a stream to say nothing, after which its connection is presumed dead. */
  silenceMs: number;
  /** For credentials to be used before they are read again. A 401 ends that early. */
  credentialsMs: number;
  /** Between two checks that etcd has not been restored, while a watch is open. */
  revisionCheckMs: number;
  /** A write that was throttled is sent again too, for callers who have no queue to take it back to. */
  resendsWrites?: boolean;
  /** Once it aborts, no read waits to be sent again. Requests are still sent, and those under way may end. */
  stopping?: AbortSignal | undefined;
  /** Asked just before each write leaves. The server is told to give up after that long. Throws to hold the write back. */
  writeWindowMs?: (() => number) | undefined;
}

// A healthy watch gets a bookmark about once a minute.
const LIMITS: Limits = { requestMs: 30_000, silenceMs: 75_000, credentialsMs: 60_000, revisionCheckMs: 10_000 };
/** As in client-go. */
const MOST_RETRIES = 10;
const AFTER_RESET_MS = 1000;
const LONGEST_FOREIGN_MESSAGE = 200;

/** The request did not reach an API server, or nothing that one would say came back. */
export class NoAnswer extends Error {}

export class Transport {
  readonly limits: Readonly<Limits>;
  readonly #server: URL;
  readonly #proxy: Target['proxy'];
  readonly #impersonation: Target['impersonation'];
  readonly #sessions: Sessions;
  /** Aborts when the client is closed or stopping. */
  readonly #impatience = new AbortController();
  #closed = false;

  constructor(target: Target, limits: Partial<Limits> = {}) {
    this.#server = target.server;
    this.#proxy = target.proxy;
    this.#impersonation = target.impersonation;
    this.limits = { ...LIMITS, ...limits };
    this.#sessions = new Sessions(target, this.limits.credentialsMs);
    const { signal } = this.#impatience;
    setMaxListeners(0, signal);
    limits.stopping?.addEventListener('abort', () => this.#impatience.abort(), { signal });
    if (limits.stopping?.aborted) this.#impatience.abort();
  }

  async json<T>(request: Request): Promise<T> {
    const { requestMs } = this.limits;
    const deadline = request.signal ? Number.POSITIVE_INFINITY : performance.now() + requestMs;
    for (let retries = 0; ; retries++) {
      try {
        return await this.#once<T>(
          request,
          retries ? Math.min(requestMs, Math.ceil(deadline - performance.now())) : requestMs,
        );
      } catch (error) {
        const waitMs = retries < MOST_RETRIES ? waitAfter(error, request, this.limits) : undefined;
        // A try with no time left for an answer would only hide the server's reason.
        if (waitMs === undefined || deadline - performance.now() - waitMs < requestMs / 5) throw error;
        if (!(await this.#wait(waitMs, request.signal))) throw error;
      }
    }
  }

  /** Reports each line's JSON, until the server ends the stream, it falls silent, `signal` aborts or `onItem` throws. */
  async stream<T>(
    request: Request,
    signal: AbortSignal,
    onItem: (item: T) => void,
    onOpen?: () => void,
  ): Promise<void> {
    if (signal.aborted) return;
    const { requestMs, silenceMs } = this.limits;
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
    const exchange = new Exchange(requestMs, { silenceMs, onOpen, onLine });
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
    this.#impatience.abort();
    return this.#sessions.close();
  }

  async #once<T>(request: Request, limitMs: number): Promise<T> {
    const { signal } = request;
    signal?.throwIfAborted();
    const exchange = new Exchange(limitMs);
    const end = (): void => exchange.end(new Error('the answer is no longer wanted'));
    signal?.addEventListener('abort', end);
    try {
      return await this.#run(request, exchange, parseJson<T>);
    } finally {
      signal?.removeEventListener('abort', end);
    }
  }

  /** False if it was cut short. */
  async #wait(ms: number, signal: AbortSignal | undefined): Promise<boolean> {
    const causes = [this.#impatience.signal, ...(signal ? [signal] : [])];
    const over = new AbortController();
    for (const cause of causes) cause.addEventListener('abort', () => over.abort(), { signal: over.signal });
    if (!causes.some(({ aborted }) => aborted)) await sleep(systemClock, ms, over.signal);
    over.abort();
    return !causes.some(({ aborted }) => aborted);
  }

  async #run<T>(request: Request, exchange: Exchange, read: (text: string) => T): Promise<T> {
    const sent = this.#send(request, exchange);
    sent.catch((error) => exchange.end(error));
    try {
      const { status, headers, text } = await exchange.answer;
      if (status < 300) return read(text);
      if (status === 401) this.#sessions.expire(await sent);
      const words = serverWords(redact(text, await sent)) || `status ${status}`;
      const seconds = String(headers['retry-after']);
      const retryAfterMs = /^\d+$/.test(seconds) ? Number(seconds) * 1000 : undefined;
      throw new ApiError(status, `Cannot ${request.operation}: ${words}`, retryAfterMs);
    } catch (error) {
      throw this.#failure(request, error, exchange.isSent);
    }
  }

  /** Gives the credentials that it went with. */
  async #send(request: Request, exchange: Exchange): Promise<Credentials> {
    const session = this.#closed ? undefined : await this.#sessions.current();
    if (!session || this.#closed) throw new Error('the client is closed');
    const windowMs = request.method === 'GET' ? undefined : this.limits.writeWindowMs?.();
    const timeout = windowMs && `${Math.ceil(Math.min(windowMs, this.limits.requestMs))}ms`;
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
    exchange.send(session.dispatcher, options);
    return session.credentials;
  }

  #failure({ operation }: Request, cause: unknown, wasSent: boolean): Error {
    if (cause instanceof ApiError) return cause;
    // When every address of a host refuses, Node's error has a code and no message.
    const { message, code } = cause as NodeJS.ErrnoException;
    // The server is not to blame for a request that never left, as for want of credentials.
    if (!wasSent) return new Error(`Cannot ${operation}: ${message}`, { cause });
    const way = this.#proxy ? `; ${throughProxy(this.#proxy, this.#server)}` : '';
    return new NoAnswer(`Cannot ${operation} at ${this.#server.origin}: ${message || code}${way}`, { cause });
  }
}

/** How long to wait before the request is sent again, if it is to be. */
function waitAfter(error: unknown, { method, isResumed }: Request, { resendsWrites }: Limits): number | undefined {
  // After any other answer a write may have landed. The controller decides even a throttled one afresh.
  if (method !== 'GET') return resendsWrites && hasStatus(error, 429) ? error.retryAfterMs : undefined;
  if (error instanceof ApiError) return error.status === 429 || error.status >= 500 ? error.retryAfterMs : undefined;
  const { code } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
  return isResumed && (code === 'ECONNRESET' || code === 'UND_ERR_SOCKET') ? AFTER_RESET_MS : undefined;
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
