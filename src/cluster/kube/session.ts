import { createSecureContext } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
import { Agent, type Dispatcher } from 'undici';
import { proxyAgent } from '../../network/proxy-agent.ts';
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
/** A plugin that fails, or that keeps giving a token which is about to expire, runs no more often than this. */
const SHORTEST_USE_MS = 1000;
const RETRY_PLUGIN_MS = 10_000;

/** A plugin's last credentials. With them, a process that has just won its Lease can work, even if the plugin hangs by then. */
const lastIssued = new WeakMap<Target, Credentials>();

/** Keeps credentials fresh. Connections outlive a new token, but not a new certificate. */
export class Sessions {
  readonly #target: Target;
  readonly #lifetimeMs: number;
  readonly #dispatchers = new Set<Dispatcher>();
  readonly #closing = new AbortController();
  #latest: Session | undefined;
  #isRefused = false;
  #renewal: Promise<Session> | undefined;
  #renewAt = 0;

  constructor(target: Target, lifetimeMs: number) {
    this.#target = target;
    this.#lifetimeMs = lifetimeMs;
  }

  /** Callers that arrive together share one reading of the credentials. None waits for a plugin while its last ones are valid. */
  async current(): Promise<Session> {
    const inherited = !this.#latest && lastIssued.get(this.#target);
    if (inherited && isValid(inherited)) {
      this.#adopt(inherited);
      this.#renewAfter(0, inherited);
    }
    const latest = this.#isRefused ? undefined : this.#latest;
    if (latest && performance.now() < this.#renewAt) return latest;
    this.#renewal ??= this.#renew().finally(() => {
      this.#renewal = undefined;
    });
    if (!latest || !isValid(latest.credentials)) return this.#renewal;
    this.#renewal.catch(() => this.#renewAfter(RETRY_PLUGIN_MS, latest.credentials));
    return latest;
  }

  /** The API server has refused these. */
  expire(credentials: Credentials): void {
    if (credentials === this.#latest?.credentials) this.#isRefused = true;
    if (credentials === lastIssued.get(this.#target)) lastIssued.delete(this.#target);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#dispatchers].map((dispatcher) => dispatcher.destroy()));
  }

  async #renew(): Promise<Session> {
    const credentials = await this.#target.credentials({ signal: this.#closing.signal });
    const session = this.#adopt(credentials);
    if (isValid(credentials)) lastIssued.set(this.#target, credentials);
    this.#renewAfter(this.#lifetimeMs, credentials);
    return session;
  }

  /** Sooner, if that leaves a plugin too little time before the credentials expire. A person is not asked again until they have. */
  #renewAfter(ms: number, { validUntil = Number.POSITIVE_INFINITY, mayHavePrompted }: Credentials): void {
    const leftMs = validUntil - Date.now();
    const halfLeftMs = Math.max(SHORTEST_USE_MS, leftMs / 2);
    const waitMs = mayHavePrompted ? Math.max(SHORTEST_USE_MS, leftMs) : Math.min(ms, this.#lifetimeMs, halfLeftMs);
    this.#renewAt = performance.now() + waitMs;
  }

  #adopt(credentials: Credentials): Session {
    const previous = this.#latest;
    const reusable = previous && isDeepStrictEqual(previous.credentials.tls, credentials.tls);
    this.#latest = { credentials, dispatcher: reusable ? previous.dispatcher : this.#dial(credentials) };
    this.#isRefused = false;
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
      ? proxyAgent(proxy, options, { requestTls: connect, proxyTls: { keepAliveInitialDelay: TCP_PROBE_AFTER_MS } })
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

function isValid({ validUntil = 0 }: Credentials): boolean {
  return Date.now() < validUntil;
}
