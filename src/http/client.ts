// The one way by which providers and notifications reach the network.

import { Agent, type Dispatcher, request as undiciRequest } from 'undici';
import { withinTimeLimit } from '../cluster/clock.ts';
import { SafeError } from '../core/analysis/safe-error.ts';
import type { Environment, ProxyServer } from '../network/proxy.ts';
import { proxyAgent } from '../network/proxy-agent.ts';
import { type Authentication, Authenticator } from './authentication.ts';
import { LARGEST_REPLY_BYTES, readReply, TOO_LARGE, UnreadableReply } from './body.ts';
import { DeniedAddress, guardedConnector, trust } from './connector.ts';
import type { Session } from './credentials.ts';
import { type AddressRules, addressGuard } from './guard.ts';
import { isHttp, type Reply, type Request } from './message.ts';
import { type Pace, UNPACED } from './pace.ts';
import { controllersProxyFor, passwordOf, refuseIfDenied } from './proxy.ts';

const LIMITS = { maxResponseSize: LARGEST_REPLY_BYTES, headersTimeout: 0, bodyTimeout: 0 };
const MOST_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

const UNTRUSTED = "its certificate's authority is unknown; give the controller that authority in NODE_EXTRA_CA_CERTS";
const CAUSES: Record<string, string> = {
  ENOTFOUND: 'its name is not in DNS',
  EAI_AGAIN: 'DNS did not answer',
  ECONNREFUSED: 'it refused the connection',
  ECONNRESET: 'it closed the connection',
  UND_ERR_SOCKET: 'it closed the connection',
  UND_ERR_CONNECT_TIMEOUT: 'it did not accept the connection in time',
  UND_ERR_ABORTED: 'the proxy refused it; see HTTPS_PROXY and NO_PROXY',
  UND_ERR_INVALID_ARG: 'a header is one that only the HTTP client may set, such as Transfer-Encoding',
  UND_ERR_RES_EXCEEDED_MAX_SIZE: TOO_LARGE,
  Z_DATA_ERROR: 'its reply is marked as gzip, and is not',
  Z_BUF_ERROR: 'its compressed reply is cut short',
  ERR_SSL_WRONG_VERSION_NUMBER: 'it does not speak TLS; try http://',
  ERR_TLS_CERT_ALTNAME_INVALID: 'its certificate is for another name',
  CERT_HAS_EXPIRED: 'its certificate has expired',
  DEPTH_ZERO_SELF_SIGNED_CERT: UNTRUSTED,
  SELF_SIGNED_CERT_IN_CHAIN: UNTRUSTED,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNTRUSTED,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNTRUSTED,
};

export interface HttpOptions extends AddressRules {
  /** The controller's environment, for default addresses, keys and certificate authorities. */
  env?: Environment | undefined;
}

export interface Call extends Request {
  /** For the whole call: credentials, redirects and the reply's last byte. */
  timeoutMs: number;
  authentication?: Authentication | undefined;
}

export interface HttpTools extends Pick<Session, 'clock' | 'conceal'> {
  /** Aborts when the caller no longer wants the reply. */
  signal: AbortSignal;
  pace?: Pace | undefined;
}

interface Reader extends Pick<Session, 'conceal'> {
  signal: AbortSignal;
  pace: Pace;
}

/** Providers share one, and with it connections and tokens. Idle connections keep no process alive. */
export class Http {
  readonly env: Environment;
  readonly #permits: (address: string) => boolean;
  readonly #authenticator = new Authenticator();
  readonly #agents = new Map<string, Dispatcher>();

  constructor({ env = process.env, ...rules }: HttpOptions = {}) {
    this.env = env;
    this.#permits = addressGuard(rules);
  }

