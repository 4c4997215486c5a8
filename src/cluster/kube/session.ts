import { createSecureContext } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import type { Credentials } from './credentials.ts';
import type { Target } from './kubeconfig.ts';

/** Credentials, and the open connections that were made with them. */
export interface Session {
  credentials: Credentials;
  dispatcher: Dispatcher;
}

// Below the API server's 90 s, so that it never closes a connection just as a request sets out on it.
const KEEP_ALIVE_MS = 30_000;
const TCP_PROBE_AFTER_MS = 15_000;

/** Keeps credentials fresh. Connections outlive a new token, but not a new certificate. */
export class Sessions {
  readonly #target: Target;
  readonly #lifetimeMs: number;
  readonly #dispatchers = new Set<Dispatcher>();
  #latest: Session | undefined;
  #pending: Promise<Session> | undefined;
  #expiresAt = 0;

  constructor(target: Target, lifetimeMs: number) {
    this.#target = target;
    this.#lifetimeMs = lifetimeMs;
  }

  /** Callers that arrive together share one reading of the credentials. */
  current(): Promise<Session> {
    if (!this.#pending || performance.now() >= this.#expiresAt) {
      this.#expiresAt = performance.now() + this.#lifetimeMs;
      this.#pending = this.#open();
      this.#pending.catch(() => this.expire());
    }
    return this.#pending;
  }

  expire(): void {
    this.#pending = undefined;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#dispatchers].map((dispatcher) => dispatcher.destroy()));
  }

  async #open(): Promise<Session> {
    const credentials = await this.#target.credentials();
    const previous = this.#latest;
    const reusable = previous && isDeepStrictEqual(previous.credentials.tls, credentials.tls);
    this.#latest = { credentials, dispatcher: reusable ? previous.dispatcher : this.#dial(credentials) };
    // Only now, since dialling fails for a certificate whose key has yet to be replaced.
    if (previous && !reusable) this.#retire(previous.dispatcher);
    return this.#latest;
  }

  #dial({ tls }: Credentials): Dispatcher {
    const { server, proxy } = this.#target;
    // Or each connection would parse the certificates anew.
    const secureContext = server.protocol === 'https:' ? createSecureContext(tls) : undefined;
    const connect = { ...tls, secureContext, keepAliveInitialDelay: TCP_PROBE_AFTER_MS };
    // Time limits are the transport's, so undici's own are off.
    const options = { keepAliveTimeout: KEEP_ALIVE_MS, headersTimeout: 0, bodyTimeout: 0 };
    const dispatcher = proxy
      ? new ProxyAgent({ ...options, uri: proxy.href, requestTls: connect })
      : new Agent({ ...options, connect });
    this.#dispatchers.add(dispatcher);
    return dispatcher;
  }

  /** Lets its requests and watches finish first. */
  #retire(dispatcher: Dispatcher): void {
    const forget = (): boolean => this.#dispatchers.delete(dispatcher);
    dispatcher.close().then(forget, forget);
  }
}
