import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import {
  type Authenticator,
  type Cluster as ClusterEntry,
  FileAuth,
  oidcAuthenticator,
  type User,
} from '../client-library/kubeconfig.ts';
import type { Patience } from './plugin-process.ts';
import { issuedTo } from './plugins.ts';

export interface Credentials {
  headers: Record<string, string>;
  tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>;
  /** Only from a plugin. Until this time, or a 401, they may be used while the plugin is slow to give new ones. */
  validUntil?: number;
}

/** Caches nothing, so that a rotated file or a plugin's new token is seen. */
export async function readCredentials(
  cluster: ClusterEntry,
  user: User,
  patience: Patience = {},
): Promise<Credentials> {
  try {
    const given: RequestOptions & { headers: { Authorization?: string } } = {
      cert: contentOf(user.certFile, user.certData),
      key: contentOf(user.keyFile, user.keyData),
      headers: {},
    };
    const ca = contentOf(cluster.caFile, cluster.caData);
    const issued = await issuedTo(user, patience);
    if (!issued) await (await authenticatorOf(user))?.applyAuthentication(user, given);
    else if (issued.token) given.headers.Authorization = `Bearer ${issued.token}`;
    const authorization = writtenAuthorization(user) ?? given.headers.Authorization;
    const [cert, key] = [issued?.cert ?? given.cert, issued?.key ?? given.key];
    return {
      ...(issued && { validUntil: issued.validUntil }),
      headers: {
        ...(authorization && { authorization: authorization.trim() }),
        ...(user.impersonateUser && { 'impersonate-user': user.impersonateUser }),
      },
      tls: {
        ca,
        cert,
        key,
        servername: cluster.tlsServerName || undefined,
        rejectUnauthorized: !cluster.skipTLSVerify,
      },
    };
  } catch (error) {
    // A JSON error quotes the plugin's output, which holds the token.
    const cause = error instanceof SyntaxError ? 'its plugin did not print JSON' : (error as Error).message.trim();
    throw new Error(`cannot get the credentials of user "${user.name}": ${cause}`);
  }
}

function contentOf(file: string | undefined, base64: string | undefined): Buffer | undefined {
  if (file) return readFileSync(file);
  return base64 ? Buffer.from(base64, 'base64') : undefined;
}

function writtenAuthorization({ username, password, token }: User): string | undefined {
  if (username) return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  return token ? `Bearer ${token}` : undefined;
}

async function authenticatorOf(user: User): Promise<Authenticator | undefined> {
  const file = new FileAuth();
  if (file.isAuthProvider(user)) return file;
  return user.authProvider?.name === 'oidc' ? oidcAuthenticator() : undefined;
}

/** Removes the token from text that a server or proxy wrote, in case it echoes the request. */
export function redact(text: string, { headers }: Credentials): string {
  const secret = headers.authorization?.split(' ').at(-1);
  return secret ? text.replaceAll(secret, '[redacted]') : text;
}
