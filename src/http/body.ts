// Reads a reply's body within the limits that keep one namespace's replies from filling the controller's memory.
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { Pace } from './pace.ts';

export const LARGEST_REPLY_BYTES = 4 * 2 ** 20;
/** Most replies are far smaller. The rest of a larger one is left with the server until there is room for it. */
export const LARGE_REPLY_BYTES = 64 * 1024;

/**
 * Four megabytes of `{},{},{}` take 100 MiB once parsed, so they are counted first. A Prometheus matrix of the largest size
 * stays within both limits.
 */
const MOST_CONTAINERS = 250_000;
const MOST_COMMAS = 500_000;
const [COMMA, NEW_LINE, BRACKET, BRACE] = Buffer.from(',\n[{');

export const TOO_LARGE = `its reply is over the limit of ${LARGEST_REPLY_BYTES / 2 ** 20} MiB; ask for less`;
const TOO_MANY_VALUES = `its reply is over the limit of ${MOST_CONTAINERS} lines, lists and objects, or ${MOST_COMMAS} commas; ask for less`;

/** Its message has no text from the reply. */
export class UnreadableReply extends Error {}

interface Received {
  headers: Record<string, string | string[] | undefined>;
  body: Readable;
}

/** Go's client reads none of these either. Each of the last two could take many megabytes of memory to give one byte. */
const OTHER_COMPRESSIONS = ['compress', 'deflate', 'br', 'zstd'];
const CLOSED = ['UND_ERR_SOCKET', 'ECONNRESET'];

/**
 * It resolves in the call's turn, since whoever asked for a reply goes on to parse it. A server may hang up on a reply that was
 * left unread while the call waited for room. That is no fault of the server's, so the request is then sent once more.
 */
export async function readReply<Response extends Received>(
  send: () => Promise<Response>,
  pace: Pace,
): Promise<{ response: Response; text: string }> {
  let hasWaited = false;
  const roomForLargeReply = (): Promise<void> => {
    hasWaited = true;
    return pace.roomForLargeReply();
  };
  const attempt = async (): Promise<{ response: Response; text: string }> => {
    const response = await send();
    return { response, text: await textOf(decompressed(response), { ...pace, roomForLargeReply }) };
  };
  return attempt().catch((error: NodeJS.ErrnoException) => {
    if (hasWaited && CLOSED.includes(error.code ?? '')) return attempt();
    throw error;
  });
}

function decompressed({ headers, body }: Received): AsyncIterable<Buffer> {
  const encoding = String(headers['content-encoding']).toLowerCase();
  if (encoding === 'gzip' || encoding === 'x-gzip') return inflated(body);
  if (!OTHER_COMPRESSIONS.includes(encoding)) return body;
  body.on('error', () => {}).destroy();
  throw new UnreadableReply(`its reply is compressed with ${encoding}; have it use gzip, or no compression`);
}

/** Only as fast as it is read, so the limits stop a small reply that would grow without end. */
async function* inflated(body: Readable): AsyncIterable<Buffer> {
  const gunzip = createGunzip();
  try {
    // An error on either side reaches the reader through the last stream.
    yield* pipeline(body, gunzip, () => {});
  } catch (error) {
    // A server that always compresses says so of an empty reply too.
    if (gunzip.bytesWritten > 0 || (error as NodeJS.ErrnoException).code !== 'Z_BUF_ERROR') throw error;
  }
}

async function textOf(body: AsyncIterable<Buffer>, pace: Pace): Promise<string> {
  const chunks: Buffer[] = [];
  let [bytes, containers, commas] = [0, 0, 0];
  for await (const chunk of body) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > LARGEST_REPLY_BYTES) throw new UnreadableReply(TOO_LARGE);
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index];
      if (byte === COMMA) commas++;
      else if (byte === NEW_LINE || byte === BRACKET || byte === BRACE) containers++;
    }
    if (containers > MOST_CONTAINERS || commas > MOST_COMMAS) throw new UnreadableReply(TOO_MANY_VALUES);
    if (bytes > LARGE_REPLY_BYTES) await pace.roomForLargeReply();
  }
  await pace.turn();
  return new TextDecoder().decode(Buffer.concat(chunks));
}
