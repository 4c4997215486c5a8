// What the ways to authenticate share.
import type { Clock } from '../cluster/clock.ts';
import type { Reply, Request } from './message.ts';

export interface Session {
  clock: Clock;
  /** Keeps a credential, such as a token, out of whatever the caller stores or logs. */
  conceal(secret: string): void;
  /** Under the call's time limit and the address guard. */
  send(request: Request): Promise<Reply>;
}

/** A credential must outlast the request that carries it. */
const MARGIN_MS = 10_000;
const MOST_KEPT = 256;

export function authorized(request: Request, scheme: string, credential: string, { conceal }: Session): Request {
  conceal(credential);
  return { ...request, headers: { ...request.headers, authorization: `${scheme} ${credential}` } };
}

export function withPassword(request: Request, username: string, password: string, session: Session): Request {
  session.conceal(password || username);
  return authorized(request, 'Basic', Buffer.from(`${username}:${password}`).toString('base64'), session);
}

/** Credentials by all the settings that earned them, so that nobody gets one without knowing its secret. */
export class Expiring<Credential> {
  readonly #kept = new Map<string, { credential: Credential; expiresAt: number }>();

  get(settings: unknown, now: number): Credential | undefined {
    const entry = this.#kept.get(JSON.stringify(settings));
    return entry && now < entry.expiresAt - MARGIN_MS ? entry.credential : undefined;
  }

  set(settings: unknown, credential: Credential, expiresAt: number): void {
    const key = JSON.stringify(settings);
    this.#kept.delete(key);
    this.#kept.set(key, { credential, expiresAt });
    const [oldest = key] = this.#kept.keys();
    if (this.#kept.size > MOST_KEPT) this.#kept.delete(oldest);
  }
}
