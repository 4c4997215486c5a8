// The clusters, users and contexts of kubeconfig files, or of the pod around this process.
import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { parse, YAMLError } from 'yaml';
import {
  type Cluster,
  type Context,
  type User as LibraryUser,
  newClusters,
  newContexts,
  newUsers,
} from '../client-library/kubeconfig.ts';

export interface ClusterEntry extends Cluster {
  /** The entry as it was written, for the fields that the library leaves out. */
  written?: { 'disable-compression'?: boolean; extensions?: { name: string; extension: unknown }[] | null };
}

export interface User extends LibraryUser {
  /** As for a cluster. */
  written?: Record<string, unknown> | null;
}

/** Of two with one name, the first counts. */
export interface Entries {
  clusters: ClusterEntry[];
  users: User[];
  contexts: Context[];
  currentContext: string | undefined;
}

export function entriesOfFiles(files: string[]): Entries {
  const parts = files.map(entriesOfFile);
  return {
    clusters: parts.flatMap((part) => part.clusters),
    users: parts.flatMap((part) => part.users),
    contexts: parts.flatMap((part) => part.contexts),
    currentContext: parts.find((part) => part.currentContext)?.currentContext,
  };
}

export function entriesOfPod(account = '/var/run/secrets/kubernetes.io/serviceaccount'): Entries {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  if (!host || !port) {
    throw new Error(
      'No cluster to connect to: there is no ~/.kube/config, and this is not a pod. Pass --kubeconfig FILE or set KUBECONFIG.',
    );
  }
  const scheme = ['80', '8001', '8080'].includes(port) ? 'http' : 'https';
  const server = `${scheme}://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const home = join(account, 'namespace');
  const namespace = existsSync(home) ? readFileSync(home, 'utf8') : undefined;
  return {
    clusters: [{ name: 'inCluster', server, caFile: join(account, 'ca.crt'), skipTLSVerify: false }],
    users: [{ name: 'inClusterUser', authProvider: tokenIn(join(account, 'token')) }],
    contexts: [{ name: 'inClusterContext', cluster: 'inCluster', user: 'inClusterUser', namespace }],
    currentContext: 'inClusterContext',
  };
}

function entriesOfFile(file: string): Entries {
  const folder = dirname(resolve(file));
  const absolute = (path: string | undefined): string | undefined => path && resolve(folder, path);
  try {
    const document = parse(readFileSync(file, 'utf8'), { merge: true, logLevel: 'error' }) ?? {};
    for (const entry of document.users ?? []) adaptUser(entry.user ?? {}, folder);
    return {
      clusters: newClusters(document.clusters).map((cluster, index) => ({
        ...cluster,
        caFile: absolute(cluster.caFile),
        written: document.clusters[index].cluster,
      })),
      users: newUsers(document.users).map((user, index) => ({
        ...user,
        written: document.users[index].user,
        certFile: absolute(user.certFile),
        keyFile: absolute(user.keyFile),
      })),
      contexts: newContexts(document.contexts),
      currentContext: document['current-context'],
    };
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
  exec?: { command?: string };
}

/** Supplies what kubectl does and the library does not: `tokenFile`, and a plugin's relative path. */
function adaptUser(user: UserEntry, folder: string): void {
  const { tokenFile, exec } = user;
  if (tokenFile) Object.assign(user, { token: undefined, 'auth-provider': tokenIn(resolve(folder, tokenFile)) });
  if (exec?.command?.includes('/')) exec.command = resolve(folder, exec.command);
}

function tokenIn(tokenFile: string): unknown {
  return { name: 'tokenFile', config: { tokenFile } };
}
