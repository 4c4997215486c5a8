// Which API server to talk to, and as whom, by kubectl's rules.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { type ProxyServer, proxyAt, proxyFor } from '../../network/proxy.ts';
import { type Credentials, readCredentials } from './credentials.ts';
import { type ClusterEntry, type Entries, entriesOfFiles, entriesOfPod, type User } from './entries.ts';
import { impersonation } from './impersonation.ts';
import { type Overrides, overrideCluster, overrideUser } from './overrides.ts';
import { isWatchedByPerson, type Patience } from './plugin-process.ts';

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
  /** A credential plugin may use this process's standard error and input. */
  sharesTerminal?: boolean;
}

export interface Target {
  /** Its path, if it has one, is the prefix of every request's. */
  server: URL;
  proxy: ProxyServer | undefined;
  /** For people: the name of its entry in the kubeconfig. */
  name?: string | undefined;
  /** The context's, or the pod's. */
  namespace?: string | undefined;
  /** Whom to act as. */
  impersonation?: Record<string, string | string[]>;
  /** Reads files and runs plugins anew on each call. */
  credentials(patience?: Patience): Promise<Credentials>;
}

/** Standard error is taken for a log, to which no plugin may write, unless a person watches it or the options say otherwise. */
export async function loadTarget(options: ConnectOptions): Promise<Target> {
  const files = options.kubeconfig === undefined ? defaultFiles() : [options.kubeconfig];
  const config = files.length > 0 || options.server ? entriesOfFiles(files) : entriesOfPod();
  const source = files.length > 0 ? `kubeconfig ${files.join(delimiter)}` : "the pod's service account";
  const context = options.context ?? config.currentContext;
  const chosen = choose(config, { ...options, context }, source);
  const cluster = overrideCluster(chosen.cluster, options);
  const user = overrideUser(chosen.user, options);
  const place = `of cluster "${cluster.name}" in ${source}`;
  const server = parseServer(cluster.server, options.server ? '--server' : `The server ${place}`);
  const { sharesTerminal = isWatchedByPerson() } = options;
  return {
    server,
    proxy: cluster.proxyUrl ? proxyAt(cluster.proxyUrl, `The proxy-url ${place}`) : proxyFor(process.env, server),
    name: files.length > 0 && !options.server ? cluster.name : undefined,
    namespace: options.namespace || named(config.contexts, context)?.namespace,
    impersonation: impersonation(chosen.user, options, source),
    credentials: (patience) => readCredentials(cluster, user, { ...patience, sharesTerminal }),
  };
}

function defaultFiles(): string[] {
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  if (listed.length === 0) return [join(homedir(), '.kube', 'config')].filter(existsSync);
  // With none of them present, reading the first says what is missing.
  return listed.some(existsSync) ? listed.filter(existsSync) : listed;
}

function choose(config: Entries, options: ConnectOptions, source: string): { cluster: ClusterEntry; user: User } {
  const { context: name, server } = options;
  const context = named(config.contexts, name);
  if (!context && (name || !(server || options.cluster))) {
    const problem = name ? `There is no context "${name}"` : 'There is no current-context';
    const known = config.contexts.map((each) => each.name).join(', ');
    throw new Error(`${problem} in ${source}. ${known ? `Choose one of: ${known}.` : 'It defines no contexts.'}`);
  }
  const { cluster: clusterName = context?.cluster, user: userName = context?.user } = options;
  const cluster = clusterName
    ? named(config.clusters, clusterName)
    : server && { name: '', server, skipTLSVerify: false };
  const user = userName ? named(config.users, userName) : { name: 'anonymous' };
  if (cluster && user) return { cluster, user };
  const missing = cluster ? `user "${userName}"` : `cluster "${clusterName}"`;
  if (cluster ? options.user : options.cluster) throw new Error(`There is no ${missing} in ${source}.`);
  throw new Error(
    `Context "${name}" in ${source} names ${missing}, which is not defined. Add it, or correct the name.`,
  );
}

function named<T extends { name: string }>(entries: T[], name: string | undefined): T | undefined {
  return entries.find((entry) => entry.name === name);
}

/** The message leaves the text out, since a URL may hold a password. */
function parseServer(text: string, subject: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === 'https:' || url?.protocol === 'http:') return url;
  throw new Error(`${subject} must be a URL that starts with https:// or http://.`);
}
