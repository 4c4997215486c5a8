// A forward proxy on loopback. Whatever host it is asked for, it goes on to one port on loopback.
import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';

/** With `credentials`, as `user:password`, it refuses anybody else. */
export async function forwardProxy(port: number, credentials?: string) {
  const asked: string[] = [];
  const tunnels = new Set<Duplex>();
  const admits = ({ method, url, headers }: IncomingMessage) => {
    asked.push(`${method} ${url}`);
    return !credentials || headers['proxy-authorization'] === `Basic ${btoa(credentials)}`;
  };
  const server = createServer((incoming, response) => {
    if (!admits(incoming)) return void response.writeHead(407).end();
    const { pathname, search } = new URL(incoming.url ?? '');
    const { method, headers } = incoming;
    const onward = request({ host: '127.0.0.1', port, path: pathname + search, method, headers }, (answer) =>
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {}),
    );
    pipeline(incoming, onward, () => {});
  }).on('connect', (incoming, socket) => {
    tunnels.add(socket.on('error', () => {}));
    if (!admits(incoming)) return void socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const close = () => {
    server.close().closeAllConnections();
    for (const tunnel of tunnels) tunnel.destroy();
  };
  return { host, address: `http://${host}`, asked, close };
}
