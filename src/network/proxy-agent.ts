// Connections through a proxy.
import { unescape as percentDecoded } from 'node:querystring';
import { type Dispatcher, Pool, ProxyAgent } from 'undici';
import type { ProxyServer } from './proxy.ts';

type Tls = Pick<ProxyAgent.Options, 'requestTls' | 'proxyTls'>;

export function proxyAgent({ url }: ProxyServer, limits: Pool.Options, tls: Tls): Dispatcher {
  const credentials = `${percentDecoded(url.username)}:${percentDecoded(url.password)}`;
  return new ProxyAgent({
    ...tls,
    uri: url.href,
    // By itself, undici would send nothing for a user who has no password.
    ...(credentials !== ':' && { token: `Basic ${Buffer.from(credentials).toString('base64')}` }),
    // Many proxies tunnel only to port 443, so plain requests are handed over whole.
    proxyTunnel: false,
    // For those, undici's own pool would not have the limits.
    factory: (origin, options) => new Pool(origin, { ...options, ...limits }),
  });
}
