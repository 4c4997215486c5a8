import type { Cluster } from '../port.ts';
import { KubeCluster } from './cluster.ts';
import { type ConnectOptions, loadTarget } from './kubeconfig.ts';
import { Transport } from './transport.ts';

export type { ConnectOptions };

export interface Connection extends Cluster {
  /** The one that was asked for, the context's or the pod's, or else `default`. */
  namespace: string;
  /** As in the Target. */
  name: string | undefined;
  close(): Promise<void>;
}

/**
 * The cluster that the options name; failing that, the one in $KUBECONFIG, in ~/.kube/config or around this pod.
 * Sends no request. `close` ends every request and watch that is under way.
 */
export async function connect(options: ConnectOptions = {}): Promise<Connection> {
  const target = await loadTarget({ sharesTerminal: true, ...options });
  const transport = new Transport(target, {
    resendsWrites: true,
    ...(options.requestTimeout && { requestMs: options.requestTimeout }),
  });
  return Object.assign(new KubeCluster(transport), { name: target.name, namespace: target.namespace || 'default' });
}
