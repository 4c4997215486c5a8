// One request and its answer, on undici's lowest interface. A stream and an abort signal for each cost CPU, and buffers that wait
// in a stream outlive the young generation.
import { StringDecoder } from 'node:string_decoder';
import type { Dispatcher } from 'undici';
import { isAtTerminal, LIMIT_AT_TERMINAL_MS } from './plugin-process.ts';

export interface Answer {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

/** Takes a successful answer as it comes. Whole lines only: one that was cut short is dropped. */
export interface LineReader {
  /** Then the connection is presumed dead, and the exchange ends. */
  silenceMs: number;
  onOpen?: (() => void) | undefined;
  onLine(line: string): void;
}

/** The request was sent, and its time limit passed. */
export class TimedOut extends Error {}

export class Exchange implements Dispatcher.DispatchHandler {
  /** Settles at the time limit too, since a credential plugin and a connection that is being made serve other requests as well. */
  readonly answer: Promise<Answer>;
  readonly #soFar: Answer = { status: 0, headers: {}, text: '' };
  readonly #decoder = new StringDecoder();
  readonly #reader: LineReader | undefined;
  readonly #requestMs: number;
  /** A person may be signing in, and the request's own time then begins when it is sent. */
  readonly #signInMs = isAtTerminal() ? LIMIT_AT_TERMINAL_MS : 0;
  #isSent = false;
  #isOver = false;
  #settle!: (error: unknown) => void;
  #timer: NodeJS.Timeout;
  #underWay: Dispatcher.DispatchController | undefined;

  constructor(requestMs: number, reader?: LineReader) {
    this.#reader = reader;
    this.#requestMs = requestMs;
    this.#timer = this.#limitTo(this.#signInMs + requestMs);
    this.answer = new Promise((resolve, reject) => {
      this.#settle = (error) => (error ? reject(error) : resolve(this.#soFar));
    });
  }

  get isSent(): boolean {
    return this.#isSent;
  }

  /** Called once the request has its credentials. */
  send(dispatcher: Dispatcher, options: Dispatcher.DispatchOptions): void {
    if (this.#isOver) return;
    this.#isSent = true;
    if (this.#signInMs > 0) {
      clearTimeout(this.#timer);
      this.#timer = this.#limitTo(this.#requestMs);
    }
    dispatcher.dispatch(options, this);
  }

  /** Without an error, the answer is what has come so far. */
  end(error?: unknown): void {
    if (this.#isOver) return;
    this.#isOver = true;
    clearTimeout(this.#timer);
    this.#settle(error);
    this.#cutOff();
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#underWay = controller;
    if (this.#isOver) this.#cutOff();
  }

  onResponseStart(_: unknown, status: number, headers: Answer['headers']): void {
    Object.assign(this.#soFar, { status, headers });
    if (!this.#reader || status >= 300 || this.#isOver) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.end(), this.#reader.silenceMs);
    this.#reader.onOpen?.();
  }

  /** undici passes whatever this throws on to `onResponseError`. */
  onResponseData(_: unknown, chunk: Buffer): void {
    const text = this.#decoder.write(chunk);
    if (!this.#reader || this.#soFar.status >= 300) {
      this.#soFar.text += text;
      return;
    }
    this.#timer.refresh();
    const lines = text.split('\n');
    lines[0] = this.#soFar.text + lines[0];
    this.#soFar.text = lines.pop() ?? '';
    for (const line of lines) if (line && !this.#isOver) this.#reader.onLine(line);
  }

  onResponseEnd(): void {
    this.#underWay = undefined;
    this.end();
  }

  onResponseError(_: unknown, error: Error): void {
    this.#underWay = undefined;
    this.end(error);
  }

  #limitTo(ms: number): NodeJS.Timeout {
    const tooLate = (): Error =>
      this.#isSent
        ? new TimedOut(`no answer within ${ms / 1000} s`)
        : new Error(`the kubeconfig's credential plugin did not finish within ${ms / 1000} s`);
    return setTimeout(() => this.end(tooLate()), ms);
  }

  #cutOff(): void {
    this.#underWay?.abort(new Error('the answer is no longer wanted'));
  }
}
