// A server on 127.0.0.1 with the API server's own certificate: a proxy in front of it, or a webhook behind it.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import type { Rig } from './rig.ts';

/** Gives its URL. It runs until the rig stops. */
export async function serveTls(rig: Rig, listener: RequestListener): Promise<string> {
  const { cert, key } = rig.controlPlane.serving;
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  rig.onStop(() => server.close().closeAllConnections());
  return `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Gives a URL for `--server`. Each request goes on to the rig's API server, unless `answer` has answered it and says so. */
export function startProxy(
  rig: Rig,
  answer: (request: IncomingMessage, response: ServerResponse) => boolean,
): Promise<string> {
  const { port, serving } = rig.controlPlane;
  const ca = readFileSync(serving.cert);
  return serveTls(rig, (incoming, response) => {
    if (answer(incoming, response)) return;
    const { url: path, method, headers } = incoming;
    const onward = request({ host: '127.0.0.1', port, path, method, headers, ca }, (answered) => {
      response.writeHead(answered.statusCode ?? 502, answered.headers).flushHeaders();
      pipeline(answered, response, () => {});
    });
    onward.on('error', () => response.destroy());
    incoming.pipe(onward);
  });
}
