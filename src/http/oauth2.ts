// The client credentials grant: RFC 6749, section 4.4.

import { z } from 'zod';
import { oneOf, SafeError } from '../core/analysis/safe-error.ts';
import { type Session, withPassword } from './credentials.ts';
import { FORM, isSuccess, jsonOf, type Request, read, refusal, serverAt } from './message.ts';

export interface OAuth2 {
  tokenUrl?: string | undefined;
  clientId?: string | undefined;
  clientSecret?: string | undefined;
  scopes?: string[] | undefined;
}

// Some servers send the lifetime as text.
const grant = z.object({ access_token: z.string().regex(/^[ -~]+$/), expires_in: z.coerce.number().optional() });
const denial = z.object({ error: z.string() });
/** Section 5.2. */
const ERRORS = [
  'invalid_request',
  'invalid_client',
  'invalid_grant',
  'unauthorized_client',
  'unsupported_grant_type',
  'invalid_scope',
];

export async function requestToken(
  { tokenUrl, clientId, clientSecret, scopes = [] }: OAuth2,
  insecure: boolean | undefined,
  session: Session,
): Promise<{ token: string; expiresAt: number }> {
  if (!tokenUrl || !clientId || !clientSecret) {
    throw new SafeError('authentication.oauth2 needs a tokenUrl, a clientId and a clientSecret');
  }
  session.conceal(clientSecret);
  const server = serverAt('the OAuth2 server', 'authentication.oauth2.tokenUrl', tokenUrl);
  const form = { grant_type: 'client_credentials', ...(scopes.length > 0 && { scope: scopes.join(' ') }) };
  const post = (fields: Record<string, string>): Request => {
    const headers = { 'content-type': FORM, accept: 'application/json' };
    return { ...server, insecure, method: 'POST', headers, body: String(new URLSearchParams(fields)) };
  };

  const askedAt = session.clock.now();
  let reply = await session.send(withPassword(post(form), formEncoded(clientId), formEncoded(clientSecret), session));
  // Section 2.3.1 has every server take the header, but some take only the form.
  if (!isSuccess(reply))
    reply = await session.send(post({ ...form, client_id: clientId, client_secret: clientSecret }));
  if (!isSuccess(reply)) {
    const error = denial.safeParse(jsonOf(reply)).data?.error;
    throw refusal(reply, error, '', oneOf(ERRORS, error));
  }
  const { access_token: token, expires_in: seconds } = read(reply, grant);
  return { token, expiresAt: seconds ? askedAt + seconds * 1000 : Infinity };
}

function formEncoded(text: string): string {
  return String(new URLSearchParams({ '': text })).slice(1);
}
