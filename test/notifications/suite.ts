// What every service must do.
import { describe, expect, test, vi } from 'vitest';
import { type Answer, mock } from '../providers/harness.ts';
import { ROLLOUT } from './cases.ts';
import { sender } from './harness.ts';

export const SECRET = 's3cret-0123456789';
export const MESSAGE = ROLLOUT.status.message;

export type Mood = 'accepts' | 'is busy' | 'refuses' | 'is silent';

export interface Peer {
  /** They refer to the credential as `$key`. */
  settings: object;
  /** The texts of each notification that has arrived. */
  texts(): string[][];
  connections(): number;
}

export interface Subject {
  type: string;
  recipient: string;
  /** The credential, if it must have a certain form. */
  secret?: string;
  /** What no notification can do without. */
  block?: object;
  /** Starts a server. One that refuses repeats the credential. */
  start(mood: Mood): Promise<Peer>;
}

export function describeService({ type, recipient, secret = SECRET, block, start }: Subject): void {
  const letter = {
    recipient,
    block,
    secrets: { key: `${secret}\n` },
    template: { message: '{{.rollout.status.message}}' },
  };

  describe(type, () => {
    test('delivers a message with quotes and line breaks as it is', async () => {
      const peer = await start('accepts');
      expect(await sender().send(type, peer.settings, letter)).toBeUndefined();
      expect(peer.texts()).toEqual([expect.arrayContaining([MESSAGE])]);
    });

    test('delivers a stock template', async () => {
      const peer = await start('accepts');
      expect(await sender().send(type, peer.settings, { ...letter, template: undefined })).toBeUndefined();
      expect(peer.texts().join()).toContain('Rollout shop/web aborted its update');
    });

    test('tells the cause in the stock message of an abort', async () => {
      const peer = await start('accepts');
      const cause = 'container "web" of revision 2 crashed 3 times (exit code 1)';
      expect(await sender().send(type, peer.settings, { ...letter, template: undefined, cause })).toBeUndefined();
      const told = peer
        .texts()
        .flat()
        .filter((text) => /aborted/i.test(text) && text.includes('Rollout '));
      expect(new Set(told)).toEqual(new Set([`Rollout shop/web: Aborted: ${cause}.`]));
    });

    test('asks for another try when the server is busy', async () => {
      const { settings } = await start('is busy');
      expect((await sender().send(type, settings, letter)).retry).toBeDefined();
    });

    test('takes a refusal as final, and quotes it only for the command, with the credential masked', async () => {
      const { settings } = await start('refuses');
      const { message, quoting, retry } = await sender().send(type, settings, letter);
      expect(retry).toBeUndefined();
      expect(message).toMatch(/answered (401|535); check the/);
      expect(message).not.toContain('unknown');
      expect(quoting).toMatch(/unknown.*\*\*\*/);
      expect(quoting).not.toContain(secret);
    });

    test.each(['its time limit', 'a stop'])('leaves a silent server at %s', async (end) => {
      const [peer, { send, clock, stop }] = [await start('is silent'), sender()];
      const outcome = send(type, peer.settings, letter);
      await vi.waitUntil(peer.connections, { interval: 2, timeout: 20_000 });
      await (end === 'a stop' ? stop() : clock.advance(30_000));
      expect((await outcome).retry).toBeDefined();
    });

    test('does not connect to a denied address', async () => {
      const peer = await start('accepts');
      const { message } = await sender({ deny: ['127.0.0.0/8'] }).send(type, peer.settings, letter);
      expect(message).toContain('denies 127.0.0.1');
      expect(peer.connections()).toBe(0);
    });

    test('names a key that the Secret lacks, and sends nothing', async () => {
      const peer = await start('accepts');
      const { message } = await sender().send(type, peer.settings, { ...letter, secrets: {} });
      expect(message).toContain('refers to $key; add that key to the Secret');
      expect(peer.connections()).toBe(0);
    });
  });
}

function textsIn(value: unknown): string[] {
  return typeof value === 'object' && value ? Object.values(value).flatMap(textsIn) : [String(value)];
}

export function overHttp(settings: (address: string) => object, success: Answer): Subject['start'] {
  const answers = {
    accepts: success,
    'is busy': { status: 503, text: '' },
    refuses: { status: 401, text: `unknown ${SECRET}` },
  };
  return async (mood) => {
    const server = await mock(() => answers[mood]);
    const texts = () => server.requests.map(({ body }) => (/^[[{]/.test(body) ? textsIn(JSON.parse(body)) : [body]));
    return { settings: settings(server.address), texts, connections: () => server.connections };
  };
}
