import { randomBytes } from 'node:crypto';
import type { Context } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import type { Clock } from '../../cluster/clock.ts';
import { hasStatus } from '../../cluster/port.ts';
import type { Log } from '../../runtime/log.ts';
import { refusal } from '../protocol/refusal.ts';
import type { Site } from './site.ts';
import type { Tools } from './tools.ts';
import type { Admit, TokenSource, Visitor } from './visitor.ts';

export const SESSION_SECONDS = 12 * 3600;
export const MOST_SESSIONS_EACH = 20;
export const MOST_SESSIONS = 2000;
/** Anyone can start one, and each costs a connection to the API server, and perhaps to the identity provider. */
export const MOST_SIGN_INS_AT_ONCE = 16;

const SESSION = 'serin-session';

/** Who is signed in. Tokens stay in this process's memory, and a browser holds only a random name for its session. */
export class Sessions {
  readonly cookies: Cookies;
  readonly #visitors = new Map<string, Visitor>();
  readonly #admit: Admit;
  readonly #clock: Clock;
  readonly #log: Log;
  #signingIn = 0;

  constructor(site: Site, admit: Admit, { clock, log, signal }: Tools) {
    this.cookies = new Cookies(site);
    this.#admit = admit;
    this.#clock = clock;
    this.#log = log;
    signal.addEventListener('abort', () => {
      for (const visitor of this.#visitors.values()) visitor.signOut();
    });
  }

  visitor(c: Context): Visitor | undefined {
    return this.#visitors.get(this.cookies.get(c, SESSION) ?? '');
  }

  /** `obtain` is called only if there is room for another sign-in. */
  async signIn(c: Context, obtain: () => Promise<TokenSource>): Promise<void> {
    const visitor = await this.#ask(obtain);
    this.visitor(c)?.signOut();
    const others = [...this.#visitors.values()].filter(({ name }) => name === visitor.name);
    if (others.length >= MOST_SESSIONS_EACH) others[0]?.signOut();
    if (this.#visitors.size >= MOST_SESSIONS) {
      visitor.signOut();
      throw refusal(429, `${MOST_SESSIONS} sessions are open already. Try again later.`);
    }
    this.cookies.set(c, SESSION, this.#keep(visitor), SESSION_SECONDS);
    this.#log.info({ user: visitor.name }, 'signed in');
  }

  signOut(c: Context): void {
    this.visitor(c)?.signOut();
    this.cookies.set(c, SESSION, '', 0);
  }

  async #ask(obtain: () => Promise<TokenSource>): Promise<Visitor> {
    if (this.#signingIn >= MOST_SIGN_INS_AT_ONCE) throw refusal(429, 'Too many sign-ins are under way. Try again.');
    this.#signingIn++;
    try {
      return await this.#admit(await obtain());
    } catch (error) {
      throw hasStatus(error, 401)
        ? refusal(401, 'The cluster does not accept this token. It may have expired.')
        : error;
    } finally {
      this.#signingIn--;
    }
  }

  #keep(visitor: Visitor): string {
    const id = randomBytes(32).toString('base64url');
    const cancelExpiry = this.#clock.after(SESSION_SECONDS * 1000, () => visitor.signOut());
    this.#visitors.set(id, visitor);
    visitor.signal.addEventListener('abort', () => {
      cancelExpiry();
      this.#visitors.delete(id);
    });
    return id;
  }
}

/** Cookies that no script can read. Over https, the __Host- prefix also keeps a sibling domain from setting them. */
class Cookies {
  readonly #prefix: 'host' | undefined;

  constructor({ publicUrl }: Site) {
    this.#prefix = publicUrl?.protocol === 'https:' ? 'host' : undefined;
  }

  get(c: Context, name: string): string | undefined {
    return getCookie(c, name, this.#prefix);
  }

  /** Lax, so that it comes along on a link from a chat message, and on the way back from an identity provider. */
  set(c: Context, name: string, value: string, maxAge: number): void {
    setCookie(c, name, value, { prefix: this.#prefix, httpOnly: true, sameSite: 'Lax', path: '/', maxAge });
  }
}
