// What every built-in provider must do: the shared suite, and what Serin's own HTTP client adds.
import { describe, expect, test, vi } from 'vitest';
import { LARGEST_REPLY_BYTES } from '../../src/http/body.ts';
import { expectQuarter, providerCases, readable } from '../../src/plugins/testing/provider-cases.ts';
import { checkSettings } from '../../src/providers/built-in/sources.ts';
import {
  type Answer,
  type Circumstances,
  controller,
  ECHO,
  mock,
  type Respond,
  redirectTo,
  type Seen,
  stored,
} from './harness.ts';

export const CREDENTIAL = 'hunter2-Credential';

export interface Subject {
  /** Settings that reach `address` with `CREDENTIAL`, and the Secrets and environment that they need. */
  at(address: string): Circumstances & { provider: object; env?: Record<string, string> };
  /** For a provider whose only place for a credential is its address. */
  credentialInAddress?: boolean;
  /** For one that speaks only HTTPS. */
  tls?: object;
  /** Answers the requests that come before the one under test. */
  first?(request: Seen): Answer | undefined;
  good: Answer;
  /** What the good reply comes to. Default: a result of 0.25, alone or in a list. */
  reading?: object;
  /** A reply with no data, and what it comes to. */
  empty: { answer: Answer; [field: string]: unknown };
  /** An error reply that holds these words where the API puts its reason. */
  failure(words: string): Answer;
  timeoutSeconds: number;
  /** Its own words for a fault, where they are not the usual ones. */
  words?: { refused?: string; unreadable?: string; misshapen?: string; cutShort?: string };
  /** The reason, by the name of the case. */
  skip?: Record<string, string>;
}

