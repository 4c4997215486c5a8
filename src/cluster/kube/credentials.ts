import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import {
  AUTH_PROVIDERS,
  type Authenticator,
  type Cluster as ClusterEntry,
  ExecAuth,
  FileAuth,
  type User,
} from '../client-library/kubeconfig.ts';

export interface Credentials {
  headers: Record<string, string>;
  tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>;
}

/** Caches nothing, so that a rotated file or a plugin's new token is seen. */
export async function readCredentials(cluster: ClusterEntry, user: User): Promise<Credentials> {
  try {
    const given: RequestOptions & { headers: { Authorization?: string } } = {
      cert: contentOf(user.certFile, user.certData),
      key: contentOf(user.keyFile, user.keyData),
      headers: {},
    };
    const ca = contentOf(cluster.caFile, cluster.caData);
    await (await authenticatorOf(user))?.applyAuthentication(user, given);
    const authorization = writtenAuthorization(user) ?? given.headers.Authorization;
    const { cert, key } = given;
    return {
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
  const provider: string | undefined = user.authProvider?.name;
  if (provider === 'azure' || provider === 'gcp') return AUTH_PROVIDERS[provider]();
  const common = [new ExecAuth(), new FileAuth()].find((each) => each.isAuthProvider(user));
  if (common || provider !== 'oidc') return common;
  return AUTH_PROVIDERS.oidc();
}

/** Removes the token from text that a server or proxy wrote, in case it echoes the request. */
export function redact(text: string, { headers }: Credentials): string {
  const secret = headers.authorization?.split(' ').at(-1);
  return secret ? text.replaceAll(secret, '[redacted]') : text;
}
