import type { RequestOptions } from 'node:https';
import type { Cluster as ClusterEntry, KubeConfig, User } from '@kubernetes/client-node';

export interface Credentials {
  headers: Record<string, string>;
  tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>;
}

/** Fills `blank`, which has cached nothing, so that a rotated file or a plugin's new token is seen. */
export async function readCredentials(blank: KubeConfig, cluster: ClusterEntry, user: User): Promise<Credentials> {
  // The library also builds an agent, which goes unused. Given a plain server it has no reason to refuse one.
  blank.loadFromClusterAndUser({ ...cluster, server: 'https://unused', proxyUrl: undefined }, user);
  const options: RequestOptions = {};
  try {
    await blank.applyToHTTPSOptions(options);
  } catch (error) {
    // A JSON error quotes the plugin's output, which holds the token.
    const cause = error instanceof SyntaxError ? 'its plugin did not print JSON' : (error as Error).message.trim();
    throw new Error(`cannot get the credentials of user "${user.name}": ${cause}`);
  }
  const headers = Object.fromEntries(
    Object.entries(options.headers ?? {}).map(([name, value]) => [name.toLowerCase(), String(value).trim()]),
  );
  if (options.auth) headers.authorization = `Basic ${Buffer.from(options.auth).toString('base64')}`;
  const { ca, cert, key, servername, rejectUnauthorized = true } = options;
  return { headers, tls: { ca, cert, key, servername, rejectUnauthorized } };
}

/** Removes the token from text that a server or proxy wrote, in case it echoes the request. */
export function redact(text: string, { headers }: Credentials): string {
  const secret = headers.authorization?.split(' ').at(-1);
  return secret ? text.replaceAll(secret, '[redacted]') : text;
}
