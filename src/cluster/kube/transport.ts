// HTTP to one API server: credentials, time limits and errors. It never retries.
import type { Dispatcher } from 'undici';
import { ApiError } from '../port.ts';
import { redact } from './credentials.ts';
import type { Target } from './kubeconfig.ts';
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

type Body = Dispatcher.ResponseData['body'];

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
    return this.#inTime(request, new AbortController(), async (body) => parseJson<T>(await body.text()));
  }

  /** Yields each line's JSON, until the server ends the stream, it falls silent or `signal` aborts. */
  async *stream<T>(request: Request, signal: AbortSignal): AsyncGenerator<T> {
    if (signal.aborted) return;
    const ending = new AbortController();
    const end = (): void => ending.abort();
    signal.addEventListener('abort', end);
    let silence: NodeJS.Timeout | undefined;
    try {
      const body = await this.#inTime(request, ending, async (opened) => opened);
      silence = setTimeout(end, this.#limits.silenceMs);
      for await (const line of lines(body)) {
        if (ending.signal.aborted) return;
        silence.refresh();
        yield parseJson<T>(line);
      }
    } catch (error) {
      const opened = silence !== undefined;
      if (signal.aborted || this.#closed || (opened && ending.signal.aborted)) return;
      throw opened ? this.#failure(request, error) : error;
    } finally {
      clearTimeout(silence);
      signal.removeEventListener('abort', end);
      end();
    }
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#sessions.close();
  }

  /** Races the work, since neither a credential plugin nor a connection that is being made heeds a signal. */
  async #inTime<T>(request: Request, control: AbortController, read: (body: Body) => Promise<T>): Promise<T> {
    const { requestMs } = this.#limits;
    const { signal } = control;
    const timer = setTimeout(() => control.abort(new Error(`no answer within ${requestMs / 1000} s`)), requestMs);
    const aborted = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
    try {
      return await Promise.race([aborted, this.#send(request, signal).then(read)]);
    } catch (error) {
      throw this.#failure(request, error);
    } finally {
      clearTimeout(timer);
    }
  }

  async #send(request: Request, signal: AbortSignal): Promise<Body> {
    const session = this.#closed ? undefined : await this.#sessions.current();
    if (!session || this.#closed) throw new Error('the client is closed');
    const windowMs = request.method === 'GET' ? undefined : this.#limits.writeWindowMs?.();
    const timeout = windowMs && `${Math.ceil(Math.min(windowMs, this.#limits.requestMs))}ms`;
    const { statusCode, headers, body } = await session.dispatcher.request({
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
      signal,
    });
    if (statusCode < 300) return body;
    if (statusCode === 401) this.#sessions.expire();
    const words = serverWords(redact(await body.text(), session.credentials)) || `status ${statusCode}`;
    const retryAfterMs = Number(headers['retry-after']) * 1000 || undefined;
    throw new ApiError(statusCode, `Cannot ${request.operation}: ${words}`, retryAfterMs);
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

/** Whole lines only: one that was cut short is dropped. */
async function* lines(body: Body): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let partial = '';
  for await (const chunk of body) {
    const parts = decoder.decode(chunk, { stream: true }).split('\n');
    parts[0] = partial + parts[0];
    partial = parts.pop() ?? '';
    yield* parts.filter(Boolean);
  }
}

function parseJson<T>(text: string): T {
  try {
    return JSON.parse(text);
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
