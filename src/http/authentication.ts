import { unescape as percentDecoded } from 'node:querystring';
import type { Metric } from '../api/analysis.ts';
import { SafeError } from '../core/analysis/safe-error.ts';
import { authorized, Expiring, type Session, withPassword } from './credentials.ts';
import type { Reply, Request } from './message.ts';
import { type OAuth2, requestToken } from './oauth2.ts';
import { type AwsCredentials, sign } from './sigv4.ts';

export type Authentication = NonNullable<NonNullable<Metric['provider']['web']>['authentication']>;

const CREDENTIAL_HEADER = /authorization|cookie|key|password|secret|token/;

/** Adds credentials to requests, and keeps those that it had to ask for. */
export class Authenticator {
  readonly #tokens = new Expiring<string>();
  readonly #awsCredentials = new Expiring<AwsCredentials>();

  async send(request: Request, authentication: Authentication, session: Session): Promise<Reply> {
    concealHeaders(request, session);
    const { basicAuth, oauth2, sigv4 } = authentication;
    const chosen = Object.entries({ basicAuth, oauth2, sigv4 }).flatMap(([name, way]) => (isSet(way) ? name : []));
    if (chosen.length > 1) throw new SafeError(`authentication has ${chosen.join(' and ')}; keep one`);
    if (isSet(oauth2)) return this.#sendWithToken(request, oauth2, session);
    if (isSet(sigv4)) return session.send(await sign(request, sigv4, this.#awsCredentials, session));
    if (isSet(basicAuth)) {
      const { username, password } = basicAuth;
      if (!username || !password) throw new SafeError('authentication.basicAuth needs both a username and a password');
      return session.send(withPassword(request, username, password, session));
    }
    const [username, password] = [percentDecoded(request.url.username), percentDecoded(request.url.password)];
    if (request.headers.authorization || !(username || password)) return session.send(request);
    return session.send(withPassword(request, username, password, session));
  }

  async #sendWithToken(request: Request, oauth2: OAuth2, session: Session): Promise<Reply> {
    const key = [oauth2, request.insecure];
    const kept = this.#tokens.get(key, session.clock.now());
    const reply = kept === undefined ? undefined : await session.send(authorized(request, 'Bearer', kept, session));
    // A token can be revoked before it expires.
    if (reply && reply.status !== 401) return reply;
    const { token, expiresAt } = await requestToken(oauth2, request.insecure, session);
    this.#tokens.set(key, token, expiresAt);
    return session.send(authorized(request, 'Bearer', token, session));
  }
}

/** One that was written into the template is no Secret, but a server that echoes it must not put it in an event. */
function concealHeaders({ headers }: Request, { conceal }: Session): void {
  for (const [name, value] of Object.entries(headers)) {
    if (CREDENTIAL_HEADER.test(name)) conceal(value.replace(/^(Basic|Bearer) /i, ''));
  }
}

/** Go's clients write the ways that are not used as empty objects. */
export function isSet<Way extends object>(way: Way | undefined): way is Way {
  return Object.values<string | string[] | undefined>(way ?? {}).some((setting) => setting?.length);
}
