// Runs inside the rig's network namespace, from which nothing else can be reached: pods, Traefik and the load on it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, createServer, get, type Server } from 'node:http';
import { relayTo } from './relay.ts';

/** The outcomes of requests. */
export interface Tally {
  /** By the image of the pod that answered. */
  served: Record<string, number>;
  lost: { at: string; outcome: string }[];
}

const POD_PORT = 8080;
const TRAEFIK_PORT = 8000;
const METRICS_PORT = 8082;
const REQUEST_MS = 15_000;

const pods = new Map<string, Server>();
const loads = new Map<string, { tallies: Set<Tally>; whole: Tally; timer: NodeJS.Timeout; open: Set<Promise<void>> }>();
const faults = new Map<string, { share: number; requests: number }>();
const delays = new Map<string, number>();
const agent = new Agent({ keepAlive: true });

function ask(host: string): Promise<{ image: string } | { outcome: string }> {
  return new Promise((resolve) => {
    const fail = (error: Error) => resolve({ outcome: error.message });
    const options = { host: '127.0.0.1', port: TRAEFIK_PORT, headers: { host }, agent, timeout: REQUEST_MS };
    const request = get(options, (response) => {
      let body = '';
      response.on('data', (chunk) => (body += chunk)).on('error', fail);
      response.on('end', () =>
        resolve(response.statusCode === 200 ? { image: body } : { outcome: `${response.statusCode}` }),
      );
    });
    request.on('error', fail).on('timeout', () => request.destroy(new Error('timeout')));
  });
}

async function send(host: string, tallies: Iterable<Tally>): Promise<void> {
  const answer = await ask(host);
  for (const { served, lost } of tallies) {
    if ('image' in answer) served[answer.image] = (served[answer.image] ?? 0) + 1;
    else lost.push({ at: new Date().toISOString(), outcome: answer.outcome });
  }
}

/** Spreads an image's errors evenly over its requests, so that no test depends on chance. */
function statusFor(image: string): number {
  const fault = faults.get(image);
  if (!fault) return 200;
  const errorsBefore = Math.floor(fault.share * fault.requests++);
  return Math.floor(fault.share * fault.requests) > errorsBefore ? 500 : 200;
}

const commands = {
  async startTraefik(binary: string, kubeconfig: string, apiPort: number, apiSocket: string): Promise<void> {
    await once(relayTo({ path: apiSocket }).listen(apiPort, '127.0.0.1'), 'listening');
    const flags = [
      '--global.checknewversion=false',
      '--global.sendanonymoususage=false',
      `--entrypoints.web.address=127.0.0.1:${TRAEFIK_PORT}`,
      `--entrypoints.metrics.address=127.0.0.1:${METRICS_PORT}`,
      '--metrics.prometheus.entrypoint=metrics',
      '--providers.kubernetesgateway',
      '--providers.kubernetescrd',
      '--providers.kubernetesingressnginx',
      // That provider retries by default, which would hide lost requests.
      '--providers.kubernetesingressnginx.proxynextupstream=off',
      '--log.nocolor',
    ];
    spawn(binary, flags, { env: { KUBECONFIG: kubeconfig }, stdio: 'inherit' }).on('exit', () => process.exit(1));
  },

  async exposeMetrics(socket: string): Promise<void> {
    await once(relayTo({ host: '127.0.0.1', port: METRICS_PORT }).listen(socket), 'listening');
  },

  async setErrors(image: string, share: number): Promise<void> {
    faults.set(image, { share, requests: 0 });
  },

  async setDelay(image: string, ms: number): Promise<void> {
    delays.set(image, ms);
  },

  async startPod(address: string, image: string): Promise<void> {
    const server = createServer({ keepAliveTimeout: 0 }, (_, response) => {
      response.statusCode = statusFor(image);
      if (delays.has(image)) setTimeout(() => response.end(image), delays.get(image));
      else response.end(image);
    });
    await once(server.listen(POD_PORT, address), 'listening');
    pods.set(address, server);
  },

  async stopPod(address: string): Promise<void> {
    pods.get(address)?.close().closeAllConnections();
    pods.delete(address);
  },

  /** Open loop: a slow answer does not hold the next request back. */
  async startLoad(host: string, perSecond: number): Promise<void> {
    const whole: Tally = { served: {}, lost: [] };
    const [tallies, open] = [new Set([whole]), new Set<Promise<void>>()];
    const timer = setInterval(() => {
      const request = send(host, tallies).finally(() => open.delete(request));
      open.add(request);
    }, 1000 / perSecond);
    loads.set(host, { tallies, whole, timer, open });
  },

  async stopLoad(host: string): Promise<Tally | undefined> {
    const load = loads.get(host);
    loads.delete(host);
    clearInterval(load?.timer);
    await Promise.all(load?.open ?? []);
    return load?.whole;
  },

  /** Counts the load's own requests too, since they take their turns in the same round robin. */
  async sample(host: string, count: number): Promise<Tally> {
    const tally: Tally = { served: {}, lost: [] };
    const tallies = (loads.get(host)?.tallies ?? new Set<Tally>()).add(tally);
    for (let sent = 0; sent < count; sent++) await send(host, tallies);
    tallies.delete(tally);
    return tally;
  },
};

export type Commands = typeof commands;

process.on('message', ({ id, name, args }: { id: number; name: keyof Commands; args: unknown[] }) => {
  (commands[name] as (...args: unknown[]) => Promise<unknown>)(...args).then(
    (result) => process.send?.({ id, result }),
    (error) => process.send?.({ id, error: error.message }),
  );
});
console.log('Taking commands');
