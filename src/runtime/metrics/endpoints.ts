import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import type { Registry } from 'prom-client';
import { messageOf } from '../log.ts';

// An `import` would load Node's own fetch and WebSocket with it, which take 4 MiB.
const { createServer } = process.getBuiltinModule('node:http');

interface Reply {
  status: number;
  text: string | Buffer;
  type?: string;
}

/** By path. */
export type Endpoints = ReadonlyMap<string, () => Reply | Promise<Reply>>;

/** It is live for as long as it answers: no trouble with the API server would be cured by a restart. */
export function healthEndpoints(whyNotReady: () => string | undefined): Endpoints {
  const verdict = (reason?: string): Reply => ({ status: reason ? 503 : 200, text: `${reason ?? 'ok'}\n` });
  return new Map([
    ['/healthz', () => verdict()],
    ['/readyz', () => verdict(whyNotReady())],
  ]);
}

export function metricsEndpoint(registry: Registry): Endpoints {
  return new Map([
    ['/metrics', async () => ({ status: 200, text: await textOf(registry), type: registry.contentType })],
  ]);
}

/** The series of 10,000 Rollouts take seconds to write. So aborts and the Lease get a turn after each metric. */
async function textOf(registry: Registry): Promise<Buffer> {
  const parts: Buffer[] = [];
  for (const { name } of registry.getMetricsAsArray()) {
    parts.push(Buffer.from(`${await registry.getSingleMetricAsString(name)}\n`));
    await setImmediate();
  }
  return Buffer.concat(parts);
}

/** Without a host, on every address. */
export async function listen(endpoints: Endpoints, port: number, host: string | undefined): Promise<Server> {
  const server = createServer(async (request: IncomingMessage, response: ServerResponse) => {
    const { status, text, type = 'text/plain; charset=UTF-8' } = await replyTo(request, endpoints);
    response.writeHead(status, { 'content-type': type }).end(text);
  });
  await once(server.listen({ port, host }), 'listening');
  return server;
}

async function replyTo({ method, url = '' }: IncomingMessage, endpoints: Endpoints): Promise<Reply> {
  const endpoint = method === 'GET' || method === 'HEAD' ? endpoints.get(url.split('?')[0] ?? '') : undefined;
  try {
    return (await endpoint?.()) ?? { status: 404, text: '404 Not Found' };
  } catch (error) {
    return { status: 500, text: `${messageOf(error)}\n` };
  }
}