  /** Resolves with a reply of any status but a redirect. */
  async call({ timeoutMs, authentication = {}, ...request }: Call, tools: HttpTools): Promise<Reply> {
    const tooLate = `${request.name} did not answer within ${timeoutMs / 1000}s`;
    return withinTimeLimit(tools, timeoutMs, tooLate, (signal) => {
      const reader = { signal, pace: tools.pace ?? UNPACED, conceal: tools.conceal };
      const send = (each: Request): Promise<Reply> => this.#follow(each, reader);
      return this.#authenticator.send(request, authentication, { ...tools, send });
    }).catch((error) => {
      throw error?.message === tooLate ? new SafeError(tooLate) : error;
    });
  }

  async #follow(request: Request, reader: Reader, redirects = 0): Promise<Reply> {
    const reply = await this.#exchange(request, reader, redirects > 0);
    const { location } = reply.headers;
    if (!REDIRECTS.includes(reply.status) || typeof location !== 'string') return reply;
    if (redirects === MOST_REDIRECTS)
      throw new SafeError(`${request.name} redirected more than ${MOST_REDIRECTS} times`);
    return this.#follow(redirected(request, reply.status, location), reader, redirects + 1);
  }

  async #exchange(request: Request, { signal, pace, conceal }: Reader, wasRedirected: boolean): Promise<Reply> {
    const { name, url, method, body = null, insecure = false } = request;
    const headers = { 'user-agent': 'serin', 'accept-encoding': 'gzip', ...request.headers };
    const proxy = controllersProxyFor(this.env, url);
    // Without a tunnel, the reply may be the proxy's own answer to a request with its password.
    const proxyPassword = proxy && url.protocol === 'http:' && passwordOf(proxy);
    if (proxyPassword) conceal(proxyPassword);
    const dispatcher = this.#agent(insecure && url.protocol === 'https:', proxy);
    try {
      if (proxy) await refuseIfDenied(this.#permits, url);
      const { response, text } = await readReply(
        () => undiciRequest(url, { dispatcher, method, headers, body, signal }),
        pace,
      );
      return { from: name, status: response.statusCode, headers: response.headers, text };
    } catch (error) {
      const failed = `the request to ${name} failed${wasRedirected ? ' after a redirect' : ''}`;
      // The address that a redirect leads to is the server's choice, and has room for a secret.
      const safe = wasRedirected && error instanceof DeniedAddress ? new DeniedAddress('that address') : error;
      throw new SafeError(`${failed}: ${causeOf(safe)}`, `${failed}: ${causeOf(error)}`);
    }
  }

  #agent(insecure: boolean, proxy: ProxyServer | undefined): Dispatcher {
    const key = `${insecure} ${proxy?.url}`;
    const known = this.#agents.get(key);
    if (known) return known;
    const tls = insecure ? { rejectUnauthorized: false } : trust(this.env);
    const agent = proxy
      ? proxyAgent(proxy, LIMITS, { requestTls: tls, proxyTls: trust(this.env) })
      : new Agent({ ...LIMITS, connect: guardedConnector(this.#permits, tls) });
    this.#agents.set(key, agent);
    return agent;
  }
}

/** Any header, and a body, may hold a credential, so another origin gets none of them. */
function redirected(request: Request, status: number, location: string): Request {
  const url = URL.parse(location, request.url.href);
  if (!url || !isHttp(url)) throw new SafeError(`${request.name} redirected to something that is not an HTTP URL`);
  const next = status >= 307 ? { ...request, url } : { ...request, url, method: 'GET', body: undefined };
  const upgraded = request.url.origin.replace(/^http:/, 'https:');
  if (url.origin === request.url.origin || url.origin === upgraded) return next;
  if (next.body === undefined) return { ...next, headers: {} };
  throw new SafeError(
    `${request.name} redirected to another origin, to which no body is passed on; use the final address`,
  );
}

/** Only the code of a library's error: its text may repeat the URL or the reply. */
function causeOf(error: unknown): string {
  if (error instanceof DeniedAddress || error instanceof UnreadableReply) return error.message;
  const { name, code = name } = error as Error & { code?: string };
  return CAUSES[code] ?? (name === 'HTTPParserError' ? 'its reply is not HTTP' : code);
}
