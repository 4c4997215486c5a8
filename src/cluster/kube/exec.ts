// What a kubeconfig's `exec` plugin is given: https://kubernetes.io/docs/reference/config-api/client-authentication.v1/
import type { ClusterEntry } from './entries.ts';
import type { Command, RunOptions } from './plugin-process.ts';

export interface Exec extends Partial<Pick<Command, 'command' | 'args' | 'env' | 'installHint'>> {
  apiVersion?: string;
  provideClusterInfo?: boolean;
  interactiveMode?: string | null;
}

/** The extension of a cluster's entry that holds settings for plugins. */
const EXTENSION = 'client.authentication.k8s.io/exec';

/** The cluster's authority must be in `caData`, even if it came from a file. */
export function commandOf(exec: Exec, cluster: ClusterEntry, { sharesTerminal }: RunOptions): Command {
  const { apiVersion, command, args, env, installHint, provideClusterInfo, interactiveMode } = exec;
  if (!command) throw new Error('its plugin has no command');
  const interactive = isInteractive(interactiveMode || 'IfAvailable', sharesTerminal === true);
  const spec = { ...(provideClusterInfo && { cluster: clusterInfo(cluster) }), interactive };
  const info = { name: 'KUBERNETES_EXEC_INFO', value: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }) };
  return { command, args, env: [...(env ?? []), info], installHint, isInteractive: interactive };
}

function isInteractive(mode: string, sharesTerminal: boolean): boolean {
  const isAvailable = sharesTerminal && process.stdin.isTTY === true;
  if (mode === 'Never') return false;
  if (mode === 'IfAvailable') return isAvailable;
  if (mode !== 'Always') throw new Error(`its exec.interactiveMode is "${mode}"; use Never, IfAvailable or Always`);
  if (isAvailable) return true;
  throw new Error(
    'its exec.interactiveMode is Always, and there is no terminal to prompt at; run at one, or use IfAvailable',
  );
}

/** A proxy from the environment is left out, since the plugin has the same variables. */
function clusterInfo({ server, tlsServerName, skipTLSVerify, caData, proxyUrl, written }: ClusterEntry): object {
  return {
    server,
    'tls-server-name': tlsServerName || undefined,
    'insecure-skip-tls-verify': skipTLSVerify || undefined,
    'certificate-authority-data': skipTLSVerify ? undefined : caData,
    'proxy-url': proxyUrl || undefined,
    'disable-compression': written?.['disable-compression'] || undefined,
    config: written?.extensions?.find(({ name }) => name === EXTENSION)?.extension ?? null,
  };
}
