// Reads a reply's body within the limits that keep one namespace's replies from filling the controller's memory.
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

export class TooManyValues extends Error {
  constructor() {
    super(
      `its reply is over the limit of ${MOST_CONTAINERS} lines, lists and objects, or ${MOST_COMMAS} commas; ask for less`,
    );
  }
}

const CLOSED = ['UND_ERR_SOCKET', 'ECONNRESET'];

/**
 * It resolves in the call's turn, since whoever asked for a reply goes on to parse it. A server may hang up on a reply that was
 * left unread while the call waited for room. That is no fault of the server's, so the request is then sent once more.
 */
export async function readReply<Response extends { body: AsyncIterable<Buffer> }>(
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
    return { response, text: await textOf(response.body, { ...pace, roomForLargeReply }) };
  };
  return attempt().catch((error: NodeJS.ErrnoException) => {
    if (hasWaited && CLOSED.includes(error.code ?? '')) return attempt();
    throw error;
  });
}

async function textOf(body: AsyncIterable<Buffer>, pace: Pace): Promise<string> {
  const chunks: Buffer[] = [];
  let [bytes, containers, commas] = [0, 0, 0];
  for await (const chunk of body) {
    chunks.push(chunk);
    bytes += chunk.length;
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index];
      if (byte === COMMA) commas++;
      else if (byte === NEW_LINE || byte === BRACKET || byte === BRACE) containers++;
    }
    if (containers > MOST_CONTAINERS || commas > MOST_COMMAS) throw new TooManyValues();
    if (bytes > LARGE_REPLY_BYTES) await pace.roomForLargeReply();
  }
  await pace.turn();
  return new TextDecoder().decode(Buffer.concat(chunks));
}
