// A pod's own network namespace, so that it has the chart's ports to itself. Unix sockets are the only ways in and out.
import { once } from 'node:events';
import { type IncomingMessage, type RequestOptions, request } from 'node:http';
import { relayTo } from '../relay.ts';
import type { Rig } from '../rig.ts';

/** What the pod reaches at `host` and `port` is served on this machine's loopback at `localPort`. */
export interface Service {
  host: string;
  port: number;
  localPort: number;
}

export interface PodNetwork {
  /** The namespace's file, for nsenter. */
  namespace: string;
  /** Sends a request to the pod's address, and not to its loopback, as a kubelet or a Service would. */
  send(port: number, options: RequestOptions, body?: string): Promise<IncomingMessage>;
}

export async function startNetwork(rig: Rig, pod: any, services: Service[]): Promise<PodNetwork> {
  const { podIP } = pod.status;
  const socket = (name: string | number) => rig.sandbox.path(`${podIP}-${name}.sock`);

  for (const { localPort } of services) {
    const relay = relayTo({ host: '127.0.0.1', port: localPort }).listen(socket(`to-${localPort}`));
    rig.onStop(() => relay.close());
    await once(relay, 'listening');
  }
  const relays = [
    ...services.map(({ host, port, localPort }) => ({
      listen: { host, port },
      target: { path: socket(`to-${localPort}`) },
    })),
    ...pod.spec.containers[0].ports.map(({ containerPort: port }) => ({
      listen: { path: socket(port) },
      target: { host: podIP, port },
    })),
  ];
  const addresses = [podIP, ...services.map(({ host }) => host)].map((host) => `ip address add ${host}/32 dev lo`);
  const setUp = ['PATH="$PATH:/usr/sbin:/sbin"', 'ip link set lo up', ...addresses, 'exec "$@"'].join(' && ');
  const script = [process.execPath, '--import', 'tsx', 'test/rig/containers/network-inside.ts', JSON.stringify(relays)];
  const inside = rig.sandbox.spawn('network', ['unshare', '--net', 'sh', '-c', setUp, 'sh', ...script]);
  await inside.until('it relays', () => inside.logs().includes('Relaying'));

  return {
    namespace: `/proc/${inside.process.pid}/ns/net`,
    async send(port, options, body) {
      const headers = { host: `${podIP}:${port}`, ...options.headers };
      const sent = request({ ...options, headers, socketPath: socket(port), agent: false }).end(body);
      return (await once(sent, 'response'))[0];
    },
  };
}
