import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { createApp } from './app.ts';
import type { Dashboard } from './dashboard.ts';

export interface Serving {
  /** Where to point a browser. */
  url: string;
  /** Resolves once the dashboard's signal has aborted and every connection is closed. */
  stopped: Promise<unknown>;
}

/** In PEM. */
export interface Tls {
  cert: string;
  key: string;
}

/** For a whole request to arrive. It does not limit an answer, so streams go on. */
const REQUEST_MS = 30_000;
/** One more is closed at once. */
const MOST_CONNECTIONS = 4096;

export async function serve(dashboard: Dashboard, tls?: Tls): Promise<Serving> {
  const { site, tools } = dashboard;
  const listener = getRequestListener(createApp(dashboard).fetch);
  const options = { requestTimeout: REQUEST_MS, ...tls };
  const server: Server = tls ? createTlsServer(options, listener) : createServer(options, listener);
  server.maxConnections = MOST_CONNECTIONS;
  await once(server.listen(site.port, site.address), 'listening').catch((error) => {
    const cause = error.code === 'EADDRINUSE' ? 'it is in use. Choose another with --port.' : error.message;
    throw new Error(`Cannot listen on port ${site.port} of ${site.address}: ${cause}`);
  });
  const stop = (): void => server.close().closeAllConnections();
  if (tools.signal.aborted) stop();
  else tools.signal.addEventListener('abort', stop);
  const { address, port } = server.address() as AddressInfo;
  const origin = site.publicUrl?.origin ?? `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
  return { url: `${origin}${site.root}/`, stopped: once(server, 'close') };
}
