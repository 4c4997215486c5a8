// HTTP_PROXY, HTTPS_PROXY and NO_PROXY, read as Go programs such as kubectl and Argo Rollouts read them.
import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { matcher, parseRange } from './ranges.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface ProxyServer {
  /** It may hold a password. */
  url: URL;
  /** The variable that names it, unless a kubeconfig does. */
  variable?: string;
}

const PROTOCOLS = ['http:', 'https:', 'socks5:'];
const isLoopback = matcher(['127.0.0.0/8', '::1']);

/** Undefined if the URL is reached directly. */
export function proxyFor(env: Environment, url: URL): ProxyServer | undefined {
  const spellingOf = (name: string): string => (env[name] ? name : name.toLowerCase());
  const isSecure = url.protocol === 'https:';
  const variable = spellingOf(isSecure ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const address = env[variable];
  const [host, port] = [hostOf(url), url.port || (isSecure ? '443' : '80')];
  if (!address || host === 'localhost' || (isIP(host) && isLoopback(host))) return undefined;
  const exemptions = env[spellingOf('NO_PROXY')]?.split(',') ?? [];
  if (exemptions.some((entry) => exempts(entry.trim(), host, port))) return undefined;
  return { ...proxyAt(address.includes('://') ? address : `http://${address}`, variable), variable };
}

/** The message leaves the address out, since it may hold a password. */
export function proxyAt(address: string, subject: string): ProxyServer {
  // Go's SOCKS client leaves names to the proxy under either scheme, and so does undici's.
  const url = URL.parse(address.replace(/^socks5h:/, 'socks5:'));
  if (url && PROTOCOLS.includes(url.protocol)) return { url };
  throw new Error(`${subject} must be a URL that starts with ${PROTOCOLS.map((each) => `${each}//`).join(' or ')}.`);
}

/** For the message of a request that failed, since a proxy in the environment is easily forgotten. */
export function throughProxy({ url, variable }: ProxyServer, server: URL): string {
  const way = `it went through the proxy at ${url.host}`;
  if (!variable) return `${way}, which is the kubeconfig's proxy-url`;
  return `${way}, which ${variable} names; to go directly, add ${hostOf(server)} to NO_PROXY`;
}

export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[(.*)\]$/, '$1');
}

/** Names are never looked up, so a range exempts only a URL that has an address in it. */
function exempts(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, bracketed, plain, onlyPort] = /^(?:\[(.+)\]|([^:/]+)):(\d*)$/.exec(entry) ?? [];
  if (onlyPort && onlyPort !== port) return false;
  const exempted = bracketed ?? plain ?? entry;
  if (isIP(host)) return parseRange(exempted) !== undefined && matcher([exempted])(host);
  const [, dot, written = ''] = /^(\*?\.)?([^/]*)$/.exec(exempted) ?? [];
  const domain = domainToASCII(written);
  return domain !== '' && (host.endsWith(`.${domain}`) || (!dot && host === domain));
}
