// Which API server to talk to, and as whom, by kubectl's rules.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { Cluster as ClusterEntry, KubeConfig, User } from '@kubernetes/client-node';
import { parse, YAMLError } from 'yaml';
import { type Credentials, readCredentials } from './credentials.ts';
import { impersonation, type Overrides, overrideCluster, overrideUser } from './overrides.ts';

export interface ConnectOptions extends Overrides {
  /** The path of a kubeconfig file. */
  kubeconfig?: string;
  /** Default: the kubeconfig's current context. */
  context?: string;
  /** In place of the context's. */
  cluster?: string;
  user?: string;
  namespace?: string;
  /** In milliseconds. Default, and for 0: 30 seconds. */
  requestTimeout?: number;
}

export interface Target {
  /** Its path, if it has one, is the prefix of every request's. */
  server: URL;
  proxy: URL | undefined;
  /** For people: the name of its entry in the kubeconfig. */
  name?: string | undefined;
  /** The context's, or the pod's. */
  namespace?: string | undefined;
  /** Whom to act as. */
  impersonation?: Record<string, string | string[]>;
  /** Reads files and runs plugins anew on each call. */
  credentials(): Promise<Credentials>;
}

type NewConfig = () => KubeConfig;

export async function loadTarget(options: ConnectOptions): Promise<Target> {
  // Slow to import, so only commands that talk to a cluster pay for it. The package's index would add 20 MiB more.
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const newConfig = (): KubeConfig => new KubeConfig();
  const files = options.kubeconfig === undefined ? defaultFiles() : [options.kubeconfig];
  const config = files.length > 0 || options.server ? merge(files, newConfig) : inCluster(newConfig);
  const source = files.length > 0 ? `kubeconfig ${files.join(delimiter)}` : "the pod's service account";
  const context = options.context ?? config.currentContext;
  const chosen = choose(config, { ...options, context }, source);
  const cluster = overrideCluster(chosen.cluster, options);
  const user = overrideUser(chosen.user, options);
  const place = `of cluster "${cluster.name}" in ${source}`;
  return {
    server: parseUrl(cluster.server, ['https:', 'http:'], options.server ? '--server' : `The server ${place}`),
    proxy: cluster.proxyUrl
      ? parseUrl(cluster.proxyUrl, ['http:', 'https:', 'socks5:'], `The proxy-url ${place}`)
      : undefined,
    name: files.length > 0 && !options.server ? cluster.name : undefined,
    namespace: options.namespace || config.getContextObject(context)?.namespace,
    impersonation: impersonation(options),
    credentials: () => readCredentials(newConfig(), cluster, user),
  };
}

function defaultFiles(): string[] {
  const named = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  if (named.length === 0) return [join(homedir(), '.kube', 'config')].filter(existsSync);
  // With none of them present, reading the first says what is missing.
  return named.some(existsSync) ? named.filter(existsSync) : named;
}

function inCluster(newConfig: NewConfig): KubeConfig {
  if (!process.env.KUBERNETES_SERVICE_HOST || !process.env.KUBERNETES_SERVICE_PORT) {
    throw new Error(
      'No cluster to connect to: there is no ~/.kube/config, and this is not a pod. Pass --kubeconfig FILE or set KUBECONFIG.',
    );
  }
  const config = newConfig();
  config.loadFromCluster();
  return config;
}

/** The first file to set a value wins. */
function merge(files: string[], newConfig: NewConfig): KubeConfig {
  const parts = files.map((file) => readFile(file, newConfig()));
  const config = newConfig();
  config.loadFromOptions({
    clusters: parts.flatMap((part) => part.clusters),
    users: parts.flatMap((part) => part.users),
    contexts: parts.flatMap((part) => part.contexts),
    currentContext: parts.find((part) => part.currentContext)?.currentContext,
  });
  return config;
}

function readFile(file: string, config: KubeConfig): KubeConfig {
  const folder = dirname(resolve(file));
  try {
    const document = parse(readFileSync(file, 'utf8'), { merge: true, logLevel: 'error' }) ?? {};
    for (const entry of document.users ?? []) adaptUser(entry.user ?? {}, folder);
    config.loadFromString(JSON.stringify(document));
    config.makePathsAbsolute(folder);
    return config;
  } catch (error) {
    // The parser's own message quotes the file, which holds credentials.
    const cause =
      error instanceof YAMLError ? `invalid YAML at line ${error.linePos?.[0].line}` : (error as Error).message;
    throw new Error(`Cannot read kubeconfig ${file}: ${cause}`);
  }
}

interface UserEntry {
  tokenFile?: string;
  'auth-provider'?: unknown;
  exec?: { apiVersion?: string; command?: string; env?: { name: string; value: string }[] | null };
}

/** Supplies what kubectl does and the library does not: `tokenFile`, and a plugin's relative path and input. */
function adaptUser(user: UserEntry, folder: string): void {
  const { tokenFile, exec } = user;
  if (tokenFile) user['auth-provider'] = { name: 'tokenFile', config: { tokenFile: resolve(folder, tokenFile) } };
  if (!exec) return;
  if (exec.command?.includes('/')) exec.command = resolve(folder, exec.command);
  const input = { apiVersion: exec.apiVersion, kind: 'ExecCredential', spec: { interactive: false } };
  exec.env = [...(exec.env ?? []), { name: 'KUBERNETES_EXEC_INFO', value: JSON.stringify(input) }];
}

function choose(config: KubeConfig, options: ConnectOptions, source: string): { cluster: ClusterEntry; user: User } {
  const { context: name, server } = options;
  const context = name ? config.getContextObject(name) : undefined;
  if (!context && (name || !(server || options.cluster))) {
    const problem = name ? `There is no context "${name}"` : 'There is no current-context';
    const known = config.contexts.map((each) => each.name).join(', ');
    throw new Error(`${problem} in ${source}. ${known ? `Choose one of: ${known}.` : 'It defines no contexts.'}`);
  }
  const { cluster: clusterName = context?.cluster, user: userName = context?.user } = options;
  const cluster = clusterName ? config.getCluster(clusterName) : server && { name: '', server, skipTLSVerify: false };
  const user = userName ? config.getUser(userName) : { name: 'anonymous' };
  if (cluster && user) return { cluster, user };
  const missing = cluster ? `user "${userName}"` : `cluster "${clusterName}"`;
  if (cluster ? options.user : options.cluster) throw new Error(`There is no ${missing} in ${source}.`);
  throw new Error(
    `Context "${name}" in ${source} names ${missing}, which is not defined. Add it, or correct the name.`,
  );
}

/** The message leaves the text out, since a URL may hold a password. */
function parseUrl(text: string, protocols: string[], subject: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && protocols.includes(url.protocol)) return url;
  throw new Error(`${subject} must be a URL that starts with ${protocols.map((each) => `${each}//`).join(' or ')}.`);
}