export function describeProvider(name: string, subject: Subject): void {
  const { good, words = {}, tls } = subject;
  const check = (title: string, body: () => Promise<void>) =>
    test(title, ({ skip }) => (subject.skip?.[title] ? skip(subject.skip[title]) : body()));

  const serve = (respond: Respond) =>
    mock(
      (request, response) =>
        subject.first?.(request) ?? (typeof respond === 'function' ? respond(request, response) : respond),
      { tls },
    );

  function start(address: string, { deny, signal }: { deny?: string[]; signal?: AbortSignal } = {}) {
    const { provider, env = {}, ...circumstances } = subject.at(address);
    const own = controller({ env, deny });
    return { ...own, outcome: own.measure(provider, { ...circumstances, signal }) };
  }

  const ask = (...args: Parameters<typeof start>) => start(...args).outcome;
  const told = async (respond: Respond) => ask((await serve(respond)).address);
  const signedIn = (address: string) =>
    subject.credentialInAddress ? address.replace('//', `//me:${CREDENTIAL}@`) : address;

  function expectGood(outcome: any) {
    return subject.reading ? expect(outcome).toMatchObject(subject.reading) : expectQuarter(outcome);
  }

  describe(`${name}, like every provider,`, () => {
    const { answer: empty, ...emptyReading } = subject.empty;
    const shared = providerCases({
      async ask(address, signal) {
        const { outcome, concealed } = start(address, { signal });
        return { outcome: await outcome, concealed };
      },
      serve,
      signedIn,
      credential: CREDENTIAL,
      good,
      empty,
      failure: subject.failure,
      expectGood,
      expectEmpty: (outcome) => expect(outcome).toMatchObject(emptyReading),
      words: {
        unavailable: (address) => words.refused ?? `${address} answered 503`,
        refused: 'answered',
        unreadable: 'is not JSON',
        misshapen: /does not follow its API|matches nothing/,
        cutShort: 'it closed the connection',
        ...words,
      },
    });
    for (const { name, run } of shared) check(name, async () => run());

    check("stores its numbers and status codes, and none of the server's text", async () => {
      let answer = good;
      const { address } = await serve(() => answer);
      const { provider, ...circumstances } = subject.at(signedIn(address));
      const storedOf = (next: Answer) => {
        answer = next;
        return stored(provider, circumstances);
      };
      const { measurement } = await storedOf(good);
      expect(measurement.phase).not.toBe('Error');
      expect(`${measurement.value} ${measurement.message}`).not.toMatch(/not shown|^\*+ /);
      expect((await storedOf({ ...good, status: 503 })).measurement.message).toContain('answered 503');
      for (const echo of [good, empty, subject.failure(ECHO)].flatMap(echoesOf)) {
        expect(JSON.stringify(await storedOf(echo))).not.toContain(ECHO);
      }
    });

    check('has no quarrel with settings that work', async () => {
      const { provider, metric } = subject.at((await serve(good)).address);
      expect(checkSettings({ name: 'metric', provider, ...metric })).toEqual([]);
    });

    check('refuses an oversized reply without waiting for its end', async () => {
      const { error } = await told((_, response) => void response.write(Buffer.alloc(LARGEST_REPLY_BYTES + 1, ' ')));
      expect(error).toContain('over the limit of 4 MiB');
    });

    check('refuses a reply with too many values before it parses them', async () => {
      for (const dense of ['{}'.repeat(250_001), '0\n'.repeat(250_001), '0,'.repeat(500_001)]) {
        const { error } = await told((_, response) => void response.write(dense));
        expect(error).toContain('over the limit of 250000 lines, lists and objects, or 500000 commas');
      }
    });

    check('hangs up at its time limit', async () => {
      const [asked, closed] = [vi.fn(), vi.fn()];
      const { address } = await serve((_, response) => void response.on('close', closed).write('{', asked));
      const { outcome, clock } = start(address);
      await called(asked);
      await clock.advance(subject.timeoutSeconds * 1000);
      expect((await outcome).error).toContain(`did not answer within ${subject.timeoutSeconds}s`);
      await called(closed);
    });

    check('does not connect to a denied address', async () => {
      const server = await serve(good);
      expect((await ask(server.address, { deny: ['127.0.0.1/32'] })).error).toContain('denies 127.0.0.1');
      expect(server.connections).toBe(0);
    });

    check('does not follow a redirect to a denied address', async () => {
      const denied = await mock(good, { host: '127.0.0.2' });
      const { address } = await serve(redirectTo(denied.address));
      const { error } = await ask(address, { deny: ['127.0.0.2/32'] });
      expect(error).toContain('after a redirect: the controller denies 127.0.0.2');
      expect(denied.connections).toBe(0);
    });

    check('takes no credential to another origin', async () => {
      const other = await mock(good);
      const first = await serve(redirectTo(other.address));
      expectGood(await ask(signedIn(first.address)));
      expect(readable(first.requests)).toContain(CREDENTIAL);
      expect(readable(other.requests)).not.toContain(CREDENTIAL);
    });

    check('keeps credentials in the address out of its errors', async () => {
      const { port } = await serve({ status: 500 });
      const { error } = await ask(`http://user:in-the-url@127.0.0.1:${port}/?key=in-the-url`);
      expect(error).toContain(words.refused ?? 'answered 500');
      expect(error).not.toContain('in-the-url');
    });
  });
}

/** The reply with an echo in each of its strings in turn, and in a new member of each of its objects. */
function echoesOf(answer: Answer): Answer[] {
  const variants = (value: any): unknown[] => {
    if (typeof value === 'string') return [ECHO];
    if (typeof value !== 'object' || value === null) return [];
    if (Array.isArray(value)) return value.flatMap((item, i) => variants(item).map((other) => value.with(i, other)));
    const inner = Object.keys(value).flatMap((key) =>
      variants(value[key]).map((other) => ({ ...value, [key]: other })),
    );
    return [{ ...value, [ECHO]: ECHO }, ...inner];
  };
  if (answer.text === undefined) return variants(answer.json).map((json) => ({ ...answer, json }));
  return [answer.text + ECHO, answer.text.replace('double', 'string').replace('0.25', ECHO)].map((text) => ({
    ...answer,
    text,
  }));
}

function called(spy: ReturnType<typeof vi.fn>) {
  return vi.waitUntil(() => spy.mock.calls.length > 0, { timeout: 30_000, interval: 5 });
}
