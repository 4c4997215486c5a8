// What the HTTP client does for a request that goes through a proxy.
import { lookup } from 'node:dns/promises';
import { unescape as percentDecoded } from 'node:querystring';
import { SafeError } from '../core/analysis/safe-error.ts';
import { type Environment, hostOf, type ProxyServer, proxyFor } from '../network/proxy.ts';
import { DeniedAddress } from './connector.ts';

/** A malformed variable is named in words that may be stored, since they leave its value out. */
export function controllersProxyFor(env: Environment, url: URL): ProxyServer | undefined {
  try {
    return proxyFor(env, url);
  } catch (error) {
    throw new SafeError(`the controller's ${(error as Error).message.replace(/\.$/, '')}`);
  }
}

/** Empty for a proxy that needs no credentials. */
export function passwordOf({ url }: ProxyServer): string {
  return percentDecoded(url.password || url.username);
}

/**
 * All that the guard can do before a proxy, which looks the name up for itself. A name that only the proxy can resolve,
 * as is usual where there is one, is left to the proxy's own rules.
 */
export async function refuseIfDenied(permits: (ip: string) => boolean, url: URL): Promise<void> {
  const addresses = (await lookup(hostOf(url), { all: true }).catch(() => [])).map(({ address }) => address);
  if (addresses.length > 0 && !addresses.some(permits)) throw new DeniedAddress(addresses.join(' and '));
}
