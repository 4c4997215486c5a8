// What a scenario's analyses measure: a number from a URL, which the script can change.
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Provider } from '../../../src/providers/provider.ts';

/** Stands for the stage's own address in a template. */
export const METRICS_URL = 'http://metrics.invalid';

const RESULTS = { good: 1, unclear: 0.5, bad: 0, down: undefined };
export type Health = keyof typeof RESULTS | 'silent';

export class Metrics {
  url = METRICS_URL;
  #health: Health = 'good';
  readonly #changes = new EventEmitter().setMaxListeners(0);

  /** In place of the Web provider, on the embedded cluster. */
  readonly provider: Provider = {
    measure: async (_, { signal }) => {
      const result = await this.#result(signal);
      if (result === undefined) throw new Error('the server answered 503');
      return { type: 'result', result, value: String(result) };
    },
  };

  /** Calls that are still waiting get this answer too. */
  set(health: Health): void {
    this.#health = health;
    this.#changes.emit('change');
  }

  /** For the real one. */
  async serve(signal: AbortSignal): Promise<void> {
    const server = createServer(async (_, response) => {
      const result = await this.#result(signal).catch(() => undefined);
      response.writeHead(result === undefined ? 503 : 200, { 'content-type': 'application/json' }).end(`${result}`);
    });
    await once(server.listen({ host: '127.0.0.1', port: 0, signal }), 'listening');
    this.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  async #result(signal: AbortSignal): Promise<number | undefined> {
    while (this.#health === 'silent') await once(this.#changes, 'change', { signal });
    return RESULTS[this.#health];
  }
}
