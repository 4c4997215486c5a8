import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { type Clock, sleep } from '../../cluster/clock.ts';
import { follow } from '../../operate/follow.ts';
import type { Reader } from '../../operate/read.ts';
import { problemFor } from '../access/problem.ts';
import type { Visitor } from '../access/visitor.ts';
import { HEARTBEAT_MS, type StreamEvent } from '../protocol/messages.ts';
import { refusal } from '../protocol/refusal.ts';
import { probe } from './probe.ts';
import { rechecking } from './rechecking.ts';
import { within } from './within.ts';

/** Reads what a page shows, and gives what that page has yet to be told. */
export type Subject = (reader: Reader) => Promise<StreamEvent | undefined>;

export const MOST_STREAMS_EACH = 32;
/** Changes within this time make one event. */
const GATHER_MS = 200;
/** A large event is followed by a longer rest, which holds a stream to about 2 MB/s. */
const BYTES_PER_MS = 2000;

/** Server-sent events. Each stream has watches of its own, in its visitor's name, so nothing passes between visitors. */
export class Streams {
  /** By user, so that signing in again gives no more room. */
  readonly #open = new Map<Visitor['name'], number>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  serve(c: Context, visitor: Visitor, subject: Subject): Response {
    // Nobody would read its stream, or ever close it.
    if (c.req.method === 'HEAD') return c.body(null);
    const { signal, end } = within(visitor.signal);
    // Or NGINX holds events back.
    c.header('x-accel-buffering', 'no');
    return streamSSE(c, async (stream) => {
      stream.onAbort(end);
      const send = async (event: StreamEvent): Promise<number> => {
        const data = JSON.stringify(event);
        await stream.writeSSE({ data });
        return data.length;
      };
      const isStale = probe(visitor.cluster, c.req.param('namespace') ?? 'default', this.#clock, signal);
      void this.#beat(send, isStale, signal);
      try {
        await this.#counted(visitor, () => this.#relay(visitor, subject, send, signal));
      } catch (error) {
        await send({ type: 'problem', ...problemFor(visitor, error) });
      } finally {
        end();
      }
    });
  }

  /** A stream counts for as long as it holds its objects, which a stalled one does past the end of its session. */
  async #counted({ name }: Visitor, relay: () => Promise<void>): Promise<void> {
    const open = (): number => this.#open.get(name) ?? 0;
    if (open() >= MOST_STREAMS_EACH) throw refusal(429, `${MOST_STREAMS_EACH} pages are open already. Close one.`);
    this.#open.set(name, open() + 1);
    try {
      await relay();
    } finally {
      if (open() > 1) this.#open.set(name, open() - 1);
      else this.#open.delete(name);
    }
  }

  /** The next read waits until the last event is taken, so a slow browser gets fewer events and no backlog. */
  async #relay(visitor: Visitor, subject: Subject, send: Send, signal: AbortSignal): Promise<void> {
    const clock = this.#clock;
    const onTrouble = (error: unknown): never => {
      throw error;
    };
    for await (const event of follow({ cluster: rechecking(visitor, clock), clock, signal, onTrouble }, subject)) {
      const bytes = event ? await send(event) : 0;
      await sleep(clock, Math.max(GATHER_MS, bytes / BYTES_PER_MS), signal);
    }
  }

  async #beat(send: Send, isStale: () => boolean, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await send({ type: 'time', now: this.#clock.now(), stale: isStale() || undefined });
      await sleep(this.#clock, HEARTBEAT_MS, signal);
    }
  }
}

/** Resolves with the event's size. */
type Send = (event: StreamEvent) => Promise<number>;
