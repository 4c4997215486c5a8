import type { Cluster } from '../port.ts';
import { KubeCluster } from './cluster.ts';
import { type ConnectOptions, loadTarget } from './kubeconfig.ts';
import { Transport } from './transport.ts';

export type { ConnectOptions };

/**
 * The cluster that the options name; failing that, the one in $KUBECONFIG, in ~/.kube/config or around this pod.
 * Sends no request. `close` ends every request and watch that is under way.
 */
export async function connect(options: ConnectOptions = {}): Promise<Cluster & { close(): Promise<void> }> {
  return new KubeCluster(new Transport(await loadTarget(options)));
}
