// Real requests through real Traefik to the rig's pods. They have a network namespace of their own, where pods'
// addresses are local, and reach the API server outside it through a Unix socket.
//
// Traefik serves Gateway API routes, its own CRDs and NGINX's Ingress annotations. It has its default throttle, so it
// applies a lone change at once and the next no sooner than 2 s later. Retries are off, so a request that meets a dead pod
// is lost.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { binary, whyMissing } from './binaries.ts';
import { relayTo } from './relay.ts';
import type { Rig } from './rig.ts';
import type { Child } from './sandbox.ts';
import type { Commands, Tally } from './traffic-inside.ts';

export type { Tally };

const SET_UP =
  'PATH="$PATH:/usr/sbin:/sbin"; ip link set lo up && ip route add local 10.244.0.0/16 dev lo && exec "$@"';
const IN_NAMESPACE = ['-rn', 'sh', '-c', SET_UP, 'sh'];

/** Why real requests cannot be sent on this system, if they cannot. */
export function whyNoTraffic(): string | undefined {
  const { status, stderr, error } = spawnSync('unshare', [...IN_NAMESPACE, 'true'], { encoding: 'utf8' });
  if (status === 0) return whyMissing(['traefik']);
  const cause = error?.message ?? stderr.trim();
  return `Real requests need Linux, \`ip\` and the right to run \`unshare -rn\`, which failed: ${cause}.`;
}

/** Each pod that starts after this answers HTTP on port 8080 with its image's name. Traefik's entry point is `web`. */
export class Traffic {
  readonly #inside: Child;
  readonly #calls = new Map<number, (reply: { result?: unknown; error?: string }) => void>();
  #ids = 0;

  static async start(rig: Rig): Promise<Traffic> {
    const { port } = rig.controlPlane;
    const socket = rig.sandbox.path('api.sock');
    const relay = relayTo({ host: '127.0.0.1', port }).listen(socket);
    rig.onStop(() => relay.close());
    await once(relay, 'listening');

    const script = [process.execPath, '--import', 'tsx', 'test/rig/traffic-inside.ts'];
    const inside = rig.sandbox.spawn('traefik', ['unshare', ...IN_NAMESPACE, ...script], { ipc: true });
    await inside.until('it takes commands', () => inside.logs().includes('Taking commands'));
    const traffic = new Traffic(inside);
    await traffic.#call('startTraefik', await binary('traefik'), rig.kubeconfig, port, socket);
    rig.kubelet.runtime = {
      start: (address, image) => traffic.#call('startPod', address, image),
      stop: (address) => traffic.#call('stopPod', address),
    };
    return traffic;
  }

  private constructor(inside: Child) {
    this.#inside = inside;
    inside.process.on('message', (reply: any) => this.#calls.get(reply.id)?.(reply));
    inside.process.on('exit', () => {
      for (const settle of this.#calls.values()) settle({ error: 'Traefik has ended' });
    });
  }

  /** Sends requests with this Host header, one after another. They count toward its load, if it has one. */
  sample(host: string, count: number): Promise<Tally> {
    return this.#call('sample', host, count);
  }

  startLoad(host: string, perSecond: number): Promise<void> {
    return this.#call('startLoad', host, perSecond);
  }

  /** What became of every request since `startLoad`. Undefined when no load was running. */
  stopLoad(host: string): Promise<Tally | undefined> {
    return this.#call('stopLoad', host);
  }

  /** Makes the pods of this image, in any namespace, answer this share of requests (0 to 1) with a 500. */
  setErrors(image: string, share: number): Promise<void> {
    return this.#call('setErrors', image, share);
  }

  /** Makes the pods of this image, in any namespace, wait this long before each answer. */
  setDelay(image: string, ms: number): Promise<void> {
    return this.#call('setDelay', image, ms);
  }

  /** Makes Traefik's Prometheus metrics reachable from outside its namespace, and returns their `host:port`. */
  async exposeMetrics(rig: Rig): Promise<string> {
    const path = rig.sandbox.path('metrics.sock');
    await this.#call('exposeMetrics', path);
    const relay = relayTo({ path }).listen(0, '127.0.0.1');
    rig.onStop(() => relay.close());
    await once(relay, 'listening');
    return `127.0.0.1:${(relay.address() as AddressInfo).port}`;
  }

  /** Traefik's errors. */
  logs(): string {
    return this.#inside.logs();
  }

  #call<Name extends keyof Commands>(name: Name, ...args: Parameters<Commands[Name]>): Promise<any> {
    const id = this.#ids++;
    return new Promise((resolve, reject) => {
      this.#calls.set(id, ({ result, error }) => (error ? reject(new Error(error)) : resolve(result)));
      this.#inside.process.send({ id, name, args }, (error) => error && reject(error));
    }).finally(() => this.#calls.delete(id));
  }
}
