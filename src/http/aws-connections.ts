// Carries the AWS SDK's requests. Its own handler knows nothing of HTTPS_PROXY, which the Go SDK follows.
import type { HttpHandler, HttpRequest } from '@smithy/core/protocols';
import { Agent, type Dispatcher, request as undiciRequest } from 'undici';
import { SafeError } from '../core/analysis/safe-error.ts';
import { type ProxyServer, throughProxy } from '../network/proxy.ts';
import { proxyAgent } from '../network/proxy-agent.ts';
import { trust } from './connector.ts';
import { controllersProxyFor } from './proxy.ts';

/** A request for credentials has no signal to end it. */
const LIMITS = { headersTimeout: 30_000, bodyTimeout: 30_000 };

const agents = new Map<string | undefined, Dispatcher>();

/** A client's `requestHandler`. Like the SDK, it reads the process's environment. */
export const AWS_CONNECTIONS: HttpHandler = {
  async handle(request: HttpRequest, { abortSignal } = {}) {
    const { buildQueryString, HttpResponse } = await import('@smithy/core/protocols');
    const { protocol, hostname, port, path, query, method, headers, body } = request;
    const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ''}${path}`);
    url.search = buildQueryString(query ?? {});
    const proxy = controllersProxyFor(process.env, url);
    const options = { dispatcher: agentFor(proxy), method, headers, body, signal: abortSignal as AbortSignal };
    const reply = await undiciRequest(url, options).catch((error: NodeJS.ErrnoException) => {
      // The SDK tries again after a connection was closed, which it knows by Node's code for that.
      if (error.code === 'UND_ERR_SOCKET') throw Object.assign(new Error(error.message), { code: 'ECONNRESET' });
      if (!proxy) throw error;
      throw new SafeError(`the request failed (${error.code ?? error.name}); ${throughProxy(proxy, url)}`);
    });
    const joined = Object.entries(reply.headers).map(([name, value]) => [name, String(value)]);
    return {
      response: new HttpResponse({
        statusCode: reply.statusCode,
        headers: Object.fromEntries(joined),
        body: reply.body,
      }),
    };
  },
  updateHttpClientConfig: () => {},
  httpHandlerConfigs: () => ({}),
};

function agentFor(proxy: ProxyServer | undefined): Dispatcher {
  const known = agents.get(proxy?.url.href);
  if (known) return known;
  const tls = trust(process.env);
  const agent = proxy
    ? proxyAgent(proxy, LIMITS, { requestTls: tls, proxyTls: tls })
    : new Agent({ ...LIMITS, connect: tls });
  agents.set(proxy?.url.href, agent);
  return agent;
}
