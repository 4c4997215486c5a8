import { connect, createServer, type NetConnectOpts, type Server } from 'node:net';
import { pipeline } from 'node:stream';

/** A server, not yet listening, that passes each connection on. */
export function relayTo(target: NetConnectOpts): Server {
  return createServer({ noDelay: true }, (client) => pipeline(client, connect(target).setNoDelay(), client, () => {}));
}
