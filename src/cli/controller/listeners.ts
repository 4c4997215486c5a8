import type { AddressInfo } from 'node:net';
import { collectDefaultMetrics, type Registry } from 'prom-client';
import { type Log, messageOf } from '../../runtime/log.ts';
import { type Endpoints, healthEndpoints, listen, metricsEndpoint } from '../../runtime/metrics/endpoints.ts';
import type { ControllerFlags } from './flags.ts';

interface Listener {
  flag: string;
  asked: number | undefined;
  /** Argo Rollouts', which an existing Deployment's probes and scrapers expect. */
  usual: number;
  endpoints(): Endpoints;
}

/** The library's 10 ms would be most of an idle controller's CPU. */
const LAG_SAMPLE_MS = 50;

/** Outside a pod, only a port that was asked for is opened. Neither keeps the process alive. */
export async function openPorts(
  flags: ControllerFlags,
  log: Log,
  registry: Registry,
  whyNotReady: () => string | undefined,
): Promise<void> {
  const metrics = (): Endpoints => {
    collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: LAG_SAMPLE_MS });
    return metricsEndpoint(registry);
  };
  const listeners: Listener[] = [
    { flag: '--metricsPort', asked: flags.metricsPort ?? flags.metricsport, usual: 8090, endpoints: metrics },
    { flag: '--healthzPort', asked: flags.healthzPort, usual: 8080, endpoints: () => healthEndpoints(whyNotReady) },
  ];
  for (const listener of listeners)
    if (listener.asked !== undefined || runsAsPod(flags)) await open(listener, flags, log);
}

async function open(
  { flag, asked, usual, endpoints }: Listener,
  { listenAddress }: ControllerFlags,
  log: Log,
): Promise<void> {
  try {
    const server = await listen(endpoints(), asked ?? usual, listenAddress);
    server.unref().on('connection', (socket) => socket.unref());
    const { address, port } = server.address() as AddressInfo;
    log.info({ flag, address, port }, 'listening');
  } catch (cause) {
    if (asked === undefined) log.warn({ flag, error: messageOf(cause) }, 'not listening on the usual port');
    else throw new Error(`Cannot listen on ${flag} ${asked}: ${messageOf(cause)}. Choose another port.`, { cause });
  }
}

function runsAsPod({ kubeconfig, server }: ControllerFlags): boolean {
  return Boolean(process.env.KUBERNETES_SERVICE_HOST) && !kubeconfig && !server && !process.env.KUBECONFIG;
}
