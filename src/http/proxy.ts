// HTTP_PROXY, HTTPS_PROXY and NO_PROXY, read as Go programs such as Argo Rollouts read them.
import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { unescape as percentDecoded } from 'node:querystring';
import { DeniedAddress, type Environment } from './connector.ts';
import { matcher, parseRange } from './guard.ts';

const LOOPBACK = ['127.0.0.0/8', '::1'];

export interface ProxySettings {
  uri: string;
  /** For undici, which exempts names and ports but knows nothing of ranges. */
  noProxy: string;
}

/** Undefined if the URL is certainly reached directly. */
export function proxyFor(env: Environment, url: URL): ProxySettings | undefined {
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const [uri, noProxy] = [variable(url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY'), variable('NO_PROXY')];
  const host = hostOf(url);
  if (!uri || host === 'localhost') return undefined;
  const ranges = noProxy.split(/[,\s]/).filter(parseRange);
  if (isIP(host) && matcher([...LOOPBACK, ...ranges])(host)) return undefined;
  return { uri: uri.includes('://') ? uri : `http://${uri}`, noProxy };
}

/** Empty for a proxy that needs no credentials. */
export function passwordOf({ uri }: ProxySettings): string {
  const url = URL.parse(uri);
  return percentDecoded(url?.password || url?.username || '');
}

/**
 * All that the guard can do before a proxy, which looks the name up for itself. A name that only the proxy can resolve,
 * as is usual where there is one, is left to the proxy's own rules.
 */
export async function refuseIfDenied(permits: (ip: string) => boolean, url: URL): Promise<void> {
  const addresses = (await lookup(hostOf(url), { all: true }).catch(() => [])).map(({ address }) => address);
  if (addresses.length > 0 && !addresses.some(permits)) throw new DeniedAddress(addresses.join(' and '));
}

function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[(.*)\]$/, '$1');
}
