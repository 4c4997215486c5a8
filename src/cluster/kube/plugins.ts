// The credentials that come from a program: an `exec` plugin, or the command of a `gcp` or `azure` auth provider.
import { isRecord } from '../../api/merge-patch.ts';
import type { ClusterEntry, User } from './entries.ts';
import { commandOf, type Exec } from './exec.ts';
import { type Command, outputOf, type RunOptions } from './plugin-process.ts';

export interface Issued {
  token?: string | undefined;
  cert?: string | undefined;
  key?: string | undefined;
  /** In milliseconds since the epoch. Infinity if the program did not say. */
  validUntil: number;
}

type ProviderConfig = Record<string, string | undefined>;

/** Undefined for a user who has no such program. */
export async function issuedTo(user: User, cluster: ClusterEntry, options: RunOptions): Promise<Issued | undefined> {
  const { name, config = {} } = user.authProvider ?? {};
  if (name === 'gcp' || name === 'azure') return fromProvider(config, options);
  const exec: Exec | undefined = user.exec ?? config?.exec;
  return exec ? fromExec(commandOf(exec, cluster, options), options) : undefined;
}

async function fromExec(command: Command, options: RunOptions): Promise<Issued> {
  const printed: unknown = JSON.parse(await outputOf(command, options));
  const [token, cert, key, expiry] = ['token', 'clientCertificateData', 'clientKeyData', 'expirationTimestamp'].map(
    (field) => textAt(printed, `status.${field}`),
  );
  if (!token && !cert) throw new Error('its plugin printed neither a token nor a certificate');
  return { token, cert, key, validUntil: timeOf(expiry) };
}

/** The token in the kubeconfig serves until it expires. The one that replaces it is kept in memory only. */
async function fromProvider(config: ProviderConfig, options: RunOptions): Promise<Issued> {
  const validUntil = (): number =>
    config.expiry ? timeOf(config.expiry) : Number(config['expires-on']) * 1000 || Number.POSITIVE_INFINITY;
  if (!config['access-token'] || validUntil() <= Date.now()) {
    if (!config['cmd-path']) throw new Error('its token has expired, and it has no cmd-path to renew it');
    const command = `"${config['cmd-path']}" ${config['cmd-args'] ?? ''}`;
    const printed: unknown = JSON.parse(await outputOf({ command, shell: true }, options));
    config['access-token'] = textAt(printed, config['token-key'] ?? '{.access_token}');
    config.expiry = textAt(printed, config['expiry-key'] ?? '{.token_expiry}');
    if (!config['access-token']) throw new Error('its plugin printed no token at its token-key');
  }
  return { token: config['access-token'], validUntil: validUntil() };
}

/** The path is a row of fields, which may be written as a JSONPath: `{.credential.access_token}`. */
function textAt(document: unknown, path: string): string | undefined {
  let value = document;
  for (const field of path.match(/[^{}$.[\]'"]+/g) ?? [])
    value = isRecord(value) || Array.isArray(value) ? (value as Record<string, unknown>)[field] : undefined;
  return (typeof value === 'string' && value) || undefined;
}

function timeOf(text: string | undefined): number {
  return Date.parse(text ?? '') || Number.POSITIVE_INFINITY;
}
