import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { type Authenticator, FileAuth, oidcAuthenticator } from '../client-library/kubeconfig.ts';
import type { ClusterEntry, User } from './entries.ts';
import type { RunOptions } from './plugin-process.ts';
import { issuedTo } from './plugins.ts';

export interface Credentials {
  headers: Record<string, string>;
  tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>;
  /** Only from a plugin. Until this time, or a 401, they may be used while the plugin is slow to give new ones. */
  validUntil?: number;
  /** Their plugin can ask a person to sign in, so it does not run again while they are valid. */
  mayHavePrompted?: boolean;
}

/** Caches nothing, so that a rotated file or a plugin's new token is seen. */
export async function readCredentials(
  cluster: ClusterEntry,
  user: User,
  options: RunOptions = {},
): Promise<Credentials> {
  try {
    const given: RequestOptions & { headers: { Authorization?: string } } = {
      cert: contentOf(user.certFile, user.certData),
      key: contentOf(user.keyFile, user.keyData),
      headers: {},
    };
    const ca = contentOf(cluster.caFile, cluster.caData);
    // As in kubectl, nobody is asked to sign in who has other credentials.
    const hasOthers = writtenAuthorization(user) || (given.cert && given.key) || new FileAuth().isAuthProvider(user);
    const isNeedless = user.exec && hasOthers;
    const issued = isNeedless
      ? undefined
      : await issuedTo(user, { ...cluster, caData: ca?.toString('base64') }, options);
    if (!issued) await (await authenticatorOf(user))?.applyAuthentication(user, given);
    else if (issued.token) given.headers.Authorization = `Bearer ${issued.token}`;
    const authorization = writtenAuthorization(user) ?? given.headers.Authorization;
    const [cert, key] = [issued?.cert ?? given.cert, issued?.key ?? given.key];
    return {
      ...(issued && { validUntil: issued.validUntil, mayHavePrompted: options.sharesTerminal === true }),
      headers: authorization ? { authorization: authorization.trim() } : {},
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
